package pubtator

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/nlp/text"
)

func write(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	return out.WriteEach(ctx, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
		id, flat := document.ID, codec.OneLine(document.Text)
		if strings.ContainsAny(id, "|\t\r\n") {
			return nil, document.Errorf("PubTator cannot hold an id with a tab, a line break or a |")
		}
		kept := codec.Begin[*article, codec.NoExtra](out, unpacked(document), codec.HoldsMarkers)
		if kept == nil {
			kept = &article{Title: -1}
		}
		title := kept.Title
		if title < 0 || title > len(flat) || title < len(flat) && flat[title] != ' ' {
			title = titleSize(document.Text, flat)
		}
		out.LoseIf(flat != document.Text, "tabs and line breaks in a text, which became spaces")
		buffer = fmt.Appendf(buffer, "%s|t|%s\n%s|a|%s\n", id, flat[:title], id, flat[min(len(flat), title+1):])
		text := offsetmap.New(flat)
		for _, m := range kept.mentionsFor(out, document.Spans, document.Origin.Types) {
			cells := append([]string{id, strconv.Itoa(m.Start), strconv.Itoa(m.End), text.Slice(m.Start, m.End)}, m.Cells...)
			buffer = append(append(buffer, strings.Join(cells, "\t")...), '\n')
		}
		for _, relation := range kept.Relations {
			buffer = fmt.Appendf(buffer, "%s\t%s\n", id, relation)
		}
		return append(buffer, '\n'), nil
	})
}

// mentionsFor returns the lines for the spans. An old line stays as it was while all of
// its spans are still there, and are a person's.
func (a *article) mentionsFor(out *codec.Output, spans []corpus.Span, types map[string]string) (lines []mention) {
	type labelled struct {
		corpus.Fragment
		label string
	}
	byPeople, old, oldType := map[labelled]bool{}, map[labelled]*mention{}, map[corpus.Fragment]string{}
	for _, span := range spans {
		byPeople[labelled{corpus.Fragment{Start: span.Start, End: span.End}, span.Label}] = !span.Suggested
	}
	for i, m := range slices.Backward(a.Mentions) {
		if len(m.Cells) > 0 {
			oldType[m.Fragment] = strings.TrimSpace(m.Cells[0])
		}
		if !slices.ContainsFunc(m.Labels, func(label string) bool { return !byPeople[labelled{m.Fragment, label}] }) {
			for _, label := range m.Labels {
				old[labelled{m.Fragment, label}] = &a.Mentions[i]
			}
		}
	}
	written := map[*mention]bool{}
	for _, span := range spans {
		at := corpus.Fragment{Start: span.Start, End: span.End}
		switch m := old[labelled{at, span.Label}]; {
		case m == nil:
			kind := cmp.Or(types[span.Label], oldType[at], codec.Untyped)
			lines = append(lines, mention{Fragment: at, Cells: newCells(out, span, kind)})
		case !written[m]:
			lines, written[m] = append(lines, *m), true
		}
	}
	return lines
}

// newCells returns a span's cells from its type on. A label that would not read back as one id is the type.
func newCells(out *codec.Output, span corpus.Span, kind string) []string {
	label := codec.OneLine(span.Label)
	out.LoseIf(label != span.Label, "tabs and line breaks in a label, which became spaces")
	span.Label = strings.TrimSpace(label)
	cells := []string{label, ""}
	if out.Options.LabelFrom != "type" && (kind != span.Label || label == codec.Untyped) && slices.Equal(SplitIDs(label), []string{span.Label}) {
		cells = []string{codec.OneLine(kind), span.Label}
	}
	if span.Suggested {
		cells = append(cells, marker.Format(span))
	}
	return cells
}

// titleSize returns the bytes in a text's title: its first line, or else its first
// sentence, or the whole text if nothing would be left for the abstract.
func titleSize(original, flat string) int {
	end := strings.IndexByte(original, '\n')
	if sentences := text.Sentences(original); end < 0 && len(sentences) > 0 {
		end = sentences[0].End
	}
	if end < 0 || !utf8.ValidString(original) || strings.TrimSpace(flat[end:]) == "" || flat[end] != ' ' {
		return len(flat)
	}
	return end
}
