// Package table reads and writes CSV, TSV and xlsx files as people save them:
// with any usual separator, a title above the header, no header at all, or
// Markdown's fences around them.
package table

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/postil/postil/host/internal/platform/files"
)

// headRows is how many rows are searched for the header and the separator.
const headRows = 20

// Column is a column that a reader wants, or that a writer writes.
type Column struct {
	// Name heads the column. A header may differ from it in case, spaces and punctuation.
	Name string
	// Aliases are other names that a header may use, the best first.
	Aliases []string
	// Chosen is a name that the user gave, which goes before all others.
	Chosen string
	// Required is set if a row is no header without this column.
	Required bool
	// Number makes the column's cells numbers in a written workbook.
	Number bool
	Look   Look
}

// Options describe a table.
type Options struct {
	// Columns are found by the header or, in a file without one, in this order.
	Columns []Column
	// NeedHeader refuses a file without a header.
	NeedHeader bool
	// Format is "csv", "tsv" or "xlsx", or empty to go by the extension. Any
	// other extension stands for TSV.
	Format string
	// Encoding is that of a text file that is read, or empty for UTF-8.
	Encoding string
	// Plain takes the quotes in a tab-separated file as ordinary characters, unless
	// a row has the table's width only without them, or doubles them as spreadsheets do.
	// Set it for running text, such as parallel corpora.
	Plain bool
}

func (o Options) format(path string) string {
	if o.Format != "" {
		return o.Format
	}
	switch files.Ext(path) {
	case ".csv":
		return "csv"
	case ".xlsx", ".xlsm":
		return "xlsx"
	}
	return "tsv"
}

// Row is a row below the header that is not empty.
type Row struct {
	// Line is the line of the file, or the row of the sheet, on which it starts.
	Line int
	// Cells are in the file's order, untrimmed. There may be fewer than columns.
	Cells  []string
	layout *layout
}

// Get returns the cell of one of Options.Columns without surrounding space, or
// "" if the file or the row lacks it.
func (r Row) Get(name string) string { return strings.TrimSpace(r.Raw(name)) }

// Raw is Get without trimming.
func (r Row) Raw(name string) string {
	if i := r.Index(name); i >= 0 && i < len(r.Cells) {
		return r.Cells[i]
	}
	return ""
}

// Index returns where in Cells one of Options.Columns is, or -1 if the header lacks it.
func (r Row) Index(name string) int {
	if i := slices.IndexFunc(r.layout.columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return r.layout.index[i]
	}
	return -1
}

// Header returns the file's header, or nil if it has none.
func (r Row) Header() []string { return r.layout.header }

// Overflow returns the cells past the header or, without one, past Options.Columns.
func (r Row) Overflow() []string {
	width := len(r.layout.header)
	if width == 0 {
		width = len(r.layout.columns)
	}
	return r.Cells[min(width, len(r.Cells)):]
}

// Read yields the rows of a table, and ends at the first error. The header is the
// first row, near the top, that names every required column and at least one; what
// is above it is skipped. Of a workbook, the first sheet with a header is
// read, or else the first with cells.
func Read(path string, options Options) iter.Seq2[Row, error] {
	return ReadInput(files.Input{Path: path, Encoding: options.Encoding}, options)
}

// ReadInput is Read from an input, whose own encoding counts.
func ReadInput(in files.Input, options Options) iter.Seq2[Row, error] {
	open := openText
	if options.format(in.Path) == "xlsx" {
		open = openWorkbook
	}
	return readRows(in.Path, options, func() (source, error) { return open(in, options) })
}

func readRows(path string, options Options, open func() (source, error)) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		from, err := open()
		if err != nil {
			yield(Row{}, err)
			return
		}
		defer from.close()
		rows, err := head(from)
		layout, below := options.findHeader(rows)
		if err == nil && layout.header == nil && options.NeedHeader && len(rows) > 0 {
			err = files.Errorf(path, rows[0].Line, "found no header that names %s", options.required())
		}
		for rows = rows[below:]; err == nil; {
			var row Row
			if len(rows) > 0 {
				row, rows = rows[0], rows[1:]
			} else {
				row, err = nextFilled(from)
			}
			if row.Cells == nil {
				break
			}
			row.layout = layout
			if !slices.Equal(row.Cells, layout.header) && !yield(row, nil) {
				return
			}
		}
		if err != nil {
			yield(Row{}, files.At(path, 0, err))
		}
	}
}

// source gives the rows of a file, and then a row whose line is 0.
type source interface {
	next() (Row, error)
	close()
}

func nextFilled(from source) (Row, error) {
	for {
		row, err := from.next()
		if err != nil || row.Line == 0 {
			return Row{}, err
		}
		if row.filled() > 0 {
			return row, nil
		}
	}
}

func head(from source) (rows []Row, err error) {
	for len(rows) < headRows {
		row, err := nextFilled(from)
		if row.Cells == nil {
			return rows, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}

// layout says where a file has the wanted columns.
type layout struct {
	columns []Column
	index   []int
	header  []string
}

// findHeader returns the layout of a file that starts with rows, and how many of
// them are not data.
func (o Options) findHeader(rows []Row) (*layout, int) {
	for i, row := range rows {
		index, found := o.match(row.Cells)
		// Lower down, one word that is also a column's name is more likely data.
		if found > 1 || found == 1 && (i == 0 || o.NeedHeader || isTitle(rows[:i], row)) {
			return &layout{o.Columns, index, row.Cells}, i + 1
		}
	}
	index := make([]int, len(o.Columns))
	for i := range index {
		index[i] = i
	}
	return &layout{columns: o.Columns, index: index}, 0
}

// isTitle reports whether each row above has fewer filled cells than the row below.
func isTitle(above []Row, below Row) bool {
	return !slices.ContainsFunc(above, func(row Row) bool { return row.filled() >= below.filled() })
}

func (r Row) filled() (n int) {
	for _, cell := range r.Cells {
		if strings.TrimSpace(cell) != "" {
			n++
		}
	}
	return n
}

// IsHeader reports whether cells name the required columns, and at least one.
func (o Options) IsHeader(cells []string) bool {
	_, found := o.match(cells)
	return found > 0
}

// match returns the cell that names each column, or -1, and how many columns are
// named: none, if a required one is not.
func (o Options) match(cells []string) (index []int, found int) {
	names := make([]string, len(cells))
	for i, cell := range cells {
		names[i] = fold(cell)
	}
	for _, column := range o.Columns {
		at := -1
		for _, name := range append([]string{cmp.Or(column.Chosen, column.Name), column.Name}, column.Aliases...) {
			at = slices.Index(names, fold(name))
			if at >= 0 {
				names[at] = "\x00" // taken
				found++
				break
			}
		}
		if at < 0 && column.Required {
			return nil, 0
		}
		index = append(index, at)
	}
	return index, found
}

// SameName reports whether two names of a column differ only in case, spaces and punctuation.
func SameName(a, b string) bool { return fold(a) == fold(b) }

func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

func (o Options) required() string {
	var names []string
	for _, column := range o.Columns {
		if column.Required {
			names = append(names, `a column "`+column.Name+`"`)
		}
	}
	if len(names) == 0 {
		return "the columns"
	}
	return strings.Join(names, " and ")
}
