package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Table is rows of cells under a header. On the page, the reader can sort it by any column.
type Table struct {
	Title  string
	Header []string
	Rows   [][]Cell
	// Caption says how to read it.
	Caption string
	// Legend explains bold and colour. Only the page has colour, and a terminal has neither.
	Legend []Cell
	// Grouped shows a value of the first column once for the rows that share it.
	Grouped bool
	// Lengthy marks a list whose first rows matter most. On the page it scrolls, and only those are printed.
	Lengthy bool
}

// Cell is one entry of a Table.
type Cell struct {
	Text string `json:"text"`
	// Mark follows the text, such as "*" or "†". The caption says what it means.
	Mark string `json:"mark,omitempty"`
	// Note is set smaller, after the text. It may have several lines.
	Note string `json:"note,omitempty"`
	// Strong sets the text in bold.
	Strong bool `json:"strong,omitempty"`
	// Numeric aligns the cell's column as figures.
	Numeric bool `json:"numeric,omitempty"`
	// Tone colours the note on the page, or the text if there is no note.
	Tone Tone `json:"tone,omitempty"`
	// Link leads from the cell to the cases that it counts.
	Link Link `json:"-"`
}

// Tone says whether a cell holds good or bad news.
type Tone string

// The tones.
const (
	Good Tone = "good"
	Bad  Tone = "bad"
)

// Count returns a cell with a number of cases, which links to them if there are any.
func Count(n int, link Link) Cell {
	cell := Cells(n)[0]
	if n > 0 {
		cell.Link = link
	}
	return cell
}

// Cells returns a row of the given values: a string, an integer, a floating-point
// number, which is written as by Number, or a Cell.
func Cells(values ...any) []Cell {
	cells := make([]Cell, len(values))
	for i, value := range values {
		switch v := value.(type) {
		case Cell:
			cells[i] = v
		case float64:
			cells[i] = Cell{Text: Number(v), Numeric: true}
		case float32:
			cells[i] = Cell{Text: Number(float64(v)), Numeric: true}
		case int:
			cells[i] = Cell{Text: strconv.Itoa(v), Numeric: true}
		default:
			cells[i] = Cell{Text: fmt.Sprint(v)}
		}
	}
	return cells
}

// Number writes a figure with the decimals that Decimals gives it.
func Number(x float64) string { return strconv.FormatFloat(x, 'f', Decimals(x), 64) }

// Counted writes a number with its noun, such as "1 job" or "2 jobs".
func Counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Decimals is 3 for a share and 2 for a larger figure, such as a percentage.
func Decimals(x float64) int {
	if math.Abs(x) > 1 {
		return 2
	}
	return 3
}

// short writes a number with three decimals or digits at most, and no trailing zeros.
func short(x float64) string {
	if math.Abs(x) < 0.01 && x != 0 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	return strconv.FormatFloat(math.Round(x*1000)/1000+0, 'f', -1, 64)
}

// column says what one column of a table holds.
type column struct {
	Name    string
	Figures bool
	// Noted says that some figure of the table has a note.
	Noted bool
}

// flushRight reports whether the column holds figures alone.
func (c column) flushRight() bool { return c.Figures && !c.Noted }

func (t Table) columns() []column {
	columns := make([]column, len(t.Header))
	for j, name := range t.Header {
		columns[j].Name = name
	}
	for _, row := range t.Rows {
		for j, cell := range row {
			columns[j].Figures = columns[j].Figures || cell.Numeric
			columns[j].Noted = columns[j].Noted || cell.Note != ""
		}
	}
	// Figures align in one way throughout a table.
	noted := slices.ContainsFunc(columns, func(c column) bool { return c.Figures && c.Noted })
	for j := range columns {
		columns[j].Noted = noted
	}
	return columns
}

// group is rows under one heading. In a table that is not Grouped, that is empty.
type group struct {
	Heading Cell
	Rows    [][]Cell
}

