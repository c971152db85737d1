package triage

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/task"
)

// minDiffBytes is the least text of a diff that the report shows, however many candidates share the page's limit.
const minDiffBytes = 1000

// The filters of the table of candidates. Each system has one more, for its class.
const goldFilter, verdictFilter = "gold", "verdict"

func classFilter(t task.Trial) string { return "class by " + t.Name }

func candidatesID(t task.Trial) string { return t.Data + " candidates" }

// Report returns the task's part of the report.
func (e Experiment) Report(ctx context.Context, trials []task.Trial) (blocks []report.Block, err error) {
	var matrices report.Row
	var profiles []report.Block
	var shown diagnostics
	for i, t := range trials {
		scores, err := e.Score(ctx, t)
		if err != nil {
			return nil, err
		}
		if scores != nil {
			matrices = append(matrices, confusionMatrix(t, Confusion(scores)))
		}
		if t.External {
			continue
		}
		var found diagnostics
		if err := t.Load(diagnosticsFile, &found); err != nil {
			return nil, err
		}
		table := found.Summary.Table()
		table.Title = t.Name
		profiles = append(profiles, table)
		if i == 0 {
			shown = found
		}
	}
	if matrices != nil {
		about := report.Text("A count leads to its candidates.")
		blocks = append(blocks, report.Section{Title: "Confusion of classes", Blocks: []report.Block{about, matrices}})
	}
	candidates, err := shown.candidateSections(trials)
	blocks = append(blocks, candidates...)
	if profiles != nil {
		blocks = append(blocks, report.Section{Title: "Indicators by class", Blocks: profiles})
	}
	return blocks, err
}

func confusionMatrix(t task.Trial, counts [][]float64) report.Matrix {
	var names []string
	for _, class := range Classes {
		names = append(names, string(class))
	}
	return report.Matrix{
		Title: t.Name, RowTitle: "gold", ColumnTitle: "predicted", Rows: names, Columns: names, Values: counts,
		Link: func(gold, predicted string) report.Link {
			return report.LinkTo(candidatesID(t), goldFilter, gold, classFilter(t), predicted)
		},
	}
}

// candidateSections returns the table of all candidates, and their texts with the new passages.
// The diagnostics are those of the first trial, and are empty if that was made elsewhere.
func (d diagnostics) candidateSections(trials []task.Trial) ([]report.Block, error) {
	t := trials[0]
	cases, err := classTable(trials)
	if err != nil || t.External {
		return []report.Block{report.Section{Title: "Candidates", Blocks: []report.Block{cases}}}, err
	}
	bases := map[string]bool{}
	for _, v := range d.Verdicts {
		bases[*cmp.Or(v.Base, new(string))] = true
	}
	baseTexts, err := readTexts(t, "corpus", func(id string) bool { return bases[id] })
	if err != nil {
		return nil, err
	}
	texts, err := readTexts(t, "candidates", func(string) bool { return true })
	if err != nil {
		return nil, err
	}
	order := make([]int, len(d.Verdicts))
	for i := range order {
		order[i] = i
	}
	rank := func(i int) int { return cmp.Or(d.Verdicts[i].Rank, math.MaxInt) }
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank(a), rank(b)) })

	rows := cases.Cases
	cases.Cases, cases.Header = nil, append(cases.Header, "decision", "relevance", "adds", "carried over", "added", "kept")
	cases.Caption = "Those that do not stay out come first, by the words that they add. A row opens to show its rule, its figures and a diff with its base."
	passages := report.Documents{ID: t.Data + " passages", Caption: "The similarity along each text, and the passages that no document of the corpus has."}
	for _, i := range order {
		v, row := d.Verdicts[i], rows[i]
		decision := report.Cell{Text: string(v.Decision)}
		if v.CopyOf != "" {
			decision.Note = "copy of " + v.CopyOf
		}
		row.Cells = append(row.Cells, report.Cells(decision, v.Relevance, v.Adds, len(v.Spans), v.Coverage.Added, v.Coverage.Kept)...)
		row.Details = d.grounds(i)
		if v.Base != nil {
			row.Details = append(row.Details, report.Diff{
				Title: fmt.Sprintf("From the base, %s, to the candidate", *v.Base),
				Old:   sentencesOf(baseTexts[*v.Base]), New: sentencesOf(texts[v.ID]),
				MaxBytes: max(minDiffBytes, report.MaxDocumentBytes/len(order)),
			})
		}
		cases.Cases = append(cases.Cases, row)
		passages.Documents = append(passages.Documents, newPassages(v, d.Curves[i], texts[v.ID]))
	}
	about := report.Text(fmt.Sprintf("The verdicts of “%s”.", t.Name))
	return []report.Block{
		report.Section{Title: "Candidates", Blocks: []report.Block{about, cases}},
		report.Section{Title: "New passages", Blocks: []report.Block{passages}},
	}, nil
}

