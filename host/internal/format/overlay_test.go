package format_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

// written returns the warnings and all the files that writing documents gives.
func written(t *testing.T, name string, documents ...corpus.Document) string {
	t.Helper()
	path, all := formattest.Save(t, "out", codec.Options{Format: name}, documents...)
	all = regexp.MustCompile(`(?m)^\S+`).ReplaceAllString(all, "") // the times
	if !codec.IsFolder(path) {
		return all + formattest.Content(t, path)
	}
	names, _ := codec.ListFiles(path)
	for _, name := range names {
		all += name + "\n" + formattest.Content(t, filepath.Join(path, name))
	}
	return all
}

func richSamples() [][]string {
	return [][]string{
		{"a.jsonl", `{"id":"d","text":"a b","ward":"\u00e9<","spans":[{"start":0,"end":1,"label":"A","by":"Al"},{"start":2,"end":3,"label":"B","suggested":true,"id":4,"by":"x"}]}`},
		{"a.jsonl", `{"id":"d","text":"a b","entities":[{"id":5,"start_offset":0,"end_offset":1,"label":"A"},{"id":8,"start_offset":2,"end_offset":3,"label":"B"}],"relations":[{"from_id":5,"to_id":8}]}`},
		{"a.json", `[{"id":3,"project":2,"data":{"id":"d","body":"a b","n":1},"predictions":[{"result":[]}],"annotations":[{"by":1,"result":[` +
			`{"id":"r","type":"labels","from_name":"f","to_name":"t","value":{"start":0,"end":1,"labels":["A"]}},{"type":"relation","from_id":"r","to_id":"r"}]}]}]`},
		{"d.txt", "a b", "e.txt", "c", "annotation.conf", "[entities]\nOld\n", "d.ann", "T4\tA 0 1\ta\nT7\tB 2 3\tb\nR1\tOf Arg1:T4 Arg2:T7\nN1\tReference T4 M:1\tx\nN2\tReference T7 M:2\ty\n"},
		{"a.pubtator", "d|t|a\nd|a|b\nd\t0\t1\ta\tSign\tD1|D2\nd\tCID\tD1\tD2\n"},
		{"a.conll", "# note\na X B-A\nb Y O\n"},
		{"a.csv", "id,text,passage,label,ward,by\nd,a b,a,A,7,Al\nd,a b,b,B,7,Bo\n"},
	}
}

func TestAReviewHasTheFieldsOfBothFiles(t *testing.T) {
	rich := richSamples()
	for _, c := range []struct {
		review, target []string
		format         string
		want           []string
	}{
		{rich[0], []string{"a.jsonl", `{"id":9,"text":"a b","ward":1,"bed":2}`}, "jsonl", []string{`{"id":9,`, `"by":"Al"`, `"ward":"\u00e9<","bed":2`}},
		{rich[3], rich[0], "jsonl", []string{`"ward"`, "cannot hold relations"}},
		{rich[3], rich[4], "pubtator", []string{"d\tCID\tD1\tD2", "d\t2\t3\tb\tConcept\tB"}},
		{rich[3], rich[4], "brat", []string{"R1\tOf Arg1:T4 Arg2:T7"}},
		{rich[3], []string{"x.txt", "a b"}, "brat", []string{"x.ann\n", "R1\tOf", "!d.ann"}},
		{rich[3], []string{"a.pubtator", "d|t|a  b\nd\tCID\tD1\tD2\n"}, "pubtator", []string{"d|t|a  b\n", "d\t3\t4\tb\t", "CID", "relations: left_out=1"}},
		{rich[6], []string{"a.csv", "id,text,ward,bed\nd,a b,1,2\n"}, "csv", []string{"ward,by,bed,", ",7,Al,2,", ",7,Bo,2,", "!WARN"}},
		{rich[5], []string{"a.conll", "c O\n"}, "conll", []string{"!a X B-A", "c O"}},
		{rich[2], []string{"a.json", `[{"data":{"id":"x","text":"a b"}}]`}, "labelstudio", []string{`"id":"x"`, "records of a task"}},
	} {
		review := formattest.Collect(t, format.ReadReviewed(formattest.Put(t, c.review...), codec.Options{}))[0]
		formattest.Contains(t, written(t, c.format, review.Over(formattest.Load(t, formattest.Put(t, c.target...))[0])), c.want...)
	}
	project, _ := formattest.Save(t, "a.qdpx", codec.Options{}, corpus.Document{ID: "d", Text: "a b"})
	document := formattest.Load(t, project)[0]
	formattest.Contains(t, written(t, "qdpx", document.Over(document)), "!WARN")
	other, _ := formattest.Save(t, "b.qdpx", codec.Options{}, corpus.Document{ID: "e", Text: "c"})
	formattest.Contains(t, written(t, "qdpx", document.Over(document), formattest.Load(t, other)[0]), "the rest of another REFI-QDA project")
}
