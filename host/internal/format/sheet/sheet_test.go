package sheet_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestSheetReview(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "a.csv", "id,text,ward\nd,a b c,7\n"))[0]
	path, _ := formattest.Save(t, "a.csv", codec.Options{}, formattest.Rerun(document, formattest.Suggestion(0, 1, "=1+1"), formattest.Suggestion(2, 3, "B"), formattest.Suggestion(4, 5, "C")))
	formattest.Contains(t, formattest.Content(t, path), ",alternatives,ward,", "d,a b c,0,1,a,'=1+1,,'=1+1,0.5,,7,,,\n")
	path = formattest.Put(t, "a.csv", strings.NewReplacer("b,B,", "b,Mine,", "c,C,", "c,,").Replace(formattest.Content(t, path))+"d,,,,b c,Added\n")
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `d "a b c" 0-1:=1+1? 2-3:Mine 2-5:Added`)
}

func TestTablesAsToolsExportThem(t *testing.T) {
	for table, want := range map[string]string{
		"id,document,tag,content\n1,t,A,One.\n2,t,B,Two.\n":                       `t "One.\n\nTwo." 0-4:A 6-10:B`,
		"ID,Document,Quotation Content,Codes\n1:1,t,One.,\"A\nB\"\n1:2,t,Two.,\n": `t "One.\n\nTwo." 0-4:A 0-4:B`,
		"Media Title,Excerpt Copy,Codes Applied Combined\nt,One.,\"A, B\"\n":      `t "One." 0-4:A 0-4:B`,
		"File,Coder,Coded,Id,Codename\nt,Al,One.,7,A\nt,Al,Two.,8,A\n":            `t "One.\n\nTwo." 0-4:A 6-10:A`,
		"who,text\nAl,Fine.\nBo,Fine.\n":                                          `1 "Fine." | 2 "Fine."`,
		"text\nFine.\nFine.\n":                                                    `1 "Fine." | 2 "Fine."`,
		"who,text,label\nAl,Fine.,A\nBo,Fine.,B\nBo,Fine.,C\n":                    `1 "Fine." 0-5:A | 2 "Fine." 0-5:B 0-5:C`,
		"text,label\nFine.,A\nFine.,A\n":                                          `1 "Fine." 0-5:A | 2 "Fine." 0-5:A`,
		"id,text,passage,label\nd,\"so  very\ngood\",Very good,A\n":               `d "so  very\ngood" 4-13:A`,
		"id,text,start,end,passage,label\nd,one two,0,3,two,A\nd,,0,3,uno,B\n":    `d "one two" 0-3:B 4-7:A`,
	} {
		formattest.Equal(t, formattest.Show(formattest.Load(t, formattest.Put(t, "a.csv", table))), want)
	}
}

func TestARowThatRepeatsADocumentStays(t *testing.T) {
	path, _ := formattest.Save(t, "b.csv", codec.Options{}, formattest.Load(t, formattest.Put(t, "a.csv", "id,text,who\nd,Fine.,Al\nd,Fine.,Bo\n"))...)
	formattest.Contains(t, formattest.Content(t, path), ",Al,", ",Bo,")
}

// book is a workbook that a test edits as a person would.
type book struct {
	*excelize.File
	t *testing.T
}

