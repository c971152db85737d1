package corpus

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/files"
)

// record is an object at the top of a JSON file, from whichever tool.
type record struct {
	ID    jsontext.Value `json:"id"`
	Text  *string        `json:"text"`
	Spans []recordSpan   `json:"spans"`
	Rest  jsontext.Value `json:",embed"`
}

type recordSpan struct {
	Start        offset         `json:"start"`
	End          offset         `json:"end"`
	Label        word           `json:"label"`
	Name         string         `json:"name"`
	Score        float32        `json:"score"`
	Alternatives []Alternative  `json:"alternatives"`
	Suggested    bool           `json:"suggested"`
	Explanation  *Explanation   `json:"explanation"`
	Fragments    []Fragment     `json:"fragments"`
	Rest         jsontext.Value `json:",embed"`
}

// jsonDocument is what a record of JSON Lines carries.
type jsonDocument struct {
	number bool // the id is written as a number
	rest   members
}

func (j jsonDocument) extras() []string { return j.rest.extras() }

// id adds the document's id, as a number if it came as one.
func (j jsonDocument) id(o object, id string) object {
	if value := jsontext.Value(id); j.number && value.Kind() == '0' && value.IsValid() {
		return o.key("id").value(value)
	}
	return o.key("id").text(id)
}

func readJSON(in files.Input, options Options, emit emit) error {
	return eachRecord(in, func(r *record, line int) error {
		document, err := r.document(options)
		if err != nil {
			return err
		}
		document.origin = place{in.Path, line}
		return emit(document)
	})
}

func (r *record) document(_ Options) (Document, error) {
	var id word
	if len(r.ID) > 0 && id.UnmarshalJSON(r.ID) != nil {
		return Document{}, errors.New("the id is neither a string nor a number")
	}
	if r.Text == nil {
		return Document{}, errors.New(`the document has no "text"`)
	}
	document := Document{ID: string(id), Text: *r.Text, Spans: make([]Span, len(r.Spans))}
	if number := r.ID.Kind() == '0'; number || len(r.Rest) > 0 {
		document.carried = jsonDocument{number, members(r.Rest)}
	}
	for i, s := range r.Spans {
		if !s.Start.given || !s.End.given {
			return Document{}, errors.New(`a span lacks its "start" or its "end"`)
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
	return document, nil
}

// ParseJSON reads one document in the native format. It needs no id.
func ParseJSON(data []byte) (Document, error) {
	var r record
	if err := json.Unmarshal(data, &r, lenient()); err != nil {
		return Document{}, explain(err)
	}
	document, err := r.document(Options{})
	if err == nil {
		err = document.tidy()
	}
	return document, err
}

// AppendJSON appends the document in the native format, as one line.
func AppendJSON(buffer []byte, document Document) []byte {
	kept, _ := document.carried.(jsonDocument)
	o := kept.id(append(buffer, '{'), document.ID).key("text").text(document.Text).key("spans").list()
	for i := range document.Spans {
		o = o.span(&document.Spans[i])
	}
	return append(o.endList().members(kept.rest).end(), '\n')
}

func writeNative(ctx context.Context, out *output, documents Stream) error {
	return out.each(ctx, documents, func(buffer []byte, document Document) ([]byte, error) {
		own[jsonDocument, members](out, document)
		return AppendJSON(buffer, document), nil
	})
}

func (o object) span(s *Span) object {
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
		explanation, _ := json.Marshal(s.Explanation, lenient()) // strings and ints cannot fail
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
		o = o.members(rest)
	}
	return o.end()
}
