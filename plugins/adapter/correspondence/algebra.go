package main

import (
	"math"
	"math/rand/v2"

	"github.com/postil/postil/sdk"
)

const powerSteps = 30

// truncatedSVD returns the first left singular vectors of w as columns. It finds the
// right ones by orthogonal iteration on wᵀw. Those beyond the rank of w are zeros.
func truncatedSVD(w sdk.Dense, count int, seed uint64) sdk.Dense {
	gram := sdk.NewDense(w.Width, w.Width)
	for i := range w.Len() {
		for j, v := range w.Row(i) {
			add(gram.Row(j), w.Row(i), float64(v))
		}
	}
	random, right := rand.New(rand.NewPCG(seed, 1)), sdk.NewDense(count, w.Width)
	for i := range right.Values {
		right.Values[i] = random.Float32() - 0.5
	}
	eigenvalues, next := make([]float64, count), make([]float32, w.Width)
	for range powerSteps {
		for k := range count {
			for j := range next {
				next[j] = float32(dot(gram.Row(j), right.Row(k)))
			}
			for earlier := range k {
				add(next, right.Row(earlier), -dot(next, right.Row(earlier)))
			}
			eigenvalues[k] = math.Sqrt(dot(next, next))
			if eigenvalues[k] <= 1e-5*eigenvalues[0] {
				eigenvalues[k] = math.Inf(1)
			}
			scale(next, 1/eigenvalues[k])
			copy(right.Row(k), next)
		}
	}
	left := sdk.NewDense(w.Len(), count)
	for i := range w.Len() {
		for k := range count {
			left.Row(i)[k] = float32(dot(w.Row(i), right.Row(k)) / math.Sqrt(eigenvalues[k]))
		}
	}
	return left
}

// product writes a window's product with m, whose row for a column is rowOf[column].
func product(out []float32, m sdk.Dense, rowOf []int, columns []uint32, values []float32) {
	clear(out)
	for j, column := range columns {
		if row := rowOf[column]; row >= 0 {
			add(out, m.Row(row), float64(values[j]))
		}
	}
}

func dot(a, b []float32) (sum float64) {
	for i, v := range a {
		sum += float64(v) * float64(b[i])
	}
	return sum
}

func add(to, values []float32, factor float64) {
	for i, v := range values {
		to[i] += float32(factor) * v
	}
}

func scale(values []float32, factor float64) {
	for i := range values {
		values[i] *= float32(factor)
	}
}
