package sheet

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/table"
)

const (
	// repeatedText is the most characters of a text that is repeated in each of its spans' rows.
	repeatedText = 1000
	// textPiece is how many characters always fit a workbook's cell.
	textPiece = 16000
)

// write writes a row for each span. A long text gets rows of its own
// before them, so that any span's row can be deleted.
func write(ctx context.Context, out *codec.Output, kind string, documents corpus.Stream) error {
	next, stop := iter.Pull2(documents)
	defer stop()
	document, err, more := next()
	first, _ := corpus.ExtraOf[extraCells](document)
	columns := knownColumns()
	for _, name := range first.header {
		columns = append(columns, table.Column{Name: name})
	}
	return table.Write(ctx, out.Path, table.Options{Columns: columns, Format: kind}, func(yield func([]string, error) bool) {
		for ; more && err == nil; document, err, more = next() {
			out.LoseIf(kind == "xlsx" && table.Printable(document.Text) != document.Text, "control characters in a text, which became spaces")
			for _, row := range rowsOf(out, document, first.header) {
				if !yield(row, nil) {
					return
				}
			}
		}
		if err != nil {
			yield(nil, err)
		}
	})
}

func rowsOf(out *codec.Output, document corpus.Document, header []string) (rows [][]string) {
	shared := codec.Begin[extraCells, extraCells](out, document, codec.HoldsMarkers|codec.HoldsScores|codec.HoldsNames)
	width := len(knownColumns())
	add := func(others extraCells, cells ...string) {
		row := make([]string, width+len(header))
		copy(row, append([]string{document.ID}, cells...))
		for i, name := range others.header {
			at := i
			if i >= len(header) || header[i] != name {
				at = slices.Index(header, name)
			}
			out.LoseIf(at < 0, "other columns")
			if at >= 0 {
				row[width+at] = others.cells[i]
			}
		}
		rows = append(rows, row)
	}
	text, repeated := offsetmap.New(document.Text), document.Text
	if text.Length > repeatedText || len(document.Spans) == 0 {
		repeated = ""
		add(shared, text.Slice(0, min(textPiece, text.Length)))
		for at := textPiece; at < text.Length; at += textPiece {
			add(shared, text.Slice(at, min(at+textPiece, text.Length)), strconv.Itoa(at))
		}
	}
	for _, span := range document.Spans {
		others, ok := corpus.CurrentExtra[extraCells](span)
		if !ok {
			others = shared
		}
		var passage, suggested, score string
		if span.End-span.Start <= textPiece {
			passage = text.Slice(span.Start, span.End)
		}
		if span.Suggested {
			suggested = span.Label
			out.LoseIf(span.Explanation != nil && span.Explanation.Example == nil, "explanations")
		}
		if span.Score != 0 {
			score = strconv.FormatFloat(float64(span.Score), 'g', -1, 32)
		}
		out.LoseIf(strings.TrimSpace(span.Label) != span.Label, "space around a label")
		add(others, repeated, strconv.Itoa(span.Start), strconv.Itoa(span.End), passage, span.Label, span.Name,
			suggested, score, string(marker.AppendAlternatives(nil, span.Alternatives)))
	}
	return rows
}
