package table

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/postil/postil/host/internal/platform/files"
)

// sheet gives the rows of one sheet of a workbook.
type sheet struct {
	book *excelize.File
	rows *excelize.Rows
	line int
}

func openWorkbook(in files.Input, options Options) (source, error) {
	data, err := in.ReadBinary()
	if err != nil {
		return nil, err
	}
	if _, err := files.Unzip(data, in.Path); err != nil {
		return nil, err
	}
	book, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: files.MaxUnpacked, UnzipXMLSizeLimit: files.MaxUnpacked})
	if err != nil {
		return nil, files.Errorf(in.Path, 0, "not an xlsx workbook: %w", err)
	}
	rows, err := book.Rows(chooseSheet(book, options))
	if err != nil {
		_ = book.Close()
		return nil, files.Errorf(in.Path, 0, "not an xlsx workbook: %w", err)
	}
	return &sheet{book: book, rows: rows}, nil
}

func chooseSheet(book *excelize.File, options Options) string {
	names, filled := book.GetSheetList(), ""
	if len(names) == 1 {
		return names[0]
	}
	for _, name := range names {
		rows, err := book.Rows(name)
		if visible, _ := book.GetSheetVisible(name); err != nil || !visible {
			continue
		}
		top, _ := head(&sheet{rows: rows}) // the sheet that is read reports its own errors
		_ = rows.Close()
		if layout, _ := options.findHeader(top); layout.header != nil {
			return name
		}
		if filled == "" && len(top) > 0 {
			filled = name
		}
	}
	if filled == "" {
		return book.GetSheetName(0)
	}
	return filled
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
	cells, err := s.rows.Columns(excelize.Options{RawCellValue: true})
	return Row{Line: s.line, Cells: cells}, err
}

func (s *sheet) close() {
	_ = s.rows.Close()
	_ = s.book.Close()
}

func writeWorkbook(w io.Writer, path string, columns []Column, rows iter.Seq2[[]string, error]) error {
	book := excelize.NewFile()
	defer book.Close()
	stream, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	// Cells formatted as text stay text when someone edits them.
	asText, err := book.NewStyle(&excelize.Style{NumFmt: 49})
	if err != nil {
		return err
	}
	line := 0
	for cells, err := range rows {
		if err != nil {
			return err
		}
		line++
		if line > excelize.TotalRows {
			return files.At(path, 0, errManyRows)
		}
		values := make([]any, len(cells))
		for i, cell := range cells {
			if !fitsCell(cell) {
				return files.Errorf(path, line, "a cell is longer than xlsx's limit of %d characters: write .csv instead", excelize.TotalCellChars)
			}
			if value, ok := number(cell); ok && i < len(columns) && columns[i].Number {
				values[i] = value
			} else if cell != "" {
				values[i] = excelize.Cell{StyleID: asText, Value: Printable(cell)}
			}
		}
		if err := stream.SetRow("A"+strconv.Itoa(line), values); err != nil {
			return files.At(path, line, err)
		}
	}
	if err := stream.Flush(); err != nil {
		return files.At(path, 0, err)
	}
	return book.Write(w)
}

// Printable returns a text as a workbook holds it: with a space for each control
// character other than a tab or a line end.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, text)
}

func fitsCell(text string) bool {
	return len(text) <= excelize.TotalCellChars || len(utf16.Encode([]rune(text))) <= excelize.TotalCellChars
}
