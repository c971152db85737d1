package experiment

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/task"
)

// How much one figure shows at most.
const (
	plottedMeasures = 3
	plottedRows     = 16
)

// page lays out report.html: the table, a chapter for each data set, and what went into the run.
func (p *plan) page(ctx context.Context, results *Results) (report.Page, error) {
	e := p.settings()
	page := report.Page{
		Title:    cmp.Or(e.Title, "An experiment in "+e.Task),
		Subtitle: fmt.Sprintf("%s · %s · %s · Postil %s", e.Task, report.Counted(len(e.Systems), "system"), report.Counted(len(p.Trials), "trial"), p.Version),
		Chapters: []report.Section{{Title: "Results"}},
	}
	for _, table := range results.tables() {
		page.Chapters[0].Blocks = append(page.Chapters[0].Blocks, table)
	}
	for _, d := range results.Data {
		own, err := p.task.Report(ctx, p.reported(d))
		if err != nil {
			return page, fmt.Errorf("the report on %s: %w", d.Name, err)
		}
		page.Chapters = append(page.Chapters, report.Section{Title: d.Name, Blocks: append(d.figures(), own...)})
	}
	page.Chapters = append(page.Chapters, p.provenance())
	return page, nil
}

// reported returns a trial for each row, with the one to show in detail first.
func (p *plan) reported(d DataResults) []task.Trial {
	e := p.settings()
	trials := make([]task.Trial, len(d.Rows))
	for i, row := range d.Rows {
		trials[i] = p.trialOf(row.of.first)
		trials[i].Name = row.name()
	}
	shown := d.rowOf(cmp.Or(e.Show, e.Systems[len(e.Systems)-1].Name))
	return slices.Concat(trials[shown:shown+1], trials[:shown], trials[shown+1:])
}

// figures returns the bars of the systems, and a plot and a table of each sweep.
func (d DataResults) figures() []report.Block {
	var plots report.Row
	var tables []report.Block
	if d.Measures != nil && len(d.Rows) > 1 && len(d.Rows) <= plottedRows {
		plots = append(plots, d.bars())
	}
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
	if plots == nil && tables == nil {
		return nil
	}
	return []report.Block{report.Section{Title: "The systems compared", Blocks: append([]report.Block{plots}, tables...)}}
}

func (d DataResults) plotted() []MeasureName {
	return d.Measures[:min(plottedMeasures, len(d.Measures))]
}

func (d DataResults) bars() report.Bars {
	bars := report.Bars{Title: "Each system, with its interval"}
	for _, m := range d.plotted() {
		bars.Groups = append(bars.Groups, m.Name)
	}
	for _, row := range d.Rows {
		series := report.BarSeries{Name: row.name()}
		for _, e := range row.Estimates[:len(bars.Groups)] {
			series.Bars = append(series.Bars, report.Bar{Value: e.Value, Low: e.Interval.Low, High: e.Interval.High})
		}
		bars.Series = append(bars.Series, series)
	}
	return bars
}

// choosers says what chose a variant, if anything did.
func (d DataResults) choosers(v *VariantResult) string {
	var names []string
	for _, row := range d.Rows {
		if row.of == v && row.ChosenBy != "" {
			names = append(names, string(row.ChosenBy))
		}
	}
	return strings.Join(names, ", ")
}

func (d DataResults) sweepTable(variants []*VariantResult) report.Table {
	t := report.Table{Header: []string{"variant"}}
	for _, m := range d.Measures {
		t.Header = append(t.Header, m.Name)
	}
	if variants[0].Guard != nil {
		t.Header = append(t.Header, "guard's score", "chosen by")
	}
	for _, v := range variants {
		row := []any{v.Variant.String()}
		for _, value := range v.Values {
			row = append(row, value)
		}
		if v.Guard != nil {
			row = append(row, *v.Guard, d.choosers(v))
		}
		t.Rows = append(t.Rows, report.Cells(row...))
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
		names, value = nil, func(v *VariantResult, m int) float64 { return v.Values[m] }
		for _, m := range d.plotted() {
			names = append(names, m.Name)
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
				point.Label = d.choosers(v)
			}
			plot.Series[s].Points = append(plot.Series[s].Points, point)
		}
	}
	for _, series := range plot.Series {
		slices.SortStableFunc(series.Points, func(a, b report.Point) int { return cmp.Compare(a.X, b.X) })
	}
	return plot, true
}

// provenance names files by their last two parts, so that a report can be passed on.
func (p *plan) provenance() report.Section {
	table := report.Table{Header: []string{"file", "SHA-256"}}
	for _, path := range slices.Sorted(maps.Keys(p.Files)) {
		table.Rows = append(table.Rows, report.Cells(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), p.Files[path]))
	}
	return report.Section{Title: "This run", Blocks: []report.Block{
		report.Text(fmt.Sprintf("Run %.12s. Beside this page are its settings (%s), its figures (%s, %s), its table (%s, %s) and its predictions (trials).",
			p.ID, configFile, metricsFile, csvFile, markdownFile, latexFile)),
		report.Section{Title: "Inputs and plugins", Folded: true, Blocks: []report.Block{table}},
	}}
}
