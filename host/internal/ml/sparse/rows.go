package sparse

import (
	"slices"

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
