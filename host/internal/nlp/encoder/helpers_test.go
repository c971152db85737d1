package encoder

import (
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/text"
)

func must[T any](value T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

func withWords(texts ...string) (inputs []Text) {
	for _, s := range texts {
		inputs = append(inputs, Text{Text: s, Words: slices.Collect(text.Words(s))})
	}
	return inputs
}

func wordVector(v Vectors, word int) []float32 {
	vector := make([]float32, v.Words.Cols)
	v.Words.Get(word, vector)
	return vector
}

func largestDifference(a, b []float32) (largest float64) {
	for i := range b {
		difference := math.Abs(float64(a[i] - b[i]))
		if math.IsNaN(difference) {
			return math.Inf(1)
		}
		largest = max(largest, difference)
	}
	return largest
}

func meanOfRows(m dense.Matrix, lo, hi int) []float32 {
	mean := make([]float32, m.Cols)
	for i := lo; i < hi; i++ {
		for j, v := range m.Row(i) {
			mean[j] += v / float32(hi-lo)
		}
	}
	return mean
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

func unit(x []float32) []float32 {
	length, out := float32(math.Sqrt(dot(x, x))), make([]float32, len(x))
	for i, v := range x {
		out[i] = v / length
	}
	return out
}

// meanCentredCosine takes the mean of want off both, since all of a model's vectors share a large part.
func meanCentredCosine(got, want dense.Matrix) (cosine float64) {
	mean := meanOfRows(want, 0, want.Rows)
	for i := range want.Rows {
		a, b := slices.Clone(got.Row(i)), slices.Clone(want.Row(i))
		for j, m := range mean {
			a[j] -= m
			b[j] -= m
		}
		cosine += dot(unit(a), unit(b)) / float64(want.Rows)
	}
	return cosine
}
