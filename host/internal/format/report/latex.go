package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// The room on a page, in ems of \footnotesize and in its lines. It is that of the standard
// article class, with the gap that the outer columns do without.
const (
	latexPageWidth, latexPageLines = 39.5, 44
	latexColumnGap                 = 0.7
	// A column of text is made no narrower than latexMinText, nor so that a text takes over latexTextLines lines.
	latexMinText, latexTextLines = 7, 6
	// latexMaxHeader is the widest that a column of figures grows for the sake of its name.
	latexMaxHeader = 6.5
	// Bold is wider than the plain font, and notes and marks are smaller.
	boldWidth, noteScale, markScale = 1.16, 0.95, 0.87
	// latexMaxText is the width at which a cell's text or note is cut, so that one row always fits on a page.
	latexMaxText = 100
	// latexMaxFloats is the most floats in a row. LaTeX stops if too many wait for a page.
	latexMaxFloats = 12
)

// LaTeX returns the table as floats that need only the booktabs package, and that fit a page.
// Text is wrapped. Columns and rows that still do not fit go into further floats.
func (t Table) LaTeX() string {
	t = t.clipped()
	columns, widths := t.columns(), t.latexWidths()
	room := latexPageWidth
	for j, c := range columns {
		if !c.Figures && (j > 0 || !t.Grouped) {
			room -= min(widths[j], max(latexMinText, widths[j]/latexTextLines)+latexColumnGap)
		}
	}
	var floats []string
	for _, part := range t.splitColumns(widths, room) {
		floats = append(floats, part.latexFloats(len(floats) > 0)...)
	}
	for i := latexMaxFloats; i <= len(floats); i += latexMaxFloats {
		floats[i-1] += "\\clearpage\n"
	}
	return strings.Join(floats, "\n")
}

// clipped returns a copy of the table in which no text is wider than latexMaxText.
func (t Table) clipped() Table {
	t.Header, t.Rows = slices.Clone(t.Header), slices.Clone(t.Rows)
	for j, name := range t.Header {
		t.Header[j] = clipWidth(name, latexMaxText/3)
	}
	for i := range t.Rows {
		t.Rows[i] = slices.Clone(t.Rows[i])
		for j, cell := range t.Rows[i] {
			t.Rows[i][j].Text, t.Rows[i][j].Note = clipWidth(cell.Text, latexMaxText), clipWidth(cell.Note, latexMaxText)
		}
	}
	return t
}

// latexWidths returns the width that each column would like, with its gap.
func (t Table) latexWidths() []float64 {
	widths := make([]float64, len(t.Header))
	for j, c := range t.columns() {
		widths[j] = latexWidth(c.Name)
		if c.Figures && widths[j] > latexMaxHeader {
			widths[j] = latexMaxHeader
		}
	}
	for _, row := range t.Rows {
		for j, cell := range row {
			widths[j] = max(widths[j], latexWidth(cell.Text)*cell.weight()+markScale*latexWidth(cell.Mark))
			for line := range strings.Lines(cell.Note) {
				widths[j] = max(widths[j], noteScale*latexWidth(strings.TrimSpace(line)))
			}
		}
	}
	for j := range widths {
		widths[j] += latexColumnGap
	}
	return widths
}

func (c Cell) weight() float64 {
	if c.Strong {
		return boldWidth
	}
	return 1
}

// latexColumn is a column's type in a tabular, with its width on the narrowest page.
type latexColumn struct {
	spec  string
	width float64
}

// latexColumns gives each column its own width if all fit. Otherwise the wide columns of
// text share what the others leave of the line.
func latexColumns(columns []column, widths []float64) []latexColumn {
	var total, fixed, flexible float64
	wraps := func(j int) bool { return !columns[j].Figures && widths[j] > latexMinText+latexColumnGap }
	for j, width := range widths {
		total += width
		if wraps(j) {
			fixed += latexColumnGap
			flexible++
		} else {
			fixed += width
		}
	}
	result := make([]latexColumn, len(columns))
	for j, c := range columns {
		result[j] = latexColumn{"l", widths[j] - latexColumnGap}
		switch {
		case c.Figures:
			result[j].spec = "r"
		case wraps(j) && total > latexPageWidth:
			result[j] = latexColumn{fmt.Sprintf(`p{\dimexpr(\linewidth-%.1fem)/%g\relax}`, fixed, flexible), (latexPageWidth - fixed) / flexible}
		}
	}
	return result
}

