package experiment

import (
	"context"
	"maps"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/table"
)

const csvColumns = "data system variant chosen_by seed measure value low high difference difference_low difference_high p p_holm " +
	"unguarded not_in_effect coverage"

// csvLine holds the cells of one line by their columns.
type csvLine map[string]string

// with returns a copy of the line with a figure in each of the named columns.
func (l csvLine) with(columns string, figures ...float64) csvLine {
	l = maps.Clone(l)
	for i, column := range strings.Fields(columns) {
		l[column] = strconv.FormatFloat(figures[i], 'f', 6, 64)
	}
	return l
}

// measured returns a copy of the line with the value of measure m, and all that qualifies it.
func (l csvLine) measured(d DataResults, m int, value float64, effect Effect) csvLine {
	l = l.with("value", value)
	l["measure"], l["not_in_effect"] = d.Measures[m].Name, strings.Join(effect.NotInEffect, "; ")
	if effect.Unguarded != nil {
		l = l.with("unguarded", effect.Unguarded[m])
	}
	if d.Coverage > 0 {
		l = l.with("coverage", d.Coverage)
	}
	return l
}

// csvLines returns a line for each measure of each row of the table, and then of each trial.
func (d DataResults) csvLines() (lines []csvLine) {
	for _, row := range d.Rows {
		names := csvLine{"data": d.Name, "system": row.System, "variant": row.Variant.String(), "chosen_by": string(row.ChosenBy), "seed": "all"}
		for m, e := range row.Estimates {
			line := names.measured(d, m, e.Value, row.Effect).with("low high", e.Interval.Low, e.Interval.High)
			if v := e.Versus; v != nil {
				line = line.with("difference difference_low difference_high p p_holm", v.Value, v.Interval.Low, v.Interval.High, v.P, v.Holm)
			}
			lines = append(lines, line)
		}
	}
	for _, v := range d.Variants {
		for _, t := range v.Trials {
			names := csvLine{"data": d.Name, "system": v.System, "variant": v.Variant.String(), "seed": strconv.FormatUint(t.Seed, 10)}
			for m, value := range t.Values {
				lines = append(lines, names.measured(d, m, value, Effect{v.NotInEffect, t.Unguarded}))
			}
			if t.Guard != nil {
				names["measure"] = "guard"
				lines = append(lines, names.with("value", *t.Guard))
			}
		}
	}
	return lines
}

func (r *Results) writeCSV(ctx context.Context, path string) error {
	var columns []table.Column
	for name := range strings.FieldsSeq(csvColumns) {
		columns = append(columns, table.Column{Name: name})
	}
	var rows [][]string
	for _, d := range r.Data {
		for _, line := range d.csvLines() {
			row := make([]string, len(columns))
			for j, column := range columns {
				row[j] = line[column.Name]
			}
			rows = append(rows, row)
		}
	}
	return table.Write(ctx, path, table.Options{Columns: columns}, table.Of(rows))
}
