package experiment

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
)

// The marks that follow a name or a figure.
const significantMark, notInEffectMark = "*", "†"

// String returns the tables of results for a terminal.
func (r *Results) String() string { return report.Join(r.tables(), report.Table.String) }

// tables returns all that a paper needs: the summary, the details and the plugins.
func (r *Results) tables() []report.Table {
	return slices.Concat(r.summary(), r.details(), r.plugins())
}

// details returns one table for all data sets that show the same measures.
func (r *Results) details() (tables []report.Table) {
	var groups [][]DataResults
	for _, d := range r.Data {
		i := slices.IndexFunc(groups, func(g []DataResults) bool { return slices.Equal(g[0].Measures, d.Measures) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}
	for _, group := range groups {
		tables = append(tables, r.detail(group...))
	}
	return tables
}

// detail returns each row's figures, with their intervals and p-values.
func (r *Results) detail(data ...DataResults) report.Table {
	t := report.Table{Title: "Each system against the baseline", Header: []string{"data", "system"}, Grouped: true, Caption: r.detailCaption(data)}
	for _, m := range data[0].suited() {
		t.Header = append(t.Header, data[0].Measures[m].heading())
	}
	switch {
	case data[0].Measures == nil:
		t.Title = "The systems"
	case len(data[0].Rows) == 1:
		t.Title = "The system's figures"
	default:
		t.Legend = r.legend()
	}
	for _, d := range data {
		for _, row := range d.Rows {
			notes := slices.DeleteFunc(append([]string{row.choice()}, row.NotInEffect...), func(s string) bool { return s == "" })
			cells := []report.Cell{{Text: d.Name}, {Text: row.System, Mark: row.mark(), Note: strings.Join(notes, ";\n")}}
			for _, m := range d.suited() {
				cells = append(cells, r.detailCell(d, row, m))
			}
			t.Rows = append(t.Rows, cells)
		}
	}
	return t
}

func (m MeasureName) heading() string {
	if m.LowerIsBetter {
		return m.Name + " (lower is better)"
	}
	return m.Name
}

// values returns each row's figure on measure m.
func (d DataResults) values(m int) []float64 {
	values := make([]float64, len(d.Rows))
	for i, row := range d.Rows {
		values[i] = row.Estimates[m].Value
	}
	return values
}

// decimalsOf returns the decimals that all figures of one column get.
func decimalsOf(values []float64) int {
	return min(report.Decimals(slices.Min(values)), report.Decimals(slices.Max(values)))
}

// isBest reports whether no other of the rows' values is better as it is printed. An oracle's row does not compete.
func isBest(measure MeasureName, row Row, value float64, rows []Row, values []float64) bool {
	scale := math.Pow10(decimalsOf(values))
	for i, other := range rows {
		if other.ChosenBy != ByOracle && math.Round(scale*measure.gain(values[i])) > math.Round(scale*measure.gain(value)) {
			return false
		}
	}
	return row.ChosenBy != ByOracle && len(rows) > 1
}

// figure returns a cell with measure m of a row, and its decimals. A significant difference has a tone.
func (r *Results) figure(d DataResults, row Row, m int) (report.Cell, int) {
	measure, estimate, values := d.Measures[m], row.Estimates[m], d.values(m)
	decimals := decimalsOf(values)
	cell := report.Cell{
		Text: fmt.Sprintf("%.*f", decimals, estimate.Value), Mark: row.mark(), Numeric: true,
		Strong: isBest(measure, row, estimate.Value, d.Rows, values),
	}
	if versus := estimate.Versus; versus != nil && versus.Holm < 1-r.Confidence {
		cell.Tone = report.Good
		if measure.gain(versus.Value) < 0 {
			cell.Tone = report.Bad
		}
	}
	return cell, decimals
}

func (r *Results) detailCell(d DataResults, row Row, m int) report.Cell {
	cell, decimals := r.figure(d, row, m)
	interval := func(format string, i metric.Interval) string {
		return fmt.Sprintf("["+format+", "+format+"]", decimals, i.Low, decimals, i.High)
	}
	var lines []string
	switch versus := row.Estimates[m].Versus; {
	case versus == nil:
		lines = append(lines, interval("%.*f", row.Estimates[m].Interval))
	case slices.Contains(row.NotInEffect, sameAsBaseline):
		// A difference of 0 with p = 1 would read as a strategy that was tried and did nothing.
		lines = append(lines, "as the baseline")
	default:
		lines = append(lines, fmt.Sprintf("%+.*f p=%s", decimals, versus.Value, pValue(versus.Holm)), interval("%+.*f", versus.Interval))
	}
	if row.Unguarded != nil {
		lines = append(lines, fmt.Sprintf("unguarded %.*f", decimals, row.Unguarded[m]))
	}
	cell.Note = strings.Join(lines, "\n")
	return cell
}

func pValue(p float64) string {
	if p < 0.001 {
		return strconv.FormatFloat(p, 'g', 1, 64)
	}
	return fmt.Sprintf("%.3f", p)
}

// summary returns the table of systems by data sets, on the main measure of each, with
// their mean. There is none unless several data sets have gold.
func (r *Results) summary() []report.Table {
	data := slices.DeleteFunc(slices.Clone(r.Data), func(d DataResults) bool { return d.Measures == nil })
	if len(data) < 2 {
		return nil
	}
	mainOf := func(d DataResults) MeasureName { return d.Measures[d.suited()[0]] }
	measure, rows := mainOf(data[0]), data[0].Rows
	mixed := slices.ContainsFunc(data, func(d DataResults) bool { return mainOf(d).Name != measure.Name })
	t := report.Table{Title: "Each system's " + measure.heading(), Header: []string{"system"}, Caption: r.summaryCaption(data, mixed)}
	if mixed {
		t.Title = "Each system's main measure"
	}
	if len(rows) > 1 {
		t.Legend = r.legend()
	}
	for _, d := range data {
		heading := d.Name
		if mixed {
			heading += " (" + mainOf(d).Name + ")"
		}
		t.Header = append(t.Header, heading)
	}
	t.Header = append(t.Header, "mean")
	means, unguarded := make([]float64, len(rows)), make([]float64, len(rows))
	for i := range rows {
		for _, d := range data {
			row, m := d.Rows[i], d.suited()[0]
			means[i] += row.Estimates[m].Value / float64(len(data))
			unguarded[i] += row.unguarded(m) / float64(len(data))
		}
	}
	for i, row := range rows {
		cells := []report.Cell{{Text: row.System, Note: row.chooser()}}
		decimals := decimalsOf(means)
		mean := report.Cell{Text: fmt.Sprintf("%.*f", decimals, means[i]), Numeric: true, Strong: isBest(measure, row, means[i], rows, means)}
		for _, d := range data {
			cells = append(cells, r.summaryCell(d, d.Rows[i]))
			mean.Mark = cmp.Or(mean.Mark, d.Rows[i].mark())
			if d.Rows[i].Unguarded != nil {
				mean.Note = fmt.Sprintf("unguarded\n%.*f", decimals, unguarded[i])
			}
		}
		cells[0].Mark = mean.Mark
		t.Rows = append(t.Rows, append(cells, mean))
	}
	return []report.Table{t}
}

func (r *Results) summaryCell(d DataResults, row Row) report.Cell {
	m := d.suited()[0]
	cell, decimals := r.figure(d, row, m)
	if cell.Tone != "" {
		cell.Mark = significantMark + cell.Mark
	}
	var lines []string
	if row.ChosenBy == ByTie {
		lines = append(lines, "no choice")
	}
	if row.Unguarded != nil {
		lines = append(lines, fmt.Sprintf("unguarded\n%.*f", decimals, row.Unguarded[m]))
	}
	cell.Note = strings.Join(lines, "\n")
	return cell
}

// unguarded returns the row's figure on measure m with the guard off.
func (r Row) unguarded(m int) float64 {
	if r.Unguarded == nil {
		return r.Estimates[m].Value
	}
	return r.Unguarded[m]
}

// chooser tells the rows of one system apart, in words that hold on every data set.
func (r Row) chooser() string {
	if r.ChosenBy == ByTie {
		return string(ByGuard)
	}
	return cmp.Or(string(r.ChosenBy), r.Variant.String())
}

// plugins returns the table of the plugins that the systems use, if there are any.
func (r *Results) plugins() []report.Table {
	t := report.Table{Title: "Plugins", Header: []string{"system", "plugin", "version", "SHA-256"}}
	for _, d := range r.Data {
		for _, v := range d.Variants {
			for _, plugin := range v.Plugins {
				row := report.Cells(v.System, report.Cell{Text: plugin.Name, Note: string(plugin.Kind)}, cmp.Or(plugin.Version, "none"), plugin.SHA256)
				if !slices.ContainsFunc(t.Rows, func(other []report.Cell) bool { return slices.Equal(other, row) }) {
					t.Rows = append(t.Rows, row)
				}
			}
		}
	}
	if t.Rows == nil {
		return nil
	}
	return []report.Table{t}
}
