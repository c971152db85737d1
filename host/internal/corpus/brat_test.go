package corpus

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const linked = "T1\tSite 0 4\tneck\nT2\tSign 14 18\tpain\nT3\tSign 14 18\tpain\nA1\tSide T1 left\n" +
	"N1\tReference T2 MESH:D1\tPain\nR1\tOf Arg1:T3 Arg2:T1\n#1\tAnnotatorNotes T2\tmild\n"

func neck(t *testing.T, ann string, more ...string) string {
	return put(t, append([]string{"d.txt", "neck and back pain", "d.ann", ann}, more...)...)
}

func TestBratKeepsGaps(t *testing.T) {
	const line = "T1\tPain 0 4;14 18\tneck pain\n"
	native, _ := save(t, "a.jsonl", Options{}, load(t, neck(t, line))...)
	path, log := save(t, "out", Options{}, load(t, native)...)
	equal(t, log+content(t, path+"/d.ann"), line)
	_, log = save(t, "a.csv", Options{}, load(t, native)...)
	contains(t, log, "cannot hold gaps in spans")
}

func TestBratKeepsCRLF(t *testing.T) {
	path, _ := save(t, "out", Options{}, Document{ID: "d", Text: "one\r\nFever", Spans: []Span{{Start: 5, End: 10, Label: "F"}, {Start: 0, End: 10, Label: "A"}}})
	equal(t, content(t, path+"/d.txt")+content(t, path+"/d.ann"), "one\r\nFeverT1\tF 5 10\tFever\nT2\tA 0 3;5 10\tone Fever\n")
}

func TestBratKeepsWhatATargetHolds(t *testing.T) {
	conf := "[entities]\nSite\n\tSign\n\n[relations]\nOf\tArg1:Sign, Arg2:Site\n[events]\n[attributes]\n"
	document := load(t, neck(t, linked, "annotation.conf", conf))[0]
	path, log := save(t, "out", Options{}, again(document, suggestion(9, 13, "MESH:D 2")))
	equal(t, log+content(t, path+"/d.ann"), strings.NewReplacer("T3\tSign 14 18\tpain\n", "", "T3 Arg2:T1", "T2 Arg2:T1\t").Replace(linked)+
		"T4\tMESH_x3A_D_x20_2 9 13\tback\n#2\tAnnotatorNotes T4\tPostil suggests \"MESH:D 2\" (0.5) at 9-13\n")
	equal(t, content(t, path+"/annotation.conf"), strings.Replace(conf, "Sign\n", "Sign\nMESH_x3A_D_x20_2\n", 1))
	contains(t, content(t, path+"/visual.conf"), "MESH_x3A_D_x20_2 | MESH:D 2\n")
}

func TestBratGivenPlacesKeepRelationsAndNothingStale(t *testing.T) {
	path, log := save(t, "out", Options{}, given(load(t, neck(t, linked))[0], "Part", "Ache"))
	contains(t, content(t, path+"/d.ann"), "T1\tPart 0 4", "T2\tAche 14 18", "R1\tOf Arg1:T2 Arg2:T1", "!Site", "!Sign", "!MESH", "!left", "!mild")
	contains(t, content(t, path+"/annotation.conf"), "Of\tArg1:<ANY>, Arg2:<ANY>")
	contains(t, log, "a label that has been replaced: left_out=3")
	equal(t, show(load(t, path)), `d "neck and back pain" 0-4:Part? 14-18:Ache?`)
}

func TestBratNormalisations(t *testing.T) {
	byID := Options{LabelFrom: "id"}
	documents := collect(t, Read(neck(t, linked), byID))
	equal(t, show(documents), `d "neck and back pain" 0-4: 14-18: 14-18:MESH:D1`)
	document := given(documents[0], "D7", "MESH:D9")
	document.Spans[1].Name = "Ache"
	path, _ := save(t, "out", byID, document)
	contains(t, content(t, path+"/d.ann"), "T1\tSite 0 4", "A1\tSide T1 left", "Reference T1 Postil:D7\t\n", " MESH:D9\tAche\n", "!MESH:D1")
	equal(t, show(collect(t, Read(path, byID))), `d "neck and back pain" 0-4:D7? 14-18:MESH:D9?`)
}

func TestWhatAPersonTouchesInBratIsTheirs(t *testing.T) {
	document := Document{ID: "d", Text: "a b c d e f gh"}
	for i := range 7 {
		document.Spans = append(document.Spans, suggestion(2*i, 2*i+1, "S"))
	}
	path, _ := save(t, "out", Options{}, document)
	edited := strings.NewReplacer(
		"T2\tS", "T2\tOther", "T3\tS 4 5\tc\n", "", "at 6-7", "at 6-7 yes", "#5\t", "A1\tSure T5\n#5\t", "12 13\tg", "12 14\tgh",
		"#6\tAnnotatorNotes T6\tPostil suggests \"S\" (0.5) at 10-11\n", "",
	).Replace(content(t, path+"/d.ann"))
	path = put(t, "d.txt", document.Text, "d.ann", edited)
	const theirs = ` 2-3:Other 6-7:S 8-9:S 10-11:S 12-14:S`
	equal(t, show(load(t, path)), `d "a b c d e f gh" 0-1:S?`+theirs)
	equal(t, show(collect(t, ReadReviewed(path, Options{}))), `d "a b c d e f gh" 0-1:S`+theirs)
	second, _ := save(t, "out", Options{}, again(load(t, path)[0], suggestion(4, 5, "New")))
	equal(t, show(load(t, second)), `d "a b c d e f gh"`+strings.Replace(theirs, " 6-7", " 4-5:New? 6-7", 1))
}

func TestIDsStayInsideTheFolder(t *testing.T) {
	documents := []Document{{ID: "../x"}, {ID: "/etc/x"}, {ID: ".."}, {ID: `C:\x`}}
	path, _ := save(t, "out", Options{}, documents...)
	beside, _ := os.ReadDir(filepath.Dir(path))
	inside, _ := filepath.Glob(path + "/*.txt")
	if len(beside) != 1 || len(inside) != len(documents) {
		t.Errorf("wrote %v and %v", beside, inside)
	}
	equal(t, show(plain(load(t, path))), show(plain(documents)))
}
