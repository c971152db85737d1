package sheet

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/table"
)

// The sheets of a workbook. The last two are made anew at each write, and never read.
const (
	annotationsSheet = "Annotations"
	textsSheet       = "Texts"
	countsSheet      = "Documents by label"
	labelsSheet      = "Label list"
)

// contextLength is the most characters shown on each side of a passage: about two lines of its cell.
const contextLength = 56

// writeWorkbook writes a workbook to review in: the annotations in their context, the texts, and two overviews.
func writeWorkbook(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	var (
		texts, annotations []line
		base               *table.Base
		counts             = labelCounts{names: codec.LabelNames{}, total: map[string]int{}}
	)
	for document, err := range documents {
		if err != nil {
			return err
		}
		out.LoseIf(fromPictures(table.Printable(toPictures(document.Text))) != document.Text, "some rare characters of a text, which were replaced")
		w := toRows(out, document)
		slices.SortStableFunc(w.annotations, func(a, b line) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
		for _, l := range w.annotations {
			l.own[beforeColumn], l.own[afterColumn] = contextOf(w.text, l.Span)
			l.own["passage"] = toPictures(l.own["passage"])
		}
		for _, l := range w.own {
			l.own["text"] = toPictures(l.own["text"])
		}
		texts, annotations, base = append(texts, w.own...), append(annotations, w.annotations...), cmp.Or(base, w.book)
		counts.add(document)
	}
	counts.addUnused()
	return table.WriteWorkbook(ctx, out.Path, base, annotationsOf(annotations, len(counts.names)), textsOf(texts), counts.byDocument(), counts.list())
}

// pictures is where Unicode's block Control Pictures starts. A workbook cannot hold a
// control character such as a form feed, so its picture stands in for it.
const pictures = 0x2400

func isControl(r rune) bool { return 0 <= r && r < ' ' && r != '\t' && r != '\n' && r != '\r' }

func toPictures(text string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r) {
			return r + pictures
		}
		return r
	}, text)
}

func fromPictures(text string) string {
	return strings.Map(func(r rune) rune {
		if isControl(r - pictures) {
			return r - pictures
		}
		return r
	}, text)
}

// contextOf returns the whole words before and after a span, on one line.
func contextOf(text *offsetmap.Map, span corpus.Span) (before, after string) {
	if span.End == 0 {
		span.Start = 0
	}
	before, after = text.Slice(max(0, span.Start-contextLength), span.Start), text.Slice(span.End, min(text.Length, span.End+contextLength))
	if span.Start > contextLength {
		before = "…" + before[max(0, strings.IndexFunc(before, unicode.IsSpace)):]
	}
	if span.End+contextLength < text.Length {
		if space := strings.LastIndexFunc(after, unicode.IsSpace); space > 0 {
			after = after[:space]
		}
		after += " …"
	}
	return strings.Join(strings.Fields(before), " "), strings.Join(strings.Fields(after), " ")
}

// widthOf returns a width that fits a column's cells and its filter's button, within a bound.
func widthOf(lines []line, column string, most int) float64 {
	width := len(column) + 4
	for _, l := range lines {
		width = max(width, len(l.own[column])+2)
	}
	return float64(min(width, most))
}

func checked() table.Column {
	return table.Column{Name: checkedColumn, Look: table.Look{Width: 11, Choices: []string{yes}}}
}

func annotationsOf(lines []line, labels int) table.Sheet {
	others := headerOf(nil, lines)
	named := slices.ContainsFunc(lines, func(l line) bool { return l.Name != "" })
	return sheetOf(annotationsSheet, lines, others, []table.Column{
		{Name: "id", Look: table.Look{Width: widthOf(lines, "id", 24)}},
		{Name: beforeColumn, Look: table.Look{Width: 32, Muted: true, AlignRight: true}},
		{Name: "passage", Look: table.Look{Width: widthOf(lines, "passage", 50), Marked: true}},
		{Name: afterColumn, Look: table.Look{Width: 32, Muted: true}},
		{Name: "label", Look: table.Look{Width: widthOf(lines, "label", 28), ChoicesFrom: fmt.Sprintf("'%s'!$A$2:$A$%d", labelsSheet, max(labels, 1)+1)}},
		{Name: "label_name", Look: table.Look{Width: widthOf(lines, "label_name", 28), Muted: true, Hidden: !named}},
		{Name: decisionColumn, Look: table.Look{Width: 11, Choices: []string{accept, reject}}},
		checked(),
		{Name: "score", Number: true, Look: table.Look{Width: 9}},
	}, []table.Column{
		{Name: "suggested", Look: table.Look{Width: widthOf(lines, "suggested", 28), Muted: true}},
		{Name: "start", Number: true, Look: table.Look{Width: 8, Muted: true}},
		{Name: "end", Number: true, Look: table.Look{Width: 8, Muted: true}},
		{Name: "alternatives", Look: table.Look{Muted: true}}, // It is last and does not wrap, so that rows stay low.
	})
}

func textsOf(lines []line) table.Sheet {
	pieces := slices.ContainsFunc(lines, func(l line) bool { return l.own["start"] != "" })
	return sheetOf(textsSheet, lines, headerOf(nil, lines), []table.Column{
		{Name: "id", Look: table.Look{Width: widthOf(lines, "id", 24)}},
		checked(),
		{Name: "text", Look: table.Look{Width: widthOf(lines, "text", 120)}},
	}, []table.Column{
		{Name: "start", Number: true, Look: table.Look{Width: 8, Muted: true, Hidden: !pieces}},
		{Name: recordColumn, Look: table.Look{Hidden: true}},
	})
}

// sheetOf returns a sheet with a person's other columns between Postil's first and last ones.
func sheetOf(name string, lines []line, others []string, first, last []table.Column) table.Sheet {
	passed := otherColumns(others, table.Look{Width: 20})
	for i, column := range passed {
		if columnOf([]string{column.Name}, "start", "end", "suggested", "alternatives") == 0 {
			passed[i].Name += " (original)" // It stands before Postil's column, and would be read as that.
		}
	}
	columns := slices.Concat(first, passed, last)
	return table.Sheet{Name: name, Columns: columns, Count: len(lines), Rows: func(yield func([]string, error) bool) {
		for _, l := range lines {
			if !yield(l.in(columns, others), nil) {
				return
			}
		}
	}}
}
