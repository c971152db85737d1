package huggingface_test

import (
	"path/filepath"
	"testing"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/formattest"
)

const (
	tagged   = `{"id":7,"text":"Al's in  New York.","tokens":["Al","'s","in","New","York","."],"pos_tags":[1,2,3,1,1,4],"ner_tags":["B-PER","O","O","B-LOC","I-LOC","O"]}`
	numbered = `{"tokens":["to","New","York"],"ner_tags":[0,1,2],"spans":["LOC: New York"]}`
)

func TestRead(t *testing.T) {
	for record, want := range map[string]string{
		tagged: `7 "Al's in  New York." 0-2:PER 9-17:LOC`,
		`{"words":["to","Oslo"],"labels":["O","S-LOC"]}`:                        `1 "to Oslo" 3-7:LOC`,
		`{"tokens":["New","York","is"],"fine_ner_tags":["city","city","O"]}`:    `1 "New York is" 0-8:city`,
		`{"tokens":[["Hi"],["Oslo"]],"tags":[["O"],["B-LOC"]]}`:                 `1 "Hi\nOslo" 3-7:LOC`,
		`{"text":"To Oslo","tokens":["to","oslo"],"ner_tags":["O","B-LOC"]}`:    `1 "to oslo" 3-7:LOC`,
		`{"tokens":["no","tags"]}`:                                              `1 "no tags"`,
		`{"tokens":["no","spans"],"ner_tags":["O","O"],"spans":[]}`:             `1 "no spans"`,
		`{"tokens":["a","b"],"ner_tags":["O"]}`:                                 `a.jsonl:1: "ner_tags" has 1 tags for 2 tokens`,
		`{"text":"ab","tokens":["ab"],"spans":[{"start":0,"end":1,"label":1}]}`: `1 "ab" 0-1:1`,
		numbered: "they are numbers, and nothing names them",
	} {
		formattest.Contains(t, formattest.Reading(formattest.Put(t, "a.jsonl", record), format.Options{}), want)
	}
}

func TestNumberedTagsAreNamedByAFileBeside(t *testing.T) {
	for name, content := range map[string]string{
		"dataset_info.json": `{"features":{"ner_tags":{"feature":{"names":["O","B-LOC","I-LOC"],"_type":"ClassLabel"},"_type":"List"}}}`,
		"labels.json":       `["O","B-LOC","I-LOC"]`,
		"label.json":        `{"I-LOC":2,"O":0,"B-LOC":1}`,
	} {
		path := filepath.Join(formattest.Put(t, "a.jsonl", numbered, name, content), "a.jsonl")
		formattest.Equal(t, formattest.Reading(path, format.Options{}), `1 "to New York" 3-11:LOC`)
	}
}

func TestARecordKeepsItsTokensAndColumns(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "a.jsonl", tagged))[0]
	path, _ := formattest.Save(t, "a.jsonl", format.Options{Format: "huggingface"}, formattest.Rerun(document, formattest.Suggestion(5, 7, "A")))
	formattest.Contains(t, formattest.Content(t, path), `"tokens":["Al","'s","in","New","York","."],"ner_tags":["B-PER","O","B-A","B-LOC","I-LOC","O"],"pos_tags":[1,2,3,1,1,4]`)
	formattest.Contains(t, formattest.Reading(path, format.Options{}), "0-2:PER 5-7:A? 9-17:LOC")
}

func FuzzRead(f *testing.F) { formattest.FuzzRewrite(f, "a.jsonl", "huggingface", tagged, numbered) }
