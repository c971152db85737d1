package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

// Table is rows of cells under a header. On the page a long one scrolls, and a
// click on a column's name sorts by it.
type Table struct {
	Title  string
	Header []string
	Rows   [][]Cell
	// Caption says how to read it.
	Caption string
	// Grouped shows a value of the first column once for the rows that share it.
	Grouped bool
}

// Cell is one entry of a Table.
type Cell struct {
	Text string
	// Note is set smaller, after the text. It may have several lines.
	Note string
	// Strong sets the text in bold.
	Strong bool
	// Numeric aligns the cell's column as figures.
	Numeric bool
	// Tone colours the note on the page: above 0 for good, below 0 for bad.
	Tone int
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

// numeric reports for each column whether it holds figures without notes.
func (t Table) numeric() []bool {
	numeric := make([]bool, len(t.Header))
	for j := range numeric {
		numeric[j] = slices.ContainsFunc(t.Rows, func(row []Cell) bool { return j < len(row) && row[j].Numeric }) &&
			!slices.ContainsFunc(t.Rows, func(row []Cell) bool { return j < len(row) && row[j].Note != "" })
	}
	return numeric
}

// line is a row as it is shown.
type line struct {
	Cells []Cell
	// Opens is set on the first row of each group but the first.
	Opens bool
}

func (t Table) lines() []line {
	lines := make([]line, len(t.Rows))
	for i, row := range t.Rows {
		lines[i].Cells = make([]Cell, len(t.Header))
		copy(lines[i].Cells, row)
		if t.Grouped && i > 0 {
			lines[i].Opens = row[0] != t.Rows[i-1][0]
			if !lines[i].Opens {
				lines[i].Cells[0] = Cell{}
			}
		}
	}
	return lines
}

func (t Table) layout() (string, any, error) {
	return "table", struct {
		Table
		Lines   []line
		Numeric []bool
	}{t, t.lines(), t.numeric()}, nil
}

// printable turns control characters, which a terminal would obey, into spaces.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, s)
}

// printableLines is printable for each line of s, which it trims.
func printableLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSpace(printable(line))
	}
	return strings.Join(lines, "\n")
}

const captionWidth = 100

// String returns the table for a terminal.
func (t Table) String() string {
	w := table.NewWriter()
	w.SetStyle(table.StyleRounded)
	w.Style().Format.Header = text.FormatDefault
	var header table.Row
	var columns []table.ColumnConfig
	for j, numeric := range t.numeric() {
		header = append(header, printable(t.Header[j]))
		if numeric {
			columns = append(columns, table.ColumnConfig{Number: j + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	w.AppendHeader(header)
	w.SetColumnConfigs(columns)
	for _, l := range t.lines() {
		if l.Opens {
			w.AppendSeparator()
		}
		var row table.Row
		for _, cell := range l.Cells {
			gap := "\n"
			if cell.Numeric {
				gap = "  "
			}
			row = append(row, strings.TrimSuffix(printable(cell.Text)+gap+printableLines(cell.Note), gap))
		}
		w.AppendRow(row)
	}
	caption := printableLines(text.WrapSoft(printable(t.Caption), captionWidth))
	return strings.TrimSpace(printable(t.Title)+"\n"+w.Render()+"\n"+caption) + "\n"
}

// markup writes a row's cells on one line each, in a language with the given
// escapes, and formats for bold text and for notes.
func markup(cells []Cell, escape func(string) string, strong, note string) []string {
	entries := make([]string, len(cells))
	for j, cell := range cells {
		entries[j] = escape(printable(cell.Text))
		if cell.Strong {
			entries[j] = fmt.Sprintf(strong, entries[j])
		}
		if cell.Note != "" {
			entries[j] += fmt.Sprintf(note, escape(printable(cell.Note)))
		}
	}
	return entries
}

func (t Table) headerCells() []Cell {
	cells := make([]Cell, len(t.Header))
	for j, name := range t.Header {
		cells[j].Text = name
	}
	return cells
}

// Markdown returns the table as GitHub's Markdown.
func (t Table) Markdown() string {
	escape := strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "<", `\<`, "&", `\&`, "](", `]\(`, "~", `\~`, "$", `\$`).Replace
	var out strings.Builder
	row := func(cells []Cell) {
		fmt.Fprintf(&out, "| %s |\n", strings.Join(markup(cells, escape, "**%s**", " (%s)"), " | "))
	}
	row(t.headerCells())
	for _, numeric := range t.numeric() {
		out.WriteString(map[bool]string{false: "|---", true: "|--:"}[numeric])
	}
	out.WriteString("|\n")
	for _, l := range t.lines() {
		row(l.Cells)
	}
	if t.Caption != "" {
		fmt.Fprintf(&out, "\n%s\n", escape(printable(t.Caption)))
	}
	return out.String()
}

// LaTeX returns the table as a float that needs the booktabs package.
func (t Table) LaTeX() string {
	escape := strings.NewReplacer(`\`, `\textbackslash{}`, "&", `\&`, "%", `\%`, "$", `\$`, "#", `\#`, "_", `\_`, "{", `\{`, "}", `\}`,
		"~", `\textasciitilde{}`, "^", `\textasciicircum{}`, "<", `\textless{}`, ">", `\textgreater{}`, "|", `\textbar{}`, "[", "{[}", "*", "{*}").Replace
	var out strings.Builder
	row := func(cells []Cell) {
		fmt.Fprintf(&out, "%s \\\\\n", strings.Join(markup(cells, escape, `\textbf{%s}`, ` {\scriptsize %s}`), " & "))
	}
	out.WriteString("\\begin{table*}\n\\centering\n\\begin{tabular}{")
	for _, numeric := range t.numeric() {
		out.WriteString(map[bool]string{false: "l", true: "r"}[numeric])
	}
	out.WriteString("}\n\\toprule\n")
	row(t.headerCells())
	for i, l := range t.lines() {
		if i == 0 || l.Opens {
			out.WriteString("\\midrule\n")
		}
		row(l.Cells)
	}
	fmt.Fprintf(&out, "\\bottomrule\n\\end{tabular}\n\\caption{%s}\n\\end{table*}\n", escape(printable(t.Caption)))
	return out.String()
}

// Join writes tables in one format, such as Table.Markdown, with an empty line between them.
func Join(tables []Table, format func(Table) string) string {
	parts := make([]string, len(tables))
	for i, table := range tables {
		parts[i] = format(table)
	}
	return strings.Join(parts, "\n")
}

// Matrix is a grid of counts or shares, shaded by size, such as a confusion matrix.
type Matrix struct {
	Title, Caption string
	// RowTitle and ColumnTitle say what the names are, such as "gold" and "predicted".
	RowTitle, ColumnTitle string
	Rows, Columns         []string
	// Values holds a slice for each row. None is negative.
	Values [][]float64
}

func (m Matrix) layout() (string, any, error) {
	type cell struct {
		Text  string
		Shade float64
	}
	most := math.SmallestNonzeroFloat64
	for _, value := range slices.Concat(m.Values...) {
		most = max(most, value)
	}
	cells := make([][]cell, len(m.Values))
	for i, row := range m.Values {
		for _, value := range row {
			cells[i] = append(cells[i], cell{short(value), math.Round(100*math.Sqrt(value/most)) / 100})
		}
	}
	return "matrix", struct {
		Matrix
		Cells [][]cell
	}{m, cells}, nil
}

// short writes a number with three decimals or digits at most, and no trailing zeros.
func short(x float64) string {
	if math.Abs(x) < 0.01 && x != 0 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	return strconv.FormatFloat(math.Round(x*1000)/1000+0, 'f', -1, 64)
}
