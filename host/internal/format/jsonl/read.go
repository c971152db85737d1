// Package jsonl is Postil's native format, JSON Lines, and Prodigy's, which has the same
// shape. Its reader also serves the other formats of JSON records.
package jsonl

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Format describes the native format.
func Format() codec.Format {
	return codec.Format{
		Name: "jsonl", Extensions: []string{".jsonl", ".ndjson", ".native"},
		InlineRecord: true, Detect: detect, ReadRecord: leaveToReader, Write: writer(false),
	}
}

// Prodigy describes Prodigy's format.
func Prodigy() codec.Format {
	return codec.Format{Name: "prodigy", InlineRecord: true, ReadRecord: leaveToReader, Write: writer(true)}
}

// leaveToReader claims no record, since those that no format claims are read as native.
func leaveToReader(*codec.Record, codec.Options) (bool, error) { return false, nil }

func detect(sample codec.Sample) codec.Match {
	first, ext := sample.First(), files.Ext(sample.Input.Path)
	switch {
	case strings.HasPrefix(strings.TrimLeft(first, "[ "), `{"`), first == "{" && ext == ".oie",
		ext == "" && (strings.HasPrefix(first, "{") || first == "["):
		return codec.Certain
	case first == "" && ext == "":
		return codec.Likely
	}
	return codec.NoMatch
}

// Read reads a file of JSON records. Each record is offered to the formats, the last
// first, and is read as native if none takes it.
func Read(in files.Input, options codec.Options, formats []codec.Format, emit codec.Emit) (err error) {
	for _, f := range formats {
		if f.RecordOptions != nil {
			options, err = f.RecordOptions(options)
			if err != nil {
				return err
			}
		}
	}
	r, beside := new(record), siblings(in.Path)
	return records.Each(in, r, func(line int) error {
		defer func() { *r = record{Spans: spanList{items: r.Spans.items[:0]}} }()
		document, err := r.document(options, formats, beside)
		if err != nil {
			return err
		}
		document.Origin.Position = corpus.Position{Path: in.Path, Line: line}
		return emit(document)
	})
}

// siblings returns a function that reads each small JSON file beside an input once.
func siblings(path string) func(name string) jsontext.Value {
	read := map[string]jsontext.Value{}
	return func(name string) jsontext.Value {
		if _, ok := read[name]; !ok && path != files.Standard {
			content, _ := files.Input{Path: filepath.Join(filepath.Dir(path), name)}.ReadFile() // it may be missing
			read[name] = rawjson.Checked(content)
		}
		return read[name]
	}
}

var errNoText = errors.New(`the document has no "text"`)

// Parse is Read for one record, which needs no id.
func Parse(data []byte, formats []codec.Format) (corpus.Document, error) {
	var r record
	if err := json.Unmarshal(data, &r, rawjson.Lenient()); err != nil {
		return corpus.Document{}, records.Explain(err)
	}
	document, err := r.document(codec.Options{}, formats, siblings(files.Standard))
	if errors.Is(err, errNoText) {
		return document, errNoText // no option can name another key here
	}
	return document, err
}

// record is an object at the top of a JSON file, from whichever tool.
type record struct {
	ID    jsontext.Value `json:"id"`
	Text  *string        `json:"text"`
	Spans spanList       `json:"spans"`
	Rest  jsontext.Value `json:",embed"` //nolint:staticcheck // embed takes the unknown keys
}

// spanList keeps its memory from one record to the next.
type spanList struct {
	items []recordSpan
	given bool
	other rawjson.Builder // a value in another tool's shape, such as spaCy's groups
}

func (s *spanList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	switch decoder.PeekKind() {
	case '{':
		value, err := decoder.ReadValue()
		s.other = rawjson.Builder(value.Clone())
		return err
	case '[':
		return s.decodeList(decoder)
	}
	return json.UnmarshalDecode(decoder, &s.items)
}

