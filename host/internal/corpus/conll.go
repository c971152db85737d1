package corpus

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/files"
)

// conllDocument is the lines of a document. Its text is their tokens, parted by
// spaces within a sentence and by line breaks between sentences.
type conllDocument struct {
	named
	lines  []string
	tokens []conllToken
	spans  []identity // as read
}

type conllToken struct {
	Fragment
	line   int // in lines
	column int // of the tag; 0 if there is none
}

func conllCells(line string) []string {
	if line = strings.TrimSpace(line); strings.Contains(line, "\t") {
		return strings.Split(line, "\t")
	}
	return strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
}

func isTag(cell string) bool {
	return cell == "O" || len(cell) > 2 && startsWithAny(cell, "BIESLU") && (cell[1] == '-' || cell[1] == '_')
}

func isDocStart(line string) bool {
	return strings.HasPrefix(line, "-DOCSTART-") || strings.HasPrefix(line, "<DOCSTART>")
}

func isCoNLLComment(line string) bool {
	return strings.HasPrefix(line, "# ") && !isTag(line[strings.LastIndexAny(line, " \t")+1:])
}

// conllReader builds one document.
type conllReader struct {
	conllDocument
	document Document
	text     strings.Builder
	length   int
	gap      string // before the next token
	open     bool   // the last span may go on
	marked   bool   // the document began with a DOCSTART line
}

// readCoNLL reads BIO, IOB1, BIOES and BILOU tags. DOCSTART lines part
// documents; without them, each block of lines is one.
func readCoNLL(in files.Input, options Options, emit emit) error {
	column, err := strconv.Atoi(options.LabelColumn)
	if err != nil {
		column = 0 // a name is meant for a table
	}
	r := &conllReader{}
	for line, err := range in.Lines() {
		blank := strings.TrimSpace(line.Text) == ""
		if err == nil && (isDocStart(line.Text) || !blank && !r.marked && r.gap == "\n") {
			err, r = r.finish(emit), &conllReader{marked: isDocStart(line.Text)}
		}
		r.document.origin = cmp.Or(r.document.origin, place{in.Path, line.Number})
		switch r.lines = append(r.lines, line.Text); {
		case err != nil || isDocStart(line.Text):
		case blank && len(r.tokens) > 0:
			r.gap, r.open = "\n", false
		case isCoNLLComment(line.Text):
			r.named = r.with(true, "comments")
		case !blank:
			err = r.add(conllCells(line.Text), column)
		}
		if err != nil {
			return files.At(in.Path, line.Number, err)
		}
	}
	return r.finish(emit)
}

func (r *conllReader) add(cells []string, column int) error {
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
	r.tokens = append(r.tokens, conllToken{Fragment{start, r.length}, len(r.lines) - 1, column - 1})
	r.named = r.with(len(cells) > 2, "other columns")

	spans := r.document.Spans
	switch {
	case tag == "O":
	case r.open && startsWithAny(tag, "IEL") && spans[len(spans)-1].Label == tag[2:]:
		spans[len(spans)-1].End = r.length
	default:
		r.document.Spans = append(r.document.Spans, Span{Start: start, End: r.length, Label: tag[2:]})
	}
	r.open = tag[0] == 'B' || tag[0] == 'I'
	return nil
}

func (r *conllReader) finish(emit emit) error {
	if len(r.tokens) == 0 {
		return nil
	}
	for _, span := range r.document.Spans {
		r.spans = append(r.spans, span.identity())
	}
	r.document.Text, r.document.carried = r.text.String(), &r.conllDocument
	return emit(r.document)
}

func writeCoNLL(ctx context.Context, out *output, documents Stream) error {
	count := 0
	return out.each(ctx, documents, func(buffer []byte, document Document) ([]byte, error) {
		count++
		out.loseIf(document.ID != strconv.Itoa(count), "ids of documents")
		kept := own[*conllDocument, nothing](out, document, 0)
		if kept == nil {
			out.lose("the spacing of a text")
			kept = tokenise(document)
		}
		lines := kept.lines
		if !slices.EqualFunc(document.Spans, kept.spans, func(s Span, old identity) bool { return s.identity() == old }) {
			lines = kept.retag(out, document.Spans)
		}
		for _, line := range lines {
			buffer = append(append(buffer, line...), '\n')
		}
		return buffer, nil
	})
}

// retag returns the lines with BIO tags for the spans. Where spans overlap, a
// person's goes before a suggestion, and then a longer before a shorter.
func (c *conllDocument) retag(out *output, spans []Span) []string {
	rank := func(s Span) int {
		if s.Suggested {
			return 1
		}
		return 0
	}
	spans = slices.SortedStableFunc(slices.Values(spans), func(a, b Span) int {
		return cmp.Or(rank(a)-rank(b), (b.End-b.Start)-(a.End-a.Start))
	})
	tags := make([]string, len(c.tokens))
	for _, span := range spans {
		first := sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].End > span.Start })
		end := sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].Start >= span.End })
		label := strings.TrimSpace(oneLine(span.Label))
		if first >= end || label == "" || slices.ContainsFunc(tags[first:end], func(tag string) bool { return tag != "" }) {
			out.lose("spans that overlap, or have no token or no label")
			continue
		}
		out.loseIf(c.tokens[first].Start < span.Start || c.tokens[end-1].End > span.End, "spans that end within a token, which grew to fit")
		for i := first; i < end; i++ {
			tags[i] = "I-" + label
		}
		tags[first] = "B-" + label
	}
	lines := slices.Clone(c.lines)
	for i, token := range c.tokens {
		cells, separator, tag := conllCells(lines[token.line]), "\t", cmp.Or(tags[i], "O")
		if len(cells) > 1 && !strings.Contains(lines[token.line], "\t") && !strings.Contains(tag, " ") {
			separator = " "
		}
		if token.column == 0 {
			cells = append(cells, tag)
		} else {
			cells[token.column] = tag
		}
		lines[token.line] = strings.Join(cells, separator)
	}
	return lines
}

// tokenise cuts a text into words and single other characters, and at the edges
// of its spans. No sentence ends within a span.
func tokenise(document Document) *conllDocument {
	const inWord, cut, sentence = 1, 2, 4
	s, offsets := document.Text, text.NewOffsets(document.Text)
	flags, cover := make([]uint8, len(s)+1), make([]int32, len(s)+2)
	for word := range text.Words(s) {
		for i := word.Start + 1; i < word.End; i++ {
			flags[i] = inWord
		}
	}
	for _, r := range text.Sentences(s) {
		flags[r.Start] |= sentence
	}
	for _, span := range document.Spans {
		start, end := offsets.Byte(span.Start), offsets.Byte(span.End)
		flags[start], flags[end] = flags[start]|cut, flags[end]|cut
		cover[start+1]++
		cover[end]--
	}
	c := &conllDocument{lines: []string{"-DOCSTART-\tO", ""}}
	start, point, depth, summed := -1, 0, int32(0), 0
	for i, r := range s + " " {
		if start >= 0 && (flags[i] != inWord || unicode.IsSpace(r)) {
			c.tokens = append(c.tokens, conllToken{Fragment{offsets.Point(start), point}, len(c.lines), 1})
			c.lines, start = append(c.lines, s[start:i]+"\tO"), -1
		}
		for ; summed <= i; summed++ {
			depth += cover[summed]
		}
		if flags[i]&sentence != 0 && depth == 0 && c.lines[len(c.lines)-1] != "" {
			c.lines = append(c.lines, "")
		}
		if point++; start < 0 && !unicode.IsSpace(r) {
			start = i
		}
	}
	c.lines = append(c.lines, "")
	return c
}