// latexFloats writes a table that is narrow enough, with as many rows in each float as fit on a page.
func (t Table) latexFloats(continued bool) (floats []string) {
	groups, columns := t.groups()
	widths := t.latexWidths()
	layout := latexColumns(columns, widths[len(widths)-len(columns):])
	var specs strings.Builder
	var header []Cell
	for j, c := range columns {
		specs.WriteString(layout[j].spec)
		header = append(header, Cell{Text: c.Name})
	}
	head, headLines := latexRow(header, layout)
	room := latexPageLines - headLines - wrappedLines(t.captionWithBold(), latexPageWidth)
	var body strings.Builder
	used := 0
	flush := func() {
		title := latexText(t.Title, latexPageWidth/2)
		if continued || len(floats) > 0 {
			title += " (continued)"
		}
		floats = append(floats, fmt.Sprintf(latexFloat, title, latexColumnGap/2, &specs, head, &body, latexText(t.captionWithBold(), latexPageWidth/2)))
		body.Reset()
		used = 0
	}
	for _, g := range groups {
		for i, cells := range g.Rows {
			row, lines := latexRow(cells, layout)
			heading, headingLines := t.latexHeading(g.Heading, layout)
			if used > 0 && used+headingLines+lines > room {
				flush()
			}
			if i == 0 || used == 0 {
				body.WriteString("\\midrule\n" + heading)
				used += headingLines
			}
			body.WriteString(row)
			used += lines
		}
	}
	flush()
	return floats
}

// latexFloat takes a title, half the gap between columns, their types, the header, the rows and the caption.
const latexFloat = `\begin{table*}[tp]
\caption{%s}
\smallskip\centering\footnotesize\setlength{\tabcolsep}{%.2fem}
\begin{tabular}{@{}%s@{}}
\toprule
%s%s\bottomrule
\end{tabular}
\par\smallskip{\raggedright\scriptsize %s\par}
\end{table*}
`

// latexHeading returns the row that opens a group, and about how many lines it takes.
func (t Table) latexHeading(heading Cell, layout []latexColumn) (string, int) {
	if !t.Grouped {
		return "", 0
	}
	text := `\textit{` + latexText(heading.Text, latexPageWidth/2) + `}`
	if heading.Note != "" {
		text += ` {\scriptsize ` + latexText(heading.Note, latexPageWidth/2) + `}`
	}
	width := boldWidth * latexWidth(heading.Text+" "+heading.Note) // Italics are no wider than bold.
	if width > latexPageWidth {
		text = `\parbox[t]{\linewidth}{\raggedright ` + text + `\strut}`
	}
	return fmt.Sprintf("\\multicolumn{%d}{@{}l@{}}{%s} \\tabularnewline\n", len(layout), text), 2 + int(width/latexPageWidth)
}

// latexRow returns a row, and about how many lines it takes.
func latexRow(cells []Cell, layout []latexColumn) (string, int) {
	entries, most := make([]string, len(cells)), 1
	for j, cell := range cells {
		var lines int
		entries[j], lines = cell.latex(layout[j])
		most = max(most, lines)
	}
	return strings.Join(entries, " & ") + " \\tabularnewline\n", most
}

// latex returns the cell with its note below its text, and about how many lines that takes.
func (c Cell) latex(in latexColumn) (string, int) {
	// The slack keeps a text that is just as wide as its column from being wrapped.
	room := in.width + 0.01
	textRoom := (room - markScale*latexWidth(c.Mark)) / c.weight()
	text, lines := latexText(c.Text, textRoom), wrappedLines(c.Text, textRoom)
	if c.Strong {
		text = `\textbf{` + text + `}`
	}
	if c.Mark != "" {
		text += `\textsuperscript{` + latexText(c.Mark, room) + `}`
	}
	wrapped, parts := lines > 1, []string{text}
	style := `\scriptsize\slshape `
	if c.Numeric {
		style = `\scriptsize `
	}
	for line := range strings.Lines(c.Note) {
		parts = append(parts, "{"+style+latexText(line, room/noteScale)+`}`)
		lines += wrappedLines(line, room/noteScale)
	}
	switch {
	case in.spec != "l" && in.spec != "r":
		return `\raggedright ` + strings.Join(parts, `\par `), lines
	case wrapped:
		return fmt.Sprintf(`\parbox[t]{%.2fem}{\raggedleft %s\strut}`, room, text), lines
	case len(parts) > 1:
		return fmt.Sprintf(`\begin{tabular}[t]{@{}%s@{}}%s\end{tabular}`, in.spec, strings.Join(parts, `\\`)), lines
	}
	return text, lines
}

// wrappedLines returns how many lines s takes when it is wrapped greedily at a width of room.
func wrappedLines(s string, room float64) int {
	lines, used := 1, 0.0
	for word := range strings.FieldsSeq(s) {
		width := latexWidth(word)
		if used > 0 && used+width > room {
			lines++
			used = 0
		}
		if width > room {
			lines += int(width / room)
			width = math.Mod(width, room)
		}
		used += width + widthOf(' ')
	}
	return lines
}
