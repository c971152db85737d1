package jsonl

import (
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// The keys of a record that hold decisions and labels on the whole document.
const (
	labelsKey   = "document_labels"
	rejectedKey = "rejected"
	checkedKey  = "checked"
)

// takeDecisions moves Postil's keys from a document's metadata into its fields. A key
// of the same name and another type is the user's own, and stays.
func takeDecisions(d *corpus.Document) error {
	var taken []string
	for key, value := range d.Origin.Meta.All {
		var err error
		switch kind := value.Kind(); {
		case key == codec.RecordKey:
			d.Origin.Record = rawjson.Text(value)
		case key == checkedKey && (kind == 't' || kind == 'f'):
			d.Checked = d.Checked || kind == 't'
		case key == labelsKey && kind == 'n': // A data frame fills a missing key with null.
		case key == labelsKey:
			err = readLabels(d, value)
		case key == rejectedKey && isListOfObjects(value):
			err = readRejections(d, value)
		default:
			continue
		}
		if err != nil {
			return fmt.Errorf("%q: %w", key, err)
		}
		taken = append(taken, key)
	}
	if len(taken) > 0 {
		d.Origin.Meta = d.Origin.Meta.Without(taken...)
	}
	return nil
}

func isListOfObjects(value jsontext.Value) bool {
	list := rawjson.Elements(value)
	return value.Kind() == '[' && (len(list) == 0 || list[0].Kind() == '{')
}

var errNoLabel = errors.New(`expected a list of objects, each with a "label"`)

// readLabels takes a list of objects or of bare labels.
func readLabels(d *corpus.Document, list jsontext.Value) error {
	if list.Kind() != '[' {
		return errNoLabel
	}
	for _, value := range rawjson.Elements(list) {
		label := corpus.DocumentLabel{Label: rawjson.Text(value)}
		if value.Kind() == '{' {
			s, err := records.Decode[recordSpan](rawjson.Object(value))
			if err != nil {
				return err
			}
			label = corpus.DocumentLabel{Label: string(s.Label), Name: s.Name, Score: s.Score, Suggested: s.Suggested}
		}
		if label.Label == "" {
			return errNoLabel
		}
		d.Labels = append(d.Labels, label)
	}
	return nil
}

func readRejections(d *corpus.Document, list jsontext.Value) error {
	for _, value := range rawjson.Elements(list) {
		s, err := records.Decode[recordSpan](rawjson.Object(value))
		switch {
		case err != nil:
			return err
		case s.Label == "":
			return errNoLabel
		case s.Start.Given != s.End.Given:
			return errors.New(`a rejection needs both "start" and "end", or neither`)
		}
		d.Rejected = append(d.Rejected, corpus.Rejection{Start: s.Start.Value, End: s.End.Value, Label: string(s.Label)})
	}
	return nil
}

func appendLabels(o rawjson.Builder, labels []corpus.DocumentLabel) rawjson.Builder {
	if len(labels) == 0 {
		return o
	}
	o = o.Key(labelsKey).List()
	for _, label := range labels {
		o = o.Begin().Key("label").Text(label.Label).Optional("name", label.Name)
		if label.Score != 0 {
			o = o.Key("score").Float(label.Score)
		}
		if label.Suggested {
			o = append(o.Key("suggested"), "true"...)
		}
		o = o.End()
	}
	return o.EndList()
}

// appendDecisions adds the rejections and the checked mark, and returns the keys that it wrote.
func appendDecisions(o rawjson.Builder, d corpus.Document) (_ rawjson.Builder, keys []string) {
	if len(d.Rejected) > 0 {
		o, keys = o.Key(rejectedKey).List(), append(keys, rejectedKey)
		for _, rejection := range d.Rejected {
			o = o.Begin()
			if rejection.End > 0 {
				o = o.Key("start").Int(rejection.Start).Key("end").Int(rejection.End)
			}
			o = o.Key("label").Text(rejection.Label).End()
		}
		o = o.EndList()
	}
	if d.Checked {
		o, keys = append(o.Key(checkedKey), "true"...), append(keys, checkedKey)
	}
	return o, keys
}
