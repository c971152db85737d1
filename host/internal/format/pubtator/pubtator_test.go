package pubtator_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestPubTatorGivenSpans(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "a.txt", "9|t|Flu.\n9|a|A cold\n9\t0\t3\tFlu\tDisease\tD1|D2\tx|y\n9\tCID\tD3\tD4\n"))[0]
	path, _ := formattest.Save(t, "a.txt", codec.Options{}, formattest.Relabel(document, "C5"))
	formattest.Equal(t, formattest.Content(t, path), "9|t|Flu.\n9|a|A cold\n9\t0\t3\tFlu\tDisease\tC5\tPostil suggests \"C5\" (0.5) at 0-3\n9\tCID\tD3\tD4\n\n")

	document = formattest.Load(t, formattest.Put(t, "a.txt", "9|t|Flu.\n9\t0\t3\tFlu\tDisease\tD1|D2\n"))[0]
	document.Spans = document.Spans[1:]
	path, _ = formattest.Save(t, "a.txt", codec.Options{}, document)
	formattest.Contains(t, formattest.Content(t, path), "\tDisease\tD2\n")
}

func TestIDs(t *testing.T) {
	for cell, want := range map[string][]string{
		"p|DEL|508|F":                   {"p|DEL|508|F"},
		"|INS|7|T":                      {"|INS|7|T"},
		"tmVar:g|SUB|C|4|T;RS#:12":      {"tmVar:g|SUB|C|4|T;RS#:12"},
		"D1|-1| D2 ":                    {"D1", "D2"},
		"672;675":                       {"672", "675"},
		"MESH:D1,MESH:D2|OMIM:3+OMIM:4": {"MESH:D1", "MESH:D2", "OMIM:3+OMIM:4"},
		"pain, acute":                   {"pain, acute"},
		"-":                             {"T"},
	} {
		documents := formattest.Load(t, formattest.Put(t, "a.pubtator", "1|t|x\n1\t0\t1\tx\tT\t"+cell+"\n"))
		formattest.Equal(t, formattest.Show(documents), `1 "x" 0-1:`+strings.Join(want, " 0-1:"))
		path, _ := formattest.Save(t, "a.pubtator", codec.Options{}, formattest.Plain(documents)...)
		formattest.Equal(t, formattest.Show(formattest.Load(t, path)), formattest.Show(documents))
	}
}

// flawed holds files with a flaw whose meaning is plain, each with its documents and its warning.
func flawed() [][3]string {
	return [][3]string{
		{"1|t|a b\n1\t0\t1\ta\tT\tA\n\n2|t|c\n\n1|t|a b\n1\t0\t1\ta\tT\tA\n1\t2\t3\tb\tT\tB\n", `2 "c" | 1 "a b" 0-1:A 2-3:B`, "6: an article is repeated"},
		{"1|t|TNF-α up\n1\t0\t5\tTNF-alpha\tT\tA\n", `1 "TNF-α up" 0-5:A`, "outside ASCII"},
		{"1|t|Sjogren\n1\t0\t7\tSjögren\tT\tA\n", `1 "Sjogren" 0-7:A`, "outside ASCII"},
		{"1|t|α or β flu\n1\t14\t17\tflu\tT\tA\n", `1 "α or β flu" 7-10:A`, "moved"},
		{"1|t|Hi.  \n1|a|A (flu)\n1\t7\t10\tflu\tT\tA\n", `1 "Hi.   A (flu)" 9-12:A`, "moved"},
		{"1|t|flu\n1\t0\t4\tflu \tT\tA \n", `1 "flu" 0-3:A`, "moved"},
		{"1|t|Hi. \n1|a|A flu  \n1\t6\t9\tflu\tT\tA \n", `1 "Hi. A flu" 6-9:A`, ""},
		{"1|t|flu\n1\t2\t2\t\tT\tA\n", `1 "flu"`, "empty"},
	}
}

func TestPlainFlawsAreWarnings(t *testing.T) {
	for _, c := range flawed() {
		documents := formattest.Load(t, formattest.Put(t, "a.pubtator", c[0]))
		formattest.Equal(t, formattest.Show(documents), c[1])
		formattest.Contains(t, formattest.Flaws(documents), c[2])
	}
}

func TestOtherFlawsAreErrors(t *testing.T) {
	for content, want := range map[string]string{
		"1|t|a\n\n1|t|b\n":                 "different texts",
		"1|t|a cold\n1\t2\t5\tflu\tT\tA\n": "has the text been changed?",
	} {
		_, err := corpus.Collect(format.Read(formattest.Put(t, "a.pubtator", content), codec.Options{}))
		formattest.Contains(t, fmt.Sprint(err), want)
	}
}

func TestThroughBratAndBack(t *testing.T) {
	const first = "7|t|Dr. No. A case\n7|a|Flu and gout. Zinc\n7\t15\t27\tFlu and gout\tDisease\tD1|D2\tflu|gout\n7\t29\t33\tZinc\tChemical\t-1\n"
	const rest = "7\tCID\tC3\tD1\n\n8|t|Tin\n8|a|\n8\t0\t3\tTin\tChemical\tC3\n\n"
	folder, log := formattest.Save(t, "out", codec.Options{}, formattest.Load(t, formattest.Put(t, "a.pubtator", first+rest))...)
	if err := os.WriteFile(folder+"/7.ann", []byte(formattest.Content(t, folder+"/7.ann")+"T9\tC3 4 6\tNo\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	folder, second := formattest.Save(t, "out", codec.Options{}, formattest.Load(t, folder)...)
	path, third := formattest.Save(t, "a.pubtator", codec.Options{}, formattest.Load(t, folder)...)
	formattest.Equal(t, log+second+third+formattest.Content(t, path), first+"7\t4\t6\tNo\tChemical\tC3\n"+rest)
}

// FuzzRead checks that what is read can be written, and then reads the same.
func FuzzRead(f *testing.F) {
	for _, c := range flawed() {
		f.Add(c[0])
	}
	path := formattest.Put(f, "a.pubtator", "")
	f.Fuzz(func(t *testing.T, content string) {
		_ = os.WriteFile(path, []byte(content), 0o666)
		documents, err := corpus.Collect(format.Read(path, codec.Options{}))
		if err != nil || strings.ContainsAny(content, "\r\ufeff") {
			return
		}
		written, _ := formattest.Save(t, "a.pubtator", codec.Options{}, documents...)
		for i, back := range formattest.Load(t, written) {
			if len(back.Spans) != len(documents[i].Spans) {
				t.Errorf("got %s, want %s", formattest.Show([]corpus.Document{back}), formattest.Show(documents))
			}
		}
	})
}
