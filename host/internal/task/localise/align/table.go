package align

import (
	"context"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

// table is the translation table. It has an entry for each source and target stem that co-occur.
type table struct {
	cells  []uint32 // the entry of each cell
	starts []int    // each pair's first cell

	rows          []uint32 // each source stem's first entry
	targets       []uint32 // each entry's target stem
	cognateBoosts []uint8  // by entry: a factor of at least 1, higher for stems that are spelled alike
	probabilities []probability
	counts        []int64
}

// probability holds t(target | source) and t(source | target), times the cognate boost.
type probability struct{ forward, backward float32 }

// index numbers the entries. It visits the occurrences of one source stem after
// another, so a small array does the work of a large hash table, and a stem's
// entries lie together.
func (m *model) index(ctx context.Context) error {
	type occurrence struct{ pair, position uint32 }
	occurrences := make([][]occurrence, len(m.source.null))
	m.starts = make([]int, m.corpus.Len()+1)
	for p, kind := range m.corpus.Kinds {
		m.starts[p+1] = m.starts[p]
		if kind == bitext.Phrase {
			continue
		}
		for i, word := range m.source.Text(p) {
			stem := m.source.stems[word]
			occurrences[stem] = append(occurrences[stem], occurrence{uint32(p), uint32(i)})
			m.starts[p+1] += len(m.target.Text(p))
		}
	}
	m.cells = make([]uint32, m.starts[m.corpus.Len()])
	latest := make([]uint32, len(m.target.null)) // one more than each target stem's last entry
	for source, positions := range occurrences {
		if err := ctx.Err(); err != nil {
			return err
		}
		first := uint32(len(m.targets))
		m.rows = append(m.rows, first)
		for _, at := range positions {
			words := m.target.Text(int(at.pair))
			cells := m.cells[m.starts[at.pair]+int(at.position)*len(words):]
			for j, word := range words {
				stem := m.target.stems[word]
				if latest[stem] <= first {
					dice := m.source.bigrams[source].Dice(m.target.bigrams[stem])
					m.targets, m.cognateBoosts = append(m.targets, stem), append(m.cognateBoosts, uint8(1+cognateSlope*max(0, dice-cognateDice)))
					latest[stem] = uint32(len(m.targets))
				}
				cells[j] = latest[stem] - 1
			}
		}
	}
	m.rows = append(m.rows, uint32(len(m.targets)))
	m.probabilities, m.counts = make([]probability, len(m.targets)), make([]int64, len(m.targets))
	for entry, boost := range m.cognateBoosts {
		m.probabilities[entry] = probability{float32(boost), float32(boost)}
	}
	return nil
}

// mStep is the M-step: it normalises the smoothed counts in both directions, and clears them.
func (m *model) mStep() {
	columnSums := make([]int64, len(m.target.null))
	for entry, count := range m.counts {
		columnSums[m.targets[entry]] += count
	}
	for stem := range m.source.null {
		lo, hi := m.rows[stem], m.rows[stem+1]
		var rowSum int64
		for _, count := range m.counts[lo:hi] {
			rowSum += count
		}
		for entry := lo; entry < hi; entry++ {
			count := (float32(m.counts[entry]) + countFloor) * float32(m.cognateBoosts[entry])
			m.probabilities[entry] = probability{count / (float32(rowSum) + totalFloor), count / (float32(columnSums[m.targets[entry]]) + totalFloor)}
		}
	}
	clear(m.counts)
	for _, s := range []*side{m.source, m.target} {
		var total int64
		for _, count := range s.nullCounts {
			total += count
		}
		for stem, count := range s.nullCounts {
			s.null[stem] = (float32(count) + countFloor) / (float32(total) + totalFloor)
		}
		clear(s.nullCounts)
	}
}
