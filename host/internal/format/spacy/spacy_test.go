package spacy_test

import (
	"testing"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
)

const (
	doc = `{"text":"Rain in Tromsø","ents":[{"start":8,"end":14,"label":"LOC"}],"cats":{"weather":0.9,"sport":0.1},"spans":{"topics":[{"start":0,"end":14,"label":"T","kb_id":""}]},` +
		`"tokens":[{"id":0,"start":0,"end":4,"pos":"NOUN"},{"id":1,"start":5,"end":7},{"id":2,"start":8,"end":14}]}`
	pair       = `["Rain in Tromsø",{"entities":[[8,14,"LOC"]],"cats":{"weather":true}}]`
	paragraphs = `[{"id":0,"paragraphs":[{"raw":"Rain in Tromsø","sentences":[{"tokens":[{"orth":"Rain","ner":"-"},{"orth":"in","ner":"O"},{"orth":"Tromsø","ner":"U-LOC"}]}],` +
		`"cats":[{"label":"weather","value":1.0},{"label":"sport","value":0.0}]}]}]`
)

func TestRead(t *testing.T) {
	const rain = `1 "Rain in Tromsø" 8-14:LOC [weather]`
	for content, want := range map[string]string{
		doc:                  `1 "Rain in Tromsø" 0-14:T 8-14:LOC [weather]`,
		pair:                 rain,
		"[\n" + pair + "\n]": rain,
		paragraphs:           rain,
		`{"classes":["LOC"],"annotations":[null,` + pair + `]}`:                         rain,
		`{"text":"Rain in Tromsø","entities":[[8,14,"LOC"]],"cats":{"weather":"1.0"}}`:  rain,
		`[{"paragraphs":[{"sentences":[{"tokens":[{"orth":"Oslo","ner":"U-LOC"}]}]}]}]`: `1 "Oslo" 0-4:LOC`,
	} {
		formattest.Equal(t, formattest.Reading(formattest.Put(t, "a.json", content), format.Options{}), want)
	}
}

func TestFaults(t *testing.T) {
	for content, want := range map[string]string{
		`["a",{"cats":{"A":"n/a"}}]`:                           `the category "A"`,
		"[" + pair + ",\n" + `["a",{"entities":[[0,9,"A"]]}]]`: "a.json:2: document \"2\": the span 0..9 ends past",
		"[" + pair + ",\n" + `["a",{"entities":["U-A"]}]]`:     "a.json:2: the entity \"U-A\" is neither",
		"[" + pair + ",\n" + `["a"]]`:                          "a.json:2: expected a pair",
		"[" + pair:                                             "cut short",
	} {
		formattest.Contains(t, formattest.Reading(formattest.Put(t, "a.json", content), format.Options{}), want)
	}
}

func TestADocKeepsItsGroupsAndItsAnalysis(t *testing.T) {
	document := formattest.Rerun(formattest.Load(t, formattest.Put(t, "a.json", doc))[0], formattest.Suggestion(0, 4, "A"), formattest.Suggestion(5, 14, "B"))
	path, _ := formattest.Save(t, "a.jsonl", format.Options{Format: "spacy"}, document)
	formattest.Contains(t, formattest.Content(t, path), `"ents":[{"start":0,"end":4,"label":"A"},{"start":8,"end":14,"label":"LOC"}]`,
		`"sc":[{"start":5,"end":14,"label":"B","kb_id":""}]`, `"topics":[{"start":0,"end":14,"label":"T","kb_id":""}]`, `"cats":{"weather":0.9,"sport":0.1}`, `"pos":"NOUN"`)
}

func FuzzRead(f *testing.F) { formattest.FuzzRewrite(f, "a.json", "spacy", doc, pair, paragraphs) }
