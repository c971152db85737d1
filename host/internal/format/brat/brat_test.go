package brat_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/format/plaintext"
)

func neck(t *testing.T, ann string, more ...string) string {
	return formattest.Put(t, append([]string{"d.txt", "neck and back pain", "d.ann", ann}, more...)...)
}

func TestBratKeepsGaps(t *testing.T) {
	const line = "T1\tPain 0 4;14 18\tneck pain\n"
	native, _ := formattest.Save(t, "a.jsonl", codec.Options{}, formattest.Load(t, neck(t, line))...)
	path, log := formattest.Save(t, "out", codec.Options{}, formattest.Load(t, native)...)
	formattest.Equal(t, log+formattest.Content(t, path+"/d.ann"), line)
	_, log = formattest.Save(t, "a.csv", codec.Options{}, formattest.Load(t, native)...)
	formattest.Contains(t, log, "cannot hold gaps in spans")
}

func TestBratKeepsCRLF(t *testing.T) {
	path, _ := formattest.Save(t, "out", codec.Options{}, corpus.Document{ID: "d", Text: "one\r\nFever", Spans: []corpus.Span{{Start: 5, End: 10, Label: "F"}, {Start: 0, End: 10, Label: "A"}}})
	formattest.Equal(t, formattest.Content(t, path+"/d.txt")+formattest.Content(t, path+"/d.ann"), "one\r\nFeverT1\tF 5 10\tFever\nT2\tA 0 3;5 10\tone Fever\n")
}

func TestBratKeepsWhatATargetHolds(t *testing.T) {
	conf := "[entities]\nSite\n\tSign\n\n[relations]\nOf\tArg1:Sign, Arg2:Site\n[events]\n[attributes]\n"
	document := formattest.Load(t, neck(t, formattest.LinkedStandoff, "annotation.conf", conf))[0]
	path, log := formattest.Save(t, "out", codec.Options{}, formattest.Rerun(document, formattest.Suggestion(9, 13, "MESH:D 2")))
	formattest.Equal(t, log+formattest.Content(t, path+"/d.ann"), strings.NewReplacer("T3\tSign 14 18\tpain\n", "", "T3 Arg2:T1", "T2 Arg2:T1\t").Replace(formattest.LinkedStandoff)+
		"T4\tMESH_x3A_D_x20_2 9 13\tback\n#2\tAnnotatorNotes T4\tPostil suggests \"MESH:D 2\" (0.5) at 9-13\n")
	formattest.Equal(t, formattest.Content(t, path+"/annotation.conf"), strings.Replace(conf, "Sign\n", "Sign\nMESH_x3A_D_x20_2\nPostil_checked\n", 1))
	formattest.Contains(t, formattest.Content(t, path+"/visual.conf"), "MESH_x3A_D_x20_2 | MESH:D 2\n")
}

func TestBratGivenPlacesKeepRelationsAndNothingStale(t *testing.T) {
	path, log := formattest.Save(t, "out", codec.Options{}, formattest.Relabel(formattest.Load(t, neck(t, formattest.LinkedStandoff))[0], "Part", "Ache"))
	formattest.Contains(t, formattest.Content(t, path+"/d.ann"), "T1\tPart 0 4", "T2\tAche 14 18", "R1\tOf Arg1:T2 Arg2:T1", "!Site", "!Sign", "!MESH", "!left", "!mild")
	formattest.Contains(t, formattest.Content(t, path+"/annotation.conf"), "Of\tArg1:<ANY>, Arg2:<ANY>")
	formattest.Contains(t, log, "a label that has been replaced: left_out=3")
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `d "neck and back pain" 0-4:Part? 14-18:Ache?`)
}

func TestBratNormalisations(t *testing.T) {
	byID := codec.Options{LabelFrom: "id"}
	documents := formattest.Collect(t, format.Read(neck(t, formattest.LinkedStandoff), byID))
	formattest.Equal(t, formattest.Show(documents), `d "neck and back pain" 0-4: 14-18: 14-18:MESH:D1`)
	document := formattest.Relabel(documents[0], "D7", "MESH:D9")
	document.Spans[1].Name = "Ache"
	path, _ := formattest.Save(t, "out", byID, document)
	formattest.Contains(t, formattest.Content(t, path+"/d.ann"), "T1\tSite 0 4", "A1\tSide T1 left", "Reference T1 Postil:D7\t\n", " MESH:D9\tAche\n", "!MESH:D1")
	formattest.Equal(t, formattest.Show(formattest.Collect(t, format.Read(path, byID))), `d "neck and back pain" 0-4:D7? 14-18:MESH:D9?`)
}

