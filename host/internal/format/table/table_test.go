package table

import (
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/xuri/excelize/v2"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.nofailfile", "true")
	_ = flag.Set("rapid.checks", "50")
	m.Run()
}

func terms() Options {
	return Options{Columns: []Column{{Name: "id", Aliases: []string{"code"}, Required: true}, {Name: "name"}}}
}

// read returns the rows as "line:id=name", or the error.
func read(path string, options Options) string {
	var rows []string
	for row, err := range Read(path, options) {
		if err != nil {
			return err.Error()
		}
		rows = append(rows, fmt.Sprintf("%d:%s=%s", row.Line, row.Get("id"), row.Get("name")))
	}
	return strings.Join(rows, " ")
}

func put(t testing.TB, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{"a.csv", "id,name\nA,x\nB,\"y, \"\"z\"\"\"", `2:A=x 3:B=y, "z"`},
		{"a.csv", "A,x\nB,y\n", "1:A=x 2:B=y"},
		{"a.csv", "A;x, y\nB;z\n", "1:A=x, y 2:B=z"},
		{"a.csv", "A;1,5\nB;2,5\n", "1:A=1,5 2:B=2,5"},
		{"a.CSV", "\ufeffOur terms;\r\n;\r\n Name ;CODE\r\nx, y;A\r\n\r\nz;B\r\n", "4:A=x, y 6:B=z"},
		{"a.csv", "sep=|\nid|name\nA|x\n", "3:A=x"},
		{"a.csv", "id,name\rA,x\rB,y\r", "2:A=x 3:B=y"},
		{"a.csv", "id, name\nA, \"x\r\ny\"\nid, name\nB\n", "2:A=x\r\ny 5:B="},
		{"a.csv", "```csv\r\nid,name\r\nA,x\r\n```\r\n", "3:A=x"},
		{"a.csv", "```\nA;x\n```", "2:A=x"},
		{"a.csv", "id\n\"```\"\n```a b```\n", "2:```= 3:```a b```="},
		{"a.csv", "id\tname\nA\tx\n", "2:A=x"},
		{"a.tsv", "A\t\"Hi,\" she said\nB\t5\" disk\n", `1:A="Hi," she said 2:B=5" disk`},
		{"a.txt", "pain, acute\ncode\npain, chronic\n", "1:pain, acute= 2:code= 3:pain, chronic="},
		{"a.csv", "id,name\nA,x\nB,\"y\nC,z\n", "a.csv:3: a quote is left open"},
		{"a.csv", "id,name\nA,caf\xe9\n", "a.csv:2: byte 0xE9 is not UTF-8"},
		{"a.xlsx", "id,name", "no zip archive"},
		{"a.xls", "", "save it as .xlsx"},
	} {
		got := read(put(t, c.name, c.content), terms())
		if got != c.want && (strings.Contains(c.want, "=") || !strings.Contains(got, c.want)) {
			t.Errorf("%q: got %q, want %q", c.content, got, c.want)
		}
	}
}

func TestOptions(t *testing.T) {
	options, path := terms(), put(t, "a.tsv", "\"A\tx\nB\"\ty\n")
	options.Plain = true
	if read(path, options) != `1:"A=x 2:B"=y` {
		t.Errorf("plain: got %q", read(path, options))
	}
	options.NeedHeader = true
	if !strings.Contains(read(path, options), `no header that names a column "id"`) {
		t.Errorf("got %q", read(path, options))
	}
}

func TestPlainTablesKeepOnlyTheQuotesOfTheText(t *testing.T) {
	options, far := terms(), strings.Repeat("x", 100<<10)
	options.Plain = true
	for rows, want := range map[string]string{
		"\"A\nB\"\t\"x\r\ny\"\nC\tz":  "2:A\nB=x\r\ny 5:C=z",
		"A\t\"x\n" + far + "\"\n":     "2:A=x\n" + far,
		"\"A\tB\"\tx\n":               "2:A\tB=x",
		"A\t\"a 5\"\" disk\"\n":       `2:A=a 5" disk`,
		"\"A\"\tx\n":                  `2:"A"=x`,
		"\"A \"B\"\"\t\"x\"\n":        `2:"A "B""="x"`,
		"\"A\tx\"\n":                  `2:"A=x"`,
		"A\t\"x\nB\"\ty\n":            `2:A="x 3:B"=y`,
		"\"A\t\"x\nB\"\ty\"\n":        `2:"A="x 3:B"=y"`,
		"A\t\"x\nB\t" + far + "\nC\t": `2:A="x 3:B=` + far + " 4:C=",
	} {
		if got := read(put(t, "a.tsv", "id\tname\n"+rows), options); got != want {
			t.Errorf("%.40q: got %.40q, want %.40q", rows, got, want)
		}
	}
}

