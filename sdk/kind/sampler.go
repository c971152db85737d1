package kind

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"

	"github.com/postil/postil/sdk"
)

// The widths of the synthetic inputs.
const (
	vocabulary = 500
	topics     = 15
	labels     = 8
	neighbours = 5
)

// sampler generates seeded inputs, with the edge cases of real ones: empty rows,
// zeros, and words that one corpus lacks.
type sampler struct{ *rand.Rand }

func newSampler(seed int) sampler { return sampler{rand.New(rand.NewPCG(uint64(seed), 1))} }

// windows returns n windows. The first has a single word and the second is long.
// The others have their spans anywhere, and some spans are empty.
func (s sampler) windows(n int) []sdk.Window {
	windows := []sdk.Window{{Size: 1, End: 1}, {Size: 2001, Start: 1000, End: 1001}}
	for len(windows) < n {
		size := 1 + s.Uint32N(21)
		start := s.Uint32N(size)
		windows = append(windows, sdk.Window{Size: size, Start: start, End: start + s.Uint32N(size-start+1)})
	}
	return windows[:n]
}

// counts returns rows of up to most whole numbers, more often in the low
// columns. The second row is empty.
func (s sampler) counts(rows, width, most int) sdk.Matrix {
	m := sdk.Matrix{Width: width}
	for i := range rows {
		columns := make([]uint32, 1+s.IntN(min(most, width)))
		for j := range columns {
			columns[j] = uint32(s.IntN(1 + s.IntN(width)))
		}
		slices.Sort(columns)
		columns = slices.Compact(columns)
		if i == 1 {
			columns = nil
		}
		values := make([]float32, len(columns))
		for j := range values {
			values[j] = float32(1 + s.IntN(4))
		}
		m.Append(columns, values)
	}
	return m
}

// distributions returns rows that sum to 1. About a fifth of the values are 0.
func (s sampler) distributions(rows, width int) sdk.Dense {
	d := sdk.NewDense(rows, width)
	for i := range rows {
		row := d.Row(i)
		for j := range row {
			row[j] = float32(math.Pow(max(0, s.Float64()-0.2), 4))
		}
		row[s.IntN(width)]++
		var sum float32
		for _, v := range row {
			sum += v
		}
		for j := range row {
			row[j] /= sum
		}
	}
	return d
}

func names(n int, prefixes ...string) []string {
	all := make([]string, n)
	for i := range all {
		all[i] = prefixes[i%len(prefixes)] + strconv.Itoa(i)
	}
	return all
}

func (s sampler) vocabulary(n int) sdk.Vocabulary {
	const documents = 40
	usage := func(lacking int) sdk.Usage {
		u := sdk.Usage{Counts: make([]uint32, n), Documents: make([]uint32, n), Size: documents}
		for i := range n {
			if i%5 != lacking {
				u.Documents[i] = 1 + s.Uint32N(1+s.Uint32N(documents))
				u.Counts[i] = u.Documents[i] + s.Uint32N(50)
			}
		}
		return u
	}
	return sdk.Vocabulary{Words: names(n, "word", "wört", "词"), Source: usage(1), Target: usage(2)}
}

// corpora returns two corpora whose first documents have the same topics.
func (s sampler) corpora(sources, targets int) (source, target sdk.Documents) {
	source = sdk.Documents{Topics: s.distributions(sources, topics), Terms: s.counts(sources, vocabulary, 60)}
	target = sdk.Documents{Topics: s.distributions(targets, topics), Terms: s.counts(targets, vocabulary, 60)}
	copy(target.Topics.Row(0), source.Topics.Row(0))
	source.Nearest, target.Nearest = nearest(source.Topics, target.Topics), nearest(target.Topics, source.Topics)
	return source, target
}

// nearest returns each row's nearest neighbours by the total variation distance.
func nearest(from, to sdk.Dense) sdk.Matrix {
	m, distances := sdk.Matrix{Width: to.Len()}, make([]float32, to.Len())
	for i := range from.Len() {
		var best []uint32
		for j := range to.Len() {
			distances[j] = 0
			for k, v := range to.Row(j) {
				distances[j] += max(0, v-from.Row(i)[k])
			}
			if len(best) < neighbours || distances[j] < distances[best[neighbours-1]] {
				best = append(best[:min(len(best), neighbours-1)], uint32(j))
				slices.SortFunc(best, func(a, b uint32) int { return cmp.Compare(distances[a], distances[b]) })
			}
		}
		slices.Sort(best)
		values := make([]float32, len(best))
		for at, j := range best {
			values[at] = distances[j]
		}
		m.Append(best, values)
	}
	return m
}

func (s sampler) situation(sources, targets int) sdk.Situation {
	examples := func(n, most int, gold bool) sdk.Examples {
		e := sdk.Examples{Windows: s.counts(n, vocabulary, 20), Labels: s.counts(n, labels, most), Documents: make([]uint32, n)}
		for i := range n {
			e.Documents[i] = uint32(i / 5)
			_, strengths := e.Labels.Row(i)
			for j := range strengths {
				strengths[j] = 1
				if !gold {
					strengths[j] = (1 - s.Float32()) / float32(len(strengths))
				}
			}
		}
		return e
	}
	return sdk.Situation{
		Seed: 1<<40 + 1, Columns: names(vocabulary, "word:w", "word:wört", "context:w"), Labels: names(labels, "label"),
		Source: examples(sources, 1, true), Target: examples(targets, 3, false),
	}
}

// copyRows returns a copy of the rows from lo up to hi.
func copyRows(m sdk.Matrix, lo, hi int) sdk.Matrix {
	part := sdk.Matrix{Width: m.Width}
	for i := lo; i < hi; i++ {
		part.Append(m.Row(i))
	}
	return part
}
