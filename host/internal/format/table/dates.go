package table

import (
	"regexp"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// dates finds a workbook's dates and times. Each is a number of days that only its style tells from other numbers.
type dates struct {
	book     *excelize.File
	styles   map[int]bool
	from1904 bool
}

func datesOf(book *excelize.File) dates {
	d := dates{book: book, styles: map[int]bool{}}
	for id := 0; ; id++ {
		style, err := book.GetStyle(id)
		if err != nil {
			break
		}
		if isDateFormat(style) {
			d.styles[id] = true
		}
	}
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		d.from1904 = *properties.Date1904
	}
	return d
}

// literals matches what a number format prints as it is, and its colours and locales.
var literals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].`)

// isDateFormat goes by the built-in formats of ECMA-376, part 1, 18.8.30, and by the letters of a custom one.
func isDateFormat(style *excelize.Style) bool {
	if style.CustomNumFmt != nil {
		code := strings.ToLower(*style.CustomNumFmt)
		return !strings.Contains(code, "[h") && strings.ContainsAny(literals.ReplaceAllString(code, ""), "ydhs")
	}
	id := style.NumFmt
	return 14 <= id && id <= 22 || 27 <= id && id <= 36 || id == 45 || id == 47 || 50 <= id && id <= 58
}

// spell replaces each date in a row by its ISO 8601 form.
func (d dates) spell(sheet string, line int, cells []string) {
	if len(d.styles) == 0 {
		return
	}
	for i, cell := range cells {
		days, ok := number(cell)
		if !ok {
			continue
		}
		name, _ := excelize.CoordinatesToCellName(i+1, line)
		style, _ := d.book.GetCellStyle(sheet, name)
		if moment, err := excelize.ExcelDateToTime(days, d.from1904); err == nil && d.styles[style] {
			layout := time.DateTime
			if days < 1 {
				layout = time.TimeOnly
			}
			cells[i] = strings.TrimSuffix(moment.Round(time.Second).Format(layout), " 00:00:00")
		}
	}
}

// parseDate undoes spell. It returns the number format that shows the value in the same way.
func parseDate(cell string) (value any, format string, ok bool) {
	const firstYear = 1905 // Spreadsheets disagree about earlier days.
	switch {
	case len(cell) == len(time.TimeOnly):
		moment, err := time.Parse(time.TimeOnly, cell)
		return moment.Sub(moment.Truncate(24*time.Hour)).Hours() / 24, "hh:mm:ss", err == nil
	case len(cell) == len(time.DateOnly):
		moment, err := time.Parse(time.DateOnly, cell)
		return moment, "yyyy-mm-dd", err == nil && moment.Year() >= firstYear
	case len(cell) == len(time.DateTime) && !strings.HasSuffix(cell, " 00:00:00"):
		moment, err := time.Parse(time.DateTime, cell)
		return moment, "yyyy-mm-dd hh:mm:ss", err == nil && moment.Year() >= firstYear
	}
	return nil, "", false
}
