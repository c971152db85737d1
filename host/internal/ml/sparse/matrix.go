// Package sparse builds sparse matrices and finds the rows of one that have the
// largest dot products with a query.
package sparse

import "github.com/postil/postil/sdk"

// Transpose returns the matrix whose row j is column j of m.
func Transpose(m sdk.Matrix) sdk.Matrix {
	// next[j+1] starts at the first entry of row j and ends up past its last.
	next := make([]uint32, m.Width+2)
	for _, column := range m.Columns {
		next[column+2]++
	}
	for j := 2; j < len(next); j++ {
		next[j] += next[j-1]
	}
	t := sdk.Matrix{
		Width:   m.Len(),
		Offsets: next[:m.Width+1],
		Columns: make([]uint32, len(m.Columns)),
		Values:  make([]float32, len(m.Columns)),
	}
	for i := range m.Len() {
		columns, values := m.Row(i)
		for e, column := range columns {
			at := next[column+1]
			next[column+1]++
			t.Columns[at], t.Values[at] = uint32(i), values[e]
		}
	}
	return t
}
