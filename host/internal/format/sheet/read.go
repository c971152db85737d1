// Package sheet reads and writes corpora as spreadsheets, with a row for each span.
package sheet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes a corpus in one kind of table: csv, tsv or xlsx.
func Format(kind string) codec.Format {
	return codec.Format{
		Name: kind, Extensions: []string{"." + kind},
		Ambiguous: kind == "tsv", // CoNLL and OpenIE are often saved so
		Read: func(in files.Input, options codec.Options, emit codec.Emit) error {
			return read(in, kind, options, emit)
		},
		Write: func(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
			return write(ctx, out, kind, documents)
		},
	}
}

// over returns the cells, followed by those in columns that only under has.
func (s extraCells) over(under extraCells) extraCells {
	all := extraCells{slices.Clone(s.header), slices.Clone(s.cells)}
	for i, name := range under.header {
		if !slices.Contains(s.header, name) {
			all.header, all.cells = append(all.header, name), append(all.cells, under.cells[i])
		}
	}
	return all
}

// passageGap separates the passages of a document that has no other text.
const passageGap = "\n\n"

// knownColumns are the columns that Postil reads and writes.
func knownColumns() []table.Column {
	return []table.Column{
		{Name: "id", Aliases: []string{"document id", "doc id", "document", "doc", "document name", "file", "file name"}},
		{Name: "text", Aliases: []string{"document text", "full text", "sentence", "content", "body"}},
		{Name: "start", Aliases: []string{"start offset", "begin"}, Number: true},
		{Name: "end", Aliases: []string{"end offset"}, Number: true},
		{Name: "passage", Aliases: []string{"quotation content", "quote", "quotation", "segment", "coded segment", "excerpt", "mention", "span", "phrase"}},
		{Name: "label", Aliases: []string{"labels", "code", "codes", "tag", "category", "class", "theme", "annotation", "type"}},
		{Name: "label_name"},
		{Name: "suggested"},
		{Name: "score", Number: true},
		{Name: "alternatives"},
	}
}

// extraCells are the cells of a row, or those that a document's rows share, in
// columns that Postil only passes on.
type extraCells struct{ header, cells []string }

func (s extraCells) Kinds() []string {
	return corpus.Contents{}.With(slices.ContainsFunc(s.cells, func(cell string) bool { return cell != "" }), "other columns")
}

