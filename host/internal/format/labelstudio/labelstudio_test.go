package labelstudio_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/format/labelstudio"
)

const annotatedTask = `{"id":7,"data":{"note":"a b c","n":1},"meta":{"ward":2},"annotations":[{"id":1,"result":[` +
	`{"id":"r1","type":"labels","from_name":"ner","to_name":"t","value":{"start":0,"end":1,"labels":["Old"]}},` +
	`{"id":"r2","type":"labels","from_name":"ner","to_name":"t","value":{"start":2,"end":3,"labels":["Old"]}},` +
	`{"type":"relation","from_id":"r1","to_id":"r2"},{"type":"choices","value":{"choices":["urgent"]}}]},` +
	`{"id":2,"was_cancelled":true,"result":[]}]}`

func TestLabelStudioKeepsAnnotations(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "a.json", annotatedTask))[0]
	path, log := formattest.Save(t, "a.json", codec.Options{}, document.WithSuggestions([]corpus.Span{formattest.Suggestion(4, 5, "C")}, nil))
	_, annotations, _ := strings.Cut(annotatedTask, `"annotations"`)
	formattest.Contains(t, log+formattest.Content(t, path), strings.TrimSuffix(annotations, "}"), `"data":{"note":"a b c","n":1`, `"meta":{"ward":2}`, "!WARN")
	formattest.Equal(t, formattest.Show(formattest.Collect(t, format.ReadReviewed(path, codec.Options{}))), `7 "a b c" 0-1:Old 2-3:Old [urgent]`)

	document.Checked = false
	path, _ = formattest.Save(t, "a.json", codec.Options{}, formattest.Relabel(document, "A", "B"))
	formattest.Contains(t, formattest.Content(t, path), `"from_name":"ner","to_name":"t"`, `"from_id":"r1","to_id":"r2"`, "was_cancelled", "!Old")
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `7 "a b c" 0-1:A? 2-3:B? [urgent]`)
}

func TestLabelStudioKeepsSpansReviewedElsewhere(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "a.json", annotatedTask))[0]
	document.Spans = append(document.Spans, formattest.Load(t, formattest.Put(t, "a.json", strings.Replace(annotatedTask, "Old", "New", 1)))[0].Spans[0])
	path, _ := formattest.Save(t, "a.json", codec.Options{}, document)
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `7 "a b c" 0-1:New 0-1:Old 2-3:Old [urgent]`)
}

func TestAnAnnotationSettlesThePrediction(t *testing.T) {
	path, _ := formattest.Save(t, "a.json", codec.Options{},
		corpus.Document{ID: "d", Text: "a b", Spans: []corpus.Span{formattest.Suggestion(0, 1, "A"), formattest.Suggestion(2, 3, "B")}},
		corpus.Document{ID: "e", Text: "c", Spans: []corpus.Span{formattest.Suggestion(0, 1, "C")}})
	_, err := corpus.Collect(format.ReadReviewed(path, codec.Options{}))
	formattest.Contains(t, fmt.Sprint(err), "no reviewed document")

	path = formattest.Put(t, "a.json", strings.Replace(formattest.Content(t, path), `{"data"`, `{"id":51,"annotations":[{"result":[{"type":"labels","score":0.5,`+
		`"meta":{"text":["Postil suggests \"A\" (0.5) at 0-1"]},"value":{"start":0,"end":1,"labels":["A"]}}]}],"data"`, 1))
	formattest.Equal(t, formattest.Show(formattest.Load(t, path)), `d "a b" 0-1:A | e "c" 0-1:C?`)
	formattest.Equal(t, formattest.Show(formattest.Collect(t, format.ReadReviewed(path, codec.Options{}))), `d "a b" 0-1:A`)
	formattest.Equal(t, fmt.Sprint(formattest.Load(t, path)[0].Rejected), "[{2 3 B}]")
}

func TestLabelConfig(t *testing.T) {
	document := corpus.Document{ID: "d", Text: "a", Spans: []corpus.Span{{End: 1, Label: `<"A">`, Name: "First"}}}
	path, _ := formattest.Save(t, "a.xml", codec.Options{Format: "labelconfig"}, document)
	formattest.Contains(t, formattest.Content(t, path), `<Label value="&lt;&#34;A&#34;&gt;" hint="First"/>`)
	config, err := labelstudio.ReadConfig(path)
	formattest.Equal(t, fmt.Sprintf("%s %v", config.DataKey, err), "text <nil>")

	mine := formattest.Put(t, "a.xml", `<View><Text name="h" value="$title"/><Choices name="c" toName="t"/><View><Labels name="ner" toName="t" value="$offered"/></View><Text name="t" value="$body"/></View>`)
	path, _ = formattest.Save(t, "a.json", codec.Options{LabelConfig: mine}, document)
	formattest.Contains(t, formattest.Content(t, path), `"body":"a"`, `"from_name":"ner","to_name":"t"`)
	plain := formattest.Put(t, "a.jsonl", `{"title":"x","body":"y"}`)
	formattest.Equal(t, formattest.Show(formattest.Collect(t, format.Read(plain, codec.Options{LabelConfig: mine}))), `1 "y"`)
}