func TestWhatAPersonTouchesInBratIsTheirs(t *testing.T) {
	document := corpus.Document{ID: "d", Text: "a b c d e f gh"}
	for i := range 7 {
		document.Spans = append(document.Spans, formattest.Suggestion(2*i, 2*i+1, "S"))
	}
	path, _ := formattest.Save(t, "out", codec.Options{}, document)
	edited := strings.NewReplacer(
		"T2\tS", "T2\tOther", "T3\tS 4 5\tc\n", "", "at 6-7", "at 6-7 yes", "#5\t", "A1\tSure T5\n#5\t", "12 13\tg", "12 14\tgh",
		"#6\tAnnotatorNotes T6\tPostil suggests \"S\" (0.5) at 10-11\n", "",
	).Replace(formattest.Content(t, path+"/d.ann"))
	path = formattest.Put(t, "d.txt", document.Text, "d.ann", edited)
	const theirs = ` 2-3:Other 6-7:S 8-9:S 10-11:S 12-14:S`
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `d "a b c d e f gh" 0-1:S?`+theirs)
	formattest.Equal(t, formattest.Show(formattest.Collect(t, format.ReadReviewed(path, codec.Options{}))), `d "a b c d e f gh" 0-1:S`+theirs)
	second, _ := formattest.Save(t, "out", codec.Options{}, formattest.Rerun(formattest.Load(t, path)[0], formattest.Suggestion(4, 5, "New")))
	formattest.Equal(t, formattest.Show(formattest.Load(t, second)), `d "a b c d e f gh"`+strings.Replace(theirs, " 6-7", " 4-5:New? 6-7", 1))
}

func TestIDsStayInsideTheFolder(t *testing.T) {
	documents := []corpus.Document{{ID: "../x"}, {ID: "/etc/x"}, {ID: ".."}, {ID: `C:\x`}}
	path, _ := formattest.Save(t, "out", codec.Options{}, documents...)
	beside, _ := os.ReadDir(filepath.Dir(path))
	inside, _ := filepath.Glob(path + "/*.txt")
	if len(beside) != 1 || len(inside) != len(documents) {
		t.Errorf("wrote %v and %v", beside, inside)
	}
	formattest.Equal(t, formattest.Show(formattest.Plain(formattest.Load(t, path))), formattest.Show(formattest.Plain(documents)))
}

func TestNoFileIsNamedAsAWindowsDevice(t *testing.T) {
	for id, want := range map[string]string{"CON": "%43ON", "aux.1": "%61ux.1", "com1": "%63om1", "control": "control", "com10": "com10"} {
		if got := plaintext.EscapeID(id); got != want {
			t.Errorf("%q: got %q, want %q", id, got, want)
		}
	}
}

func TestNoLineHoldsAUnicodeLineBreak(t *testing.T) {
	for _, lineBreak := range "\v\f\x1c\x1d\x1e\u0085\u2028\u2029" {
		odd := "a" + string(lineBreak) + "b"
		document := corpus.Document{ID: "d", Text: odd, Spans: []corpus.Span{{End: 3, Label: odd, Name: odd, Suggested: true}}}
		for _, options := range []codec.Options{{}, {LabelFrom: "id"}} {
			path, _ := formattest.Save(t, "out", options, document)
			formattest.Contains(t, formattest.Content(t, path+"/d.ann"), " 0 1;2 3\ta b\n", "!"+string(lineBreak))
			formattest.Equal(t, formattest.Show(formattest.Load(t, path)), formattest.Show([]corpus.Document{document}))
		}
	}
}

func TestTypesAreASCIIAndCaptionsNoMacros(t *testing.T) {
	document := corpus.Document{ID: "d", Text: "a b", Spans: []corpus.Span{{End: 1, Label: "Größe"}, {Start: 2, End: 3, Label: "<5>"}}}
	path, _ := formattest.Save(t, "out", codec.Options{}, document)
	formattest.Contains(t, formattest.Content(t, path+"/annotation.conf"), "\nGr_xF6__xDF_e\n")
	formattest.Contains(t, formattest.Content(t, path+"/visual.conf"), "Gr_xF6__xDF_e | Größe\n", "| ＜5＞\n", "!<")
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `d "a b" 0-1:Größe 2-3:<5>`)

	document = formattest.Load(t, neck(t, "", "annotation.conf", "[entities]\n部位\n"))[0]
	path, _ = formattest.Save(t, "out", codec.Options{}, formattest.Rerun(document, formattest.Suggestion(0, 4, "部位")))
	formattest.Contains(t, formattest.Content(t, path+"/d.ann"), "T1\t部位 0 4")
}

func TestDecisionsInBrat(t *testing.T) {
	document := corpus.Document{ID: "d", Text: "a b c", Spans: []corpus.Span{formattest.Suggestion(0, 1, "A"), formattest.Suggestion(2, 3, "B")}}
	path, _ := formattest.Save(t, "out", codec.Options{}, document)
	formattest.Contains(t, formattest.Content(t, path+"/annotation.conf"), "\nPostil_checked\n")
	edit := func(from, to string) corpus.Document {
		if err := os.WriteFile(path+"/d.ann", []byte(strings.Replace(formattest.Content(t, path+"/d.ann"), from, to, 1)), 0o666); err != nil {
			t.Fatal(err)
		}
		return formattest.Load(t, path+"/d.ann")[0]
	}
	document = edit("T1\tA 0 1\ta\n", "")
	formattest.Equal(t, fmt.Sprint(document.Rejected, document.Checked, document.HasSuggestions()), "[{0 1 A}] false true")
	path, _ = formattest.Save(t, "out", codec.Options{}, edit("T2\t", "T7\tPostil_checked 4 5\tc\nT2\t"))
	formattest.Equal(t, formattest.Content(t, path+"/d.ann"), "T7\tPostil_checked 4 5\tc\nT2\tB 2 3\tb\n")
	document = formattest.Load(t, path)[0]
	formattest.Equal(t, fmt.Sprint(document.Rejected, document.Checked, len(document.Spans)), "[{0 1 A}] true 1")
}
