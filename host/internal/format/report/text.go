package report

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/jedib0t/go-pretty/v6/table"
	"github.com/jedib0t/go-pretty/v6/text"
)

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

// lines returns the rows of each group, with the heading before the first of them.
func (t Table) lines() (lines [][][]Cell) {
	groups, _ := t.groups()
	for _, g := range groups {
		for i := 0; t.Grouped && i < len(g.Rows); i++ {
			g.Rows[i] = slices.Insert(g.Rows[i], 0, g.Heading)
			g.Heading = Cell{}
		}
		lines = append(lines, g.Rows)
	}
	return lines
}

// The widths at which a terminal's lines are wrapped.
const captionWidth, noteWidth = 100, 48

// String returns the table for a terminal.
func (t Table) String() string {
	w := table.NewWriter()
	w.SetStyle(table.StyleRounded)
	w.Style().Format.Header = text.FormatDefault
	var header table.Row
	var columns []table.ColumnConfig
	for j, c := range t.columns() {
		header = append(header, printable(c.Name))
		if c.flushRight() {
			columns = append(columns, table.ColumnConfig{Number: j + 1, Align: text.AlignRight, AlignHeader: text.AlignRight})
		}
	}
	w.AppendHeader(header)
	w.SetColumnConfigs(columns)
	for i, rows := range t.lines() {
		if i > 0 {
			w.AppendSeparator()
		}
		for _, cells := range rows {
			var row table.Row
			for _, cell := range cells {
				row = append(row, cell.forTerminal())
			}
			w.AppendRow(row)
		}
	}
	caption := printableLines(text.WrapSoft(printable(t.Caption), captionWidth))
	return strings.TrimSpace(printable(t.Title)+"\n"+w.Render()+"\n"+caption) + "\n"
}

func (c Cell) forTerminal() string {
	entry, gap := printable(c.Text)+c.Mark, "\n"
	if c.Numeric {
		gap = "  "
	}
	for line := range strings.Lines(c.Note) {
		entry += gap + printableLines(text.WrapSoft(printable(line), noteWidth))
		gap = "\n"
	}
	return entry
}

// Markdown returns the table as GitHub's Markdown.
func (t Table) Markdown() string {
	replacer := strings.NewReplacer(`\`, `\\`, "|", `\|`, "*", `\*`, "_", `\_`, "`", "\\`", "<", `\<`, "&", `\&`, "](", `]\(`, "~", `\~`, "$", `\$`)
	escape := func(s string) string { return replacer.Replace(printable(s)) }
	var out strings.Builder
	if t.Title != "" {
		fmt.Fprintf(&out, "**%s**\n\n", escape(t.Title))
	}
	var rule strings.Builder
	for _, c := range t.columns() {
		fmt.Fprintf(&out, "| %s ", escape(c.Name))
		if c.flushRight() {
			rule.WriteString("|--:")
		} else {
			rule.WriteString("|---")
		}
	}
	fmt.Fprintf(&out, "|\n%s|\n", &rule)
	for _, row := range slices.Concat(t.lines()...) {
		for _, cell := range row {
			entry := escape(cell.Text)
			if cell.Strong {
				entry = "**" + entry + "**"
			}
			entry += escape(cell.Mark)
			if cell.Note != "" {
				entry += " (" + escape(cell.Note) + ")"
			}
			fmt.Fprintf(&out, "| %s ", entry)
		}
		out.WriteString("|\n")
	}
	if caption := t.captionWithBold(); caption != "" {
		fmt.Fprintf(&out, "\n%s\n", escape(caption))
	}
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

// Clip returns the first n characters of s, with an ellipsis if there are more.
func Clip(s string, n int) string {
	if head := fmt.Sprintf("%.*s", n, s); head != s {
		return head + "…"
	}
	return s
}
