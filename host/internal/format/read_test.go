package format_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/format/openie"
)

const sharedFormats = "../../../../shared/data/formats/"

func TestOutputsThatAreRefused(t *testing.T) {
	formattest.Contains(t, fmt.Sprint(format.Write(t.Context(), "a.oie", codec.Options{}, corpus.Of(nil))), "read only")
	formattest.Contains(t, fmt.Sprint(format.Write(t.Context(), "a", codec.Options{Format: "xls"}, corpus.Of(nil))), "unknown format")
	formattest.Contains(t, fmt.Sprint(format.Write(t.Context(), t.TempDir()+"/a.txt", codec.Options{}, corpus.Of([]corpus.Document{{ID: "d"}}))), "--output-format")
	formattest.Contains(t, fmt.Sprint(format.Write(t.Context(), t.TempDir()+"/a.csv", codec.Options{}, corpus.Of([]corpus.Document{{Spans: []corpus.Span{{End: 1}}}}))), "ends past the text")
}

func taskWith(value string) string {
	return `[{"id":7,"data":{"note":` + formattest.Fever + `},"annotations":[{"result":[{"id":"a","type":"labels","from_name":"ner","to_name":"t","value":` + value + `}]}]}]`
}

type sample struct {
	files []string
	want  string
}

// samples are ordinary files of each format.
func samples() []sample {
	return []sample{
		{[]string{"a.jsonl", `{"id":"d","text":` + formattest.Fever + `,"spans":[{"start":2,"end":7,"label":"F"}]}`}, `d ` + formattest.Fever + ` 2-7:F`},
		{[]string{"a.jsonl", `{"text":"one\r\nFever","spans":[{"start":5.0,"end":"10","label":3}]}` + "\r\n\r\n" + `{"text":""}`}, `1 "one\r\nFever" 5-10:3 | 2 ""`},
		{[]string{"a.json", "[\n {\n \"id\": 4, \"text\": \"a\", \"spans\": null\n }\n]"}, `4 "a"`},
		{[]string{"a.jsonl", `{"text":"abc","label":[[0,2,"A"],[0,2,"A"],[0,3,"A"],[1,3,"B"],[0,2,"B"],[0,2,"A"]]}`}, `1 "abc" 0-2:A 0-2:B 0-3:A 1-3:B`},
		{[]string{"a.jsonl", `{"text":` + formattest.Fever + `,"label":[[3,8,"F"]]}`}, `1 ` + formattest.Fever + ` 2-7:F`},
		{[]string{"a.jsonl", `{"text":` + formattest.Fever + `,"labels":[[2,7,"F"]]}`}, `1 ` + formattest.Fever + ` 2-7:F`},
		{[]string{"a.jsonl", `{"data":"ab","entities":[{"id":1,"start_offset":0,"end_offset":1,"label":"A"}]}`}, `1 "ab" 0-1:A`},
		{[]string{"a.jsonl", `{"text":"ab","label":["positive"]}`}, `1 "ab" [positive]`},
		{[]string{"a.jsonl", `{"text":"ab","spans":[{"start":0,"end":1,"label":"A"}],"answer":"reject"}`}, `1 "ab"`},
		{[]string{"a.json", taskWith(`{"start":2,"end":7,"text":"Fever","labels":["F","G"]}`)}, `7 ` + formattest.Fever + ` 2-7:F 2-7:G`},
		{[]string{"a.json", taskWith(`{"start":3,"end":8,"text":"Fever","labels":["F"]}`)}, `7 ` + formattest.Fever + ` 2-7:F`},
		{[]string{"a.json", `[{"id":1,"text":"a b","label":[{"start":2,"end":3,"text":"b","labels":["B"]}]}]`}, `1 "a b" 2-3:B`},
		{[]string{"d.txt", "🙂 Fever again", "d.ann", "T1\tF 2 7\tFever\n"}, `d ` + formattest.Fever + ` 2-7:F`},
		{[]string{"d.txt", "🙂 Fever again", "d.ann", "T1\tF 3 8\tFever\r\n"}, `d ` + formattest.Fever + ` 2-7:F`},
		{[]string{"d.txt", "one\r\nFever", "d.ann", "T1\tF 5 10\tFever\n", "sub/e.txt", "x"}, `d "one\r\nFever" 5-10:F | sub/e "x"`},
		{[]string{"d.txt", "one\r\nFever", "d.ann", "T1\tF 4 9\tFever\n"}, `d "one\r\nFever" 5-10:F`},
		{[]string{"a.txt", "9|t|🙂 Fever\n9|a|again\n9\t2\t7\tFever\tDisease\tD1|D2\n9\t8\t13\tagain\tTime\t-1\n9\tCID\tD1\tD2\n"}, `9 ` + formattest.Fever + ` 2-7:D1 2-7:D2 8-13:Time`},
		{[]string{"a.txt", "🙂 X O\nFever X B-F\nagain X O\n\nNew X I-P\nYork X I-P\nRome X S-P\n"}, `1 ` + formattest.Fever + ` 2-7:F | 2 "New York Rome" 0-8:P 9-13:P`},
		{[]string{"a.conll", "-DOCSTART- O\n\n# a comment\na\tB-A\n\n#\tI-A\n"}, `1 "a\n#" 0-1:A 2-3:A`},
		{[]string{"a.txt", "# O\na B-A\n"}, `1 "# a" 2-3:A`},
		{[]string{"a.csv", "id,text,start,end,label\nd,🙂 Fever again,2,7,F\ne,x,,,\nd,,8,13,T\n"}, `d ` + formattest.Fever + ` 2-7:F 8-13:T | e "x"`},
		{[]string{"a.csv", "Coded in May\n\nSentence;Code\nit hurts;Pain\nfine;\nit hurts;Mood\n"}, `1 "it hurts" 0-8:Mood 0-8:Pain | 2 "fine"`},
		{[]string{"a.tsv", "Document name\tCode\tBeginning\tEnd\tSegment\nd\tA\t3\t3\tone\nd\tB\t9\t9\ttwo\n"}, `d "one\n\ntwo" 0-3:A 5-8:B`},
		{[]string{"a.csv", "id, text, start, end, label\nd, a b, 2, 3, A\n"}, `d "a b" 2-3:A`},
		{[]string{"a.txt", "9|t|a\r9|a|b\r9\t2\t3\tb\tT\tD\r"}, `9 "a b" 2-3:D`},
		{[]string{"a.csv", "text,quote,label\nagain a gain,gain,G\n"}, `1 "again a gain" 8-12:G`},
		{[]string{"a b.txt", "Some text.\nO\n"}, `a b "Some text.\nO\n"`},
		{[]string{"b.txt", "two", "a.TXT", "one", ".hidden.txt", "", "README.md", ""}, `a "one" | b "two"`},
		{[]string{"a.jsonl", `{"text":"one"}`, "b.jsonl", `{"text":"two"}`}, `1 "one" | 2 "two"`},
		{[]string{"a.txt", "Al met Bo .\t0.9\tmet\tAl\tBo\nAl met Bo .\t1\tis\tBo\tmet\n"}, `1 "Al met Bo ." 0-11:(Al; met; Bo) 0-11:(Bo; is; met)`},
		{[]string{"a.txt", "\"Al, too, met Bo\",0.9,met,Al,Bo\n"}, `1 "Al, too, met Bo" 0-15:(Al; met; Bo)`},
		{[]string{"a.oie", "Al met Bo;0,9;met;Al;Bo\n"}, `1 "Al met Bo" 0-9:(Al; met; Bo)`},
		{[]string{"a.txt", "subject,relation,object,sentence\nAl,met,Bo,Al met Bo\n"}, `1 "Al met Bo" 0-9:(Al; met; Bo)`},
		{[]string{"a.txt", "We paid 1,000, so, in all, less"}, `a "We paid 1,000, so, in all, less"`},
		{[]string{"a.txt", "It was high, 0.9, and, so, good"}, `a "It was high, 0.9, and, so, good"`},
		{[]string{"a.txt", "Learn word, sentence, subject, predicate\nSo, go."}, `a "Learn word, sentence, subject, predicate\nSo, go."`},
		{[]string{"a.tsv", "text\tstars\twho\twhen\twhere\nnot bad\t1\tAl\tMay\tRome\n"}, `1 "not bad"`},
		{[]string{"a.csv", "```csv\nid,text\nd,one\n```\n"}, `d "one"`},
		{[]string{"a.txt", "9|t|A. \n9|a|It hurts.\n9\t3\t12\tIt hurts.\tT\tD\n"}, `9 "A.  It hurts." 4-13:D`},
		{[]string{"a.tsv", "Triples\nSubject\tRelation\tObject\tSentence\nAl\tmet\tBo\tAl met Bo\n"}, `1 "Al met Bo" 0-9:(Al; met; Bo)`},
		{[]string{"a.tsv", "Triples\t\t\n\"Al met Bo\"\t\"0,9\"\t\"met\"\t\"Al\"\t\"Bo\"\n"}, `1 "Al met Bo" 0-9:(Al; met; Bo)`},
		{[]string{"a.json", `{"docId":"d","sentences":[{"tokens":[{"word":"🙂","characterOffsetBegin":0}]},{"openie":[{"subject":"Al","relation":"is","object":"in"}],` +
			`"tokens":[{"word":"Al","characterOffsetBegin":3},{"word":"-LRB-","originalText":"(","before":"\n","after":" "}]}]}`}, `d "🙂 Al\n( " 2-6:(Al; is; in)`},
	}
}

