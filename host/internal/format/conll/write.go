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
	"github.com/postil/postil/host/internal/format/iob"
	"github.com/postil/postil/host/internal/nlp/text"
)

func write(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	count := 0
	return out.WriteEach(ctx, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
		count++
		kept := codec.Begin[*documentExtra, codec.NoExtra](out, document, 0)
		if kept == nil {
			out.Lose("the spacing of a text")
			kept = tokenise(document)
		}
		out.LoseIf(!kept.named && document.ID != strconv.Itoa(count), "ids of documents")
		lines := kept.lines
		if kept.layout.tag == noColumn || !slices.EqualFunc(document.Spans, kept.spans, func(s corpus.Span, old corpus.SpanKey) bool { return s.Key() == old }) {
			lines = kept.retag(out, document.Spans)
		}
		for _, line := range lines {
			buffer = append(append(buffer, line...), '\n')
		}
		return buffer, nil
	})
}

// retag returns the lines with the spans' tags, in the file's notation. Where spans overlap, a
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
	tags := make([]iob.Tag, len(c.tokens))
	for _, span := range spans {
		first := sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].End > span.Start })
		end := sort.Search(len(c.tokens), func(i int) bool { return c.tokens[i].Start >= span.End })
		label := strings.TrimSpace(codec.OneLine(span.Label))
		if first >= end || label == "" || slices.ContainsFunc(tags[first:end], func(tag iob.Tag) bool { return tag.Role != iob.Outside }) {
			out.Lose("spans that overlap, or have no token or no label")
			continue
		}
		out.LoseIf(c.tokens[first].Start < span.Start || c.tokens[end-1].End > span.End, "spans that end within a token, which grew to fit")
		for i := first; i < end; i++ {
			tags[i] = iob.Tag{Role: iob.Inside, Label: label}
		}
		tags[end-1].Role = iob.End
		tags[first].Role = iob.Begin
		if end-first == 1 {
			tags[first].Role = iob.Single
		}
	}
	lines, l := slices.Clone(c.lines), c.layout
	for i, token := range c.tokens {
		out.LoseIf(l.scheme == labelOnly && i > 0 && tags[i-1].Role >= iob.End && tags[i].Label == tags[i-1].Label, "the edges between spans of one label")
		cells := l.cells(lines[token.line])
		column := l.tagIn(cells)
		for column == noColumn {
			cells = append(cells, "_")
			if len(cells) > l.tag {
				column = len(cells) - 1
			}
		}
		cells[column] = l.spell(tags[i], cells[column])
		lines[token.line] = l.join(cells, lines[token.line])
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
	c := &documentExtra{layout: &layout{width: 2, tag: 1}, lines: []string{"-DOCSTART-\tO", ""}}
	start, point, depth, summed := -1, 0, int32(0), 0
	for i, r := range s + " " {
		if start >= 0 && (flags[i] != inWord || unicode.IsSpace(r)) {
			c.tokens = append(c.tokens, token{corpus.Fragment{Start: offsets.Point(start), End: point}, len(c.lines)})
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
