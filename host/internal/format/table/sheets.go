package table

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/xuri/excelize/v2"

	"github.com/postil/postil/host/internal/platform/files"
)

// Look is how a workbook shows a column.
type Look struct {
	// Width is in characters, or 0 for the program's own. Cells of a column with a width wrap.
	Width float64
	// Muted cells are grey, and Marked ones are on yellow.
	Muted, Marked bool
	AlignRight    bool
	Hidden        bool
	// Typed makes a cell a number or a date, if it reads back as the same text.
	Typed bool
	// Choices, or the cells of ChoicesFrom, make a drop-down. Only ChoicesFrom allows other values too.
	Choices     []string
	ChoicesFrom string
}

// Sheet is a sheet to write, under a header of its columns' names.
type Sheet struct {
	Name    string
	Columns []Column
	Rows    iter.Seq2[[]string, error]
	// Count is the number of rows below the header, if it is known. They then get a filter.
	Count int
	// Locked is for a sheet whose changes nothing reads. Anyone can unlock it.
	Locked bool
}

// Base is a workbook whose sheets, but for Replaced, are copied after the new ones.
type Base struct {
	Data     []byte
	Replaced []string
}

// WriteWorkbook stores sheets as an xlsx file, whole or not at all. base may be nil.
func WriteWorkbook(ctx context.Context, path string, base *Base, sheets ...Sheet) error {
	return files.Write(ctx, path, func(w io.Writer) error { return writeWorkbook(w, path, base, sheets...) })
}

func writeWorkbook(w io.Writer, path string, base *Base, sheets ...Sheet) error {
	book, err := newBook(base, sheets)
	if err != nil {
		return files.At(path, 0, err)
	}
	defer book.Close()
	s := &sheetWriter{book: book, path: path, styles: map[cellStyle]int{}}
	for _, sheet := range sheets {
		if err := s.prepare(sheet); err != nil {
			return files.At(path, 0, err)
		}
	}
	for _, sheet := range sheets {
		if err := s.write(sheet); err != nil {
			return err
		}
	}
	packed, err := book.WriteToBuffer()
	if err != nil {
		return files.At(path, 0, err)
	}
	return writeSorted(w, packed.Bytes())
}

// writeSorted copies an archive with its members in order. The library writes streamed sheets in any, so the bytes would differ between runs.
func writeSorted(w io.Writer, packed []byte) error {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return err
	}
	sorted := zip.NewWriter(w)
	for _, member := range slices.SortedFunc(slices.Values(archive.File), func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) }) {
		if err := sorted.Copy(member); err != nil {
			return err
		}
	}
	return sorted.Close()
}

// newBook returns a workbook with an empty sheet for each of sheets, before those that it keeps of base.
func newBook(base *Base, sheets []Sheet) (book *excelize.File, err error) {
	var replaced []string
	if base == nil {
		book = excelize.NewFile()
		replaced = book.GetSheetList()
	} else {
		book, err = unpack(base.Data)
		replaced = base.Replaced
	}
	if err != nil {
		return nil, err
	}
	// A name that belongs to a sheet, such as its print area, knows that by its position, which is about to change.
	local := slices.DeleteFunc(book.GetDefinedName(), func(name excelize.DefinedName) bool { return name.Scope == "Workbook" })
	for _, name := range local {
		_ = book.DeleteDefinedName(&name) // It has just been listed.
	}
	// A workbook cannot lose its last visible sheet, so this one stands in while the old ones go.
	const placeholder = "postil-placeholder"
	_, err = book.NewSheet(placeholder)
	for _, name := range replaced {
		err = cmp.Or(err, book.DeleteSheet(name))
	}
	for _, sheet := range slices.Backward(sheets) {
		if taken, _ := book.GetSheetIndex(sheet.Name); taken >= 0 {
			err = cmp.Or(err, book.SetSheetName(book.GetSheetName(taken), sheet.Name+" (original)"))
		}
		_, bad := book.NewSheet(sheet.Name)
		err = cmp.Or(err, bad, book.MoveSheet(sheet.Name, book.GetSheetName(0)))
	}
	err = cmp.Or(err, book.DeleteSheet(placeholder))
	for _, name := range local {
		if !slices.Contains(replaced, name.Scope) {
			_ = book.SetDefinedName(&name) // One that the library does not know is only a convenience.
		}
	}
	book.SetActiveSheet(0)
	return book, err
}

// sheetWriter writes the sheets of one workbook.
type sheetWriter struct {
	book   *excelize.File
	path   string
	styles map[cellStyle]int
}

type cellStyle struct {
	header, wrap, muted, marked, right bool
	format                             string
}

// asText is the number format under which a cell stays text when someone edits it.
const asText = "@"

func (s *sheetWriter) style(look Look, format string, header bool) int {
	key := cellStyle{header, look.Width > 0, look.Muted, look.Marked, look.AlignRight, format}
	if id, ok := s.styles[key]; ok {
		return id
	}
	style := &excelize.Style{Alignment: &excelize.Alignment{Vertical: "top", WrapText: key.wrap}}
	if format == asText {
		style.NumFmt = 49
	} else if format != "" {
		style.CustomNumFmt = &format
	}
	style.Alignment.Horizontal = "left"
	if look.AlignRight {
		style.Alignment.Horizontal = "right"
	}
	fill := func(colour string) excelize.Fill {
		return excelize.Fill{Type: "pattern", Pattern: 1, Color: []string{colour}}
	}
	switch {
	case header:
		style.Font, style.Fill = &excelize.Font{Family: "Calibri", Size: 11, Bold: true}, fill("DDE5F0")
	case look.Muted:
		style.Font = &excelize.Font{Family: "Calibri", Size: 11, Color: "666666"}
	case look.Marked:
		style.Fill = fill("FFF6CC")
		style.Border = []excelize.Border{{Type: "bottom", Color: "D9D9D9", Style: 1}} // A fill hides the grid.
	}
	s.styles[key], _ = s.book.NewStyle(style) // These styles are valid.
	return s.styles[key]
}