// read gathers the rows of each document, which need not be adjacent.
func read(in files.Input, kind string, options codec.Options, emit codec.Emit) error {
	columns := knownColumns()
	for i, column := range columns {
		columns[i].Chosen = map[string]string{"text": options.TextColumn, "label": options.LabelColumn}[column.Name]
	}
	var (
		groups   [][]table.Row
		position = map[[2]string]int{}
	)
	for row, err := range table.ReadInput(in, table.Options{Columns: columns, Format: kind}) {
		if err != nil {
			return err
		}
		if row.Header() == nil || row.Index("text") < 0 && row.Index("passage") < 0 {
			return files.Errorf(in.Path, row.Line, `found no header that names a column "text" or "passage": add one, or name the column with --text-column`)
		}
		if slices.ContainsFunc(row.Overflow(), func(cell string) bool { return strings.TrimSpace(cell) != "" }) {
			return files.Errorf(in.Path, row.Line, "the row has more cells than the header: put a cell that holds the separator in quotes")
		}
		key := [2]string{row.Get("id")}
		if key[0] == "" {
			key[1] = cmp.Or(row.Raw("text"), row.Raw("passage"))
		}
		if _, ok := position[key]; !ok {
			position[key], groups = len(groups), append(groups, nil)
		}
		groups[position[key]] = append(groups[position[key]], row)
	}
	var s *layout
	for _, rows := range groups {
		if s == nil {
			s = newLayout(in.Path, rows[0])
		}
		document, err := s.document(rows)
		if err == nil {
			err = emit(document)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// layout knows which columns of a file are Postil's.
type layout struct {
	path    string
	hasText bool
	marked  bool // it has Postil's columns for suggestions
	header  []string
	others  []int
}

func newLayout(path string, row table.Row) *layout {
	s := &layout{path: path, hasText: row.Index("text") >= 0, marked: row.Index("suggested") >= 0}
	used := map[int]bool{}
	for _, column := range knownColumns() {
		switch column.Name {
		case "start", "end": // beside passages alone, they count pages or paragraphs
			used[row.Index(column.Name)] = s.hasText
		case "score", "alternatives":
			used[row.Index(column.Name)] = s.marked
		default:
			used[row.Index(column.Name)] = true
		}
	}
	for i, name := range row.Header() {
		if !used[i] {
			s.header, s.others = append(s.header, name), append(s.others, i)
		}
	}
	return s
}

func (s *layout) otherCells(row table.Row) extraCells {
	cells := make([]string, len(s.others))
	for i, column := range s.others {
		if column < len(row.Cells) {
			cells[i] = row.Cells[column]
		}
	}
	return extraCells{s.header, cells}
}

func (s *layout) document(rows []table.Row) (corpus.Document, error) {
	document := corpus.Document{ID: rows[0].Get("id"), Origin: corpus.Origin{Position: corpus.Position{Path: s.path, Line: rows[0].Line}}}
	var passages map[string]corpus.Fragment
	if s.hasText {
		var err error
		document.Text, err = s.text(rows)
		if err != nil {
			return document, err
		}
	} else {
		document.Text, passages = joinPassages(rows)
	}
	text, shared := offsetmap.New(document.Text), s.otherCells(rows[0])
	for _, row := range rows {
		cells := s.otherCells(row)
		for i, cell := range cells.cells {
			shared.cells[i] = cmp.Or(shared.cells[i], cell)
			if row.Get("label") != "" && cell != shared.cells[i] {
				shared.cells[i] = differs
			}
		}
		span, found, err := s.span(row, text, passages)
		if err != nil {
			return document, files.At(s.path, row.Line, err)
		}
		span.SetExtra(cells)
		if found {
			document.Spans = append(document.Spans, span)
		}
	}
	for i, cell := range shared.cells {
		if cell == differs {
			shared.cells[i] = ""
		}
	}
	document.Origin.Extra = shared
	return document, nil
}

// differs marks a cell that is not the same in all the rows of a document.
const differs = "\xff"

// text returns the text that a document's rows repeat, or hold in pieces: a row
// with a start and no end holds the text from that offset on.
func (s *layout) text(rows []table.Row) (string, error) {
	type piece struct {
		start int
		row   table.Row
	}
	var pieces []piece
	for _, row := range rows {
		if row.Raw("text") != "" {
			start, _ := offsetmap.Parse(row.Get("start"))
			if row.Get("end") != "" || row.Get("label") != "" {
				start = 0
			}
			pieces = append(pieces, piece{start, row})
		}
	}
	slices.SortStableFunc(pieces, func(a, b piece) int { return a.start - b.start })
	var text strings.Builder
	length := 0
	for i, p := range pieces {
		cell := p.row.Raw("text")
		switch {
		case i > 0 && p.start == pieces[i-1].start && cell != pieces[i-1].row.Raw("text"):
			return "", files.Errorf(s.path, p.row.Line, `two documents have the id %q: the text on line %d is another. If these are passages of one document, head the column "passage"`,
				p.row.Get("id"), pieces[i-1].row.Line)
		case i > 0 && p.start == pieces[i-1].start:
		case p.start != length:
			return "", files.Errorf(s.path, p.row.Line, "this piece of the text starts at %d, but those before it end at %d", p.start, length)
		default:
			text.WriteString(cell)
			length += utf8.RuneCountInString(cell)
		}
	}
	return text.String(), nil
}

func joinPassages(rows []table.Row) (string, map[string]corpus.Fragment) {
	var parts []string
	places, at := map[string]corpus.Fragment{}, 0
	for _, row := range rows {
		if passage := row.Raw("passage"); passage != "" && places[passage].End == 0 {
			places[passage], parts = corpus.Fragment{Start: at, End: at + utf8.RuneCountInString(passage)}, append(parts, passage)
			at = places[passage].End + len(passageGap)
		}
	}
	return strings.Join(parts, passageGap), places
}

// span returns a row's span, if it has one: at its offsets, at its passage, or over the whole text.
func (s *layout) span(row table.Row, text *offsetmap.Map, passages map[string]corpus.Fragment) (span corpus.Span, found bool, err error) {
	span = corpus.Span{Label: row.Get("label"), Name: row.Get("label_name")}
	passage, suggested := row.Raw("passage"), row.Get("suggested")
	switch {
	case strings.HasPrefix(span.Label, `[{"`):
		err = errors.New("the label is JSON, as in Label Studio's CSV export: export as JSON instead")
	case span.Label == "" && (suggested != "" || !s.hasText || passage == "" && row.Get("end") == ""):
		return span, false, nil
	case text.Length == 0:
		err = errors.New("the row has a label, but no row of its document has a text")
	case !s.hasText:
		span.Start, span.End = passages[passage].Start, passages[passage].End
	case row.Get("start") != "" || row.Get("end") != "":
		var badStart, badEnd error
		span.Start, badStart = offsetmap.Parse(row.Get("start"))
		span.End, badEnd = offsetmap.Parse(row.Get("end"))
		err = cmp.Or(badStart, badEnd)
		if err != nil {
			return span, false, fmt.Errorf("bad start or end: %w", err)
		}
		err = text.Align(&span, passage)
	case passage != "":
		span.Start, span.End, err = text.Find(strings.TrimSpace(passage))
	default:
		span.End = text.Length
	}
	if s.marked && suggested != "" && suggested != span.Label {
		span.Name = "" // the name belongs to the label that a person replaced
	} else if s.marked {
		score, _ := strconv.ParseFloat(strings.Replace(row.Get("score"), ",", ".", 1), 32) // a score is only a hint
		span.Score, span.Suggested = float32(score), suggested != ""
		span.Alternatives = marker.ParseAlternatives(row.Get("alternatives"))
	}
	return span, true, err
}

// TextIndependent implements corpus.TextIndependent.
func (extraCells) TextIndependent() {}

// Rebase implements corpus.Rebaser. Each row gains the columns that only the target has.
func (s extraCells) Rebase(review *corpus.Document, target corpus.Document) corpus.Extra {
	theirs, _ := target.Origin.Extra.(extraCells)
	for i, span := range review.Spans {
		if cells, ok := corpus.CurrentExtra[extraCells](span); ok {
			review.Spans[i].SetExtra(cells.over(theirs))
		}
	}
	return s.over(theirs)
}