// decodeList takes strings too, which some of Hugging Face's data sets have under this key.
func (s *spanList) decodeList(decoder *jsontext.Decoder) error {
	quoted := rawjson.Builder{'['}
	_, err := decoder.ReadToken()
	for err == nil && decoder.PeekKind() != ']' {
		if decoder.PeekKind() == '"' {
			var value jsontext.Value
			value, err = decoder.ReadValue()
			quoted = quoted.Value(value)
		} else {
			s.items = append(s.items, recordSpan{})
			err = json.UnmarshalDecode(decoder, &s.items[len(s.items)-1])
		}
	}
	if err == nil {
		_, err = decoder.ReadToken()
	}
	s.given = len(quoted) == 1
	if !s.given {
		s.other = quoted.EndList()
	} else if len(s.items) > 0 && s.items[0].Label == "" && rawjson.Object(s.items[0].Rest).Get("labels").Kind() == '[' {
		s.given, s.other = false, regions(s.items)
	}
	return err
}

// regions encodes the spans again that Label Studio has exported for a tag named "spans".
func regions(items []recordSpan) rawjson.Builder {
	list := rawjson.Builder{}.List()
	for _, item := range items {
		list = list.Begin().Key("start").Int(item.Start.Value).Key("end").Int(item.End.Value).Members(rawjson.Object(item.Rest)).End()
	}
	return list.EndList()
}

type recordSpan struct {
	Start        offsetmap.JSON       `json:"start"`
	End          offsetmap.JSON       `json:"end"`
	Label        rawjson.Word         `json:"label"`
	Name         string               `json:"name"`
	Score        float32              `json:"score"`
	Alternatives []corpus.Alternative `json:"alternatives"`
	Suggested    bool                 `json:"suggested"`
	Explanation  *corpus.Explanation  `json:"explanation"`
	Fragments    []corpus.Fragment    `json:"fragments"`
	Rest         jsontext.Value       `json:",embed"` //nolint:staticcheck // embed takes the unknown keys
}

func (r *record) document(options codec.Options, formats []codec.Format, beside func(string) jsontext.Value) (corpus.Document, error) {
	shared := &codec.Record{ID: r.ID, Text: r.Text, HasSpans: r.Spans.given, Beside: beside}
	document := &shared.Document
	document.Origin.Meta = rawjson.Object(r.Rest)
	if r.Spans.other != nil {
		document.Origin.Meta = document.Origin.Meta.With("spans", r.Spans.other)
	}
	if err := codec.SetID(document, r.ID); err != nil {
		return *document, err
	}
	for _, f := range slices.Backward(formats) {
		if f.ReadRecord != nil {
			if taken, err := f.ReadRecord(shared, options); taken {
				if err == nil {
					err = takeDecisions(document)
				}
				return *document, err
			}
		}
	}
	if r.Spans.other != nil {
		return *document, errors.New(`bad value for spans: it must be a list of objects with "start", "end" and "label"`)
	}
	if !shared.TakeText(options.TextColumn) {
		return *document, fmt.Errorf("%w: if another key holds it, name that with --text-column", errNoText)
	}
	document.Spans = make([]corpus.Span, len(r.Spans.items))
	for i := range r.Spans.items {
		s := &r.Spans.items[i]
		if !s.Start.Given || !s.End.Given {
			return *document, errors.New(`a span lacks its "start" or its "end"`)
		}
		document.Spans[i] = corpus.Span{
			Start: s.Start.Value, End: s.End.Value, Label: string(s.Label), Name: s.Name, Score: s.Score,
			Alternatives: s.Alternatives, Suggested: s.Suggested, Explanation: s.Explanation, Fragments: s.Fragments,
		}
		if len(s.Rest) > 0 {
			document.Spans[i].SetExtra(rawjson.Object(s.Rest))
		}
	}
	if err := takeDecisions(document); err != nil {
		return *document, err
	}
	applyAnswer(document)
	if !r.Spans.given {
		return *document, refuseUnread(document.Origin.Meta)
	}
	return *document, nil
}