// prepare sets what a sheet has beside its cells. It must come before any sheet is streamed.
func (s *sheetWriter) prepare(sheet Sheet) (err error) {
	last := ""
	for i, column := range sheet.Columns {
		last, err = excelize.ColumnNumberToName(i + 1)
		if err != nil {
			return err
		}
		list := excelize.NewDataValidation(true)
		list.SetSqref(fmt.Sprintf("%s2:%[1]s%d", last, excelize.TotalRows))
		if column.Look.ChoicesFrom != "" {
			list.SetSqrefDropList(column.Look.ChoicesFrom)
		} else if column.Look.Choices != nil {
			list.SetError(excelize.DataValidationErrorStyleStop, column.Name, "Choose "+strings.Join(column.Look.Choices, " or ")+", or leave the cell empty.")
			err = list.SetDropList(column.Look.Choices)
		}
		if err == nil && list.Type != "" {
			err = s.book.AddDataValidation(sheet.Name, list)
		}
		if err != nil {
			return err
		}
	}
	if sheet.Locked {
		err = s.book.ProtectSheet(sheet.Name, &excelize.SheetProtectionOptions{SelectLockedCells: true, SelectUnlockedCells: true, FormatColumns: true})
	} else if sheet.Count > 0 {
		all := fmt.Sprintf("A1:%s%d", last, min(sheet.Count+1, excelize.TotalRows))
		err = cmp.Or(s.book.AutoFilter(sheet.Name, all, nil), s.book.SetSheetDimension(sheet.Name, all))
	}
	// A printed sheet is one page wide.
	return cmp.Or(err, s.book.SetSheetProps(sheet.Name, &excelize.SheetPropsOptions{FitToPage: new(true)}),
		s.book.SetPageLayout(sheet.Name, &excelize.PageLayoutOptions{Orientation: new("landscape"), FitToHeight: new(0)}))
}

// begin opens a sheet, and sets its columns.
func (s *sheetWriter) begin(sheet Sheet) (*excelize.StreamWriter, error) {
	stream, err := s.book.NewStreamWriter(sheet.Name)
	if err != nil {
		return nil, err
	}
	for i, column := range sheet.Columns {
		if column.Look.Width > 0 {
			err = cmp.Or(err, stream.SetColWidth(i+1, i+1, column.Look.Width))
		}
		if column.Look.Hidden {
			err = cmp.Or(err, stream.SetColVisible(i+1, i+1, false))
		}
	}
	if len(sheet.Columns) > 0 {
		err = cmp.Or(err, stream.SetPanes(&excelize.Panes{Freeze: true, XSplit: 1, YSplit: 1, TopLeftCell: "B2", ActivePane: "bottomRight"}))
	}
	return stream, err
}

func (s *sheetWriter) write(sheet Sheet) error {
	stream, err := s.begin(sheet)
	if err != nil {
		return files.At(s.path, 0, err)
	}
	line := 0
	for cells, err := range headed(sheet.Columns, sheet.Rows) {
		if err != nil {
			return err
		}
		line++
		if line > excelize.TotalRows {
			return files.At(s.path, 0, errManyRows)
		}
		values := make([]any, len(cells))
		for i, cell := range cells {
			if !fitsCell(cell) {
				return files.Errorf(s.path, line, "a cell is longer than xlsx's limit of %d characters: write .csv instead", excelize.TotalCellChars)
			}
			var column Column
			if i < len(sheet.Columns) {
				column = sheet.Columns[i]
			}
			if cell != "" {
				values[i] = s.cell(cell, column, line == 1 && len(sheet.Columns) > 0)
			}
		}
		if err := stream.SetRow("A"+strconv.Itoa(line), values, excelize.RowOpts{Height: heightOf(cells, sheet.Columns)}); err != nil {
			return files.At(s.path, line, err)
		}
	}
	return files.At(s.path, 0, stream.Flush())
}

// heightOf returns the height that a row's wrapped cells need, in points, or 0 if one line
// will do. LibreOffice does not work it out when it opens a file.
func heightOf(cells []string, columns []Column) float64 {
	const (
		lineHeight = 15
		filled     = 0.95 // Lines break between words, and so fall short of the width.
	)
	most := 1.0
	for i, cell := range cells[:min(len(cells), len(columns))] {
		look, lines := columns[i].Look, 0.0
		if look.Width == 0 || look.Hidden {
			continue
		}
		for paragraph := range strings.Lines(cell) {
			// A character of three bytes or more is mostly a wide one.
			lines += math.Ceil(float64(len(paragraph)+utf8.RuneCountInString(paragraph)) / 2 / (filled * look.Width))
		}
		most = max(most, lines)
	}
	if most == 1 {
		return 0
	}
	return min(most*lineHeight, excelize.MaxRowHeight)
}

// exactDigits is how many digits of a number a spreadsheet keeps.
const exactDigits = 15

func (s *sheetWriter) cell(text string, column Column, header bool) excelize.Cell {
	typed := column.Look.Typed && !header
	if value, ok := number(text); ok && !header {
		if column.Number || typed && len(text) <= exactDigits && strconv.FormatFloat(value, 'f', -1, 64) == text {
			return excelize.Cell{StyleID: s.style(column.Look, "", false), Value: value}
		}
	}
	if typed {
		if value, format, ok := parseDate(text); ok {
			return excelize.Cell{StyleID: s.style(column.Look, format, false), Value: value}
		}
	}
	return excelize.Cell{StyleID: s.style(column.Look, asText, header), Value: Printable(text)}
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
