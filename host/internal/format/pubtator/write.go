package pubtator

import (
	"context"
	"fmt"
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
		kept := codec.Begin[*documentExtra, *spanExtra](out, document, codec.HoldsMarkers)
		if kept == nil || kept.title > len(flat) {
			kept = &documentExtra{title: titleSize(document.Text, flat)}
		}
		out.LoseIf(flat != document.Text, "tabs and line breaks in a text, which became spaces")
		buffer = fmt.Appendf(buffer, "%s|t|%s\n%s|a|%s\n", id, flat[:kept.title], id, flat[min(len(flat), kept.title+1):])
		text, written := offsetmap.New(flat), map[*spanExtra]bool{}
		for _, span := range document.Spans {
			label := codec.OneLine(span.Label)
			cells := []string{label, ""}
			if mention, ok := corpus.CurrentExtra[*spanExtra](span); ok && written[mention] {
				continue
			} else if ok && !span.Suggested {
				cells, written[mention] = mention.cells, true
			} else if out.Options.LabelFrom != "type" && isConcept(label) {
				cells = []string{codec.Untyped, label}
			}
			out.LoseIf(label != span.Label, "tabs and line breaks in a label, which became spaces")
			span.Label = strings.TrimSpace(label)
			if span.Suggested {
				cells = append(cells, marker.Format(span))
			}
			cells = append([]string{id, strconv.Itoa(span.Start), strconv.Itoa(span.End), text.Slice(span.Start, span.End)}, cells...)
			buffer = append(append(buffer, strings.Join(cells, "\t")...), '\n')
		}
		for _, relation := range kept.relations {
			buffer = fmt.Appendf(buffer, "%s\t%s\n", id, relation)
		}
		return append(buffer, '\n'), nil
	})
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