func open(t *testing.T, path string) book {
	t.Helper()
	file, err := excelize.OpenFile(path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	return book{file, t}
}

func (b book) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

// cell names the cell of a column, which is added if the header lacks it.
func (b book) cell(sheet, column string, row int) string {
	rows, err := b.GetRows(sheet)
	b.must(err)
	at := slices.Index(rows[0], column)
	if at < 0 {
		at = len(rows[0])
		name, _ := excelize.CoordinatesToCellName(at+1, 1)
		b.must(b.SetCellStr(sheet, name, column))
	}
	name, _ := excelize.CoordinatesToCellName(at+1, row)
	return name
}

func (b book) set(row int, column, value string) {
	b.must(b.SetCellStr("Annotations", b.cell("Annotations", column, row), value))
}

func (b book) get(sheet, column string, row int) string {
	value, err := b.GetCellValue(sheet, b.cell(sheet, column, row))
	b.must(err)
	return value
}

func (b book) read() []corpus.Document {
	path := filepath.Join(b.t.TempDir(), "edited.xlsx")
	b.must(b.SaveAs(path))
	return formattest.Load(b.t, path)
}

// suggested returns a workbook with a suggestion on each word of each text.
func suggested(t *testing.T, texts ...string) book {
	t.Helper()
	var documents []corpus.Document
	for i, text := range texts {
		var spans []corpus.Span
		for at := 0; at < len(text); at += 3 {
			spans = append(spans, formattest.Suggestion(at, at+2, "A"))
		}
		documents = append(documents, corpus.Document{ID: "d" + strconv.Itoa(i), Text: text}.WithSuggestions(spans, nil))
	}
	path, _ := formattest.Save(t, "a.xlsx", codec.Options{}, documents...)
	return open(t, path)
}

func TestAWorkbookToReviewIn(t *testing.T) {
	b := suggested(t, "aa bb cc", "dd")
	formattest.Equal(t, fmt.Sprint(b.GetSheetList()), "[Annotations Texts Documents by label Label list]")
	formattest.Equal(t, b.get("Annotations", "before", 3)+"|"+b.get("Annotations", "passage", 3)+"|"+b.get("Annotations", "after", 3), "aa|bb|cc")
	formattest.Equal(t, b.get("Texts", "text", 2)+"|"+b.get("Documents by label", "A", 2), "aa bb cc|3")
	lists, err := b.GetDataValidations("Annotations")
	b.must(err)
	formattest.Equal(t, lists[0].Formula1+lists[1].Formula1, `'Label list'!$A$2:$A$2"accept,reject"`)
	formattest.Contains(t, fmt.Sprint(b.GetDefinedName()), "_FilterDatabase")
}

func TestDecisionsInAWorkbook(t *testing.T) {
	b := suggested(t, "aa bb cc dd ee ff gg", "hh", "ii")
	b.set(2, "decision", "Accept")
	b.set(3, "decision", "reject")
	b.set(4, "label", "")
	b.set(5, "label", "B")
	b.set(6, "passage", "ee  ff")
	b.set(9, "checked", "yes")
	for column, value := range map[string]string{"id": "d0", "passage": "(whole document)", "label": "W"} {
		b.set(11, column, value)
	}
	b.must(b.RemoveRow("Annotations", 10))
	documents := b.read()
	formattest.Equal(t, formattest.Show(documents), `d0 "aa bb cc dd ee ff gg" 0-2:A 9-11:B 12-17:A 15-17:A? 18-20:A? [W] | d1 "hh" 0-2:A | d2 "ii"`)
	formattest.Equal(t, fmt.Sprint(documents[0].Rejected, documents[0].Labels, documents[0].Checked, documents[1].Checked, documents[2].Rejected),
		"[{3 5 A} {6 8 A} {9 11 A} {12 14 A}] [{W  0 false}] false true [{0 2 A}]")
}

func TestARejectionCanBeTakenBack(t *testing.T) {
	path, _ := formattest.Save(t, "a.xlsx", codec.Options{}, corpus.Document{ID: "d", Text: "aa bb", Rejected: []corpus.Rejection{{End: 2, Label: "A"}, {Start: 3, End: 5, Label: "A"}}})
	b := open(t, path)
	b.set(2, "decision", "accept")
	b.must(b.RemoveRow("Annotations", 3))
	documents := b.read()
	formattest.Equal(t, formattest.Show(documents)+fmt.Sprint(documents[0].Rejected), `d "aa bb" 0-2:A[{3 5 A}]`)
}

func TestKeepingAFewDocumentsRowsRejectsNothing(t *testing.T) {
	b := suggested(t, "aa", "bb", "cc", "dd")
	for range 3 {
		b.must(b.RemoveRow("Annotations", 3))
	}
	for _, document := range b.read() {
		formattest.Equal(t, fmt.Sprint(document.Rejected), "[]")
	}
}

func TestNotesOutlastTheirSuggestions(t *testing.T) {
	b := suggested(t, "aa bb cc")
	for row, note := range []string{"again", "gone", "wrong"} {
		b.set(row+2, "note", note)
	}
	b.set(4, "decision", "reject")
	document := b.read()[0]
	for range 2 {
		path, _ := formattest.Save(t, "b.xlsx", codec.Options{}, document.WithSuggestions([]corpus.Span{formattest.Suggestion(0, 2, "A")}, nil))
		b = open(t, path)
		formattest.Equal(t, b.get("Annotations", "note", 2)+b.get("Annotations", "note", 3)+b.get("Annotations", "note", 4), "againgonewrong")
		document = b.read()[0]
		formattest.Equal(t, formattest.Show([]corpus.Document{document})+fmt.Sprint(document.Rejected), `d0 "aa bb cc" 0-2:A?[{6 8 A}]`)
	}
}

func TestEverySheetAndDateOfAWorkbookIsKept(t *testing.T) {
	b := book{excelize.NewFile(), t}
	for _, name := range []string{"Texts", "June"} {
		_, err := b.NewSheet(name)
		b.must(err)
	}
	b.must(b.SetCellFormula("Texts", "A1", "1+2"))
	b.must(b.SetCellStr("Texts", "A2", "my sums"))
	for sheet, text := range map[string]string{"Sheet1": "One.", "June": "Two."} {
		b.must(b.SetSheetRow(sheet, "A1", &[]string{"id", "text", "day", "room"}))
		b.must(b.SetSheetRow(sheet, "A2", &[]any{1, text, time.Date(2024, 3, 1, 0, 0, 0, 0, time.UTC), "007"}))
	}
	documents := b.read()
	formattest.Equal(t, formattest.Show(documents), `1 "One." | June/1 "Two."`)
	path, log := formattest.Save(t, "a.csv", codec.Options{}, documents...)
	formattest.Contains(t, formattest.Content(t, path)+log, ",2024-03-01,007,June,", "cannot hold other sheets: left_out=1")

	path, log = formattest.Save(t, "a.xlsx", codec.Options{}, documents...)
	b = open(t, path)
	days, _ := b.GetCellValue("Texts", b.cell("Texts", "day", 2), excelize.Options{RawCellValue: true})
	formula, _ := b.GetCellFormula("Texts (original)", "A1")
	formattest.Equal(t, log+b.get("Texts", "day", 2)+" "+days+" "+b.get("Texts", "room", 2)+" "+formula, "2024-03-01 45352 007 1+2")
	formattest.Equal(t, formattest.Show(b.read()), formattest.Show(documents))
}

func TestALongRecordFitsItsCells(t *testing.T) {
	b := suggested(t, strings.Repeat("ab ", 2499)+"ab")
	b.must(b.SetCellStr("Annotations", "E2400", ""))
	if document := b.read()[0]; len(document.Spans) != 2499 || len(corpus.ByPeople(document.Spans)) > 0 || len(document.Rejected) != 1 {
		t.Errorf("got %d spans, and the rejections %v", len(document.Spans), document.Rejected)
	}
}

func TestAWorkbookKeepsControlCharacters(t *testing.T) {
	want := []corpus.Document{{ID: "d", Text: "one\ftwo\x00", Spans: []corpus.Span{{End: 7, Label: "A"}}}}
	path, log := formattest.Save(t, "a.xlsx", codec.Options{}, want...)
	formattest.Equal(t, log+formattest.Show(formattest.Load(t, path)), formattest.Show(want))
}

func TestTheOverviewsHaveTheCodebookAndTellSuggestionsApart(t *testing.T) {
	d := corpus.Document{ID: "d", Text: "aa bb", Spans: []corpus.Span{{End: 2, Label: "A"}}}.WithSuggestions([]corpus.Span{formattest.Suggestion(3, 5, "A")}, nil)
	d.Origin.Codebook = []corpus.Label{{ID: "A", Definition: "The first"}, {ID: "B", Name: "Bee", Definition: "The second"}}
	path, _ := formattest.Save(t, "a.xlsx", codec.Options{}, d)
	b := open(t, path)
	formattest.Equal(t, fmt.Sprint(b.GetRows("Label list")), "[[label name annotations definition] [A  2 The first] [B Bee 0 The second]] <nil>")
	formattest.Equal(t, fmt.Sprint(b.GetRows("Documents by label")), "[[document all labels A B of all, only suggested] [d 2 2  1]] <nil>")
	formattest.Equal(t, formattest.Show(b.read()), formattest.Show([]corpus.Document{d}))
}
