package sheet

import (
	"context"
	"iter"
	"maps"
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
	// headerDocuments is how many documents are searched for other columns before a CSV file is begun.
	headerDocuments = 1000

	holds = codec.HoldsMarkers | codec.HoldsScores | codec.HoldsNames | codec.HoldsLabels | codec.HoldsLabelMarks | codec.HoldsChecked
)

// line is a row to write.
type line struct {
	corpus.Span // End is 0 for a label on the whole document.
	own         map[string]string
	others      cells
}

// in returns the row's cells under some columns, of which those from others on are passed on.
func (l line) in(columns []table.Column, others []string) []string {
	row, passed := make([]string, len(columns)), l.others.in(others)
	for i, column := range columns {
		if column.Look.Typed {
			row[i], passed = passed[0], passed[1:]
		} else {
			row[i] = l.own[column.Name]
		}
	}
	return row
}

// written is a document as rows.
type written struct {
	text        *offsetmap.Map
	own         []line // those with its text and its record
	annotations []line
	book        *table.Base
}

// toRows returns a document's rows. A rejection keeps its row, so that a person can see it and take it back.
func toRows(out *codec.Output, document corpus.Document) written {
	extra := codec.Begin[*documentExtra, cells](out, document, holds)
	if extra == nil {
		extra = &documentExtra{text: document.Text}
	}
	notes := maps.Clone(extra.notes)
	if extra.text != document.Text {
		out.LoseIf(len(notes) > 0, "notes on another text")
		notes = nil
	}
	w := written{text: offsetmap.New(document.Text), book: extra.book}
	identity := map[string]string{"id": document.ID}
	if document.Checked {
		identity[checkedColumn] = yes
	}
	inReview := document.InReview()
	add := func(span corpus.Span, decision string) {
		others, ok := corpus.CurrentExtra[cells](span)
		if !ok && !span.Suggested {
			others, ok = corpus.SpanExtra[cells](span)
		}
		if noted, has := notes[span.Annotation()]; has && !ok {
			others = noted
		}
		delete(notes, span.Annotation())
		if inReview && !span.Suggested && !document.Origin.Prior[span.Annotation()] {
			decision = accept
		}
		out.LoseIf(span.Explanation != nil && span.Suggested && span.Explanation.Example == nil, "explanations")
		out.LoseIf(strings.TrimSpace(span.Label) != span.Label, "space around a label")
		w.annotations = append(w.annotations, line{span, w.annotationCells(identity, span, decision), others.over(extra.shared)})
	}
	for _, label := range document.Labels {
		add(corpus.Span{Label: label.Label, Name: label.Name, Score: label.Score, Suggested: label.Suggested}, "")
	}
	for _, span := range document.Spans {
		add(span, "")
	}
	for _, r := range document.Rejected {
		add(corpus.Span{Start: r.Start, End: r.End, Label: r.Label, Suggested: true}, reject)
	}
	for _, a := range slices.SortedFunc(maps.Keys(notes), corpus.Annotation.Compare) { // These are no longer suggested.
		add(corpus.Span{Start: a.Start, End: a.End, Label: a.Label, Suggested: true}, "")
		last := &w.annotations[len(w.annotations)-1]
		last.Label, last.own["label"] = "", ""
	}
	w.own = w.ownRows(identity, splitRecord(out.Record(document)), extra)
	return w
}

func (w written) annotationCells(identity map[string]string, span corpus.Span, decision string) map[string]string {
	own := maps.Clone(identity)
	own["label"], own["label_name"], own[decisionColumn] = span.Label, span.Name, decision
	own["alternatives"] = string(marker.AppendAlternatives(nil, span.Alternatives))
	if span.End == 0 {
		own["passage"] = wholeDocument
	} else {
		own["start"], own["end"] = strconv.Itoa(span.Start), strconv.Itoa(span.End)
	}
	if span.End > 0 && span.End-span.Start <= textPiece {
		own["passage"] = w.text.Slice(span.Start, span.End)
	}
	if span.Suggested {
		own["suggested"] = span.Label
	}
	if span.Score != 0 {
		own["score"] = strconv.FormatFloat(float64(span.Score), 'g', -1, 32)
	}
	return own
}

