package sheet

import (
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// sheetColumn is the column that names the sheet of a row, where a workbook has several tables of documents.
const sheetColumn = "sheet"

// sheets sorts a workbook's sheets by what they hold. Postil's own are known by their headers, since people rename sheets.
type sheets struct {
	texts, annotations []string // as Postil writes them
	tables             []string // other tables of documents
	derived, others    []string
}

func sortSheets(book *table.Workbook, options table.Options) (s sheets) {
	for _, name := range book.Sheets() {
		header, filled := book.Header(name, options)
		has := func(columns ...string) bool {
			return !slices.ContainsFunc(columns, func(column string) bool { return columnOf(header, column) < 0 })
		}
		switch {
		case !filled:
			s.derived = append(s.derived, name)
		case has("id", "text", recordColumn) && !has("suggested"):
			s.texts = append(s.texts, name)
		case has("id", "passage", "suggested", "label") && !has(recordColumn) && (has(beforeColumn) || !has("text")):
			s.annotations = append(s.annotations, name)
		case len(s.texts) > 0 && (name == countsSheet || name == labelsSheet):
			s.derived = append(s.derived, name)
		case !book.Hidden(name) && holdsDocuments(header, options, len(s.tables)+len(s.texts) == 0):
			s.tables = append(s.tables, name)
		default:
			s.others = append(s.others, name)
		}
	}
	if len(s.texts) == 0 {
		s.tables, s.annotations = append(s.annotations, s.tables...), nil
	}
	return s
}

// holdsDocuments reports whether a header has a column of texts, or of passages with labels. Passages alone will do for the first table.
func holdsDocuments(header []string, options table.Options, first bool) bool {
	names := func(column string) bool {
		at := slices.IndexFunc(options.Columns, func(c table.Column) bool { return c.Name == column })
		return table.Options{Columns: options.Columns[at : at+1]}.IsHeader(header)
	}
	return names("text") || names("passage") && (first || names("label"))
}

// readWorkbook reads the documents of all sheets. The first also carries the sheets that hold none.
func readWorkbook(in files.Input, options codec.Options, emit codec.Emit) error {
	book, err := table.OpenWorkbook(in)
	if err != nil {
		return err
	}
	defer book.Close()
	wanted := table.Options{Columns: wantedColumns(options)}
	s := sortSheets(book, wanted)
	if len(s.texts)+len(s.tables) == 0 && len(s.others) > 0 {
		return files.At(in.Path, 0, errNoHeader)
	}
	read := func(names []string, beside bool) (all []row, err error) {
		for _, name := range names {
			shown, columns := name, wanted
			if len(book.Sheets())-len(s.derived) == 1 {
				shown = ""
			}
			if beside {
				columns.Columns = mainColumns()
			}
			rows, err := readTable(in.Path, shown, book.Rows(name, columns), beside)
			if err != nil {
				return nil, err
			}
			if !beside && len(s.tables)+len(s.texts) > 1 {
				nameSheet(rows, name)
			}
			all = append(all, rows...)
		}
		return all, nil
	}
	own, err := read(slices.Concat(s.texts, s.annotations), true)
	if err != nil {
		return err
	}
	others, err := read(s.tables, false)
	if err != nil {
		return err
	}
	rows := slices.Concat(own, others)
	separateIDs(rows)
	groups := group(rows)
	leftOut := leftOut(groups)
	position := 0
	return emitAll(groups, func(document corpus.Document) error {
		if position == 0 && len(s.others) > 0 {
			extra, _ := corpus.ExtraOf[*documentExtra](document)
			extra.book = &table.Base{Data: book.Data, Replaced: slices.Concat(s.texts, s.annotations, s.tables, s.derived)}
		}
		if leftOut[position] {
			document.Origin.Record, document.Origin.Review = "", corpus.Pending
			document.Warn(0, "most documents have lost all their rows, so these are taken as left out of the review, and not as rejected")
		}
		position++
		return emit(document)
	})
}

// nameSheet gives the rows of one table a cell with the name of its sheet.
func nameSheet(rows []row, name string) {
	if len(rows) == 0 {
		return
	}
	width := len(rows[0].Header())
	for _, r := range rows {
		width = max(width, len(r.Cells))
	}
	s := rows[0].layout
	s.header, s.others = append(s.header, sheetColumn), append(s.others, width)
	for i := range rows {
		rows[i].Cells = slices.Concat(rows[i].Cells, make([]string, width-len(rows[i].Cells)), []string{name})
	}
}

// separateIDs puts the sheet's name before an id that an earlier sheet has, since each sheet
// may count from 1. Passages of one document may be on several sheets.
func separateIDs(rows []row) {
	first := map[string]*layout{}
	for _, r := range rows {
		id := r.get("id")
		earlier, ok := first[id]
		switch {
		case !ok:
			first[id] = r.layout
		case id != "" && earlier != r.layout && (r.has("text") || r.segments && !earlier.segments):
			r.Cells[r.at["id"]] = r.sheet + "/" + id
		}
	}
}

// leftOut marks the documents that had annotations and have no row left, if those are three or
// more and the greater part. Someone has then kept only the documents that they checked.
func leftOut(groups [][]row) map[int]bool {
	emptied, recorded := map[int]bool{}, 0
	for i, rows := range groups {
		if !hadRows(joinRecord(rows)) {
			continue
		}
		recorded++
		if !slices.ContainsFunc(rows, row.annotates) && rows[0].get(checkedColumn) == "" {
			emptied[i] = true
		}
	}
	if len(emptied) < 3 || 2*len(emptied) <= recorded {
		return nil
	}
	return emptied
}

func hadRows(record string) bool {
	parsed, err := marker.ParseRecord(record)
	return err == nil && len(parsed.Entries) > 0
}
