package corpus

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/table"
)

const (
	// repeatedText is the most characters of a text that stands in each of its spans' rows.
	repeatedText = 1000
	// textPiece is how many characters always fit a workbook's cell.
	textPiece = 16000
)

// writeSheet writes a row for each span. A long text stands in rows of its own
// before them, so that any span's row can be deleted.
func writeSheet(ctx context.Context, out *output, kind string, documents Stream) error {
	next, stop := iter.Pull2(documents)
	defer stop()
	document, err, more := next()
	first, _ := carriedBy[sheetCells](document)
	columns := sheetColumns()
	for _, name := range first.header {
		columns = append(columns, table.Column{Name: name})
	}
	return table.Write(ctx, out.path, table.Options{Columns: columns, Format: kind}, func(yield func([]string, error) bool) {
		for ; more && err == nil; document, err, more = next() {
			out.loseIf(kind == "xlsx" && table.Printable(document.Text) != document.Text, "control characters in a text, which became spaces")
			for _, row := range sheetRows(out, document, first.header) {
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

func sheetRows(out *output, document Document, header []string) (rows [][]string) {
	shared := own[sheetCells, sheetCells](out, document, holdsMarks|holdsScores|holdsNames)
	width := len(sheetColumns())
	add := func(others sheetCells, cells ...string) {
		row := make([]string, width+len(header))
		copy(row, append([]string{document.ID}, cells...))
		for i, name := range others.header {
			at := i
			if i >= len(header) || header[i] != name {
				at = slices.Index(header, name)
			}
			if out.loseIf(at < 0, "other columns"); at >= 0 {
				row[width+at] = others.cells[i]
			}
		}
		rows = append(rows, row)
	}
	text, repeated := newRuler(document.Text), document.Text
	if text.length > repeatedText || len(document.Spans) == 0 {
		repeated = ""
		add(shared, text.cut(0, min(textPiece, text.length)))
		for at := textPiece; at < text.length; at += textPiece {
			add(shared, text.cut(at, min(at+textPiece, text.length)), strconv.Itoa(at))
		}
	}
	for _, span := range document.Spans {
		others, ok := unchanged[sheetCells](span)
		if !ok {
			others = shared
		}
		var passage, suggested, score string
		if span.End-span.Start <= textPiece {
			passage = text.cut(span.Start, span.End)
		}
		if span.Suggested {
			suggested = span.Label
			out.loseIf(span.Explanation != nil && span.Explanation.Example == nil, "explanations")
		}
		if span.Score != 0 {
			score = strconv.FormatFloat(float64(span.Score), 'g', -1, 32)
		}
		out.loseIf(strings.TrimSpace(span.Label) != span.Label, "space around a label")
		add(others, repeated, strconv.Itoa(span.Start), strconv.Itoa(span.End), passage, span.Label, span.Name,
			suggested, score, string(appendChoices(nil, span.Alternatives)))
	}
	return rows
}
