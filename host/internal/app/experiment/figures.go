package experiment

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
)

// How much one figure shows at most.
const (
	plottedMeasures = 3
	plottedRows     = 16
)

// figures returns the bars of the systems, and a plot and a table of each sweep.
func (d DataResults) figures() []report.Block {
	var plots report.Row
	var tables []report.Block
	for i, row := range d.Rows {
		variants := d.variantsOf(row.System)
		if d.rowOf(row.System) != i || len(variants) == 1 {
			continue
		}
		if plot, ok := d.sweepPlot(variants); ok {
			plots = append(plots, plot)
		}
		title := fmt.Sprintf("All %d variants of %s", len(variants), row.System)
		tables = append(tables, report.Section{Title: title, Folded: true, Blocks: []report.Block{d.sweepTable(variants)}})
	}
	if plotted := d.plotted(); plotted != nil && len(d.Rows) > 1 && len(d.Rows) <= plottedRows {
		// Figures stand in pairs, so a second measure fills the place that the sweeps leave.
		if len(plots)%2 == 0 && len(plotted) > 1 {
			plots = slices.Insert(plots, 0, report.Block(d.bars(plotted[1])))
		}
		plots = slices.Insert(plots, 0, report.Block(d.bars(plotted[0])))
	}
	if plots == nil {
		return tables
	}
	return append([]report.Block{plots}, tables...)
}

// plotted returns the positions of the measures that are drawn.
func (d DataResults) plotted() []int {
	suited := d.suited()
	return suited[:min(plottedMeasures, len(suited))]
}

func (d DataResults) bars(m int) report.Bars {
	bars := report.Bars{Title: d.Measures[m].heading() + ", with its interval"}
	for _, row := range d.Rows {
		e := row.Estimates[m]
		bars.Bars = append(bars.Bars, report.Bar{Name: row.name(), Value: e.Value, Low: e.Interval.Low, High: e.Interval.High})
	}
	return bars
}

// choosers says what chose a variant, if anything did.
func (d DataResults) choosers(v *VariantResult) (names []string) {
	for _, row := range d.Rows {
		tied := row.System == v.System && slices.ContainsFunc(row.Tied, func(other Variant) bool { return slices.Equal(other, v.Variant) })
		if tied || row.of == v && row.ChosenBy != "" {
			names = append(names, string(row.ChosenBy))
		}
	}
	return names
}

func (d DataResults) sweepTable(variants []*VariantResult) report.Table {
	t := report.Table{Header: []string{"variant"}, Caption: strings.Join(coverage([]DataResults{d}), "")}
	for _, m := range d.suited() {
		t.Header = append(t.Header, d.Measures[m].heading())
	}
	if variants[0].Guard != nil {
		t.Header = append(t.Header, "guard's score", "chosen by")
	}
	for _, v := range variants {
		row := []report.Cell{{Text: v.Variant.String(), Mark: v.mark(), Note: strings.Join(v.NotInEffect, ";\n")}}
		for _, m := range d.suited() {
			cell := report.Cell{Text: report.Number(v.Values[m]), Mark: v.mark(), Numeric: true}
			if v.Unguarded != nil {
				cell.Note = "unguarded " + report.Number(v.Unguarded[m])
			}
			row = append(row, cell)
		}
		if v.Guard != nil {
			row = append(row, report.Cells(*v.Guard, strings.Join(d.choosers(v), ", "))...)
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// numericAxis returns the swept key that has the most values, all of them
// numbers, and its value in each variant. It returns -1 if there is none.
func numericAxis(variants []*VariantResult) (axis int, xs []float64) {
	axis, most := -1, 1
	for k := range variants[0].Variant {
		var values []float64
		for _, v := range variants {
			if x, err := strconv.ParseFloat(v.Variant[k].Value, 64); err == nil {
				values = append(values, x)
			}
		}
		if n := len(slices.Compact(slices.Sorted(slices.Values(values)))); len(values) == len(variants) && n > most {
			axis, xs, most = k, values, n
		}
	}
	return axis, xs
}

// sweepPlot draws the measures against one swept number: a line for each measure
// or, if other keys are swept too, the first measure's for each of their values.
// Without gold it draws the guard's score.
func (d DataResults) sweepPlot(variants []*VariantResult) (report.Plot, bool) {
	axis, xs := numericAxis(variants)
	first := variants[0]
	if axis < 0 || d.Measures == nil && first.Guard == nil {
		return report.Plot{}, false
	}
	names, value := []string{"guard's score"}, func(v *VariantResult, _ int) float64 { return *v.Guard }
	if d.Measures != nil {
		plotted := d.plotted()
		names, value = nil, func(v *VariantResult, i int) float64 { return v.Values[plotted[i]] }
		for _, m := range plotted {
			names = append(names, d.Measures[m].Name)
		}
	}
	const decades = 100 // A wider ratio than this gets a logarithmic axis.
	key := first.Variant.shortKey(axis)
	plot := report.Plot{X: report.Axis{Label: key, Log: slices.Min(xs) > 0 && slices.Max(xs) >= decades*slices.Min(xs)}}
	if len(first.Variant) > 1 || len(names) == 1 {
		names, plot.Y.Label = names[:1], names[0]
	}
	plot.Title = fmt.Sprintf("%s, against %s", first.System, key)
	for m, name := range names {
		for i, v := range variants {
			if len(v.Variant) > 1 {
				name = slices.Delete(slices.Clone(v.Variant), axis, axis+1).String()
			}
			s := slices.IndexFunc(plot.Series, func(s report.Series) bool { return s.Name == name })
			if s < 0 {
				s, plot.Series = len(plot.Series), append(plot.Series, report.Series{Name: name})
			}
			point := report.Point{X: xs[i], Y: value(v, m)}
			if m == 0 {
				point.Label = strings.Join(d.choosers(v), ", ") + v.mark()
			}
			plot.Series[s].Points = append(plot.Series[s].Points, point)
		}
	}
	for _, series := range plot.Series {
		slices.SortStableFunc(series.Points, func(a, b report.Point) int { return cmp.Compare(a.X, b.X) })
	}
	return plot, true
}
