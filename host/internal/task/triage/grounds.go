package triage

import (
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
)

// overlapFigures is an overlap in the form that a trial saves.
type overlapFigures struct{ Shared, InBase, Foreign, Growth float32 }

// coverageRules says in words when byCoverage gives each class.
var coverageRules = map[Class]string{
	Unrelated: "Rule 1, unrelated: it adds text, and it is not related to the corpus.",
	Revised:   "Rule 2, revised: it rewrites its base, and it can replace it.",
	Extended:  "Rule 3, extended: it adds text, and no earlier rule holds.",
	Known:     "Rule 4, known: it adds too little, and it is no new version of its base.",
}

// grounds returns the rule that gave a verdict, and the figures that decided it.
func (d diagnostics) grounds(i int) []report.Block {
	v := d.Verdicts[i]
	switch {
	case v.Base == nil:
		return []report.Block{report.Text("Unrelated: it shares no word with the corpus.")}
	case v.Restated:
		return []report.Block{report.Text(fmt.Sprintf("The encoder finds that it restates its base, and that %.0f%% of its words are new.", 100*v.Coverage.Added))}
	case d.Summary.Variants != nil:
		rule := fmt.Sprintf("The classifier for “%s” gave these five indicators the highest odds.", v.Class)
		return []report.Block{report.Text(rule), indicatorTable(v, d.Summary.Variants)}
	}
	o := d.Overlaps[i]
	c := &comparison{Coverage: v.Coverage, overlap: overlap{shared: o.Shared, inBase: o.InBase, foreign: o.Foreign, growth: o.Growth}}
	return []report.Block{report.Text(coverageRules[v.Class]), c.conditionTable(v.Class)}
}

// conditionTable lists the conditions of byCoverage. Those of the rule that gave the class are bold.
func (c *comparison) conditionTable(class Class) report.Table {
	table := report.Table{Header: []string{"condition", "holds", "its figures", "what it takes"}, Caption: "Bold conditions are those of the rule."}
	add := func(name string, holds bool, figures, bounds string, rules ...Class) {
		answer := "no"
		if holds {
			answer = "yes"
		}
		decided := slices.Contains(rules, class)
		table.Rows = append(table.Rows, report.Cells(report.Cell{Text: name, Strong: decided}, report.Cell{Text: answer, Strong: decided}, figures, bounds))
	}
	add("adds text", c.adds(), fmt.Sprintf("added %.3f", c.Added), fmt.Sprintf("added ≥ %g", minAdded), Unrelated, Extended, Known)
	add("is related", c.isRelated(),
		fmt.Sprintf("overlap %.3f, kept %.3f, %.0f words from the base", metric.Share(float64(c.shared), float64(c.shared+c.foreign)), c.Kept, c.inBase),
		fmt.Sprintf("overlap ≥ %g, or kept ≥ %g with %d words", minOverlap, minKept, minSharedWords), Unrelated)
	add("rewrites its base", c.rewritesBase(),
		fmt.Sprintf("changed %.3f, kept %.3f, intact %.3f", c.Changed, c.Kept, c.Intact),
		fmt.Sprintf("changed ≥ %g, and kept < %g or intact < %g", minChanged, 1-minChanged, minIntact), Revised)
	add("can replace its base", c.canReplaceBase(),
		fmt.Sprintf("length %.2f of the base's, kept %.3f, from other documents %.3f", c.growth, c.Kept, max(0, 1-c.Explained-c.Added)),
		fmt.Sprintf("length ≥ %g, kept ≥ %g, from others < %g", minRevisionLength, minOverlap, minOverlap), Revised)
	return table
}

// indicatorTable sets a candidate's indicators beside the means of the variants that the classifiers learned from.
func indicatorTable(v Verdict, variants []Profile) report.Table {
	table := report.Table{Header: []string{"of", "max", "min", "range", "mean", "jump"}}
	add := func(name report.Cell, in Indicators) {
		row := []report.Cell{name}
		for _, value := range in.values() {
			row = append(row, report.Cells(value)...)
		}
		table.Rows = append(table.Rows, row)
	}
	add(report.Cell{Text: "this candidate", Strong: true}, v.Indicators)
	for _, p := range variants {
		add(report.Cell{Text: "the mean " + string(p.Class) + " variant", Strong: p.Class == v.Class}, p.Indicators)
	}
	return table
}
