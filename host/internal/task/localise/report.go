package localise

import (
	"context"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/localise/ontology"
)

// maxColumns is the most columns of text that fit on a page.
const maxColumns = 7

// Report sets the systems' translations side by side: those that are scored or, without gold, all new ones.
func (Experiment) Report(_ context.Context, trials []task.Trial) ([]report.Block, error) {
	scored := trials[0].Inputs.One("gold") != ""
	read := newTranslations
	cases := report.Cases{ID: trials[0].Data + " translations", Header: []string{"label"}, Filters: []string{"the systems"}}
	if scored {
		read, cases.Header = withReferences, append(cases.Header, "reference")
		cases.Legend = []report.Cell{{Text: "Green: equals the reference, letter case aside", Tone: report.Good}}
	}
	counts := report.Table{
		Header:  []string{"system", "right", "wrong", "share right"},
		Caption: "A translation is right if it equals the reference, letter case aside. A count leads to its labels.",
	}
	var systems [][]Segment
	for _, t := range trials {
		segments, err := read(t)
		if err != nil {
			return nil, err
		}
		cases.Header, systems = append(cases.Header, t.Name), append(systems, segments)
		if scored {
			cases.Filters, counts.Rows = append(cases.Filters, verdictFilter(t)), append(counts.Rows, countRow(cases.ID, t, segments))
		}
	}
	for i := range systems[0] {
		cases.Cases = append(cases.Cases, foldedAfter(maxColumns, cases.Header, sideBySide(systems, i, scored)))
	}
	cases.Header = cases.Header[:min(maxColumns, len(cases.Header))]
	section := report.Section{Title: "Translations", Blocks: []report.Block{cases}}
	if scored {
		section.Blocks = slices.Insert(section.Blocks, 0, report.Block(counts))
	}
	return []report.Block{section}, nil
}

func verdictFilter(t task.Trial) string { return t.Name + " is" }

func (s Segment) verdict() report.Verdict {
	if strings.EqualFold(s.Translation, s.Reference) {
		return report.Right
	}
	return report.Wrong
}

func countRow(id string, t task.Trial, segments []Segment) []report.Cell {
	counts := map[report.Verdict]int{}
	for _, s := range segments {
		counts[s.verdict()]++
	}
	linked := func(v report.Verdict) report.Cell {
		return report.Count(counts[v], report.LinkTo(id, verdictFilter(t), string(v)))
	}
	return report.Cells(t.Name, linked(report.Right), linked(report.Wrong), metric.Share(counts[report.Right], len(segments)))
}

// sideBySide returns the row of label i.
func sideBySide(systems [][]Segment, i int, scored bool) report.Case {
	first := systems[0][i]
	row := report.Case{Cells: report.Cells(first.Label), Values: []string{""}}
	if scored {
		row.Cells = append(row.Cells, report.Cell{Text: first.Reference})
	}
	if len(systems) > 1 {
		row.Values[0] = "agree"
	}
	for _, segments := range systems {
		cell := report.Cell{Text: segments[i].Translation}
		if cell.Text != first.Translation {
			row.Values[0] = "differ"
		}
		if scored {
			row.Values = append(row.Values, string(segments[i].verdict()))
			if segments[i].verdict() == report.Right {
				cell.Tone = report.Good
			}
		}
		row.Cells = append(row.Cells, cell)
	}
	return row
}

// foldedAfter moves the cells after the first n into the row's details.
func foldedAfter(n int, header []string, row report.Case) report.Case {
	if len(row.Cells) <= n {
		return row
	}
	var facts report.Facts
	for j, cell := range row.Cells[n:] {
		facts = append(facts, report.Detail{Name: header[n+j], Value: cell.Text})
	}
	row.Cells, row.Details = row.Cells[:n], []report.Block{facts}
	return row
}

// newTranslations returns a segment without a reference for each label that the ontology had not translated.
func newTranslations(t task.Trial) (segments []Segment, err error) {
	settings := config.Section[Settings](t.Config)
	options := ontology.Options{From: settings.From, To: settings.To}
	original, err := ontology.Read(t.Inputs.One("ontology"), options)
	if err != nil {
		return nil, err
	}
	predicted, err := ontology.Read(t.Predictions, options)
	if err != nil {
		return nil, err
	}
	translationOf := translationsOf(predicted)
	for _, l := range original.Labels {
		if l.Existing == "" {
			segments = append(segments, Segment{Label: l.Text, Translation: translationOf(&l)})
		}
	}
	return segments, nil
}
