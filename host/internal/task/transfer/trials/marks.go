package trials

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/nlp/spaneval"
)

// highlighted returns a document of predictions with a mark for each case that the tables
// count, and one without a verdict for each other prediction. gold may be nil.
func highlighted(document corpus.Document, gold *spaneval.Gold, protocol spaneval.Protocol) report.Document {
	shown := report.Document{ID: document.ID, Text: document.Text}
	counted := make([]bool, len(document.Spans))
	if gold != nil {
		if i, ok := gold.Find(document.ID); ok {
			shown.Text = gold.Documents[i].Text
			m := marker{gold, []rune(shown.Text), newSpanIndex(gold.Documents[i].Spans), newSpanIndex(document.Spans)}
			for _, c := range gold.Cases(protocol, i, document.Spans) {
				shown.Marks = append(shown.Marks, m.mark(c, document.Spans))
				if c.Predicted >= 0 {
					counted[c.Predicted] = true
				}
			}
		}
	}
	for j, span := range document.Spans {
		if !counted[j] {
			shown.Marks = append(shown.Marks, markOf(span))
		}
	}
	// Predictions that were made elsewhere may be of a longer text than the gold's.
	length := len([]rune(shown.Text))
	for i, mark := range shown.Marks {
		shown.Marks[i].Start, shown.Marks[i].End = min(mark.Start, length), min(mark.End, length)
	}
	return shown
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
			detail("Nearest example, in "+e.Example.Document, report.Clip(e.Example.Text, exampleLength))
		}
	}
	var next []string
	for _, a := range span.Alternatives[:min(alternatives, len(span.Alternatives))] {
		next = append(next, fmt.Sprintf("%s %.2f", cmp.Or(a.Name, a.Label), a.Score))
	}
	detail("Next best", strings.Join(next, "\n"))
	return mark
}

// marker explains the cases of one document.
type marker struct {
	*spaneval.Gold
	characters      []rune
	gold, predicted spanIndex
}

// mark sets beside an error what the other side has on the same words. The rest of the
// sentence is left out, since a label there belongs to another mention.
func (m marker) mark(c spaneval.Case, predicted []corpus.Span) report.Mark {
	if c.Predicted < 0 {
		instead := report.Detail{Name: "Suggested in its place", Value: m.describe(m.predicted.overlapping(c.Start, c.End), c)}
		return report.Mark{Start: c.Start, End: c.End, Label: c.Label, Verdict: report.Missed, Details: []report.Detail{instead}}
	}
	mark := markOf(predicted[c.Predicted])
	mark.Start, mark.End, mark.Verdict = c.Start, c.End, report.Right
	if c.Gold < 0 {
		mark.Verdict, mark.Instead = report.Wrong, c.Instead
		mark.Details = slices.Insert(mark.Details, 0, report.Detail{Name: "Gold", Value: m.describe(m.gold.overlapping(c.Start, c.End), c)})
	}
	return mark
}

// describe returns a line for each span: its label, and its words if they are not the case's.
func (m marker) describe(spans []corpus.Span, c spaneval.Case) string {
	const quoteLength = 80
	var lines []string
	for _, span := range spans {
		line := span.Label
		if span.Score != 0 {
			line += fmt.Sprintf(" %.2f", span.Score)
		}
		if (span.Start != c.Start || span.End != c.End) && span.End <= len(m.characters) {
			line += " on “" + report.Clip(string(m.characters[span.Start:min(span.End, span.Start+quoteLength+1)]), quoteLength) + "”"
		}
		if !m.Counts(span.Label) {
			line += " (the source lacks this label)"
		}
		lines = append(lines, line)
	}
	return cmp.Or(strings.Join(lines, "\n"), "nothing on these words")
}

// spanIndex finds the spans that overlap a range, without a pass over them all.
type spanIndex struct {
	spans []corpus.Span // by start
	reach []int         // the furthest end up to each span
}

func newSpanIndex(spans []corpus.Span) spanIndex {
	ix := spanIndex{spans: slices.SortedStableFunc(slices.Values(spans), func(a, b corpus.Span) int { return a.Start - b.Start })}
	furthest := 0
	for _, span := range ix.spans {
		furthest = max(furthest, span.End)
		ix.reach = append(ix.reach, furthest)
	}
	return ix
}

// overlapping returns the first few spans that share a character with start..end.
func (ix spanIndex) overlapping(start, end int) (found []corpus.Span) {
	const most = 20 // More could not be read, and stacked spans would make the page grow with their square.
	for _, span := range ix.spans[sort.SearchInts(ix.reach, start+1):] {
		if span.Start >= end || len(found) == most {
			break
		}
		if span.End > start {
			found = append(found, span)
		}
	}
	return found
}