// ownRows returns as many rows as the text and the record need.
func (w written) ownRows(identity map[string]string, record []string, extra *documentExtra) (rows []line) {
	for i := 0; i == 0 || i*textPiece < w.text.Length || i < len(record); i++ {
		own := maps.Clone(identity)
		if at := i * textPiece; at < w.text.Length {
			own["text"] = w.text.Slice(at, min(at+textPiece, w.text.Length))
			if at > 0 {
				own["start"] = strconv.Itoa(at)
			}
		}
		if i < len(record) {
			own[recordColumn] = record[i]
		}
		rows = append(rows, line{own: own, others: extra.shared})
	}
	for _, others := range extra.repeats {
		rows = append(rows, line{own: map[string]string{"id": identity["id"], "text": rows[0].own["text"]}, others: others})
	}
	return rows
}

// splitRecord cuts a record between entries into pieces that fit a cell. All but the first start with their number.
func splitRecord(record string) (pieces []string) {
	for record != "" {
		end := len(record)
		if next := strings.IndexByte(record[min(end, textPiece):], ' '); next >= 0 {
			end = textPiece + next
		}
		prefix := ""
		if len(pieces) > 0 {
			prefix = strconv.Itoa(len(pieces) + 1)
		}
		pieces, record = append(pieces, prefix+record[:end]), record[end:]
	}
	return pieces
}

// otherColumns returns the columns that are passed on. One that is named as a column of
// the review is renamed, so that it is not read as that.
func otherColumns(header []string, look table.Look) []table.Column {
	look.Typed = true
	columns := make([]table.Column, len(header))
	for i, name := range header {
		if columnOf([]string{name}, reviewColumns()...) == 0 && (look.Width > 0 || columnOf([]string{name}, beforeColumn, afterColumn) < 0) {
			name += " (original)"
		}
		columns[i] = table.Column{Name: name, Look: look}
	}
	return columns
}

// headerOf adds the other columns of some rows to a header.
func headerOf(header []string, lines []line) []string {
	for _, l := range lines {
		header = union(header, l.others.header)
	}
	return header
}

// writeText writes CSV or TSV, with a row for each span. A document that is long or in
// review has rows of its own before them, so that any span's row can be deleted.
func writeText(ctx context.Context, out *codec.Output, kind string, documents corpus.Stream) error {
	next, stop := iter.Pull2(documents)
	defer stop()
	var pending []line
	fill := func(most int) error {
		for range most {
			document, err, more := next()
			if err != nil || !more {
				return err
			}
			pending = append(pending, textRows(out, document)...)
		}
		return nil
	}
	if err := fill(headerDocuments); err != nil {
		return err
	}
	others := headerOf(nil, pending)
	columns := slices.Concat(mainColumns(), otherColumns(others, table.Look{}), []table.Column{{Name: decisionColumn}, {Name: checkedColumn}, {Name: recordColumn}})
	return table.Write(ctx, out.Path, table.Options{Columns: columns, Format: kind}, func(yield func([]string, error) bool) {
		for len(pending) > 0 {
			for _, l := range pending {
				out.LoseIf(len(union(others, l.others.header)) > len(others), "other columns")
				if !yield(l.in(columns, others), nil) {
					return
				}
			}
			pending = pending[:0]
			if err := fill(1); err != nil {
				yield(nil, err)
				return
			}
		}
	})
}

func textRows(out *codec.Output, document corpus.Document) []line {
	w := toRows(out, document)
	out.LoseIf(w.book != nil, "other sheets")
	if w.text.Length <= repeatedText && len(w.annotations) > 0 {
		for _, l := range w.annotations {
			l.own["text"] = document.Text
		}
		if len(w.own) == 1 && w.own[0].own[recordColumn] == "" {
			return w.annotations
		}
	}
	return append(w.own, w.annotations...)
}
