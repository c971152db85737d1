package sparse

import (
	"github.com/postil/postil/sdk"
)

// Accumulator is a sparse accumulator (Gilbert, Moler and Schreiber, 1992): it
// builds the rows of a matrix from entries that come in any order.
// The zero value is ready. Its memory grows with the highest column, so keep
// one for each goroutine and reuse it.
type Accumulator struct {
	position []uint32 // of each column in sums, plus 1; 0 if it has none
	columns  []uint32
	sums     []float32
	sorter   keySorter[uint32]
}

// Add adds value to a column of the current row. A column's values are summed
// in the order in which they come.
func (a *Accumulator) Add(column uint32, value float32) {
	if int(column) >= len(a.position) {
		a.position = append(a.position, make([]uint32, max(int(column)+1-len(a.position), len(a.position)/2))...)
	}
	if at := a.position[column]; at != 0 {
		a.sums[at-1] += value
		return
	}
	a.columns, a.sums = append(a.columns, column), append(a.sums, value)
	a.position[column] = uint32(len(a.sums))
}

// AddRow adds scale × a sparse row to the current row.
func (a *Accumulator) AddRow(columns []uint32, values []float32, scale float32) {
	for e, column := range columns {
		a.Add(column, scale*values[e])
	}
}

// Flush appends the current row to m, even if it is empty, and starts a new
// one. It widens m if the row needs that. Sums of zero are kept.
func (a *Accumulator) Flush(m *sdk.Matrix) {
	a.sorter.sort(a.columns)
	start := len(m.Values)
	m.Append(a.columns, a.sums)
	for e, column := range a.columns {
		m.Values[start+e] = a.sums[a.position[column]-1]
		a.position[column] = 0
		m.Width = max(m.Width, int(column)+1)
	}
	a.columns, a.sums = a.columns[:0], a.sums[:0]
}
