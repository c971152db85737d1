package conll

import (
	"cmp"
	"context"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/nlp/text"
)

func write(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	count := 0
	return out.WriteEach(ctx, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
		count++
		out.LoseIf(document.ID != strconv.Itoa(count), "ids of documents")
		kept := codec.Begin[*documentExtra, codec.NoExtra](out, document, 0)
		if kept == nil {
			out.Lose("the spacing of a text")
			kept = tokenise(document)
		}
		lines := kept.lines
		if !slices.EqualFunc(document.Spans, kept.spans, func(s corpus.Span, old corpus.SpanKey) bool { return s.Key() == old }) {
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
func (c *documentExtra) retag(out *codec.Output, spans []corpus.Span) []string {
	rank := func(s corpus.Span) int {
		if s.Suggested {
			return 1
		}
		return 0
	}
	spans = slices.SortedStableFunc(slices.Values(spans), func(a, b corpus.Span) int {
		return cmp.Or(rank(a)-rank(b), (b.End-b.Start)-(a.End-a.Start))
	})
	tags := make([]string, len(c.tokens))
	for _, span := range spans {
		first := sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].End > span.Start })
		end := sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].Start >= span.End })
		label := strings.TrimSpace(codec.OneLine(span.Label))
		if first >= end || label == "" || slices.ContainsFunc(tags[first:end], func(tag string) bool { return tag != "" }) {
			out.Lose("spans that overlap, or have no token or no label")
			continue
		}
		out.LoseIf(c.tokens[first].Start < span.Start || c.tokens[end-1].End > span.End, "spans that end within a token, which grew to fit")
		for i := first; i < end; i++ {
			tags[i] = "I-" + label
		}
		tags[first] = "B-" + label
	}
	lines := slices.Clone(c.lines)
	for i, token := range c.tokens {
		cells, separator, tag := splitCells(lines[token.line]), "\t", cmp.Or(tags[i], "O")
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
func tokenise(document corpus.Document) *documentExtra {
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
	c := &documentExtra{lines: []string{"-DOCSTART-\tO", ""}}
	start, point, depth, summed := -1, 0, int32(0), 0
	for i, r := range s + " " {
		if start >= 0 && (flags[i] != inWord || unicode.IsSpace(r)) {
			c.tokens = append(c.tokens, token{corpus.Fragment{Start: offsets.Point(start), End: point}, len(c.lines), 1})
			c.lines, start = append(c.lines, s[start:i]+"\tO"), -1
		}
		for ; summed <= i; summed++ {
			depth += cover[summed]
		}
		if flags[i]&sentence != 0 && depth == 0 && c.lines[len(c.lines)-1] != "" {
			c.lines = append(c.lines, "")
		}
		point++
		if start < 0 && !unicode.IsSpace(r) {
			start = i
		}
	}
	c.lines = append(c.lines, "")
	return c
}
