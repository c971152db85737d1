package sdk

import "slices"

// Matrix is a sparse matrix in compressed sparse row (CSR) form. Row i holds the
// entries Offsets[i] to Offsets[i+1] of Columns and Values. A matrix with no rows
// may have no offsets either.
//
// Within a row, columns ascend and do not repeat.
type Matrix struct {
	Width   int // every column is below this
	Offsets []uint32
	Columns []uint32
	Values  []float32
}

// Len returns the number of rows.
func (m Matrix) Len() int { return max(0, len(m.Offsets)-1) }

// Row returns row i. The slices share the matrix's memory.
func (m Matrix) Row(i int) (columns []uint32, values []float32) {
	lo, hi := m.Offsets[i], m.Offsets[i+1]
	return m.Columns[lo:hi:hi], m.Values[lo:hi:hi]
}

// Append copies a row to the end of the matrix.
func (m *Matrix) Append(columns []uint32, values []float32) {
	if len(m.Offsets) == 0 {
		m.Offsets = append(m.Offsets, 0)
	}
	m.Columns = append(m.Columns, columns...)
	m.Values = append(m.Values, values...)
	m.Offsets = append(m.Offsets, uint32(len(m.Columns)))
}

// Reset drops all rows and keeps their memory for reuse.
func (m *Matrix) Reset() {
	m.Offsets, m.Columns, m.Values = m.Offsets[:0], m.Columns[:0], m.Values[:0]
}

// Transposed returns a new matrix whose rows are the columns of m, which is an inverted index of m.
func (m Matrix) Transposed() Matrix {
	t := Matrix{Width: m.Len(), Offsets: make([]uint32, m.Width+1)}
	for i := range m.Len() {
		columns, _ := m.Row(i)
		for _, column := range columns {
			t.Offsets[column+1]++
		}
	}
	for column := range m.Width {
		t.Offsets[column+1] += t.Offsets[column]
	}
	t.Columns, t.Values = make([]uint32, t.Offsets[m.Width]), make([]float32, t.Offsets[m.Width])
	next := slices.Clone(t.Offsets)
	for i := range m.Len() {
		columns, values := m.Row(i)
		for j, column := range columns {
			t.Columns[next[column]], t.Values[next[column]] = uint32(i), values[j]
			next[column]++
		}
	}
	return t
}

// Dense is a dense matrix, stored row after row.
type Dense struct {
	Width  int
	Values []float32
}

// NewDense returns a matrix of zeros.
func NewDense(rows, width int) Dense {
	return Dense{Width: width, Values: make([]float32, rows*width)}
}

// Len returns the number of rows.
func (d Dense) Len() int {
	if d.Width == 0 {
		return 0
	}
	return len(d.Values) / d.Width
}

// Row returns row i. The slice shares the matrix's memory.
func (d Dense) Row(i int) []float32 {
	return d.Values[i*d.Width : (i+1)*d.Width : (i+1)*d.Width]
}
