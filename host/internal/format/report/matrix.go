package report

import (
	"math"
	"slices"
)

// Matrix is a grid of counts or shares, shaded by size, such as a confusion matrix.
type Matrix struct {
	Title, Caption string
	// RowTitle and ColumnTitle say what the names are, such as "gold" and "predicted".
	RowTitle, ColumnTitle string
	Rows, Columns         []string
	// Values holds a slice for each row. None is negative.
	Values [][]float64
	// Link, unless it is nil, returns the link to the cases of one cell.
	Link func(row, column string) Link
}

func (m Matrix) layout() (string, any, error) {
	type shaded struct {
		Cell
		Shade float64
	}
	most := math.SmallestNonzeroFloat64
	for _, value := range slices.Concat(m.Values...) {
		most = max(most, value)
	}
	cells := make([][]shaded, len(m.Values))
	for i, row := range m.Values {
		for j, value := range row {
			cell := Cell{Text: short(value)}
			if m.Link != nil && value > 0 {
				cell.Link = m.Link(m.Rows[i], m.Columns[j])
			}
			cells[i] = append(cells[i], shaded{cell, math.Round(100*math.Sqrt(value/most)) / 100})
		}
	}
	return "matrix", struct {
		Matrix
		Cells [][]shaded
	}{m, cells}, nil
}