// groups returns the rows, each with a cell for every column. The first column of a
// Grouped table becomes the headings.
func (t Table) groups() (groups []group, columns []column) {
	columns = t.columns()
	if t.Grouped {
		columns = columns[1:]
	}
	for _, row := range t.Rows {
		var heading Cell
		if t.Grouped {
			heading, row = row[0], row[1:]
		}
		if len(groups) == 0 || groups[len(groups)-1].Heading != heading {
			groups = append(groups, group{Heading: heading})
		}
		last := &groups[len(groups)-1]
		last.Rows = append(last.Rows, slices.Concat(row, make([]Cell, len(columns)-len(row))))
	}
	return groups, columns
}

// Ungrouped returns a Grouped table without the column of its groups.
func (t Table) Ungrouped() Table {
	rows := make([][]Cell, len(t.Rows))
	for i, row := range t.Rows {
		rows[i] = row[1:]
	}
	t.Header, t.Rows, t.Grouped = t.Header[1:], rows, false
	return t
}

// splitColumns cuts a table that is too wide into several. Each repeats the columns before
// the first figures, and takes as many of the others as fit in room. widths has one for each column.
func (t Table) splitColumns(widths []float64, room float64) []Table {
	first := slices.IndexFunc(t.columns(), func(c column) bool { return c.Figures })
	if first < 0 {
		return []Table{t}
	}
	var parts []Table
	for lo := first; lo < len(t.Header); {
		hi, used := lo+1, widths[lo]
		for hi < len(t.Header) && used+widths[hi] <= room {
			used += widths[hi]
			hi++
		}
		part := t
		part.Header, part.Rows = slices.Concat(t.Header[:first], t.Header[lo:hi]), nil
		for _, row := range t.Rows {
			part.Rows = append(part.Rows, slices.Concat(row[:first], row[min(lo, len(row)):min(hi, len(row))]))
		}
		parts = append(parts, part)
		lo = hi
	}
	return parts
}

// What fits on the page.
const (
	// figureColumns is the most columns of plain figures that fit on A4 beside the rows' names.
	// Each has room for a note of noteLetters letters a line, and for a word of headerLetters in its name.
	figureColumns, noteLetters, headerLetters = 9, 11.0, 9.0
	// widestHeader is the most of those columns that a name takes, since a longer word is broken.
	widestHeader = 2.5
	// notesBeside is the most columns in a table whose notes stand beside its figures, and not below.
	notesBeside = 4
	// longTable is the most rows that a Lengthy table shows at once. page/style.css prints as many.
	longTable = 20
)

func (t Table) layout() (string, any, error) {
	type grid struct {
		Columns       []column
		Groups        []group
		Long, Stacked bool
	}
	widths := slices.Repeat([]float64{1}, len(t.Header))
	for j, name := range t.Header {
		for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == ' ' || r == '-' }) {
			widths[j] = max(widths[j], min(widestHeader, float64(len(word))/headerLetters))
		}
	}
	for _, row := range t.Rows {
		for j, cell := range row {
			for line := range strings.SplitSeq(cell.Note, "\n") {
				widths[j] = max(widths[j], float64(len(line))/noteLetters)
			}
		}
	}
	var grids []grid
	for _, part := range t.splitColumns(widths, figureColumns) {
		groups, columns := part.groups()
		grids = append(grids, grid{columns, groups, t.Lengthy && len(t.Rows) > longTable, len(columns) > notesBeside})
	}
	return "table", struct {
		Table
		Grids []grid
	}{t, grids}, nil
}

// captionWithBold returns the caption, and what the legend says of bold if any cell is.
func (t Table) captionWithBold() string {
	isStrong := func(c Cell) bool { return c.Strong }
	at := slices.IndexFunc(t.Legend, isStrong)
	if at < 0 || !slices.ContainsFunc(slices.Concat(t.Rows...), isStrong) {
		return t.Caption
	}
	return strings.TrimSpace(t.Legend[at].Text + ". " + t.Caption)
}
