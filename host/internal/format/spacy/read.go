// Package spacy reads and writes spaCy's JSON: what Doc.to_json gives, and the training
// data of its older versions.
package spacy

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Format describes JSON Lines of what Doc.to_json gives.
func Format() codec.Format {
	return codec.Format{Name: "spacy", InlineRecord: true, ReadRecord: readRecord, Write: writeDocs}
}

// TrainingFormat describes a list of pairs of a text and its annotations.
func TrainingFormat() codec.Format {
	return codec.Format{Name: "spacytraining", ClaimsJSON: isTrainingData, Read: readTraining, Write: writePairs}
}

// documentExtra keeps what a record said in spaCy's own terms.
type documentExtra struct {
	corpus.Contents
	// analysis holds the tokens and the sentences.
	analysis rawjson.Object
	// cats holds every category with its value, also those that do not apply.
	cats rawjson.Object
	// group is the first of the span groups, if the record had those and no entities.
	group string
}

// spanExtra keeps the group of a span, which is "" for an entity, and its other keys.
type spanExtra struct {
	group string
	rest  rawjson.Object
}

func (s spanExtra) Kinds() []string {
	return corpus.Contents{}.With(s.rest.Text("kb_id") != "", "the knowledge base ids of spans")
}

func readRecord(r *codec.Record, options codec.Options) (bool, error) {
	meta := r.Document.Origin.Meta
	if r.HasSpans || !meta.HasAny("tokens", "ents", "spans", "cats") {
		return false, nil
	}
	tokens := rawjson.Elements(meta.Get("tokens"))
	bareTokens := len(tokens) > 0 && rawjson.Object(tokens[0]).Get("start") != nil && rawjson.Object(tokens[0]).Get("text") == nil
	isDoc := meta.Get("ents").Kind() == '[' || meta.Get("spans").Kind() == '{' || meta.Get("cats").Kind() == '{' || bareTokens && meta.Get("entities") == nil
	if !isDoc || !r.TakeText(options.TextColumn) {
		return false, nil
	}
	return true, readAnnotations(&r.Document)
}

// readAnnotations takes spaCy's keys out of a document's metadata.
func readAnnotations(d *corpus.Document) error {
	meta, kept := d.Origin.Meta, &documentExtra{}
	for _, key := range []string{"ents", "entities"} {
		if err := addSpans(d, meta.Get(key), ""); err != nil {
			return err
		}
	}
	hasEntities := len(d.Spans) > 0
	for group, list := range rawjson.Object(meta.Get("spans")).All {
		if group == marksGroup {
			continue
		}
		if err := addSpans(d, list, group); err != nil {
			return err
		}
		if !hasEntities {
			kept.group = cmp.Or(kept.group, group)
		}
	}
	applyMarks(d.Spans, rawjson.Object(meta.Get("spans")).Get(marksGroup))
	kept.cats = rawjson.Object(meta.Get("cats"))
	for name, value := range kept.cats.All {
		if _, err := valueOf(value); err != nil {
			return fmt.Errorf("the category %q has the value %.40s: expected a number from 0 to 1", name, value)
		}
		if applies(value) {
			d.Labels = append(d.Labels, corpus.DocumentLabel{Label: name})
		}
	}
	if tokens := rawjson.Elements(meta.Get("tokens")); len(tokens) > 0 {
		analysis := rawjson.Builder{'{'}.Member("tokens", meta.Get("tokens"))
		if sentences := meta.Get("sents"); sentences != nil {
			analysis = analysis.Member("sents", sentences)
		}
		kept.analysis = rawjson.Object(analysis.End())
		kept.Contents = kept.With(isAnalysed(tokens[0]), "the tags and parses of tokens")
	}
	d.Origin.Meta, d.Origin.Extra = meta.Without("ents", "entities", "spans", "cats", "tokens", "sents"), kept
	return nil
}

// applyMarks makes a suggestion of each span that a mark describes.
func applyMarks(spans []corpus.Span, group jsontext.Value) {
	marks := map[corpus.SpanKey]corpus.Span{}
	for _, value := range rawjson.Elements(group) {
		if mark, ok := marker.Parse(rawjson.Object(value).Text("kb_id")); ok {
			marks[mark.Key()] = mark
		}
	}
	for i, span := range spans {
		if mark, ok := marks[span.Key()]; ok {
			from, _ := corpus.SpanExtra[spanExtra](span)
			mark.SetExtra(from)
			spans[i] = mark
		}
	}
}

func isAnalysed(token jsontext.Value) bool {
	return len(rawjson.Object(token).Without("id", "start", "end").Kinds()) > 0
}

// applies reports whether a category's value, which may be a model's probability, says yes.
func applies(value jsontext.Value) bool {
	number, _ := valueOf(value) // it was checked when it was read
	return number >= 0.5
}

// valueOf reads a category's value: a number, which may be in quotes, true, false or null.
func valueOf(value jsontext.Value) (float64, error) {
	switch value.Kind() {
	case 't':
		return 1, nil
	case 'f', 'n':
		return 0, nil
	}
	return strconv.ParseFloat(strings.TrimSpace(rawjson.Text(value)), 64)
}

// addSpans reads a list of objects with start, end and label, or of triples of those.
func addSpans(d *corpus.Document, list jsontext.Value, group string) error {
	if kind := list.Kind(); kind != '[' && kind != 'n' && len(list) > 0 {
		return errors.New("the entities or a group of spans are not a list")
	}
	for _, value := range rawjson.Elements(list) {
		var (
			start, end offsetmap.JSON
			label      rawjson.Word
		)
		object, parts := rawjson.Object(value), rawjson.Elements(value)
		if value.Kind() == '{' {
			parts = []jsontext.Value{object.Get("start"), object.Get("end"), object.Get("label")}
		}
		if len(parts) < 3 || parts[0] == nil || parts[1] == nil {
			return fmt.Errorf(`the entity %.60s is neither [start, end, label] nor an object with "start", "end" and "label"`, value)
		}
		if err := cmp.Or(json.Unmarshal(parts[0], &start), json.Unmarshal(parts[1], &end), label.UnmarshalJSON(parts[2])); err != nil {
			return fmt.Errorf("the entity %.60s: %w", value, records.Explain(err))
		}
		span := corpus.Span{Start: start.Value, End: end.Value, Label: string(label)}
		span.SetExtra(spanExtra{group, object.Without("start", "end", "label")})
		d.Spans = append(d.Spans, span)
	}
	return nil
}

// catsOf returns the document's categories. Those that its record named and that do not
// apply stay, since spaCy takes a missing one as unknown, and so do rejected ones.
func (e *documentExtra) catsOf(d corpus.Document) rawjson.Object {
	o, written := rawjson.Builder{'{'}, map[string]bool{}
	add := func(name string, value jsontext.Value) {
		if !written[name] {
			o, written[name] = o.Member(name, value), true
		}
	}
	for name, value := range e.cats.All {
		if applies(value) == slices.ContainsFunc(d.Labels, func(l corpus.DocumentLabel) bool { return l.Label == name }) {
			add(name, value)
		}
	}
	for _, label := range d.Labels {
		add(label.Label, jsontext.Value("1.0"))
	}
	for _, rejection := range d.Rejected {
		if rejection.End == 0 {
			add(rejection.Label, jsontext.Value("0.0"))
		}
	}
	return rawjson.Object(o.End())
}
