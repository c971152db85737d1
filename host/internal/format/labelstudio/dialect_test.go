package labelstudio_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// submitted returns a task with this data, and an annotation with these results.
func submitted(data string, results ...string) string {
	return `{"id":1,"data":` + data + `,"annotations":[{"result":[` + strings.Join(results, ",") + `]}]}`
}

func result(tag, kind, value string) string {
	return fmt.Sprintf(`{"id":"r","from_name":%q,"to_name":"text","type":%q,"value":%s}`, tag, kind, value)
}

const (
	plain = `{"text":"to Rome"}`
	page  = `{"page":"<h1>🙂 Trip</h1><p>to <i>Rome</i> &amp;<br>back</p><script>x</script>"}`
	shown = `1 "🙂 Trip\nto Rome &\nback"`
	facts = `,"annotator":1,"annotation_id":4,"created_at":"2024","lead_time":2}`
)

func exports() map[string]string {
	return map[string]string{
		submitted(plain, result("c", "choices", `{"choices":["x","y"]}`)):                                                                                `1 "to Rome" [x] [y]`,
		submitted(plain, result("c", "taxonomy", `{"taxonomy":[["trip","rail"],["work"]]}`)):                                                             `1 "to Rome" [trip::rail] [work]`,
		submitted(plain, result("c", "taxonomy", `{"start":3,"end":7,"taxonomy":[["a","b"]]}`)):                                                          `1 "to Rome" 3-7:a::b`,
		submitted(plain, result("l", "labels", `{"start":3,"end":7,"labels":["P"]}`), result("sure", "choices", `{"start":3,"end":7,"choices":["no"]}`)): `1 "to Rome" 3-7:P`,
		submitted(`{"text":"https://example.org/a"}`, result("c", "choices", `{"choices":["spam"]}`)):                                                    `1 "https://example.org/a" [spam]`,

		submitted(page, result("l", "hypertextlabels", `{"start":"/h1[1]/text()[1]","startOffset":3,"end":"/p[1]/text()[1]","endOffset":2,"hypertextlabels":["P"]}`)): shown + ` 2-9:P`,
		submitted(page, result("l", "labels", `{"start":"/p[1]","startOffset":3,"end":"/p[1]","endOffset":7,"text":"Rome","labels":["P"]}`)):                          shown + ` 10-14:P`,
		submitted(page, result("l", "hypertextlabels", `{"start":"/x","end":"/x","globalOffsets":{"start":16,"end":20},"hypertextlabels":["P"]}`)):                    shown + ` 17-21:P`,
		`{"id":1,"data":` + page + `}`: shown,

		`{"id":1,"body":"to Rome","ner":[{"start":3,"end":7,"labels":["P"]}],"tone":{"choices":["a","b"]}` + facts:                                                `1 "to Rome" 3-7:P [a] [b]`,
		`{"id":1,"text":"to Rome","spans":[{"start":3,"end":7,"labels":["P","Q"]}]` + facts:                                                                       `1 "to Rome" 3-7:P 3-7:Q`,
		`{"id":1,"text":"to Rome","sentiment":"good","by":"Al"` + facts:                                                                                           `1 "to Rome" [good]`,
		`{"id":1,"text":"to Rome","tree":[{"taxonomy":[["a","b"]]}]` + facts:                                                                                      `1 "to Rome" [a::b]`,
		`{"id":1,"html":"<p>to Rome</p>","l":[{"start":"/p[1]/text()[1]","end":"/p[1]/text()[1]","startOffset":3,"endOffset":7,"hypertextlabels":["P"]}]` + facts: `1 "to Rome" 3-7:P`,
		`{"id":1,"text":"a","choice":"x"` + facts + `,{"id":1,"text":"a","choice":"y","annotator":2,"annotation_id":5}`:                                           `1 "a" [x] | 1-5 "a" [y]`,
	}
}

func TestExportsAreReadAndWrittenBack(t *testing.T) {
	for export, want := range exports() {
		documents := formattest.Load(t, formattest.Put(t, "a.json", "["+export+"]"))
		formattest.Equal(t, formattest.Show(documents), want)
		for i := range documents {
			documents[i].Checked = false // so that the results are made anew
		}
		path, _ := formattest.Save(t, "a.json", codec.Options{}, documents...)
		formattest.Equal(t, formattest.Show(formattest.Load(t, path)), want)
	}
}

func TestNoAnnotationIsPassedOverInSilence(t *testing.T) {
	region := result("l", "labels", `{"start":3,"end":7,"labels":["P"]}`)
	for export, want := range map[string]string{
		submitted(`{"text":"/data/upload/1/0a1b2c3d-notes.txt"}`, region):                                                         "text is a path",
		submitted(`{"text":"/data/local-files/?d=notes.txt"}`):                                                                    "text is a path",
		submitted(`{"text":"https://example.org/notes.txt"}`, region):                                                             "text is a path",
		`{"id":1,"text":"s3://bucket/notes.txt"` + facts:                                                                          "text is a path",
		submitted(`{"talk":[{"text":"a"}]}`, result("l", "paragraphlabels", `{"start":"0"}`)):                                     `"paragraphlabels"`,
		`{"image":"a.png","box":[{"x":1,"rectanglelabels":["P"]}]}`:                                                               `"rectanglelabels"`,
		submitted(plain, result("n", "textarea", `{"text":["odd"]}`)):                                                             `only results of the type "textarea"`,
		`{"id":1,"text":"a","verdict":"x"` + facts:                                                                                "give --label-config",
		submitted(`{"title":"A big trip","text":"to Rome"}`, strings.Replace(region, `"to_name":"text"`, `"to_name":"title"`, 1)): "another text",
	} {
		documents, err := corpus.Collect(format.Read(formattest.Put(t, "a.json", export), codec.Options{}))
		formattest.Contains(t, fmt.Sprint(err, formattest.Flaws(documents)), want)
	}
}

