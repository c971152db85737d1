package corpus

import (
	"context"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/files"
)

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
}

func (s *spanList) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	s.given = decoder.PeekKind() == '['
	return json.UnmarshalDecode(decoder, &s.items)
}

type recordSpan struct {
	Start        offset         `json:"start"`
	End          offset         `json:"end"`
	Label        records.Word   `json:"label"`
	Name         string         `json:"name"`
	Score        float32        `json:"score"`
	Alternatives []Alternative  `json:"alternatives"`
	Suggested    bool           `json:"suggested"`
	Explanation  *Explanation   `json:"explanation"`
	Fragments    []Fragment     `json:"fragments"`
	Rest         jsontext.Value `json:",embed"` //nolint:staticcheck // embed takes the unknown keys
}

func readJSON(in files.Input, options Options, emit emit) error {
	if options.LabelConfig != "" && options.TextColumn == "" {
		config, err := readLabelConfig(options.LabelConfig)
		if err != nil {
			return err
		}
		options.TextColumn = config.DataKey
	}
	r := new(record)
	return records.Each(in, r, func(line int) error {
		defer func() { *r = record{Spans: spanList{items: r.Spans.items[:0]}} }()
		document, err := r.document(options)
		if err != nil {
			return err
		}
		document.origin = place{in.Path, line}
		return emit(document)
	})
}

// document tells by the record's keys which tool wrote it.
func (r *record) document(options Options) (Document, error) {
	document := Document{meta: members(r.Rest)}
	if err := document.setID(r.ID); err != nil {
		return document, err
	}
	if r.Text == nil {
		switch {
		case document.meta.get("data").Kind() == '{':
			return document, document.fromTask(r.ID, options)
		case document.meta.get("sentences").Kind() == '[':
			return document, document.fromCoreNLP(options)
		}
	}
	if err := r.findText(&document, options.TextColumn); err != nil {
		return document, err
	}
	if !r.Spans.given {
		if key := doccanoKey(document.meta); key != "" {
			return document, document.fromDoccano(key)
		}
	}
	document.Spans = make([]Span, len(r.Spans.items))
	for i := range r.Spans.items {
		s := &r.Spans.items[i]
		if !s.Start.given || !s.End.given {
			return document, errors.New(`a span lacks its "start" or its "end"`)
		}
		span := &document.Spans[i]
		*span = Span{
			Start: s.Start.value, End: s.End.value, Label: string(s.Label), Name: s.Name, Score: s.Score,
			Alternatives: s.Alternatives, Suggested: s.Suggested, Explanation: s.Explanation, Fragments: s.Fragments,
		}
		if len(s.Rest) > 0 {
			span.carry(members(s.Rest))
		}
	}
	document.applyAnswer()
	return document, nil
}

func (d *Document) setID(value jsontext.Value) error {
	var id records.Word
	if len(value) > 0 && id.UnmarshalJSON(value) != nil {
		return errors.New("the id is neither a string nor a number")
	}
	d.ID, d.numbered = string(id), value.Kind() == '0'
	return nil
}

var errNoText = errors.New(`the document has no "text"`)

// findText takes the text from the named key, from "text", or from "data" as older doccano has it.
func (r *record) findText(document *Document, key string) error {
	if document.meta.get(key).Kind() != '"' {
		if key = "data"; r.Text != nil {
			document.Text = *r.Text
			return nil
		}
	}
	if document.meta.get(key).Kind() != '"' {
		return fmt.Errorf("%w: if another key holds it, name that with --text-column", errNoText)
	}
	document.Text, document.meta = document.meta.text(key), document.meta.without(key)
	return nil
}

// ParseJSON reads one document in the native format. It needs no id.
func ParseJSON(data []byte) (Document, error) {
	var r record
	if err := json.Unmarshal(data, &r, records.Lenient()); err != nil {
		return Document{}, records.Explain(err)
	}
	document, err := r.document(Options{})
	if errors.Is(err, errNoText) {
		return document, errNoText // no option can name another key here
	}
	if err == nil {
		err = document.tidy()
	}
	return document, err
}

// AppendJSON appends the document in the native format, as one line.
func AppendJSON(buffer []byte, document Document) []byte {
	o := object(append(buffer, '{')).id(document).key("text").text(document.Text).key("spans").list()
	tokens := prodigyTokens(document.meta)
	warm(document.Spans)
	for i := range document.Spans {
		o = o.span(&document.Spans[i], tokens)
	}
	return append(o.endList().members(document.prodigyMeta().without("id", "text", "spans")).end(), '\n')
}

// warm reads a byte of each alternative's label, in a loop so short that the waits
// for memory overlap. Its result only keeps the reads from being compiled away.
//
//go:noinline
func warm(spans []Span) (sum byte) {
	for i := range spans {
		for _, a := range spans[i].Alternatives {
			if a.Label != "" {
				sum += a.Label[0]
			}
		}
	}
	return sum
}

func writeNative(ctx context.Context, out *output, documents Stream) error {
	return out.each(ctx, documents, func(buffer []byte, document Document) ([]byte, error) {
		own[nothing, members](out, document, holdsAll)
		return AppendJSON(buffer, document), nil
	})
}

// id adds the document's id, as a number if it came as one.
func (o object) id(document Document) object {
	if value := jsontext.Value(document.ID); document.numbered && value.Kind() == '0' && value.IsValid() {
		return o.key("id").value(value)
	}
	return o.key("id").text(document.ID)
}

func (o object) span(s *Span, tokens tokenEdges) object {
	o = o.begin().key("start").whole(s.Start).key("end").whole(s.End).key("label").text(s.Label).optional("name", s.Name)
	if s.Score != 0 {
		o = o.key("score").score(s.Score)
	}
	if len(s.Alternatives) > 0 {
		o = o.key("alternatives").list()
		for _, a := range s.Alternatives {
			o = o.begin().key("label").text(a.Label).optional("name", a.Name).key("score").score(a.Score).end()
		}
		o = o.endList()
	}
	if s.Suggested {
		o = append(o.key("suggested"), "true"...)
	}
	if s.Explanation != nil {
		explanation, _ := json.Marshal(s.Explanation, records.Lenient()) // strings and ints cannot fail
		o = append(o.key("explanation"), explanation...)
	}
	if len(s.Fragments) > 0 {
		o = o.key("fragments").list()
		for _, f := range s.Fragments {
			o = o.begin().key("start").whole(f.Start).key("end").whole(f.End).end()
		}
		o = o.endList()
	}
	if rest, ok := unchanged[members](*s); ok {
		return o.members(rest).end()
	}
	if rest, ok := inherited[members](*s); ok {
		for _, name := range []string{"id", "text"} { // these belong to the place, not to the label
			if value := rest.get(name); value != nil {
				o = o.raw(name, value)
			}
		}
	}
	return tokens.add(o, s).end()
}