func TestSamples(t *testing.T) {
	for _, s := range samples() {
		formattest.Equal(t, formattest.Show(formattest.Load(t, formattest.Put(t, s.files...))), s.want)
		for i := 1; i < len(s.files); i += 2 {
			s.files[i] = "\ufeff" + s.files[i]
		}
		formattest.Equal(t, formattest.Show(formattest.Load(t, formattest.Put(t, s.files...))), s.want)
	}
}

func TestFaults(t *testing.T) {
	for _, s := range []sample{
		{[]string{"a.jsonl", "{\"text\":\"a\"}\n\n{\"text\":\"caf\xe9\"}"}, "a.jsonl:3: byte 0xE9 is not UTF-8: name the file's encoding, as in --encoding "},
		{[]string{"d.txt", "a\ncaf\xe9", "d.ann", ""}, "d.txt:2: byte 0xE9"},
		{[]string{"a.jsonl", `{"id":"d","text":"🙂","spans":[{"start":0,"end":2}]}`}, `a.jsonl:1: document "d": the span 0..2 ends past the text`},
		{[]string{"a.jsonl", `{"text":"ab","spans":[{"start":1,"end":1}]}`}, "does not end after its start"},
		{[]string{"a.jsonl", `{"text":"ab","spans":[{"end":1}]}`}, `lacks its "start"`},
		{[]string{"a.jsonl", `{"text":"ab","spans":[{"start":0.5,"end":1}]}`}, `spans/0/start: "0.5" is not a whole number`},
		{[]string{"a.jsonl", "{\"id\":1,\"text\":\"a\"}\n{\"id\":\"1\",\"text\":\"b\"}"}, `a.jsonl:2: document "1": two documents have this id`},
		{[]string{"a.jsonl", "{\"text\":\"a\"}\n{\"text\":\"b\"\n{\"text\":\"c\"}"}, "a.jsonl:2: bad JSON"},
		{[]string{"a.json", "[{\n\"text\":\n\"a\",\n,}]"}, "a.json:4: bad JSON"},
		{[]string{"a.json", `[{"text":"a"}`}, "cut short"},
		{[]string{"a.jsonl", `{"body":"a"}`}, "--text-column"},
		{[]string{"a.jsonl", `{"text":7}`}, "text: it cannot be a number"},
		{[]string{"a.jsonl", `{"text":"a","m":` + strings.Repeat("[", 10_001)}, "max depth"},
		{[]string{"a.json", `[{"data":{"a":"x","b":"y"}}]`}, "any of a, b"},
		{[]string{"d.txt", "neck", "d.ann", "\nT1\tA 0 9\tneck"}, "d.ann:2: the span 0..9 ends past the text"},
		{[]string{"d.txt", "the neck", "d.ann", "T1\tA 0 4\tneck"}, "has the text been changed?"},
		{[]string{"d.txt", "neck", "d.ann", "T1 A 0 4 neck"}, "d.ann:1: not a line of brat"},
		{[]string{"d.txt", "neck", "e.ann", ""}, "e.txt, is missing"},
		{[]string{"a.pubtator", "1|t|a\n2\t0\t1\ta\tT\tD"}, "a.pubtator:2: the line's id is not 1"},
		{[]string{"a.conll", "a NN\n"}, "--label-column"},
		{[]string{"a.csv", "id,text\nd,one\nd,two\n"}, `a.csv:3: two documents have the id "d"`},
		{[]string{"a.csv", "one,A\ntwo,B\n"}, "found no header"},
		{[]string{"a.csv", "text,label\none, two,B\n"}, "more cells than the header"},
		{[]string{"a.csv", "text,passage,label\na a,a,A\n"}, "more than once"},
		{[]string{"a.json", `{"sentences":[{"tokens":[{"word":"a","characterOffsetBegin":65537}]}]}`}, "limit of 65536"},
		{[]string{"a.oie", fmt.Sprintf(`{"sentences":[{"openie":[],"tokens":[{"word":"a","characterOffsetBegin":%d}]}]}`, openie.MaxTokenGap+1)}, "limit of 65536 characters"},
		{[]string{"a.oie", "Al met Bo\tn/a\tmet\tAl\tBo\nBo met Al\t1\tmet\tBo\tAl\n"}, `a.oie:1: the confidence is "n/a"`},
		{[]string{"a.oie", "sentence\tscore\trelation\tsubject\nAl ran\tNaN\tran\tAl\n"}, `a.oie:2: the confidence is "NaN"`},
		{[]string{"a.oie", "\t1\tmet\tAl\tBo\n"}, "a.oie:1: expected a sentence"},
		{[]string{"a.odt", "PK"}, "unknown kind of file"},
		{[]string{"a.png", "", "b.png", ""}, "holds no documents"},
	} {
		_, err := corpus.Collect(format.Read(formattest.Put(t, s.files...), codec.Options{}))
		formattest.Contains(t, fmt.Sprint(err), s.want)
	}
}