func TestRoundTrip(t *testing.T) {
	dir := t.TempDir()
	cell := rapid.Custom(func(t *rapid.T) string {
		parts := []string{"a", "1", "=", "-", "'", `"`, ",", ";", "\t", "\r", "\n", " ", "🙂", "_x000D_", "<"}
		return strings.Join(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 5).Draw(t, "parts"), "")
	})
	rapid.Check(t, func(t *rapid.T) {
		path := filepath.Join(dir, rapid.SampledFrom([]string{"a.csv", "a.tsv.gz", "a.xlsx"}).Draw(t, "name"))
		var want, got [][]string
		for _, name := range rapid.SliceOfN(cell, 0, 5).Draw(t, "names") {
			want = append(want, []string{cell.Draw(t, "id") + "x", name})
		}
		if err := Write(t.Context(), path, terms(), Of(want)); err != nil {
			t.Fatal(err)
		}
		for row, err := range Read(path, terms()) {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, []string{row.Raw("id"), row.Raw("name")})
		}
		if !slices.EqualFunc(got, want, slices.Equal) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func TestFormulaStaysText(t *testing.T) {
	dir, rows := t.TempDir(), Of([][]string{{"=1+1", "-0.5"}})
	for _, name := range []string{"/a.csv", "/a.xlsx"} {
		if err := Write(t.Context(), dir+name, terms(), rows); err != nil || read(dir+name, terms()) != "2:=1+1=-0.5" {
			t.Errorf("%s: got %q, %v", name, read(dir+name, terms()), err)
		}
	}
	if got, _ := os.ReadFile(dir + "/a.csv"); string(got) != "id,name\n'=1+1,-0.5\n" {
		t.Errorf("got %q", got)
	}
	book, err := excelize.OpenFile(dir + "/a.xlsx")
	if err != nil {
		t.Fatal(err)
	}
	defer book.Close()
	if formula, _ := book.GetCellFormula("Sheet1", "A2"); formula != "" {
		t.Errorf("the cell has the formula %q", formula)
	}
}

func TestWorkbook(t *testing.T) {
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "a.xlsx")
	_ = book.SetCellValue("Sheet1", "A1", "About these terms")
	_, _ = book.NewSheet("Terms")
	_ = book.SetSheetRow("Terms", "B3", &[]string{"Name", "Code"})
	_ = book.SetSheetRow("Terms", "B5", &[]any{"x", 1234})
	if err := book.SaveAs(path); err != nil || read(path, terms()) != "5:1234=x" {
		t.Errorf("got %q, %v", read(path, terms()), err)
	}
	err := Write(t.Context(), path, terms(), Of([][]string{{strings.Repeat("x", excelize.TotalCellChars+1)}}))
	if err == nil || !strings.Contains(err.Error(), "limit of 32767") {
		t.Errorf("got %v", err)
	}
}

func TestALongRowIsSplitOnlyAFewTimes(t *testing.T) {
	const size = 4 << 20
	rows, splits := newText(io.MultiReader(strings.NewReader(`"`), iotest.OneByteReader(strings.NewReader(strings.Repeat("x", size)+`"`))), ',', false), 0
	rows.scanner.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		splits++
		if splits > 20 {
			t.Fatalf("split %d times for %d bytes", splits, len(data))
		}
		return rows.split(data, atEOF)
	})
	if row, err := rows.next(); err != nil || len(row.Cells[0]) != size {
		t.Errorf("got %d cells, and %v", len(row.Cells), err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add("id,name\r\nA,\"x\"\"\n\"\n", true, false)
	f.Add("id\tname\n\"A\nB\"\t\"x\"\"\"\n", false, true)
	f.Add("sep=;\n\"a\"b\t'=c\r", false, false)
	path := put(f, "a", "")
	f.Fuzz(func(t *testing.T, content string, csv, plain bool) {
		options, last := terms(), 0
		options.Plain = plain
		if csv {
			options.Format = "csv"
		}
		_ = os.WriteFile(path, []byte(content), 0o666)
		for row, err := range Read(path, options) {
			if err == nil && row.Line <= last {
				t.Fatalf("line %d follows line %d", row.Line, last)
			}
			last = row.Line
		}
	})
}
