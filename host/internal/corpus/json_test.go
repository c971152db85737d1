package corpus

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
)

func TestNativeKeepsMetadata(t *testing.T) {
	const line = `{"id":12,"text":"a b","spans":[{"start":0,"end":1,"label":"A","id":"s1","kb":"Q1"}],"meta":{"n":1.50,"s":"\u00e9"}}` + "\n"
	documents := load(t, put(t, "a.jsonl", line))
	path, log := save(t, "a.jsonl", Options{}, documents...)
	equal(t, log+content(t, path), line)
	path, _ = save(t, "a.jsonl", Options{}, given(documents[0], "B"))
	contains(t, content(t, path), `"id":"s1"`, `"meta"`, "!Q1")
	_, log = save(t, "out", Options{}, documents...)
	contains(t, log, "brat output cannot hold metadata")
}

func TestScoresAreWrittenShortest(t *testing.T) {
	for n := range 10_001 {
		for _, score := range []float32{float32(float64(n) / 1e4), float32(n) / 7} {
			equal(t, string(object{}.score(score)), strconv.FormatFloat(float64(score), 'f', -1, 32))
		}
	}
}

func TestRecordsShareNothing(t *testing.T) {
	lines := `{"id":"a","text":"a","spans":[{"start":0,"end":1,"label":"A","alternatives":[{"label":"B","score":1}],"n":1}],"n":1}` + "\n" +
		`{"id":"b","text":"b","spans":[{"start":0,"end":1,"label":"","alternatives":[{"label":"C","score":1}]}]}` + "\n"
	path, _ := save(t, "a.jsonl", Options{}, load(t, put(t, "a.jsonl", lines))...)
	equal(t, content(t, path), lines)
}

func TestProdigy(t *testing.T) {
	const task = `{"text":"a b","tokens":[{"start":0,"end":1},{"start":2,"end":3}],"spans":[{"start":0,"end":1,"label":"Old"}],` +
		`"relations":[{"head_span":{"start":0,"end":1,"label":"Old"}}],"answer":"accept","_timestamp":5}`
	document := load(t, put(t, "a.jsonl", task))[0]
	path, _ := save(t, "a.jsonl", Options{}, given(document, "New"))
	contains(t, content(t, path), `"head_span":{"start":0,"end":1,"label":"New"}`, "!Old")

	path, _ = save(t, "a.jsonl", Options{}, again(document, suggestion(2, 3, "B")))
	contains(t, content(t, path), `"token_start":1,"token_end":1`)
	equal(t, show(load(t, path)), `1 "a b" 0-1:Old 2-3:B?`)
	answered := strings.Replace(content(t, path), `"_timestamp":5`, `"_timestamp":6`, 1) + `{"text":"skipped","answer":"ignore"}`
	equal(t, show(collect(t, ReadReviewed(put(t, "a.jsonl", answered), Options{}))), `1 "a b" 0-1:Old 2-3:B`)
}

func TestDoccano(t *testing.T) {
	document := load(t, put(t, "a.jsonl", `{"id":3,"text":"🙂 Fever again","Comments":[],"entities":[`+
		`{"id":8,"label":"F","start_offset":3,"end_offset":8},{"id":9,"label":"T","start_offset":9,"end_offset":14}],`+
		`"relations":[{"id":1,"from_id":8,"to_id":9,"type":"when"}]}`))[0]
	path, log := save(t, "a.jsonl", Options{Format: "doccano"}, given(document, "G", "U"))
	contains(t, log+content(t, path), `{"id":8,"label":"G","start_offset":3,"end_offset":8}`, `"from_id":8,"to_id":9`, `"Comments":[]`, "!WARN")
	equal(t, show(load(t, put(t, "a.jsonl", strings.Replace(content(t, path), `"label":"G"`, `"label":"H"`, 1)))), `3 `+fever+` 2-7:H 8-13:U?`)
}

const annotatedTask = `{"id":7,"data":{"note":"a b c","n":1},"meta":{"ward":2},"annotations":[{"id":1,"result":[` +
	`{"id":"r1","type":"labels","from_name":"ner","to_name":"t","value":{"start":0,"end":1,"labels":["Old"]}},` +
	`{"id":"r2","type":"labels","from_name":"ner","to_name":"t","value":{"start":2,"end":3,"labels":["Old"]}},` +
	`{"type":"relation","from_id":"r1","to_id":"r2"},{"type":"choices","value":{"choices":["urgent"]}}]},` +
	`{"id":2,"was_cancelled":true,"result":[]}]}`