func TestOptions(t *testing.T) {
	for _, c := range []struct {
		options codec.Options
		sample
	}{
		{codec.Options{Encoding: "windows-1252"}, sample{[]string{"d.txt", "caf\xe9 x", "d.ann", "T1\tA 0 4\tcaf\xe9"}, `d "café x" 0-4:A`}},
		{codec.Options{TextColumn: "body"}, sample{[]string{"a.jsonl", `{"body":"a"}`}, `1 "a"`}},
		{codec.Options{TextColumn: "Reply", LabelColumn: "Mood"}, sample{[]string{"a.csv", "text,reply,label,mood\na,b,c,d"}, `1 "b" 0-1:d`}},
		{codec.Options{LabelColumn: "2"}, sample{[]string{"a.bio", "a B-A B-B"}, `1 "a" 0-1:A`}},
		{codec.Options{LabelFrom: "type"}, sample{[]string{"a.txt", "9|t|a\n9\t0\t1\ta\tDisease\tD1\n"}, `9 "a" 0-1:Disease`}},
		{codec.Options{Format: "openie", LabelFrom: "type"}, sample{[]string{"a.txt", "Al ran\tran\tAl\n"}, `1 "Al ran" 0-6:ran`}},
		{codec.Options{Format: "text"}, sample{[]string{"a.txt", "9|t|a"}, `a "9|t|a"`}},
	} {
		formattest.Equal(t, formattest.Show(formattest.Collect(t, format.Read(formattest.Put(t, c.files...), c.options))), c.want)
	}
}

