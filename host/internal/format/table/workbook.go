package table

import (
	"bytes"
	"fmt"
	"iter"
	"slices"

	"github.com/xuri/excelize/v2"

	"github.com/postil/postil/host/internal/platform/files"
)

// Workbook is an xlsx file that is open for reading.
type Workbook struct {
	// Data is the file's content.
	Data []byte

	path  string
	book  *excelize.File
	dates dates
}

// OpenWorkbook reads an xlsx file. The caller must close it.
func OpenWorkbook(in files.Input) (*Workbook, error) {
	data, err := in.ReadBinary()
	if err != nil {
		return nil, err
	}
	if _, err := files.Unzip(data, in.Path); err != nil {
		return nil, err
	}
	book, err := unpack(data)
	if err != nil {
		return nil, files.Errorf(in.Path, 0, "not an xlsx workbook: %w", err)
	}
	return &Workbook{data, in.Path, book, datesOf(book)}, nil
}

func unpack(data []byte) (*excelize.File, error) {
	return excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: files.MaxUnpacked, UnzipXMLSizeLimit: files.MaxUnpacked})
}

// Close frees the workbook.
func (w *Workbook) Close() { _ = w.book.Close() }

// Sheets returns the names of the sheets, in order.
func (w *Workbook) Sheets() []string { return w.book.GetSheetList() }

// Hidden reports whether a spreadsheet program would not show a sheet.
func (w *Workbook) Hidden(name string) bool {
	visible, _ := w.book.GetSheetVisible(name)
	return !visible && len(w.Sheets()) > 1
}

// Header returns a sheet's header, or nil, and whether the sheet has any cells.
func (w *Workbook) Header(name string, options Options) (header []string, filled bool) {
	from, err := w.open(name)
	if err != nil {
		return nil, true // It may be a chart.
	}
	defer from.close()
	top, err := head(from) // The sheet that is read reports its own errors.
	layout, _ := options.findHeader(top)
	return layout.header, len(top) > 0 || err != nil
}

// Rows is Read for one sheet.
func (w *Workbook) Rows(name string, options Options) iter.Seq2[Row, error] {
	return readRows(w.path, options, func() (source, error) { return w.open(name) })
}

func (w *Workbook) open(name string) (*sheet, error) {
	rows, err := w.book.Rows(name)
	if err != nil {
		return nil, files.Errorf(w.path, 0, "not an xlsx workbook: %w", err)
	}
	return &sheet{in: w, name: name, rows: rows}, nil
}

// openWorkbook returns the first sheet with a header, or else the first with cells.
func openWorkbook(in files.Input, options Options) (source, error) {
	w, err := OpenWorkbook(in)
	if err != nil {
		return nil, err
	}
	names, chosen := slices.DeleteFunc(w.Sheets(), w.Hidden), ""
	for _, name := range names {
		header, filled := w.Header(name, options)
		if header != nil {
			chosen = name
			break
		}
		if filled && chosen == "" {
			chosen = name
		}
	}
	if chosen == "" {
		chosen = w.book.GetSheetName(0)
	}
	s, err := w.open(chosen)
	if err != nil {
		w.Close()
		return nil, err
	}
	s.ownsBook = true
	return s, nil
}

// sheet gives the rows of one sheet of a workbook.
type sheet struct {
	in       *Workbook
	name     string
	rows     *excelize.Rows
	line     int
	ownsBook bool
}

var errManyRows = fmt.Errorf("the sheet has more rows than xlsx's limit of %d: use .csv instead", excelize.TotalRows)

func (s *sheet) next() (Row, error) {
	if !s.rows.Next() {
		return Row{}, s.rows.Error()
	}
	s.line++
	if s.line > excelize.TotalRows {
		return Row{}, errManyRows
	}
	// A number as it is displayed may have lost digits, so cells are read raw.
	cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
	s.in.dates.spell(s.name, s.line, cells)
	return Row{Line: s.line, Cells: cells}, err
}

func (s *sheet) close() {
	_ = s.rows.Close()
	if s.ownsBook {
		s.in.Close()
	}
}
