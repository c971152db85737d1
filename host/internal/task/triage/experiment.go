package triage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task"
)

// Experiment classes candidates against a corpus, and scores the classes and bases.
type Experiment struct{}

const (
	diagnosticsFile = "triage.json"
	shownCandidates = 1000
)

// diagnostics is what the report shows of a triage.
type diagnostics struct {
	Summary Summary
	Total   int
	// Verdicts are those of the first candidates, and Curves has the curve of each.
	Verdicts []Verdict
	Curves   [][]Step
}

// Spec names the inputs, the predictions and the measures.
func (Experiment) Spec() task.Spec {
	return task.Spec{
		Required:    []string{"corpus", "candidates"},
		Optional:    []string{"gold"},
		Predictions: "verdicts.jsonl",
		Measures:    Measures,
	}
}

// Predict runs one system on one data set.
func (Experiment) Predict(ctx context.Context, t task.Trial) error {
	path := t.Inputs.One("corpus")
	result, err := Run(ctx, config.Part[Config](t.Config), format.Read(path, t.Format), format.Read(t.Inputs.One("candidates"), t.Format))
	if errors.Is(err, ErrEmptyCorpus) {
		err = files.At(path, 0, err)
	}
	if err != nil {
		return err
	}
	total := len(result.Verdicts)
	found := diagnostics{Summary: result.Summary, Total: total, Verdicts: result.Verdicts[:min(total, shownCandidates)]}
	for _, v := range found.Verdicts {
		found.Curves = append(found.Curves, v.Curve)
	}
	if err := t.Save(ctx, diagnosticsFile, found); err != nil {
		return err
	}
	return Write(ctx, t.Predictions, result.Verdicts)
}

func goldOf(t task.Trial) ([]Answer, error) {
	if t.Inputs.One("gold") == "" {
		return nil, nil
	}
	return ReadAnswers(t.Inputs.One("gold"), t.Format.Encoding)
}

// Score compares the predictions with the gold, if there is any.
func (Experiment) Score(_ context.Context, t task.Trial) (*metric.Scores, error) {
	gold, err := goldOf(t)
	if gold == nil {
		return nil, err
	}
	predicted, err := ReadAnswers(t.Predictions, "")
	if err != nil {
		return nil, err
	}
	scores, err := Score(gold, predicted)
	return scores, files.At(t.Inputs.One("gold"), 0, err)
}

// Report returns the task's part of the report.
func (e Experiment) Report(ctx context.Context, trials []task.Trial) (blocks []report.Block, err error) {
	var (
		matrices report.Row
		tables   []report.Block
		details  []report.Block
	)
	for i, t := range trials {
		scores, err := e.Score(ctx, t)
		if err != nil {
			return nil, err
		}
		if scores != nil {
			matrices = append(matrices, confusionOfClasses(t.Name, scores))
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
		tables = append(tables, table)
		if i == 0 {
			details, err = found.candidates(t)
			if err != nil {
				return nil, err
			}
		}
	}
	for _, section := range []report.Section{
		{Title: "Indicators by class", Blocks: tables},
		{Title: "Candidates: " + trials[0].Name, Blocks: details},
	} {
		if len(section.Blocks) > 0 {
			blocks = append(blocks, section)
		}
	}
	if len(matrices) > 0 {
		blocks = slices.Insert(blocks, 0, report.Block(report.Section{Title: "Confusion of classes", Blocks: []report.Block{matrices}}))
	}
	return blocks, nil
}

func confusionOfClasses(title string, scores *metric.Scores) report.Matrix {
	var names []string
	for _, class := range Classes {
		names = append(names, string(class))
	}
	return report.Matrix{Title: title, RowTitle: "gold", ColumnTitle: "predicted", Rows: names, Columns: names, Values: Confusion(scores)}
}

// candidates returns a table of the candidates and their texts, both by rank.
func (f diagnostics) candidates(t task.Trial) ([]report.Block, error) {
	gold, err := goldOf(t)
	if err != nil {
		return nil, err
	}
	classes, texts := map[string]Class{}, map[string]string{}
	for _, answer := range gold {
		classes[answer.ID] = answer.Class
	}
	for document, err := range format.Read(t.Inputs.One("candidates"), t.Format) {
		if err != nil {
			return nil, err
		}
		texts[document.ID] = document.Text
		if len(texts) >= len(f.Verdicts) {
			break
		}
	}
	for i := range f.Verdicts {
		f.Verdicts[i].Curve = f.Curves[i]
	}
	slices.SortStableFunc(f.Verdicts, func(a, b Verdict) int {
		return cmp.Compare(cmp.Or(a.Rank, math.MaxInt), cmp.Or(b.Rank, math.MaxInt))
	})
	table := report.Table{
		Header:  []string{"id", "class", "decision", "base", "adds", "copy of", "carried over", "added", "kept"},
		Caption: fmt.Sprintf("%d of %d candidates. Those that do not stay out come first, by the words that they add.", len(f.Verdicts), f.Total),
	}
	documents := report.Documents{Caption: "The similarity along each text, and its new passages.", Total: f.Total}
	for _, v := range f.Verdicts {
		class, base := report.Cell{Text: string(v.Class)}, *cmp.Or(v.Base, new(string))
		if want, ok := classes[v.ID]; ok && want != v.Class {
			class.Note, class.Tone = "gold: "+string(want), -1
		}
		table.Rows = append(table.Rows, report.Cells(v.ID, class, string(v.Decision), base, v.Adds, v.CopyOf, len(v.Spans),
			float64(v.Coverage.Added), float64(v.Coverage.Kept)))
		documents.Documents = append(documents.Documents, shownCandidate(v, texts[v.ID]))
	}
	return []report.Block{table, documents}, nil
}

func shownCandidate(v Verdict, text string) report.Document {
	document := report.Document{ID: v.ID, Note: string(v.Class), Text: text, Marks: []report.Mark{}}
	if v.Class != Unrelated {
		document.Note += " · base " + *v.Base
	}
	for _, passage := range v.New {
		document.Marks = append(document.Marks, report.Mark{Start: passage.Start, End: passage.End, Label: "new passage"})
	}
	if len(v.Curve) == 0 {
		return document
	}
	document.Plot = &report.Plot{X: report.Axis{Label: "offset"}, Y: report.Axis{Label: "similarity", Max: 1}, Wide: true}
	draw := func(name string, similarity func(Step) float32) {
		series := report.Series{Name: name}
		for _, step := range v.Curve {
			y := float64(similarity(step))
			series.Points = append(series.Points, report.Point{X: float64(step.Start), Y: y}, report.Point{X: float64(step.End), Y: y})
		}
		document.Plot.Series = append(document.Plot.Series, series)
	}
	draw("nearest sentence", func(s Step) float32 { return s.Sentence })
	if slices.ContainsFunc(v.Curve, func(s Step) bool { return s.Description != s.Sentence }) {
		draw("nearest label", func(s Step) float32 { return s.Description })
	}
	return document
}