func TestLabelStudioKeepsAnnotations(t *testing.T) {
	document := load(t, put(t, "a.json", annotatedTask))[0]
	path, log := save(t, "a.json", Options{}, again(document, suggestion(4, 5, "C")))
	_, annotations, _ := strings.Cut(annotatedTask, `"annotations"`)
	contains(t, log+content(t, path), strings.TrimSuffix(annotations, "}"), `"data":{"note":"a b c","n":1}`, `"meta":{"ward":2}`, "!WARN",
		`"from_name":"ner","to_name":"t","type":"labels","value":{"start":4,"end":5,"text":"c","labels":["C"]}`)
	equal(t, show(load(t, path)), `7 "a b c" 0-1:Old 2-3:Old 4-5:C?`)
	equal(t, show(collect(t, ReadReviewed(path, Options{}))), `7 "a b c" 0-1:Old 2-3:Old`)

	path, _ = save(t, "a.json", Options{}, given(document, "A", "B"))
	contains(t, content(t, path), `"from_id":"r1","to_id":"r2"`, "urgent", "!Old")
	equal(t, show(load(t, path)), `7 "a b c" 0-1:A? 2-3:B?`)
}

func TestLabelStudioKeepsSpansReviewedElsewhere(t *testing.T) {
	document := load(t, put(t, "a.json", annotatedTask))[0]
	document.Spans = append(document.Spans, load(t, put(t, "a.json", strings.Replace(annotatedTask, "Old", "New", 1)))[0].Spans[0])
	path, _ := save(t, "a.json", Options{}, document)
	equal(t, show(load(t, path)), `7 "a b c" 0-1:New 0-1:Old 2-3:Old`)
}

func TestAnAnnotationSettlesThePrediction(t *testing.T) {
	path, _ := save(t, "a.json", Options{},
		Document{ID: "d", Text: "a b", Spans: []Span{suggestion(0, 1, "A"), suggestion(2, 3, "B")}},
		Document{ID: "e", Text: "c", Spans: []Span{suggestion(0, 1, "C")}})
	_, err := Collect(ReadReviewed(path, Options{}))
	contains(t, fmt.Sprint(err), "no reviewed document")

	path = put(t, "a.json", strings.Replace(content(t, path), `{"data"`, `{"id":51,"annotations":[{"result":[{"type":"labels","score":0.5,`+
		`"meta":{"text":["Postil suggests \"A\" (0.5) at 0-1"]},"value":{"start":0,"end":1,"labels":["A"]}}]}],"data"`, 1))
	equal(t, show(load(t, path)), `d "a b" 0-1:A | e "c" 0-1:C?`)
	equal(t, show(collect(t, ReadReviewed(path, Options{}))), `d "a b" 0-1:A`)
}

func TestLabelConfig(t *testing.T) {
	document := Document{ID: "d", Text: "a", Spans: []Span{{End: 1, Label: `<"A">`, Name: "First"}}}
	path, _ := save(t, "a.xml", Options{Format: "labelconfig"}, document)
	contains(t, content(t, path), `<Label value="&lt;&#34;A&#34;&gt;" hint="First"/>`)
	config, err := readLabelConfig(path)
	equal(t, fmt.Sprint(config, err), "{label text text} <nil>")

	mine := put(t, "a.xml", `<View><Text name="h" value="$title"/><Choices name="c" toName="t"/><View><Labels name="ner" toName="t"/></View><Text name="t" value="$body"/></View>`)
	path, _ = save(t, "a.json", Options{LabelConfig: mine}, document)
	contains(t, content(t, path), `"body":"a"`, `"from_name":"ner","to_name":"t"`)
}

func benchmarkDocument() Document {
	document := Document{ID: "d", Text: strings.Repeat("The supplier shall deliver the goods to the buyer’s premises within thirty days of an order.\n", 200)}
	for i := range 200 {
		span := suggestion(90*i, 90*i+80, "d123:45678")
		for j := range 9 {
			span.Alternatives = append(span.Alternatives, Alternative{Label: "d321:87654", Score: float32(j*i) / 10_000})
		}
		document.Spans = append(document.Spans, span)
	}
	return document
}

func BenchmarkWriteNative(b *testing.B) {
	var line []byte
	for document := benchmarkDocument(); b.Loop(); b.SetBytes(int64(len(line))) {
		line = AppendJSON(line[:0], document)
		_, _ = io.Discard.Write(line)
	}
}