// classTable returns a row for each answer of the first trial, which can be filtered by every trial's class.
func classTable(trials []task.Trial) (report.Cases, error) {
	cases := report.Cases{ID: candidatesID(trials[0]), Header: []string{"id", "class", "base"}, Filters: []string{verdictFilter, goldFilter}}
	gold, err := goldOf(trials[0])
	if err != nil {
		return cases, err
	}
	wanted := byID(gold)
	for i, t := range trials {
		answers, err := ReadAnswers(t.Predictions, "")
		if err != nil {
			return cases, err
		}
		for j := 0; i == 0 && j < len(answers); j++ {
			cases.Cases = append(cases.Cases, caseOf(answers[j], wanted[answers[j].ID]))
		}
		cases.Filters = append(cases.Filters, classFilter(t))
		got := byID(answers)
		for j := range cases.Cases {
			c := &cases.Cases[j]
			c.Values = append(c.Values, string(got[c.Cells[0].Text].Class))
		}
	}
	if gold != nil {
		cases.Legend = []report.Cell{{Text: "Red: the gold, where it differs", Tone: report.Bad}}
	}
	return cases, nil
}

func byID(answers []Answer) map[string]Answer {
	index := make(map[string]Answer, len(answers))
	for _, answer := range answers {
		index[answer.ID] = answer
	}
	return index
}

// caseOf returns the row of an answer. want is empty if the gold lacks the candidate.
func caseOf(got, want Answer) report.Case {
	against := func(got, want string) report.Cell {
		if want == "" || want == got {
			return report.Cell{Text: got}
		}
		return report.Cell{Text: got, Note: "gold: " + want, Tone: report.Bad}
	}
	class, base := against(string(got.Class), string(want.Class)), against(got.Base, want.Base)
	var verdict string
	switch {
	case class.Note != "":
		verdict = "wrong class"
	case base.Note != "":
		verdict = "wrong base"
	case want.ID != "":
		verdict = "right"
	}
	return report.Case{Cells: report.Cells(got.ID, class, base), Values: []string{verdict, string(want.Class)}}
}

// readTexts returns the texts of the wanted documents in a role, by id.
func readTexts(t task.Trial, role string, wanted func(id string) bool) (map[string]string, error) {
	texts := map[string]string{}
	for document, err := range format.Read(t.Inputs.One(role), t.Format) {
		if err != nil {
			return nil, err
		}
		if wanted(document.ID) {
			texts[document.ID] = document.Text
		}
	}
	return texts, nil
}

func sentencesOf(s string) (sentences []string) {
	for _, r := range text.Sentences(s) {
		sentences = append(sentences, r.Of(s))
	}
	return sentences
}

func newPassages(v Verdict, curve []Step, text string) report.Document {
	document := report.Document{ID: v.ID, Note: string(v.Class), Text: text}
	if v.Class != Unrelated {
		document.Note += " · base " + *v.Base
	}
	for _, passage := range v.New {
		document.Marks = append(document.Marks, report.Mark{Start: passage.Start, End: passage.End, Label: "new passage"})
	}
	if len(curve) == 0 {
		return document
	}
	document.Plot = &report.Plot{X: report.Axis{Label: "offset"}, Y: report.Axis{Label: "similarity", Max: 1}, Wide: true}
	draw := func(name string, similarity func(Step) float32) {
		series := report.Series{Name: name}
		for _, step := range curve {
			y := float64(similarity(step))
			series.Points = append(series.Points, report.Point{X: float64(step.Start), Y: y}, report.Point{X: float64(step.End), Y: y})
		}
		document.Plot.Series = append(document.Plot.Series, series)
	}
	draw("nearest sentence", func(s Step) float32 { return s.Sentence })
	if slices.ContainsFunc(curve, func(s Step) bool { return s.Description != s.Sentence }) {
		draw("nearest label", func(s Step) float32 { return s.Description })
	}
	return document
}
