// Package linear fits one sparse weight vector for each label: the centroid of its
// examples (Rocchio's classifier), or a linear support vector machine.
package linear

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// Example is a sparse feature vector with its labels.
type Example struct {
	Columns []uint32
	Values  []float32
	// Weight is how much it counts against the labels that it lacks and, times
	// their Strengths, for the Labels that it has.
	Weight    float32
	Labels    []uint32
	Strengths []float32
	// HardNegatives are the wrong labels that it is most easily taken for.
	HardNegatives []sparse.Hit
}

// Centroids returns for each label the weighted sum of its examples.
func Centroids(ctx context.Context, examples []Example, labels, width int) (sdk.Matrix, error) {
	members := membership(examples, labels, false)
	return byLabel(ctx, labels, width, func(s *scratch, label int) {
		ids, weights := members.Row(label)
		for j, id := range ids {
			s.sums.AddRow(examples[id].Columns, examples[id].Values, weights[j])
		}
	})
}

// membership returns a row for each label, with the weights of its examples and,
// if asked, the negated weights of the examples that have it as a hard negative.
func membership(examples []Example, labels int, hardOnly bool) sdk.Matrix {
	m := sdk.Matrix{Width: labels, Offsets: make([]uint32, 1, len(examples)+1)}
	m.Columns, m.Values = make([]uint32, 0, len(examples)), make([]float32, 0, len(examples))
	for _, example := range examples {
		for j, label := range example.Labels {
			m.Columns, m.Values = append(m.Columns, label), append(m.Values, example.Weight*example.Strengths[j])
		}
		for _, negative := range example.HardNegatives {
			if hardOnly && !slices.Contains(example.Labels, negative.Row) {
				m.Columns, m.Values = append(m.Columns, negative.Row), append(m.Values, -example.Weight)
			}
		}
		m.Offsets = append(m.Offsets, uint32(len(m.Columns)))
	}
	return sparse.Transpose(m)
}

// scratch is the memory of one thread.
type scratch struct {
	sums  sparse.Accumulator
	row   []float32 // dense, and all zeros between labels
	duals []dual
	rows  sdk.Matrix
}

// byLabel returns the matrix of the rows that fill leaves in s.sums.
func byLabel(ctx context.Context, labels, width int, fill func(s *scratch, label int)) (sdk.Matrix, error) {
	size := 1 + labels/256
	parts := make([]sdk.Matrix, (labels+size-1)/size)
	threads := make([]scratch, work.Threads(ctx))
	err := work.Chunks(ctx, labels, size, func(worker, lo, hi int) error {
		s := &threads[worker]
		s.rows.Reset()
		for label := lo; label < hi; label++ {
			fill(s, label)
			s.sums.Flush(&s.rows)
		}
		parts[lo/size] = sparse.Stack(width, []sdk.Matrix{s.rows})
		return nil
	})
	return sparse.Stack(width, parts), err
}
