package webanno

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/iob"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/plaintext"
)

func write(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	return plaintext.WriteFiles(ctx, out, Format(), documents, func(document corpus.Document) ([]byte, error) {
		kept := codec.Begin[*sheet, *annotation](out, document, codec.HoldsMarkers)
		if kept == nil || kept.text != document.Text {
			out.LoseIf(kept != nil, "the layers of a text that has changed")
			out.Lose("the white space between sentences")
			kept = newSheet(document)
		}
		e := editor{sheet: kept.clone(), out: out, text: offsetmap.New(document.Text)}
		e.replaceSpans(iob.Trim(out, document))
		return e.bytes(), nil
	})
}

// newSheet returns a text's sentences and tokens, without any layer.
func newSheet(document corpus.Document) *sheet {
	s := &sheet{version: formatLine + ".3", text: document.Text}
	for _, token := range iob.Tokenise(document) {
		if token.StartsSentence {
			s.sentences = append(s.sentences, sentence{})
		}
		last := &s.sentences[len(s.sentences)-1]
		id := strconv.Itoa(len(s.sentences)) + "-" + strconv.Itoa(len(last.rows)+1)
		last.rows = append(last.rows, row{id: id, word: escape(token.Text, ""), Fragment: token.Fragment})
	}
	text := offsetmap.New(document.Text)
	for i, sentence := range s.sentences {
		for line := range strings.SplitSeq(text.Slice(sentence.rows[0].Start, sentence.rows[len(sentence.rows)-1].End), "\n") {
			s.sentences[i].comments = append(s.sentences[i].comments, textLine+escape(line, ""))
		}
	}
	return s
}

// clone returns a copy whose layers, rows and cells can be changed.
func (s *sheet) clone() *sheet {
	twin := *s
	twin.layers, twin.sentences = slices.Clone(s.layers), slices.Clone(s.sentences)
	for i := range twin.sentences {
		twin.sentences[i].rows = slices.Clone(twin.sentences[i].rows)
	}
	for r := range twin.rows {
		r.cells = slices.Clone(r.cells)
		for i, columns := range r.cells {
			r.cells[i] = make([][]string, len(columns))
			for j, column := range columns {
				r.cells[i][j] = slices.Clone(column)
			}
		}
	}
	return &twin
}

func (e *editor) bytes() []byte {
	data := []byte(e.version + "\n")
	for _, l := range e.layers {
		data = fmt.Appendf(data, "#%s=%s|%s\n", l.kind, l.name, strings.Join(l.features, "|"))
	}
	data = append(data, '\n')
	unit := offsetmap.UTF16(e.text.Text)
	for _, s := range e.sentences {
		data = append(data, "\n"+strings.Join(s.comments, "\n")+"\n"...)
		for _, r := range s.rows {
			data = fmt.Appendf(data, "%s\t%d-%d\t%s", r.id, unit.ToUTF16(r.Start), unit.ToUTF16(r.End), r.word)
			for _, column := range slices.Concat(r.cells...) {
				data = append(data, '\t')
				data = append(data, cmp.Or(strings.Join(column, "|"), none)...)
			}
			data = append(data, '\n')
		}
	}
	return data
}
