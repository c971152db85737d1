// Package conll reads and writes files of one token to a line, with a tag for each.
package conll

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{
		Name: "conll", Extensions: []string{".conll", ".bio", ".iob", ".iob2"},
		Detect: detect, KeepsTxt: codec.IsExtra[*documentExtra], Read: read, Write: write,
	}
}

// detect needs only most lines to be tagged, so that the reader can name a damaged one.
func detect(sample codec.Sample) codec.Match {
	tagged := 0
	for _, line := range sample.Lines {
		if cells := splitCells(line); len(cells) > 1 && !strings.Contains(cells[0], " ") && isTag(cells[len(cells)-1]) {
			tagged++
		}
	}
	switch {
	case isDocStart(sample.First()):
		return codec.Certain
	case tagged > 1 && 2*tagged > len(sample.Lines):
		return codec.Likely
	}
	return codec.NoMatch
}

// documentExtra is the lines of a document. Its text is their tokens, separated by
// spaces within a sentence and by line breaks between sentences.
type documentExtra struct {
	corpus.Contents
	lines  []string
	tokens []token
	spans  []corpus.SpanKey // as read
}

// Rebase implements corpus.Rebaser. The target's lines are preferred where they hold the
// same text, since they mark where its documents start.
func (c *documentExtra) Rebase(review *corpus.Document, target corpus.Document) corpus.Extra {
	if codec.IsExtra[*documentExtra](target.Origin.Extra) && review.ID != target.ID && review.Text == target.Text {
		return nil
	}
	return c
}

type token struct {
	corpus.Fragment
	line   int // in lines
	column int // of the tag; 0 if there is none
}

func splitCells(line string) []string {
	line = strings.TrimSpace(line)
	if strings.Contains(line, "\t") {
		return strings.Split(line, "\t")
	}
	return strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
}

func isTag(cell string) bool {
	return cell == "O" || len(cell) > 2 && codec.StartsWithAny(cell, "BIESLU") && (cell[1] == '-' || cell[1] == '_')
}

func isDocStart(line string) bool {
	return strings.HasPrefix(line, "-DOCSTART-") || strings.HasPrefix(line, "<DOCSTART>")
}

// IsComment reports whether a line starts with "# " and is not the token "#" with its tag.
func IsComment(line string) bool {
	return strings.HasPrefix(line, "# ") && !isTag(line[strings.LastIndexAny(line, " \t")+1:])
}

// reader builds one document.
type reader struct {
	documentExtra
	document corpus.Document
	text     strings.Builder
	length   int
	gap      string // before the next token
	open     bool   // the last span may go on
	hasStart bool   // the document began with a DOCSTART line
}

// read reads BIO, IOB1, BIOES and BILOU tags. DOCSTART lines separate
// documents; without them, each block of lines is one.
func read(in files.Input, options codec.Options, emit codec.Emit) error {
	column, err := strconv.Atoi(options.LabelColumn)
	if err != nil {
		column = 0 // a name is meant for a table
	}
	r := &reader{}
	for line, err := range in.Lines() {
		blank := strings.TrimSpace(line.Text) == ""
		if err == nil && (isDocStart(line.Text) || !blank && !r.hasStart && r.gap == "\n") {
			err, r = r.finish(emit), &reader{hasStart: isDocStart(line.Text)}
		}
		r.document.Origin.Position = cmp.Or(r.document.Origin.Position, corpus.Position{Path: in.Path, Line: line.Number})
		r.lines = append(r.lines, line.Text)
		switch {
		case err != nil || isDocStart(line.Text):
		case blank && len(r.tokens) > 0:
			r.gap, r.open = "\n", false
		case IsComment(line.Text):
			r.Contents = r.With(true, "comments")
		case !blank:
			err = r.add(splitCells(line.Text), column)
		}
		if err != nil {
			return files.At(in.Path, line.Number, err)
		}
	}
	return r.finish(emit)
}

func (r *reader) add(cells []string, column int) error {
	if column > len(cells) {
		return fmt.Errorf("the line has no column %d", column)
	}
	if column < 2 {
		column = len(cells)
	}
	word, tag := strings.TrimSpace(cells[0]), "O"
	if column > 1 {
		tag = strings.TrimSpace(cells[column-1])
	}
	if !isTag(tag) {
		return fmt.Errorf("%.40q is no tag such as O, B-Disease or I-Disease: if the tags are in another column, give its number with --label-column", tag)
	}
	r.text.WriteString(r.gap + word)
	start := r.length + len(r.gap)
	r.length, r.gap = start+utf8.RuneCountInString(word), " "
	r.tokens = append(r.tokens, token{corpus.Fragment{Start: start, End: r.length}, len(r.lines) - 1, column - 1})
	r.Contents = r.With(len(cells) > 2, "other columns")

	spans := r.document.Spans
	switch {
	case tag == "O":
	case r.open && codec.StartsWithAny(tag, "IEL") && spans[len(spans)-1].Label == tag[2:]:
		spans[len(spans)-1].End = r.length
	default:
		r.document.Spans = append(r.document.Spans, corpus.Span{Start: start, End: r.length, Label: tag[2:]})
	}
	r.open = tag[0] == 'B' || tag[0] == 'I'
	return nil
}

func (r *reader) finish(emit codec.Emit) error {
	if len(r.tokens) == 0 {
		return nil
	}
	for _, span := range r.document.Spans {
		r.spans = append(r.spans, span.Key())
	}
	r.document.Text, r.document.Origin.Extra = r.text.String(), &r.documentExtra
	return emit(r.document)
}
