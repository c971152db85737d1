package experiment

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/ml/metric"
)

// String returns the table of results for a terminal.
func (r *Results) String() string { return report.Join(r.tables(), report.Table.String) }

// tables returns one table for all data sets that have the same measures.
func (r *Results) tables() []report.Table {
	var groups [][]DataResults
	for _, d := range r.Data {
		i := slices.IndexFunc(groups, func(g []DataResults) bool { return slices.Equal(g[0].Measures, d.Measures) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], d)
	}
	tables := make([]report.Table, len(groups))
	for i, group := range groups {
		t := report.Table{Header: []string{"data", "system"}, Grouped: true, Caption: r.caption(group)}
		for _, m := range group[0].Measures {
			t.Header = append(t.Header, m.Name)
			if m.LowerIsBetter {
				t.Header[len(t.Header)-1] += " (lower is better)"
			}
		}
		for _, d := range group {
			for _, row := range d.Rows {
				cells := []report.Cell{{Text: d.Name}, {Text: row.System, Note: row.choice()}}
				for m := range row.Estimates {
					cells = append(cells, d.cell(row, m, 1-r.Confidence))
				}
				t.Rows = append(t.Rows, cells)
			}
		}
		tables[i] = t
	}
	return tables
}

// cell shows measure m of a row. The best figure that no oracle chose is strong,
// and a difference with p below alpha is coloured.
func (d DataResults) cell(row Row, m int, alpha float64) report.Cell {
	measure, estimate := d.Measures[m], row.Estimates[m]
	decimals := 3
	cell := report.Cell{Numeric: true, Strong: row.ChosenBy != ByOracle && len(d.Rows) > 1}
	for _, other := range d.Rows {
		value := other.Estimates[m].Value
		decimals = min(decimals, report.Decimals(value))
		cell.Strong = cell.Strong && (other.ChosenBy == ByOracle || measure.gain(value) <= measure.gain(estimate.Value))
	}
	cell.Text = fmt.Sprintf("%.*f", decimals, estimate.Value)
	interval := func(format string, i metric.Interval) string {
		return fmt.Sprintf("["+format+", "+format+"]", decimals, i.Low, decimals, i.High)
	}
	versus := estimate.Versus
	if versus == nil {
		cell.Note = interval("%.*f", estimate.Interval)
		return cell
	}
	cell.Note = fmt.Sprintf("%+.*f p=%s\n%s", decimals, versus.Value, pValue(versus.Holm), interval("%+.*f", versus.Interval))
	if versus.Holm < alpha {
		cell.Tone = 1
		if measure.gain(versus.Value) < 0 {
			cell.Tone = -1
		}
	}
	return cell
}

func pValue(p float64) string {
	if p < 0.001 {
		return strconv.FormatFloat(p, 'g', 1, 64)
	}
	return fmt.Sprintf("%.3f", p)
}

func (r *Results) caption(group []DataResults) string {
	d := group[0]
	var sentences []string
	say := func(format string, args ...any) { sentences = append(sentences, fmt.Sprintf(format, args...)) }
	percent := strconv.FormatFloat(100*r.Confidence, 'g', 6, 64)
	switch {
	case d.Measures == nil:
		say("There is no gold, so nothing is scored.")
	case len(d.Rows) == 1:
		say("Each figure has its %s%% interval, from %d resamples of the %s.", percent, r.Resamples, d.Unit)
	default:
		say("The baseline, %q, has its %s%% interval. Each other system has its difference from it, "+
			"the Holm-corrected p-value and the interval of that difference, from %d paired resamples of the %s.",
			r.Baseline, percent, r.Resamples, d.Unit)
	}
	seeds := 1
	for _, v := range d.Variants {
		seeds = max(seeds, len(v.Trials))
	}
	if seeds > 1 && d.Measures != nil {
		say("Figures are means over %d seeds.", seeds)
	}
	chosen := func(by Chooser) bool {
		return slices.ContainsFunc(d.Rows, func(r Row) bool { return r.ChosenBy == by })
	}
	if chosen(ByGuard) {
		say("The guard chooses from a sweep without any gold.")
	}
	if chosen(ByOracle) {
		say("The oracle takes the best %s on the gold, so its figures and p-values flatter it.", d.Measures[0].Name)
	}
	return strings.Join(sentences, " ")
}

// writeCSV writes a line for each measure of each row of the table, and then of each trial.
func (r *Results) writeCSV(ctx context.Context, path string) error {
	var columns []table.Column
	for name := range strings.FieldsSeq("data system variant chosen_by seed measure value low high difference difference_low difference_high p p_holm") {
		columns = append(columns, table.Column{Name: name})
	}
	var lines [][]string
	add := func(cells []string, numbers ...float64) {
		for _, x := range numbers {
			cells = append(cells, strconv.FormatFloat(x, 'f', 6, 64))
		}
		lines = append(lines, append(cells, make([]string, len(columns)-len(cells))...))
	}
	for _, d := range r.Data {
		for _, row := range d.Rows {
			for _, e := range row.Estimates {
				numbers := []float64{e.Value, e.Interval.Low, e.Interval.High}
				if v := e.Versus; v != nil {
					numbers = append(numbers, v.Value, v.Interval.Low, v.Interval.High, v.P, v.Holm)
				}
				add([]string{d.Name, row.System, row.Variant.String(), string(row.ChosenBy), "all", e.Measure}, numbers...)
			}
		}
		for _, v := range d.Variants {
			for _, t := range v.Trials {
				cells := []string{d.Name, v.System, v.Variant.String(), "", strconv.FormatUint(t.Seed, 10)}
				for m, value := range t.Values {
					add(append(slices.Clip(cells), d.Measures[m].Name), value)
				}
				if t.Guard != nil {
					add(append(cells, "guard"), *t.Guard)
				}
			}
		}
	}
	return table.Write(ctx, path, table.Options{Columns: columns}, table.Of(lines))
}
