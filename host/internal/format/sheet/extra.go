package sheet

import (
	"maps"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/table"
)

// cells are those of a row, or those that a document's rows share, in columns that Postil only passes on.
type cells struct{ header, values []string }

// Kinds implements corpus.Extra.
func (c cells) Kinds() []string {
	return corpus.Contents{}.With(slices.ContainsFunc(c.values, func(cell string) bool { return cell != "" }), "other columns")
}

// TextIndependent implements corpus.TextIndependent.
func (cells) TextIndependent() {}

// over returns the cells, with those of under where they have none.
func (c cells) over(under cells) cells {
	header := union(c.header, under.header)
	values, lower := c.in(header), under.in(header)
	for i, value := range values {
		if value == "" {
			values[i] = lower[i]
		}
	}
	return cells{header, values}
}

// in returns the values in the order of another header. A name may head several columns.
func (c cells) in(header []string) []string {
	if slices.Equal(c.header, header) {
		return slices.Clone(c.values)
	}
	byName := map[string][]string{}
	for i, name := range c.header {
		byName[name] = append(byName[name], c.values[i])
	}
	values := make([]string, len(header))
	for i, name := range header {
		if left := byName[name]; len(left) > 0 {
			values[i], byName[name] = left[0], left[1:]
		}
	}
	return values
}

// union returns a header, followed by the columns that only another has.
func union(header, other []string) []string {
	if slices.Equal(header, other) {
		return header
	}
	count := map[string]int{}
	for _, name := range header {
		count[name]++
	}
	header = slices.Clip(header)
	for _, name := range other {
		count[name]--
		if count[name] < 0 {
			header = append(header, name)
		}
	}
	return header
}

// documentExtra is what a document's rows held beside its text and annotations.
type documentExtra struct {
	shared cells
	// notes are the cells of rows that are no person's span. They outlast the suggestion that they were written beside.
	notes map[corpus.Annotation]cells
	// repeats are the cells of further rows that only say what the document is.
	repeats []cells
	text    string // that the notes' offsets are into
	// book is set on a workbook's first document, if the workbook has sheets that are not read.
	book *table.Base
}

// Kinds implements corpus.Extra.
func (e *documentExtra) Kinds() []string {
	return corpus.Contents(e.shared.Kinds()).With(len(e.notes)+len(e.repeats) > 0, "other columns").With(e.book != nil, "other sheets")
}

// TextIndependent implements corpus.TextIndependent. The writer checks the notes against the text.
func (*documentExtra) TextIndependent() {}

// note keeps a row's cells, if they say more than the document's do.
func (e *documentExtra) note(a corpus.Annotation, c cells) {
	if all := c.over(e.shared); !slices.Equal(all.values, e.shared.in(all.header)) {
		e.notes[a] = all
	}
}

// Rebase implements corpus.Rebaser. Each row gains the columns that only the target has.
func (e *documentExtra) Rebase(_ *corpus.Document, target corpus.Document) corpus.Extra {
	theirs, ok := target.Origin.Extra.(*documentExtra)
	if !ok {
		return e
	}
	merged := *e
	merged.shared = e.shared.over(theirs.shared)
	if theirs.text == e.text {
		merged.notes = maps.Clone(theirs.notes)
		maps.Copy(merged.notes, e.notes)
	}
	if merged.book == nil {
		merged.book = theirs.book
	}
	if merged.repeats == nil {
		merged.repeats = theirs.repeats
	}
	return &merged
}