const richConfig = `<View><Text name="t" value="$body"/><Labels name="who" toName="t"><Label value="Person" alias="PER"/></Labels>` +
	`<Labels name="where" toName="t"><View><Label value="Place"/></View></Labels>` +
	`<Choices name="tone" toName="t"><Choice value="glad" alias="+"/><Choice value="sad"/></Choices>` +
	`<Choices name="sure" toName="t" perRegion="true"><Choice value="Time"/></Choices>` +
	`<Taxonomy name="topic" toName="t"><Choice value="trip" alias="T"><Choice value="rail"/></Choice></Taxonomy></View>`

func TestPredictionsFollowTheConfig(t *testing.T) {
	document := corpus.Document{
		ID: "d", Text: "Al Rome May",
		Spans:  []corpus.Span{formattest.Suggestion(0, 2, "Person"), formattest.Suggestion(3, 7, "Place"), formattest.Suggestion(8, 11, "Time")},
		Labels: []corpus.DocumentLabel{{Label: "sad", Score: 0.25, Suggested: true}, {Label: "glad", Score: 0.5, Suggested: true}, {Label: "rail"}},
	}
	path, log := formattest.Save(t, "a.json", codec.Options{LabelConfig: formattest.Put(t, "a.xml", richConfig)}, document)
	formattest.Contains(t, log, "has no place: left_out=2")
	for range 2 { // the second time, only the file tells of the config
		formattest.Contains(t, formattest.Content(t, path), "!Time",
			`"from_name":"who","to_name":"t","type":"labels","value":{"start":0,"end":2,"text":"Al","labels":["PER"]}`, `"from_name":"where"`,
			`"from_name":"tone","to_name":"t","type":"choices","value":{"choices":["+"]}`, `"type":"taxonomy","value":{"taxonomy":[["T","rail"]]}`)
		documents := formattest.Load(t, path)
		formattest.Equal(t, fmt.Sprint(formattest.Show(documents), documents[0].Rejected), `d "Al Rome May" 0-2:Person? 3-7:Place? [trip::rail] [glad?][]`)
		path, _ = formattest.Save(t, "a.json", codec.Options{}, documents...)
	}
}

func TestPlainTextStaysAsItIs(t *testing.T) {
	hypertext := formattest.Put(t, "a.xml", `<View><HyperText name="t" value="$page"/><HyperTextLabels name="l" toName="t"><Label value="A"/></HyperTextLabels></View>`)
	want := []corpus.Document{{ID: "d", Text: "<p>🙂\r\n a</p>", Spans: []corpus.Span{formattest.Suggestion(7, 8, "A")}}, {ID: "e", Text: "<p>b</p>"}}
	for _, config := range []string{"", hypertext} {
		path, _ := formattest.Save(t, "a.json", codec.Options{LabelConfig: config}, want...)
		formattest.Equal(t, formattest.Show(formattest.Load(t, path)), formattest.Show(want))
	}
}

func TestAnExportWithoutPredictionsRejectsNothing(t *testing.T) {
	path, _ := formattest.Save(t, "a.json", codec.Options{}, corpus.Document{ID: "d", Text: "a b", Spans: []corpus.Span{{End: 1, Label: "A"}, formattest.Suggestion(2, 3, "B")}})
	data, _, _ := strings.Cut(formattest.Content(t, path), `"predictions"`)
	documents := formattest.Load(t, formattest.Put(t, "a.json", data+`"annotations":[],"predictions":[12]}]`))
	formattest.Equal(t, fmt.Sprint(formattest.Show(documents), documents[0].Rejected), `d "a b" 0-1:A 2-3:B?[]`)
}

// FuzzExports checks that a task which is read can take a suggestion under any config.
func FuzzExports(f *testing.F) {
	for export := range exports() {
		f.Add(export, richConfig)
	}
	hclog.SetDefault(hclog.NewNullLogger())
	folder := formattest.Put(f, "a.json", "", "a.xml", "")
	f.Fuzz(func(t *testing.T, export, config string) {
		_ = os.WriteFile(folder+"/a.json", []byte(export), 0o666)
		_ = os.WriteFile(folder+"/a.xml", []byte(config), 0o666)
		for _, options := range []codec.Options{{}, {LabelConfig: folder + "/a.xml"}} {
			documents, err := corpus.Collect(format.Read(folder+"/a.json", options))
			if err != nil || len(documents) == 0 || documents[0].Text == "" {
				continue
			}
			documents[0].Checked, documents[0].Spans = false, append(documents[0].Spans, formattest.Suggestion(0, 1, "Place"))
			path := t.TempDir() + "/out.json"
			if format.Write(t.Context(), path, options, corpus.Of(documents[:1])) == nil && !jsontext.Value(formattest.Content(t, path)).IsValid(rawjson.Lenient()) {
				t.Error(formattest.Content(t, path))
			}
		}
	})
}
