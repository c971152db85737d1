// Package linear fits one sparse weight vector for each label: the centroid of its
// examples (Rocchio's classifier), or a linear support vector machine.
package linear

import (
	"context"
	"iter"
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
	HardNegatives []uint32
}

// Examples yields the same examples each time that it is called. A list of them would be
// one of the largest things in memory.
type Examples = iter.Seq[Example]

// Centroids returns for each label the weighted sum of its examples.
func Centroids(ctx context.Context, examples Examples, labels, width int) (sdk.Matrix, error) {
	vectors, members := collect(examples, labels)
	return byLabel(ctx, labels, width, func(s *scratch, label int) {
		ids, weights := members.Row(label)
		for j, id := range ids {
			s.sums.AddRow(vectors[id].columns, vectors[id].values, weights[j])
		}
	})
}

// vector is an example without its labels.
type vector struct {
	columns []uint32
	values  []float32
	weight  float32
	square  float32 // its squared length, which only the SVM sets
}

// collect returns the examples' vectors, and a row for each label with the weights of its examples.
func collect(examples Examples, labels int) ([]vector, sdk.Matrix) {
	size, entries := 0, 0
	for example := range examples {
		size, entries = size+1, entries+len(example.Labels)
	}
	vectors := make([]vector, 0, size)
	byExample := sdk.Matrix{Width: labels, Offsets: make([]uint32, 1, size+1), Columns: make([]uint32, 0, entries), Values: make([]float32, 0, entries)}
	for example := range examples {
		byExample.Append(example.Labels, example.Strengths)
		_, weights := byExample.Row(len(vectors))
		for j := range weights {
			weights[j] *= example.Weight
		}
		vectors = append(vectors, vector{columns: example.Columns, values: example.Values, weight: example.Weight})
	}
	return vectors, sparse.Transpose(byExample)
}

// negativesByLabel returns a row for each label with the examples that have it as a hard negative.
func negativesByLabel(examples Examples, labels int) sparse.Pattern {
	each := func(visit func(label, example uint32)) {
		var id uint32
		for example := range examples {
			for _, label := range example.HardNegatives {
				if !slices.Contains(example.Labels, label) {
					visit(label, id)
				}
			}
			id++
		}
	}
	offsets := make([]uint32, labels+1)
	each(func(label, _ uint32) { offsets[label+1]++ })
	for label := range labels {
		offsets[label+1] += offsets[label]
	}
	ids, next := make([]uint32, offsets[labels]), slices.Clone(offsets)
	each(func(label, example uint32) {
		ids[next[label]] = example
		next[label]++
	})
	return sparse.Pattern{Offsets: offsets, Columns: ids}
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
