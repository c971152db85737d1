package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/format/report/reporttest"
)

var awkwardNames = []string{
	"baseline", `\input{x} 100% & $y$ #1_a^b ~ <|> "q" [1] *`, "[first", "*first", "?` !` -- ''", "Müller–Dvořák, α = 0.5 ≥ ç ß ø ą þ",
	"نظام 系统 😀 система", "tab\tand\nline", "", strings.Repeat("W", 300), strings.Repeat("a long name, ", 40), strings.Repeat("系", 300),
	"published, density-ratio and transport (plugins)", "pruner={params:{k:5},wasm:plugins/pruner/density-ratio/plugin.wasm}",
}

func TestLaTeXFitsAPage(t *testing.T) {
	details := Table{Title: "Details", Header: []string{"data", "system"}, Grouped: true, Caption: strings.Join(awkwardNames[:10], " ")}
	summary := Table{Title: "Summary", Header: append([]string{"system"}, awkwardNames...)}
	text := Table{Title: "Plugins", Header: []string{"system", "plugin", "version", "SHA-256"}}
	for m := range 6 {
		details.Header = append(details.Header, fmt.Sprint("sentence-precision (lower is better) ", m))
	}
	for i, name := range awkwardNames {
		system := Cell{Text: name, Mark: "†", Note: name + ";\nthe guard dropped the advice of self-training"}
		row := Cells(Cell{Text: awkwardNames[i/3*3]}, system)
		for range 6 {
			row = append(row, Cell{Text: "100.00", Mark: "†", Note: "unguarded 42.20\n+10.21 p=0.0005\n[-10.00, +13.31]", Numeric: true, Strong: true})
		}
		details.Rows = append(details.Rows, row)
		row = Cells(system)
		for range awkwardNames {
			row = append(row, Cell{Text: "0.530", Mark: "*†", Numeric: true, Strong: true})
		}
		summary.Rows = append(summary.Rows, row)
		text.Rows = append(text.Rows, Cells(name, name, "1.0.0", strings.Repeat("bd", 32)))
	}
	tables := Join([]Table{details, summary, text}, Table.LaTeX)
	for _, options := range []string{"10pt", "11pt,twocolumn", "12pt,a4paper"} {
		reporttest.ExpectLaTeXFits(t, tables, options)
	}
}

func TestASmallTableIsPlainLaTeX(t *testing.T) {
	table := Table{Title: "F1", Header: []string{"system", "a_b"}, Caption: "95% sure", Rows: [][]Cell{Cells("Müller", Cell{Text: "0.5", Mark: "*", Strong: true, Numeric: true})}}
	want := `\begin{tabular}{@{}lr@{}}
\toprule
system & a\_b \tabularnewline
\midrule
M\"{u}ller & \textbf{0.5}\textsuperscript{{*}} \tabularnewline
\bottomrule`
	if got := table.LaTeX(); !strings.Contains(got, want) || !strings.Contains(got, `95\% sure`) {
		t.Errorf("got\n%s", got)
	}
}
