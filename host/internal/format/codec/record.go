package codec

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// RecordKey is the key under which JSON formats hold a document's [Output.Record].
const RecordKey = "postil_record"

// Record is an object at the top of a JSON file, from whichever tool.
type Record struct {
	// Document starts with the record's id, and has all keys but "id", "text" and
	// "spans" as its metadata.
	Document corpus.Document
	ID       jsontext.Value
	Text     *string // nil if there is no "text"
	HasSpans bool    // "spans" is a list of spans; any other value is in the metadata
	// Beside returns the JSON of a file in the same folder as the record's, or nil.
	Beside func(name string) jsontext.Value
}

// IsAnswered reports whether the record is a task that someone has answered in Prodigy.
func (r *Record) IsAnswered() bool { return IsAnswer(r.Document.Origin.Meta.Text("answer")) }

// IsAnswer reports whether a word is one of Prodigy's answers.
func IsAnswer(word string) bool { return word == "accept" || word == "reject" || word == "ignore" }

// TakeText sets the document's text from the named key, from "text", or from "data" as
// older doccano has it. It reports whether there was a text.
func (r *Record) TakeText(key string) bool {
	meta := r.Document.Origin.Meta
	if meta.Get(key).Kind() != '"' {
		if r.Text != nil {
			r.Document.Text = *r.Text
			return true
		}
		key = "data"
	}
	if meta.Get(key).Kind() != '"' {
		return false
	}
	r.Document.Text, r.Document.Origin.Meta = meta.Text(key), meta.Without(key)
	return true
}

// SetID takes a document's id from a JSON string or number, which may be missing.
func SetID(d *corpus.Document, value jsontext.Value) error {
	var id rawjson.Word
	if len(value) > 0 && id.UnmarshalJSON(value) != nil {
		return errors.New("the id is neither a string nor a number")
	}
	d.ID, d.Origin.NumericID = string(id), value.Kind() == '0'
	return nil
}

// AppendID adds the document's id, as a number if it came as one.
func AppendID(o rawjson.Builder, document corpus.Document) rawjson.Builder {
	if value := jsontext.Value(document.ID); document.Origin.NumericID && value.Kind() == '0' && value.IsValid() {
		return o.Key("id").Value(value)
	}
	return o.Key("id").Text(document.ID)
}

// Variant is the extra data of a document that its file may repeat with other annotations.
type Variant interface {
	// Variant tells this copy from the others, or is "" if there can be none.
	Variant() string
}
