package embed

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

// standardiser gives each dimension of a set of vectors the mean 0 and the variance 1.
type standardiser struct{ mean, scale []float32 }

func (s standardiser) apply(vector []float32) {
	f32.Sub(vector, vector, s.mean)
	f32.Mul(vector, vector, s.scale)
}

// moments sums vectors and their squares.
type moments struct {
	count         float64
	sums, squares []float64
}

func newMoments(width int) *moments {
	return &moments{sums: make([]float64, width), squares: make([]float64, width)}
}

func (m *moments) add(vector []float32) {
	m.count++
	for i, value := range vector {
		m.sums[i] += float64(value)
		m.squares[i] += float64(value) * float64(value)
	}
}

// standardiser shrinks each variance toward the median one, as if that had been seen in
// priorCount more vectors. Otherwise a few vectors would blow up the dimensions in which they agree.
func (m *moments) standardiser() standardiser {
	const priorCount = 20
	s := standardiser{make([]float32, len(m.sums)), make([]float32, len(m.sums))}
	if len(m.sums) == 0 {
		return s
	}
	variances := make([]float64, len(m.sums))
	for i, sum := range m.sums {
		mean := sum / max(1, m.count)
		s.mean[i] = float32(mean)
		variances[i] = max(0, m.squares[i]/max(1, m.count)-mean*mean)
	}
	median := slices.Sorted(slices.Values(variances))[len(variances)/2]
	if median < 1e-12 {
		median = 1
	}
	for i, variance := range variances {
		s.scale[i] = float32(math.Sqrt((m.count + priorCount) / (m.count*variance + priorCount*median)))
	}
	return s
}

// wordMoments returns the moments of a random sample of the documents' word vectors.
func (e *Embedder) wordMoments(documents []*dataset.Document) *moments {
	const enough = 10_000
	m, vector := newMoments(e.WordWidth()), make([]float32, e.WordWidth())
	odds, random := 1+countWords(documents)/enough, rand.New(rand.NewPCG(0, 0))
	for _, doc := range documents {
		for i := range doc.Vectors.Rows {
			if random.IntN(odds) == 0 {
				doc.Vectors.Get(i, vector)
				m.add(vector)
			}
		}
	}
	return m
}

func countWords(documents []*dataset.Document) (words int) {
	for _, doc := range documents {
		words += len(doc.Words)
	}
	return words
}
