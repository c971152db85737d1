package trials

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/spaneval"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/transfer"
)

// listed is the most rows in a table of labels or of source documents.
const listed = 500

// Report fits the first system again, since only the few documents that the page
// has room for need explanations.
func (Experiment) Report(ctx context.Context, trials []task.Trial) ([]report.Block, error) {
	shown := trials[0]
	gold, err := goldOf(ctx, shown)
	if err != nil {
		return nil, err
	}
	protocols := protocolsOf(shown)
	protocol := protocols[0]
	if measures := shown.Measures; len(measures) > 0 && strings.HasPrefix(measures[0], string(spaneval.Exact)) {
		protocol = protocols[len(protocols)-1]
	}
	documents, total, err := sample(predictionsOf(shown))
	if err != nil {
		return nil, err
	}
	var differences []report.Block
	if own := slices.DeleteFunc(slices.Clone(trials), func(t task.Trial) bool { return t.External }); len(own) > 0 {
		model, err := fit(quietly(ctx), own[0], true, true)
		if err != nil {
			return nil, err
		}
		defer model.Close()
		if !shown.External {
			documents, err = explained(ctx, shown, model, documents)
			if err != nil {
				return nil, err
			}
		}
		differences, err = corporaSections(model.Diagnostics, own)
		if err != nil {
			return nil, err
		}
	}
	blocks := []report.Block{report.Section{Title: "Suggestions", Blocks: []report.Block{
		report.Text(fmt.Sprintf("The target, as the system “%s” annotates it.", shown.Name)), highlighted(documents, total, gold, protocol),
	}}}
	if gold != nil {
		results, err := gold.Evaluate(ctx, predictionsOf(shown), protocol)
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, labelSection(shown.Name, results[0], gold))
	}
	return append(blocks, differences...), nil
}

// sample returns the first documents that a page has room for, and the number of all.
func sample(predictions corpus.Stream) (documents []corpus.Document, total int, err error) {
	const markBytes = 500 // about what an explained suggestion takes
	room := report.MaxDocumentBytes
	for document, err := range predictions {
		if err != nil {
			return nil, 0, err
		}
		total++
		if size := len(document.Text) + markBytes*(1+len(document.Spans)); size <= room {
			documents, room = append(documents, document), room-size
		}
	}
	return documents, total, nil
}

// explained annotates the target's documents with the given ids again, with explanations.
func explained(ctx context.Context, t task.Trial, model *transfer.Model, documents []corpus.Document) ([]corpus.Document, error) {
	wanted := map[string]bool{}
	for _, document := range documents {
		wanted[document.ID] = true
	}
	var chosen []corpus.Document
	for document, err := range corpusOf(ctx, t, "target") {
		if err != nil {
			return nil, err
		}
		if wanted[document.ID] {
			chosen = append(chosen, document)
		}
	}
	options := optionsOf(t)
	options.Explain = true
	return corpus.Collect(model.Annotate(ctx, corpus.Of(chosen), options))
}

func highlighted(documents []corpus.Document, total int, gold *spaneval.Gold, protocol spaneval.Protocol) report.Documents {
	block := report.Documents{Total: total}
	if gold != nil {
		block.Caption = fmt.Sprintf("Green is right, dashed red is wrong, and dotted yellow is gold that was missed, under the %s protocol. Blue is not scored.", protocol)
	}
	for _, document := range documents {
		marks := make([]report.Mark, len(document.Spans))
		for j, span := range document.Spans {
			marks[j] = markOf(span)
		}
		if gold != nil {
			if i, ok := gold.Find(document.ID); ok {
				marks = markErrors(marks, gold.Documents[i].Spans, gold.Places(protocol, i, document.Spans), protocol)
			}
		}
		block.Documents = append(block.Documents, report.Document{ID: document.ID, Text: document.Text, Marks: marks})
	}
	return block
}

func markOf(span corpus.Span) report.Mark {
	const alternatives, exampleLength = 3, 240
	mark := report.Mark{Start: span.Start, End: span.End, Label: span.Label, Score: span.Score}
	detail := func(name, value string) {
		if value != "" {
			mark.Details = append(mark.Details, report.Detail{Name: name, Value: value})
		}
	}
	detail("Name", span.Name)
	if e := span.Explanation; e != nil {
		detail("Words that drove it", strings.Join(e.Words, ", "))
		if e.Example != nil {
			text := fmt.Sprintf("%.*s", exampleLength, e.Example.Text)
			if text != e.Example.Text {
				text += "…"
			}
			detail("Nearest example, in "+e.Example.Document, text)
		}
	}
	var next []string
	for _, a := range span.Alternatives[:min(alternatives, len(span.Alternatives))] {
		next = append(next, fmt.Sprintf("%s %.2f", cmp.Or(a.Name, a.Label), a.Score))
	}
	detail("Next best", strings.Join(next, "\n"))
	return mark
}

// markErrors gives the marks of a document's predictions their verdicts, and adds the
// gold that was missed. A span over several places is right if it is in any.
func markErrors(marks []report.Mark, gold []corpus.Span, places []spaneval.Place, protocol spaneval.Protocol) []report.Mark {
	wanted, found := make([][]string, len(marks)), map[int]bool{}
	for _, place := range places {
		for _, j := range place.Predicted {
			marks[j].Verdict = cmp.Or(marks[j].Verdict, report.Wrong)
		}
		for _, k := range place.Gold {
			found[k] = found[k] || protocol.Ranked() && place.Predicted != nil
			for _, j := range place.Predicted {
				wanted[j] = append(wanted[j], gold[k].Label)
				if marks[j].Label == gold[k].Label {
					marks[j].Verdict, found[k] = report.Right, true
				}
			}
		}
	}
	for j, labels := range wanted {
		slices.Sort(labels)
		if marks[j].Verdict == report.Wrong {
			value := cmp.Or(strings.Join(slices.Compact(labels), ", "), "nothing that counts here")
			marks[j].Details = slices.Insert(marks[j].Details, 0, report.Detail{Name: "Gold", Value: value})
		}
	}
	for k, span := range gold {
		if wasFound, counts := found[k]; counts && !wasFound {
			marks = append(marks, report.Mark{Start: span.Start, End: span.End, Label: span.Label, Verdict: report.Missed})
		}
	}
	return marks
}

