package trials

import (
	"fmt"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/nlp/spaneval"
)

// EvaluationText lays out an evaluation for a terminal.
func EvaluationText(e spaneval.Evaluation) string {
	calibration := func(b spaneval.Breakdown) report.Cell {
		if b.CalibrationError == nil {
			return report.Cell{Text: "-", Numeric: true}
		}
		return report.Cells(*b.CalibrationError)[0]
	}
	ranking := func(name string, r spaneval.Ranking) []report.Cell {
		return report.Cells(name, r.PPV1, r.PPV5, r.PPV10, r.N, r.Reach, calibration(r.Breakdown))
	}
	retrieval := func(name string, r spaneval.Retrieval) []report.Cell {
		return report.Cells(name, r.F1, r.Precision, r.Recall, r.N, calibration(r.Breakdown))
	}
	tables := []report.Table{{
		Header: []string{"places known", "ppv@1", "ppv@5", "ppv@10", "places", "reach", "calibration error"},
		Rows:   [][]report.Cell{ranking("given", e.Given), ranking("windows", e.Windows)},
	}, {
		Header:  []string{"places found", "micro F1", "precision", "recall", "gold", "calibration error"},
		Rows:    [][]report.Cell{retrieval("sentence", e.Sentence), retrieval("exact", e.Exact)},
		Caption: "Every label counts. With --source, only those that the source has would.",
	}}
	if e.Coverage != nil {
		tables[1].Caption = coverageText(*e.Coverage)
	}
	var documents spaneval.Breakdown
	if e.Documents != nil {
		documents = e.Documents.Breakdown
		tables[1].Rows = append(tables[1].Rows, retrieval("documents", *e.Documents))
		if e.Exact.N == 0 { // The gold has no spans.
			tables[1].Header[0], tables[1].Rows = "labels", tables[1].Rows[2:]
			tables = tables[1:]
		}
	}
	for _, p := range []struct {
		spaneval.Protocol
		spaneval.Breakdown
	}{{spaneval.Given, e.Given.Breakdown}, {spaneval.Windows, e.Windows.Breakdown}, {spaneval.Sentence, e.Sentence.Breakdown}, {spaneval.Exact, e.Exact.Breakdown}, {spaneval.Documents, documents}} {
		if len(p.Labels) > 0 {
			labels := labelTable(p.Labels)
			labels.Title = fmt.Sprintf("Per label: %s", p.Protocol)
			tables = append(tables, labels)
		}
		if len(p.Confusions) > 0 {
			tables = append(tables, confusionTable(p.Confusions))
		}
	}
	return report.Join(tables, report.Table.String)
}

func coverageText(coverage float64) string {
	return fmt.Sprintf("Coverage: %.1f%% of the gold's annotations have a label that the source has. Only those count.", 100*coverage)
}

func labelTable(labels []spaneval.LabelFigures) report.Table {
	table := report.Table{Title: "Per label", Header: []string{"label", "gold", "predicted", "precision", "recall", "F1"}}
	for _, l := range labels {
		table.Rows = append(table.Rows, report.Cells(l.Label, l.Gold, l.Predicted, l.Precision, l.Recall, l.F1))
	}
	return table
}

func confusionTable(confusions []spaneval.Confusion) report.Table {
	table := report.Table{Title: "Commonest confusions", Header: []string{"gold", "predicted", "times"}}
	for _, c := range confusions {
		table.Rows = append(table.Rows, report.Cells(c.Gold, c.Predicted, c.Count))
	}
	return table
}
