package conll

import (
	"context"
	"slices"
	"strconv"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/iob"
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

// retag returns the lines with the spans' tags, in the file's notation.
func (c *documentExtra) retag(out *codec.Output, spans []corpus.Span) []string {
	extents := make([]corpus.Fragment, len(c.tokens))
	for i, token := range c.tokens {
		extents[i] = token.Fragment
	}
	tags, _ := iob.Encode(out, extents, spans)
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

// tokenise returns the lines of a document that came from another format.
func tokenise(document corpus.Document) *documentExtra {
	c := &documentExtra{layout: &layout{width: 2, tag: 1}, lines: []string{"-DOCSTART-\tO"}}
	for _, t := range iob.Tokenise(document) {
		if t.StartsSentence {
			c.lines = append(c.lines, "")
		}
		c.tokens = append(c.tokens, token{t.Fragment, len(c.lines)})
		c.lines = append(c.lines, t.Text+"\tO")
	}
	c.lines = append(c.lines, "")
	return c
}
