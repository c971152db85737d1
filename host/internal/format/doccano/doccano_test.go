package doccano_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

func TestDoccano(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "a.jsonl", `{"id":3,"text":"🙂 Fever again","Comments":[],"entities":[`+
		`{"id":8,"label":"F","start_offset":3,"end_offset":8},{"id":9,"label":"T","start_offset":9,"end_offset":14}],`+
		`"relations":[{"id":1,"from_id":8,"to_id":9,"type":"when"}]}`))[0]
	path, log := formattest.Save(t, "a.jsonl", codec.Options{Format: "doccano"}, formattest.Relabel(document, "G", "U"))
	formattest.Contains(t, log+formattest.Content(t, path), `{"id":8,"label":"G","start_offset":3,"end_offset":8}`, `"from_id":8,"to_id":9`, `"Comments":[]`, "!WARN")
	formattest.Equal(t, formattest.Show(formattest.Load(t, formattest.Put(t, "a.jsonl", strings.Replace(formattest.Content(t, path), `"label":"G"`, `"label":"H"`, 1)))), `3 `+formattest.Fever+` 2-7:H 8-13:U?`)
}

func TestLabelsOnWholeDocuments(t *testing.T) {
	for line, want := range map[string][2]string{
		`{"text":"ab","label":["x","y"]}`:                    {`1 "ab" [x] [y]`, `"label":["x","y"]}`},
		`{"text":"ab","annotations":[{"label":4,"user":1}]}`: {`1 "ab" [4]`, `"label":["4"]}`},
		`{"text":"ab","label":"x"}`:                          {`1 "ab" [x]`, `"label":["x"]}`},
		`{"text":"ab","cats":["x"],"entities":[[0,1,"A"]]}`:  {`1 "ab" 0-1:A [x]`, `"cats":["x"],"entities":[[0,1,"A"]]}`},
	} {
		documents := formattest.Load(t, formattest.Put(t, "a.jsonl", line))
		formattest.Equal(t, formattest.Show(documents), want[0])
		path, _ := formattest.Save(t, "a.jsonl", codec.Options{Format: "doccano"}, documents...)
		formattest.Contains(t, formattest.Content(t, path), want[1])
	}
}

func TestEveryRecordHasTheSameKeys(t *testing.T) {
	const lines = `{"id":"a","text":"🙂 b","spans":[{"start":2,"end":3,"label":"B","score":0.5,"suggested":true}],"age":3,"data":"x"}` + "\n" +
		`{"id":"b","text":"c","spans":[],"age":null,"note":""}` + "\n"
	path, _ := formattest.Save(t, "a.jsonl", codec.Options{Format: "doccano"}, formattest.Load(t, formattest.Put(t, "a.jsonl", lines))...)
	for line := range strings.Lines(formattest.Content(t, path)) {
		var keys []string
		for key := range rawjson.Object(line).All {
			keys = append(keys, key)
		}
		formattest.Equal(t, strings.Join(keys, " "), "id text label postil postil_offsets postil_record age postil_meta_data note postil_filled")
		formattest.Contains(t, line, "!null")
	}
	documents := formattest.Load(t, path)
	formattest.Equal(t, string(documents[0].Origin.Meta)+string(documents[1].Origin.Meta), `{"age":3,"data":"x"}{"note":""}`)
}

func TestOverlapsThatTheImportDroppedAreNoRejections(t *testing.T) {
	const line = `{"text":"ab cd ef","spans":[{"start":0,"end":5,"label":"A"},{"start":0,"end":2,"label":"B"},` +
		`{"start":3,"end":5,"label":"C","suggested":true},{"start":6,"end":8,"label":"D","suggested":true}]}` + "\n"
	path, _ := formattest.Save(t, "a.jsonl", codec.Options{Format: "doccano"}, formattest.Load(t, formattest.Put(t, "a.jsonl", line+line))...)
	// export keeps the first span, and as many documents as it is told lose all others.
	export := func(documents int) []corpus.Document {
		content := strings.Replace(formattest.Content(t, path), `,[0,2,"B"],[3,5,"C"],[6,8,"D"]]`, `],"Comments":[]`, documents)
		return formattest.Load(t, formattest.Put(t, "export.jsonl", content))
	}
	for _, d := range export(2) {
		formattest.Equal(t, fmt.Sprint(d.Rejected, len(d.Spans), d.Spans[1].Annotation()), "[{6 8 D}] 2 {0 2 B}")
	}
	// The second document shows that the project allows overlaps, so a person deleted them from the first.
	formattest.Equal(t, fmt.Sprint(export(1)[0].Rejected), "[{0 2 B} {3 5 C} {6 8 D}]")
}
