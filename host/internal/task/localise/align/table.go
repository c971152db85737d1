package align

import (
	"context"

	"github.com/postil/postil/host/internal/task/localise/bitext"
)

// table holds the parameters: one entry for each source and target stem that meet in a pair.
type table struct {
	cells  []uint32 // the entry of each cell
	starts []int    // each pair's first cell

	rows          []uint32 // each source stem's first entry
	targets       []uint32 // each entry's target stem
	advantages    []uint8  // the factor by which its spelling favours each entry
	probabilities []probability
	counts        []int64
}

// probability holds t(target | source) and t(source | target), times the advantage.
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
	for source, places := range occurrences {
		if err := ctx.Err(); err != nil {
			return err
		}
		first := uint32(len(m.targets))
		m.rows = append(m.rows, first)
		for _, at := range places {
			words := m.target.Text(int(at.pair))
			cells := m.cells[m.starts[at.pair]+int(at.position)*len(words):]
			for j, word := range words {
				stem := m.target.stems[word]
				if latest[stem] <= first {
					like := m.source.shapes[source].Likeness(m.target.shapes[stem])
					m.targets, m.advantages = append(m.targets, stem), append(m.advantages, uint8(1+40*max(0, like-0.4)))
					latest[stem] = uint32(len(m.targets))
				}
				cells[j] = latest[stem] - 1
			}
		}
	}
	m.rows = append(m.rows, uint32(len(m.targets)))
	m.probabilities, m.counts = make([]probability, len(m.targets)), make([]int64, len(m.targets))
	for entry, advantage := range m.advantages {
		m.probabilities[entry] = probability{float32(advantage), float32(advantage)}
	}
	return nil
}

// maximise turns the counts into probabilities, and clears them. Smoothing keeps
// a rare word from collecting the words that others leave.
func (m *model) maximise() {
	const floor, damping = 1e-4 * unit, 0.5 * unit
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
			count := (float32(m.counts[entry]) + floor) * float32(m.advantages[entry])
			m.probabilities[entry] = probability{count / (float32(rowSum) + damping), count / (float32(columnSums[m.targets[entry]]) + damping)}
		}
	}
	clear(m.counts)
	for _, s := range []*side{m.source, m.target} {
		var total int64
		for _, count := range s.nullCounts {
			total += count
		}
		for stem, count := range s.nullCounts {
			s.null[stem] = (float32(count) + floor) / (float32(total) + damping)
		}
		clear(s.nullCounts)
	}
}
