package jsonl_test

import (
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/format/jsonl"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

func TestNativeKeepsMetadata(t *testing.T) {
	const line = `{"id":12,"text":"a b","spans":[{"start":0,"end":1,"label":"A","id":"s1","kb":"Q1"}],"meta":{"n":1.50,"s":"\u00e9"}}` + "\n"
	documents := formattest.Load(t, formattest.Put(t, "a.jsonl", line))
	path, log := formattest.Save(t, "a.jsonl", codec.Options{}, documents...)
	formattest.Equal(t, log+formattest.Content(t, path), line)
	path, _ = formattest.Save(t, "a.jsonl", codec.Options{}, formattest.Relabel(documents[0], "B"))
	formattest.Contains(t, formattest.Content(t, path), `"id":"s1"`, `"meta"`, "!Q1")
	_, log = formattest.Save(t, "out", codec.Options{}, documents...)
	formattest.Contains(t, log, "brat output cannot hold metadata")
}

func TestScoresAreWrittenShortest(t *testing.T) {
	for n := range 10_001 {
		for _, score := range []float32{float32(float64(n) / 1e4), float32(n) / 7} {
			formattest.Equal(t, string(rawjson.Builder{}.Float(score)), strconv.FormatFloat(float64(score), 'f', -1, 32))
		}
	}
}

func TestRecordsShareNothing(t *testing.T) {
	lines := `{"id":"a","text":"a","spans":[{"start":0,"end":1,"label":"A","alternatives":[{"label":"B","score":1}],"n":1}],"n":1}` + "\n" +
		`{"id":"b","text":"b","spans":[{"start":0,"end":1,"label":"","alternatives":[{"label":"C","score":1}]}]}` + "\n"
	path, _ := formattest.Save(t, "a.jsonl", codec.Options{}, formattest.Load(t, formattest.Put(t, "a.jsonl", lines))...)
	formattest.Equal(t, formattest.Content(t, path), lines)
}

func TestProdigy(t *testing.T) {
	const task = `{"text":"a b","tokens":[{"start":0,"end":1},{"start":2,"end":3}],"spans":[{"start":0,"end":1,"label":"Old"}],` +
		`"relations":[{"head_span":{"start":0,"end":1,"label":"Old"}}],"answer":"accept","_timestamp":5}`
	document := formattest.Load(t, formattest.Put(t, "a.jsonl", task))[0]
	path, _ := formattest.Save(t, "a.jsonl", codec.Options{}, formattest.Relabel(document, "New"))
	formattest.Contains(t, formattest.Content(t, path), `"head_span":{"start":0,"end":1,"label":"New"}`, "!Old")

	path, _ = formattest.Save(t, "a.jsonl", codec.Options{}, formattest.Rerun(document, formattest.Suggestion(2, 3, "B")))
	formattest.Contains(t, formattest.Content(t, path), `"token_start":1,"token_end":1`)
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `1 "a b" 0-1:Old 2-3:B?`)
	answered := strings.Replace(formattest.Content(t, path), `"_timestamp":5`, `"_timestamp":6`, 1) + `{"text":"skipped","answer":"ignore"}`
	formattest.Equal(t, formattest.Show(formattest.Collect(t, format.ReadReviewed(formattest.Put(t, "a.jsonl", answered), codec.Options{}))), `1 "a b" 0-1:Old 2-3:B`)
}

func benchmarkDocument() corpus.Document {
	document := corpus.Document{ID: "d", Text: strings.Repeat("The supplier shall deliver the goods to the buyer’s premises within thirty days of an order.\n", 200)}
	for i := range 200 {
		span := formattest.Suggestion(90*i, 90*i+80, "d123:45678")
		for j := range 9 {
			span.Alternatives = append(span.Alternatives, corpus.Alternative{Label: "d321:87654", Score: float32(j*i) / 10_000})
		}
		document.Spans = append(document.Spans, span)
	}
	return document
}

func BenchmarkWriteNative(b *testing.B) {
	var line []byte
	for document := benchmarkDocument(); b.Loop(); b.SetBytes(int64(len(line))) {
		line = jsonl.Append(line[:0], document)
		_, _ = io.Discard.Write(line)
	}
}

func parse(t *testing.T, record string) corpus.Document {
	t.Helper()
	document, err := format.ParseJSON([]byte(record))
	if err != nil {
		t.Fatal(err)
	}
	return document
}

func TestNativeDecisionsAndLabels(t *testing.T) {
	const line = `{"id":"d","text":"a b","spans":[],"document_labels":[{"label":"C"},{"label":"E","score":0.5,"suggested":true}],` +
		`"rejected":[{"label":"D"},{"start":2,"end":3,"label":"B"}],"checked":"by Al"}` + "\n"
	formattest.Equal(t, string(jsonl.Append(nil, parse(t, line))), line)
	checked := parse(t, strings.Replace(line, `"by Al"`, "true", 1))
	formattest.Contains(t, string(jsonl.Append(nil, checked)), `[{"label":"C"},{"label":"E"}]`, `"checked":true`)
}