func labelSection(name string, result *spaneval.Result, gold *spaneval.Gold) report.Section {
	breakdown := result.Breakdown(true)
	labels := labelTable(breakdown.Labels[:min(listed, len(breakdown.Labels))])
	if len(breakdown.Labels) > listed {
		labels.Caption = fmt.Sprintf("The %d commonest of %d labels.", listed, len(breakdown.Labels))
	}
	row := report.Row{labels}
	if len(breakdown.Confusions) > 0 {
		row = append(row, confusionTable(breakdown.Confusions))
	}
	if gap := breakdown.CalibrationError; gap != nil {
		observed := report.Series{Name: "each tenth of the scores"}
		for _, bin := range result.Bins {
			if bin.Count > 0 {
				observed.Points = append(observed.Points, report.Point{X: bin.Scores / float64(bin.Count), Y: metric.Share(bin.Right, bin.Count)})
			}
		}
		row = append(row, report.Plot{
			Title: "How far a score can be trusted", Caption: fmt.Sprintf("A probability would follow the grey line. The calibration error is %.3f.", *gap),
			X: report.Axis{Label: "score", Max: 1}, Y: report.Axis{Label: "share right", Max: 1},
			Series: []report.Series{{Points: []report.Point{{}, {X: 1, Y: 1}}}, observed},
		})
	}
	about := fmt.Sprintf("These are the figures of “%s”, under the %s protocol. %s", name, result.Protocol, coverageText(gold.Coverage()))
	return report.Section{Title: "Labels", Blocks: []report.Block{report.Text(about), row}}
}

// corporaSections shows how the corpora differ: in words by the given diagnostics,
// and in topics by the first trial that pruned. It also lists each trial's stages.
func corporaSections(diagnostics transfer.Diagnostics, trials []task.Trial) ([]report.Block, error) {
	differences := report.Section{Title: "How the corpora differ", Blocks: []report.Block{shiftTables(diagnostics.Shifts)}}
	stages := report.Table{Header: []string{"system", "stage", "what it did"}, Grouped: true}
	pruned := false
	for _, t := range trials {
		var own transfer.Diagnostics
		if err := t.Load(diagnosticsFile, &own); err != nil {
			return nil, err
		}
		for _, step := range own.Steps {
			var facts []string
			for _, fact := range step.Facts {
				facts = append(facts, fact.Name+" "+fact.Value)
			}
			stages.Rows = append(stages.Rows, report.Cells(t.Name, step.Stage, strings.Join(facts, ", ")))
		}
		if !pruned && len(own.Topics) > 0 {
			pruned, differences.Blocks = true, append(differences.Blocks, topicTable(t.Name, own.Topics), pruningTable(t.Name, own.Documents))
		}
	}
	return []report.Block{differences, report.Section{Title: "What each stage did", Folded: true, Blocks: []report.Block{stages}}}, nil
}

func shiftTables(shifts []transfer.Shift) report.Row {
	var row report.Row
	for _, side := range []string{"source", "target"} {
		table := report.Table{Title: "Words of the " + side, Header: []string{"word", "source", "target"}, Caption: "Occurrences in a million words, the greatest shift first."}
		for _, s := range shifts {
			if (s.Source > s.Target) == (side == "source") {
				table.Rows = append(table.Rows, report.Cells(s.Word, int(math.Round(s.Source)), int(math.Round(s.Target))))
			}
		}
		row = append(row, table)
	}
	return row
}

func topicTable(name string, topics []transfer.TopicMatch) report.Table {
	const words = 6
	likeliest := func(all []string) string { return strings.Join(all[:min(words, len(all))], ", ") }
	table := report.Table{Title: "Topics, as mapped by " + name, Header: []string{"source topic", "target topic", "share"}}
	for _, match := range topics {
		table.Rows = append(table.Rows, report.Cells(likeliest(match.Source), cmp.Or(likeliest(match.Target), "none"), match.Share))
	}
	return table
}

func pruningTable(name string, verdicts []transfer.Verdict) report.Table {
	slices.SortStableFunc(verdicts, func(a, b transfer.Verdict) int {
		return cmp.Or(cmp.Compare(a.Weight, b.Weight), cmp.Compare(b.Distance, a.Distance))
	})
	table := report.Table{Header: []string{"source document", "distance to the nearest target document", "weight"}}
	dropped := 0
	for i, v := range verdicts {
		weight := report.Cells(v.Weight)[0]
		if v.Weight == 0 {
			dropped, weight.Strong = dropped+1, true
		}
		if i < listed {
			table.Rows = append(table.Rows, report.Cells(v.ID, v.Distance, weight))
		}
	}
	table.Title = fmt.Sprintf("%d of %d source documents were pruned by %s", dropped, len(verdicts), name)
	table.Caption = fmt.Sprintf("The %d with the least weight. A pruned one has the weight 0.", len(table.Rows))
	return table
}
