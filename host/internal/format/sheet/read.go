// Package sheet reads and writes corpora as spreadsheets, with a row for each span.
package sheet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes a corpus in one kind of table: csv, tsv or xlsx.
func Format(kind string) codec.Format {
	f := codec.Format{Name: kind, Extensions: []string{"." + kind}, InlineRecord: true, Read: readWorkbook, Write: writeWorkbook}
	if kind == "xlsx" {
		return f
	}
	f.Ambiguous = kind == "tsv" // CoNLL and OpenIE are often saved so
	f.Read = func(in files.Input, options codec.Options, emit codec.Emit) error {
		rows, err := readTable(in.Path, "", table.ReadInput(in, table.Options{Columns: wantedColumns(options), Format: kind}), false)
		if err != nil {
			return err
		}
		return emitAll(group(rows), emit)
	}
	f.Write = func(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
		return writeText(ctx, out, kind, documents)
	}
	return f
}

var errNoHeader = errors.New(`found no header that names a column "text" or "passage": add one, or name the column with --text-column`)

// readTable returns the rows of a file or a sheet. beside says that it is one of a workbook's own two sheets.
func readTable(path, sheet string, from iter.Seq2[table.Row, error], beside bool) ([]row, error) {
	var read []table.Row
	for next, err := range from {
		if err != nil {
			return nil, err
		}
		at := row{next, &layout{path: path, sheet: sheet}}
		if next.Header() == nil || next.Index("text") < 0 && next.Index("passage") < 0 {
			return nil, at.locate(errNoHeader)
		}
		if slices.ContainsFunc(next.Overflow(), func(cell string) bool { return strings.TrimSpace(cell) != "" }) && files.Ext(path) != ".xlsx" {
			return nil, at.locate(errors.New("the row has more cells than the header: put a cell that holds the separator in quotes"))
		}
		read = append(read, next)
	}
	if len(read) == 0 {
		return nil, nil
	}
	s := newLayout(path, sheet, read, beside)
	if s.marked && s.segments && columnOf(read[0].Header(), beforeColumn) >= 0 {
		return nil, files.Errorf(path, 0, "these are the annotations of a workbook without its sheet %q: give the whole workbook", textsSheet)
	}
	if s.segments && s.has(recordColumn) {
		return nil, files.Errorf(path, 0, `this output of Postil has lost its column "text": put that back`)
	}
	s.addUnheaded(read)
	rows := make([]row, len(read))
	for i := range read {
		rows[i] = row{read[i], s}
	}
	return rows, nil
}

// addUnheaded passes on what a person has written to the right of a sheet's header.
func (s *layout) addUnheaded(rows []table.Row) {
	width := len(rows[0].Header())
	for _, r := range rows {
		for ; width < len(r.Cells) && slices.ContainsFunc(r.Cells[width:], func(cell string) bool { return strings.TrimSpace(cell) != "" }); width++ {
			s.header, s.others = append(s.header, "column "+strconv.Itoa(width+1)), append(s.others, width)
		}
	}
}

// group gathers the rows of each document, which need not be adjacent. Without ids, rows
// with one text are one document only as long as each adds an annotation to it.
func group(rows []row) (groups [][]row) {
	type identity struct{ id, text, others string }
	type annotation struct {
		group                      int
		start, end, passage, label string
	}
	position, seen := map[identity]int{}, map[annotation]bool{}
	for _, r := range rows {
		key := identity{id: r.get("id")}
		if key.id == "" {
			key.text = cmp.Or(r.raw("text"), r.raw("passage"))
			if r.segments || r.get("passage") == "" && r.get("end") == "" { // Then they describe the document, not a span.
				key.others = strings.Join(r.otherCells().values, "\x00")
			}
		}
		at, ok := position[key]
		adds := annotation{at, r.get("start"), r.get("end"), r.raw("passage"), r.get("label")}
		if !ok || key.id == "" && (seen[adds] || !r.annotates() || !groups[at][0].annotates() && r.get("end") == "") {
			at, groups = len(groups), append(groups, nil)
		}
		position[key], adds.group, groups[at] = at, at, append(groups[at], r)
		if key.id == "" {
			seen[adds] = true
		}
	}
	return groups
}