func TestFilesOfOtherTools(t *testing.T) {
	if _, err := os.Stat(sharedFormats); err != nil {
		t.Skip("no shared data")
	}
	for name, want := range map[string][2]int{
		"brat": {3, 42}, "conll/annoctr.bio": {1, 30}, "conll/doccano.conll": {2, 2},
		"doccano/admin.jsonl": {454, 444}, "doccano/relation_extraction.jsonl": {1, 4},
		"labelstudio/annotated_task.json": {1, 1}, "labelstudio/tasks.json": {1, 1},
		"openie/stanford_propbank_test.txt": {177, 895}, "prodigy/emerson_annotated_text.jsonl": {30, 30},
		"pubtator/CDR_sample.txt": {50, 929}, "pubtator/NCBIdevelopset_corpus.txt": {100, 811},
	} {
		var got [2]int
		for _, document := range formattest.Load(t, sharedFormats+name) {
			got = [2]int{got[0] + 1, got[1] + len(document.Spans)}
		}
		if got != want {
			t.Errorf("%s: got %v documents and spans, want %v", name, got, want)
		}
	}
	for name, inner := range map[string][]string{
		"brat":                    {"/discontinuous.ann", "/normalisation.ann", "/normalisation.txt"},
		"conll/annoctr.bio":       {""},
		"pubtator/CDR_sample.txt": {""},
	} {
		path, log := formattest.Save(t, strings.ReplaceAll(name, "/", "-"), codec.Options{}, formattest.Load(t, sharedFormats+name)...)
		for file := range slices.Values(inner) {
			formattest.Equal(t, log+formattest.Content(t, path+file), formattest.Content(t, sharedFormats+name+file))
		}
	}
}

func TestParseJSONRecommendsNoOption(t *testing.T) {
	_, err := format.ParseJSON([]byte(`{"body":"a"}`))
	formattest.Equal(t, fmt.Sprint(err), `the document has no "text"`)
}
