package jsonl_test

import (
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
