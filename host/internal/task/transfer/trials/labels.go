package trials

import (
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/spaneval"
)

// labelSection returns the figures of each label, with links to the cases that they count.
func (s shownTrial) labelSection(ctx context.Context) (report.Section, error) {
	results, err := s.gold.Evaluate(quietly(ctx), predictionsOf(s.Trial), s.protocol)
	if err != nil {
		return report.Section{}, err
	}
	result := results[0]
	about := fmt.Sprintf("These are the figures of “%s”, under the %s protocol. %s", s.Name, s.protocol, coverageText(s.gold.Coverage()))
	curves, err := s.curves(ctx, result)
	var row report.Row
	if curves != nil {
		row = append(row, *curves)
	}
	if gap, ok := result.CalibrationError(); ok {
		row = append(row, reliabilityPlot(result, gap))
	}
	blocks := []report.Block{report.Text(about), s.linkedLabelTable(result), row, s.linkedConfusions(result)}
	return report.Section{Title: "Labels", Blocks: blocks}, err
}

// linkedConfusions returns the commonest confusions in tables that stand side by side.
func (s shownTrial) linkedConfusions(result *spaneval.Result) (row report.Row) {
	const rows = 10
	for confusions := range slices.Chunk(result.Breakdown(true).Confusions, rows) {
		table := confusionTable(confusions)
		for i, c := range confusions {
			table.Rows[i][2].Link = report.LinkTo(s.viewer(), "label", c.Predicted, "instead", c.Gold)
		}
		if row == nil {
			table.Caption = "A wrong label at a place where a gold one was missed."
		} else {
			table.Title = "The next commonest"
		}
		row = append(row, table)
	}
	return row
}

func (s shownTrial) linkedLabelTable(result *spaneval.Result) report.Table {
	table := report.Table{
		Header:  []string{"label", "gold", "predicted", "right", "wrong", "missed", "precision", "recall", "F1"},
		Caption: "A label leads to its errors, and a count to its cases.",
		Lengthy: true,
	}
	labels := result.LabelsByGold()
	if len(labels) > listed {
		table.Caption += fmt.Sprintf(" These are the %d commonest of %d labels; the filters under Suggestions have them all.", listed, len(labels))
	}
	for _, label := range labels[:min(listed, len(labels))] {
		link := func(verdict report.Verdict) report.Link {
			return report.LinkTo(s.viewer(), "label", label, "verdict", string(verdict))
		}
		t := result.Labels[label]
		table.Rows = append(table.Rows, report.Cells(report.Cell{Text: label, Link: link(report.Errors)}, t.Gold, t.Predicted,
			report.Count(t.Right, link(report.Right)), report.Count(t.Predicted-t.Right, link(report.Wrong)), report.Count(t.Gold-t.Right, link(report.Missed)),
			t.Precision(), t.Recall(), t.F1()))
	}
	return table
}

func reliabilityPlot(result *spaneval.Result, gap float64) report.Plot {
	observed := report.Series{Name: "each tenth of the scores"}
	for _, bin := range result.Bins {
		if bin.Count > 0 {
			observed.Points = append(observed.Points, report.Point{X: bin.Scores / float64(bin.Count), Y: metric.Share(bin.Right, bin.Count)})
		}
	}
	return report.Plot{
		Title: "How far a score can be trusted", Caption: fmt.Sprintf("A probability would follow the grey line. The calibration error is %.3f.", gap),
		X: report.Axis{Label: "score", Max: 1}, Y: report.Axis{Label: "share right", Max: 1},
		Series: []report.Series{{Points: []report.Point{{}, {X: 1, Y: 1}}}, observed},
	}
}
