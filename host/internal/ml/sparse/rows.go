package sparse

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// ScaleColumns multiplies each value by its column's factor, unless there are no factors.
func ScaleColumns(m sdk.Matrix, factors []float32) {
	if len(factors) > 0 {
		for i, column := range m.Columns {
			m.Values[i] *= factors[column]
		}
	}
}

// Dot returns the product of row i of a and row j of b, which may be much the longer.
func Dot(a sdk.Matrix, i int, b sdk.Matrix, j int) (sum float32) {
	columns, values := a.Row(i)
	others, factors := b.Row(j)
	at := 0
	for e, column := range columns {
		if len(others) > 8*len(columns) {
			at, _ = slices.BinarySearch(others, column)
		}
		for at < len(others) && others[at] < column {
			at++
		}
		if at < len(others) && others[at] == column {
			sum += values[e] * factors[at]
		}
	}
	return sum
}

// Stack returns the rows of all parts as one matrix.
func Stack(width int, parts []sdk.Matrix) sdk.Matrix {
	rows, entries := 0, 0
	for _, part := range parts {
		rows, entries = rows+part.Len(), entries+len(part.Columns)
	}
	m := sdk.Matrix{Width: width, Offsets: make([]uint32, 1, rows+1), Columns: make([]uint32, 0, entries), Values: make([]float32, 0, entries)}
	for _, part := range parts {
		for i := range part.Len() {
			m.Append(part.Row(i))
		}
	}
	return m
}

// WithOwnValues returns m with a copy of its values, which can be changed while m's stay.
func WithOwnValues(m sdk.Matrix) sdk.Matrix {
	m.Values = slices.Clone(m.Values)
	return m
}

// Normalise scales each row to sum 1, in place. No value may be negative, and a
// row of zeros stays so.
func Normalise(m sdk.Matrix) {
	for i := range m.Len() {
		_, values := m.Row(i)
		var sum float64
		for _, value := range values {
			sum += float64(value)
		}
		for j := 0; sum > 0 && j < len(values); j++ {
			values[j] = float32(float64(values[j]) / sum)
		}
	}
}

// IDF returns the inverse document frequency of each of width columns,
//
//	ln((N + 1) / (df + smoothing)),
//
// where df of the N rows of all parts have the column. A smoothing of ½ gives
// BM25's IDF, and 1 gives scikit-learn's, less its constant 1. Without smoothing,
// a column that no row has counts as being in one.
func IDF(width int, smoothing float64, parts ...sdk.Matrix) []float32 {
	rows, frequencies := 0, make([]uint32, width)
	for _, part := range parts {
		rows += part.Len()
		for _, column := range part.Columns {
			frequencies[column]++
		}
	}
	idf := make([]float32, width)
	for column, df := range frequencies {
		idf[column] = float32(math.Log(float64(rows+1) / cmp.Or(float64(df)+smoothing, 1)))
	}
	return idf
}

// Build returns the matrix whose row i is what fill adds, on all threads.
func Build(ctx context.Context, rows, width int, fill func(row *Accumulator, i int)) (sdk.Matrix, error) {
	const rowsPerJob = 256
	parts := make([]sdk.Matrix, (rows+rowsPerJob-1)/rowsPerJob)
	accumulators := make([]Accumulator, work.Threads(ctx))
	err := work.Chunks(ctx, rows, rowsPerJob, func(worker, lo, hi int) error {
		for i := lo; i < hi; i++ {
			fill(&accumulators[worker], i)
			accumulators[worker].Flush(&parts[lo/rowsPerJob])
		}
		return nil
	})
	return Stack(width, parts), err
}
