// Package huggingface reads and writes the JSON Lines of Hugging Face's data sets for token
// classification: a list of tokens, and a list with a tag for each.
package huggingface

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/iob"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "huggingface", InlineRecord: true, ReadRecord: readRecord, Write: write}
}

// The usual keys of the two lists.
const tokensKey, tagsKey = "tokens", "ner_tags"

// documentExtra keeps a record's own tokens, with which its other lists are aligned.
type documentExtra struct {
	tokensKey, tagsKey string
	tokens             []corpus.Fragment
}

func (*documentExtra) Kinds() []string { return nil }

func readRecord(r *codec.Record, options codec.Options) (bool, error) {
	meta, keys := r.Document.Origin.Meta, []string{options.TextColumn, tokensKey, "words"}
	if r.HasSpans && r.Text != nil || !meta.HasAny(keys...) {
		return false, nil
	}
	kept := &documentExtra{}
	var sentences [][]jsontext.Value
	for _, key := range keys {
		value := meta.Get(key)
		if list := sentencesOf(value); kept.tokensKey == "" && value.Kind() == '[' && areWords(slices.Concat(list...)) {
			kept.tokensKey, sentences = key, list
		}
	}
	if kept.tokensKey == "" {
		return false, nil
	}
	words := texts(slices.Concat(sentences...))
	kept.tagsKey = findTags(meta, options.LabelColumn, len(words))
	if kept.tagsKey == "" && (r.Text != nil || meta.Get("entities") != nil || meta.Get("ner") != nil) {
		return false, nil // a record of another shape that also lists its tokens
	}
	tags, err := parseTags(r, kept.tagsKey)
	if err != nil {
		return true, err
	}
	if kept.tagsKey != "" && len(tags) != len(words) {
		return true, fmt.Errorf("%q has %d tags for %d tokens", kept.tagsKey, len(tags), len(words))
	}
	d := &r.Document
	d.Origin.Meta = meta.Without(kept.tokensKey, kept.tagsKey)
	if r.TakeText(options.TextColumn) {
		kept.tokens = iob.Locate(d.Text, words)
		if len(kept.tokens) < len(words) {
			d.Warn(0, `the tokens are not those of the text, so they are joined, and the text is kept as "original_text"`)
			d.Origin.Meta = d.Origin.Meta.With("original_text", rawjson.Builder{}.Text(d.Text))
		}
	}
	if len(kept.tokens) < len(words) {
		d.Text = join(sentences)
		kept.tokens = iob.Locate(d.Text, words)
	}
	d.Spans, d.Origin.Extra = iob.Decode(kept.tokens, tags), kept
	return true, nil
}

// sentencesOf returns the elements of a list of lists, or those of a flat list as one sentence.
func sentencesOf(list jsontext.Value) (sentences [][]jsontext.Value) {
	elements := rawjson.Elements(list)
	if len(elements) == 0 || elements[0].Kind() != '[' {
		return [][]jsontext.Value{elements}
	}
	for _, sentence := range elements {
		sentences = append(sentences, rawjson.Elements(sentence))
	}
	return sentences
}

func areWords(values []jsontext.Value) bool {
	return !slices.ContainsFunc(values, func(v jsontext.Value) bool { return v.Kind() != '"' })
}

// findTags returns the key of a record's tags, or "". Keys that other shapes use too count
// only if they hold a tag for each token.
func findTags(meta rawjson.Object, chosen string, count int) string {
	for _, key := range []string{chosen, tagsKey, "tags"} {
		if meta.Get(key).Kind() == '[' {
			return key
		}
	}
	other := ""
	for key, value := range meta.All {
		tags := slices.Concat(sentencesOf(value)...)
		if len(tags) != count || count == 0 || slices.ContainsFunc(tags, func(v jsontext.Value) bool { return v.Kind() != tags[0].Kind() }) {
			continue
		}
		switch key {
		case "labels", "ner", "label", "ner_labels", "bio_tags":
			return key
		case "pos_tags", "chunk_tags":
		default:
			if strings.HasSuffix(key, "_tags") {
				other = cmp.Or(other, key)
			}
		}
	}
	return other
}

func parseTags(r *codec.Record, key string) (tags []iob.Tag, err error) {
	var names []string
	for _, value := range slices.Concat(sentencesOf(r.Document.Origin.Meta.Get(key))...) {
		name := rawjson.Text(value)
		if value.Kind() == '0' {
			if names == nil {
				names = tagNames(r, key)
			}
			name, err = nameOf(name, names)
		}
		if err != nil || value.Kind() != '0' && value.Kind() != '"' {
			return nil, fmt.Errorf("bad tags in %q: %w", key, cmp.Or(err, errors.New("each must be a string or a number")))
		}
		tag, ok := iob.Parse(name)
		if !ok && name != "" && name != "0" { // a bare label, as in the IO scheme
			tag = iob.Tag{Role: iob.Inside, Label: name}
		}
		tags = append(tags, tag)
	}
	return tags, nil
}

func nameOf(number string, names []string) (string, error) {
	i, err := strconv.Atoi(number)
	switch {
	case len(names) == 0:
		return "", errors.New(`they are numbers, and nothing names them: put a dataset_info.json beside the file, or a labels.json that lists the names, as in ["O", "B-PER", "I-PER"]`)
	case err != nil || i < 0 || i >= len(names):
		return "", fmt.Errorf("the tag %s is not among the %d that are named", number, len(names))
	}
	return names[i], nil
}

// tagNames returns the names of the numbered tags, from a file beside the record's: the
// features that the datasets library saves, a list, or a table from name to number.
func tagNames(r *codec.Record, key string) (names []string) {
	feature := rawjson.Object(rawjson.Object(rawjson.Object(r.Beside("dataset_info.json")).Get("features")).Get(key))
	for feature.Get("feature") != nil {
		feature = rawjson.Object(feature.Get("feature"))
	}
	for _, source := range []jsontext.Value{feature.Get("names"), r.Beside("labels.json"), r.Beside("label.json")} {
		names = texts(rawjson.Elements(source))
		numbered := map[string]string{}
		for name, value := range rawjson.Object(source).All {
			numbered[rawjson.Text(value)] = name
		}
		for i := 0; numbered[strconv.Itoa(i)] != ""; i++ {
			names = append(names, numbered[strconv.Itoa(i)])
		}
		if len(names) > 0 {
			break
		}
	}
	return names
}

func texts(values []jsontext.Value) []string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = rawjson.Text(value)
	}
	return words
}

func join(sentences [][]jsontext.Value) string {
	lines := make([]string, len(sentences))
	for i, sentence := range sentences {
		lines[i] = strings.Join(texts(sentence), " ")
	}
	return strings.Join(lines, "\n")
}