func emitAll(groups [][]row, emit codec.Emit) error {
	for _, rows := range groups {
		document, err := readDocument(rows)
		if err == nil {
			err = emit(document)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func readDocument(rows []row) (corpus.Document, error) {
	first := rows[0]
	d := &reading{extra: &documentExtra{notes: map[corpus.Annotation]cells{}}}
	d.ID, d.Origin.Position, d.Origin.Record = first.get("id"), corpus.Position{Path: first.path, Line: first.Line}, joinRecord(rows)
	var err error
	if first.segments {
		d.Text, d.passages = joinPassages(rows)
	} else {
		d.Text, err = joinText(rows)
	}
	if err != nil {
		return d.Document, err
	}
	d.text, d.extra.text, d.Origin.Extra = offsetmap.New(d.Text), d.Text, d.extra
	d.extra.shared, d.extra.repeats = documentCells(rows)
	for _, r := range rows {
		checked, _, err := r.answer(checkedColumn)
		if err == nil && r.annotates() {
			err = d.add(r)
		}
		if err != nil {
			return d.Document, r.locate(err)
		}
		d.Checked = d.Checked || checked
		if copied := r.raw("text"); r.annotates() && copied != "" && copied != d.Text {
			d.Warn(r.Line, "the text beside a span is not that of its document's own row, which is the one that counts")
		}
	}
	return d.Document, nil
}

// documentCells returns the cells of a document's own row, and of those that repeat it with other
// cells. Without such a row, it returns the cells that are the same in all.
func documentCells(rows []row) (shared cells, repeats []cells) {
	own := slices.DeleteFunc(slices.Clone(rows), row.annotates)
	if len(own) > 0 {
		shared = own[0].otherCells()
		for _, r := range own[1:] {
			if c := r.otherCells(); len(c.Kinds()) > 0 && !slices.Equal(c.values, shared.values) {
				repeats = append(repeats, c)
			}
		}
		return shared, repeats
	}
	shared = rows[0].otherCells()
	for _, r := range rows[1:] {
		for i, value := range r.otherCells().in(shared.header) {
			if value != shared.values[i] {
				shared.values[i] = ""
			}
		}
	}
	return shared, nil
}

// joinText returns the text that a document's rows repeat, or hold in pieces: a row
// with a start and no end holds the text from that offset on.
func joinText(rows []row) (string, error) {
	type piece struct {
		start int
		row
	}
	var pieces []piece
	// Where Postil gave the text a row of its own, the copies beside the spans are only for reading.
	hasOwn := slices.ContainsFunc(rows, func(r row) bool { return r.marked && !r.annotates() && r.raw("text") != "" })
	for _, r := range rows {
		switch {
		case r.raw("text") == "":
		case !r.annotates():
			start, _ := offsetmap.Parse(r.get("start"))
			pieces = append(pieces, piece{start, r})
		case !hasOwn:
			pieces = append(pieces, piece{0, r})
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.start - b.start })
	var text strings.Builder
	length := 0
	for i, p := range pieces {
		cell := p.raw("text")
		switch {
		case i > 0 && p.start == pieces[i-1].start && cell != pieces[i-1].raw("text"):
			return "", p.locate(fmt.Errorf(`two documents have the id %q: the text on line %d is another. If these are passages of one document, head the column "passage"`,
				p.get("id"), pieces[i-1].Line))
		case i > 0 && p.start == pieces[i-1].start:
		case max(p.start-length, length-p.start) >= textPiece/2 || i == 0 && p.start != 0: // An edit moves the later pieces a little.
			return "", p.locate(fmt.Errorf("this piece of the text starts at %d, but those before it end at %d", p.start, length))
		default:
			text.WriteString(cell)
			length = p.start + utf8.RuneCountInString(cell)
		}
	}
	return text.String(), nil
}

// passageGap separates the passages of a document that has no other text.
const passageGap = "\n\n"

func joinPassages(rows []row) (string, map[string]corpus.Fragment) {
	var parts []string
	places, at := map[string]corpus.Fragment{}, 0
	for _, r := range rows {
		if passage := r.raw("passage"); passage != "" && places[passage].End == 0 && !strings.EqualFold(passage, wholeDocument) {
			places[passage], parts = corpus.Fragment{Start: at, End: at + utf8.RuneCountInString(passage)}, append(parts, passage)
			at = places[passage].End + len(passageGap)
		}
	}
	return strings.Join(parts, passageGap), places
}

// joinRecord undoes splitRecord, in whatever order the rows are.
func joinRecord(rows []row) string {
	var pieces []string
	for _, r := range rows {
		if piece := r.get(recordColumn); piece != "" {
			pieces = append(pieces, piece)
		}
	}
	slices.Sort(pieces)
	pieces = slices.Compact(pieces)
	if len(pieces) == 0 {
		return ""
	}
	// The first piece starts with a letter, and so comes after those with a number.
	parts := []string{pieces[len(pieces)-1]}
	for _, piece := range pieces[:len(pieces)-1] {
		_, entries, _ := strings.Cut(piece, " ")
		parts = append(parts, entries)
	}
	return strings.Join(parts, " ")
}