func TestAnEditedSuggestionIsAPersonsThoughItKeepsItsMark(t *testing.T) {
	document := corpus.Document{ID: "d", Text: "ab cd ef"}.WithSuggestions([]corpus.Span{
		formattest.Suggestion(0, 2, "A"), formattest.Suggestion(3, 5, "B"), formattest.Suggestion(6, 8, "C"),
	}, nil)
	edited := parse(t, strings.NewReplacer(`"label":"A"`, `"label":"Mine"`, `"start":3`, `"start":4`).Replace(string(jsonl.Append(nil, document))))
	formattest.Equal(t, formattest.Show([]corpus.Document{edited})+fmt.Sprint(edited.Rejected), `d "ab cd ef" 0-2:Mine 4-5:B 6-8:C?[{0 2 A} {3 5 B}]`)
}

func TestProdigysAnswers(t *testing.T) {
	const span = `"text":"a b","spans":[{"start":0,"end":1,"label":"A"}]`
	for task, want := range map[string]string{
		`{` + span + `,"answer":"accept"}`:                                     "true [] []",
		`{` + span + `,"answer":"accept","_view_id":"ner"}`:                    "false [] []",
		`{` + span + `,"answer":"reject","_view_id":"ner"}`:                    "false [] [{0 1 A}]",
		`{` + span + `,"answer":"reject","_view_id":"ner_manual"}`:             "false [] []",
		`{"text":"a","label":"L","answer":"accept"}`:                           "false [{L  0 false}] []",
		`{"text":"a","label":"L","answer":"reject"}`:                           "false [] [{0 0 L}]",
		`{"text":"a","options":[{"id":1}],"accept":[1],"answer":"accept"}`:     "true [{1  0 false}] []",
		`{"text":"a","options":[{"id":"L"}],"accept":[],"answer":"accept"}`:    "true [] []",
		`{"text":"a","options":[{"id":"L"}],"accept":["L"],"answer":"ignore"}`: "false [{L  0 true}] []",
	} {
		document := parse(t, task)
		for range 2 { // as Prodigy wrote it, and then as Postil does
			if got := fmt.Sprint(document.Checked, document.Labels, document.Rejected); got != want {
				t.Errorf("%s: got %s, want %s", task, got, want)
			}
			document = parse(t, string(jsonl.Append(nil, document)))
		}
	}
}

func TestLabelsAreProdigysChoices(t *testing.T) {
	document := corpus.Document{ID: "d", Text: "a"}.WithSuggestions(nil, []corpus.DocumentLabel{{Label: "L", Score: 0.5, Suggested: true}})
	path, _ := formattest.Save(t, "a.jsonl", codec.Options{Format: "prodigy"}, document)
	formattest.Contains(t, formattest.Content(t, path), `"options":[{"id":"L","text":"L"}],"accept":["L"]`)
	answered := parse(t, strings.Replace(formattest.Content(t, path), `"accept":["L"]`, `"accept":[],"answer":"accept"`, 1))
	formattest.Equal(t, fmt.Sprint(answered.Checked, answered.Labels, answered.Rejected), "true [] [{0 0 L}]")
}

func TestAnnotationsInAnUnknownShapeAreRefused(t *testing.T) {
	for members, want := range map[string]string{
		`"marks":[{"begin":0,"stop":1,"type":"A"}]`:                 `"marks" holds objects with the keys begin, stop, type`,
		`"gold":{"ner":[["A",0,1]]}`:                                `"gold.ner" holds a list of lists`,
		`"found":[["A",0,1]]`:                                       "two offsets and a label",
		`"answers":{"text":["a"],"answer_start":[0]}`:               `"answers" holds objects`,
		`"bio":["B-A","O"]`:                                         "a tag for each token",
		`"mentions":[{"surface":"a","category":"A"}]`:               "the keys surface, category",
		`"entities":"[(0, 1, 'A')]"`:                                "written as a string",
		`"tokens":[{"start":0,"end":1,"text":"a"}]`:                 "<nil>",
		`"trip":{"start":"May","type":"ferry"},"date":[2024,3,1]`:   "<nil>",
		`"marks":[{"begin":0,"stop":1,"type":"A"}],"spans":[]`:      "<nil>",
		`"rejected":[{"start":0,"end":1,"label":"A"}],"tags":["x"]`: "<nil>",
	} {
		_, err := format.ParseJSON([]byte(`{"text":"a b",` + members + `}`))
		formattest.Contains(t, fmt.Sprint(err), want)
	}
}
