package sheet

import (
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/table"
)

// The values of cells that Postil gives a meaning.
const (
	accept, reject = "accept", "reject"
	yes            = "yes"
	// wholeDocument stands in the passage's cell of a label on the whole document.
	wholeDocument = "(whole document)"
)

// The columns that follow a person's own. Only a table with the column "suggested" has them.
const (
	decisionColumn = "decision"
	checkedColumn  = "checked"
	recordColumn   = codec.RecordKey
	beforeColumn   = "before"
	afterColumn    = "after"
)

func reviewColumns() []string {
	return []string{decisionColumn, checkedColumn, recordColumn, beforeColumn, afterColumn}
}

// documentNames head a column that names the document, in the exports of qualitative tools.
func documentNames() []string {
	return []string{"document id", "doc id", "document", "doc", "document name", "file", "file name", "media title", "transcript name"}
}

// mainColumns are the columns that any table may have, in the order in which CSV has them.
func mainColumns() []table.Column {
	return []table.Column{
		{Name: "id", Aliases: documentNames()},
		{Name: "text", Aliases: []string{"document text", "full text", "sentence", "content", "body"}},
		{Name: "start", Aliases: []string{"start offset", "begin"}, Number: true},
		{Name: "end", Aliases: []string{"end offset"}, Number: true},
		{Name: "passage", Aliases: []string{
			"quotation content", "quote", "quotation", "segment", "coded segment", "coded segments", "coded text", "coded", "excerpt", "excerpt copy",
			"highlight", "highlighted text", "snippet", "snippet text", "mention", "span", "phrase",
		}},
		{Name: "label", Aliases: []string{
			"labels", "code", "codes", "code name", commaSeparatedCodes, "tag", "tags", "node", "category", "class", "theme", "annotation", "type",
		}},
		{Name: "label_name"},
		{Name: "suggested"},
		{Name: "score", Number: true},
		{Name: "alternatives"},
	}
}

// commaSeparatedCodes heads Dedoose's column of all of an excerpt's codes.
const commaSeparatedCodes = "codes applied combined"

// wantedColumns returns the columns to look for in a table.
func wantedColumns(options codec.Options) []table.Column {
	columns := mainColumns()
	for i, column := range columns {
		columns[i].Chosen = map[string]string{"text": options.TextColumn, "label": options.LabelColumn}[column.Name]
	}
	return columns
}

// columnOf returns where a header has the first of these names that it has, or -1.
func columnOf(header []string, names ...string) int {
	for _, name := range names {
		if i := slices.IndexFunc(header, func(cell string) bool { return table.SameName(cell, name) }); i >= 0 {
			return i
		}
	}
	return -1
}

// layout says what the columns of one table hold.
type layout struct {
	path, sheet string // The sheet is named only if the workbook has several.
	at          map[string]int
	// marked says that Postil wrote the table. segments says that a document is only its passages.
	marked, segments bool
	// pictured says that control characters in texts stand as their pictures.
	pictured bool
	// separators part the labels in a cell.
	separators string
	// header names the columns that are only passed on, and others has their positions.
	header []string
	others []int
}

// newLayout works out a table's layout from its rows. beside says that the texts are on another sheet.
func newLayout(path, sheet string, rows []table.Row, beside bool) *layout {
	header := rows[0].Header()
	s := &layout{path: path, sheet: sheet, at: map[string]int{}, pictured: beside}
	for _, column := range mainColumns() {
		// In a workbook's own sheets, a column with another name is a person's.
		if i := rows[0].Index(column.Name); i >= 0 && (!beside || table.SameName(header[i], column.Name)) {
			s.at[column.Name] = i
		}
	}
	s.marked = s.has("suggested") || beside
	for _, name := range reviewColumns() {
		if i := columnOf(header, name); i >= 0 && s.marked && (beside || name != beforeColumn && name != afterColumn) {
			s.at[name] = i
		}
	}
	if !s.marked {
		delete(s.at, "score")
		delete(s.at, "alternatives")
		s.readAsExport(header, rows)
	}
	s.segments = !beside && !s.has("text")
	if s.segments { // Beside passages alone, these count pages or paragraphs.
		delete(s.at, "start")
		delete(s.at, "end")
	}
	used := map[int]bool{}
	for _, i := range s.at {
		used[i] = true
	}
	for i, name := range header {
		if !used[i] {
			s.header, s.others = append(s.header, name), append(s.others, i)
		}
	}
	return s
}

// readAsExport adjusts the layout to the tables of highlights that qualitative tools export. There an
// "id" numbers the highlights, their text may be headed as a document's is, and a cell may list codes.
func (s *layout) readAsExport(header []string, rows []table.Row) {
	if !s.has("label") {
		return
	}
	if label := header[s.at["label"]]; table.SameName(label, commaSeparatedCodes) {
		s.separators = ","
	} else if columnOf([]string{label}, "codes", "labels", "tags") == 0 {
		s.separators = "\n;"
	}
	document := columnOf(header, documentNames()...)
	if document < 0 || document == s.at["text"] && s.has("text") {
		return
	}
	ownID := s.at["id"] != document
	// A column "id" beside "text" names documents, whatever else the table says of them.
	if s.has("text") && !s.has("passage") && (!ownID || table.SameName(header[s.at["text"]], "content")) && differWithin(rows, document, s.at["text"]) {
		s.at["passage"] = s.at["text"]
		delete(s.at, "text")
	}
	if !s.has("text") {
		s.at["id"] = document
	}
}

// differWithin reports whether two rows with one value in the column group have different ones in the other.
func differWithin(rows []table.Row, group, other int) bool {
	first := map[string]string{}
	for _, row := range rows {
		key, value := strings.TrimSpace(cellAt(row, group)), cellAt(row, other)
		if key == "" || value == "" {
			continue
		}
		if seen, ok := first[key]; ok && seen != value {
			return true
		}
		first[key] = value
	}
	return false
}

func cellAt(row table.Row, i int) string {
	if i < len(row.Cells) {
		return row.Cells[i]
	}
	return ""
}

func (s *layout) has(column string) bool {
	_, ok := s.at[column]
	return ok
}
