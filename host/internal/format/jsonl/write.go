package jsonl

import (
	"context"

	"github.com/go-json-experiment/json"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Append appends the document in the native format, as one line.
func Append(buffer []byte, document corpus.Document) []byte {
	return appendDocument(buffer, document, false)
}

// appendDocument writes the document's labels as Prodigy's choices if it came with some, or if asChoices is set.
func appendDocument(buffer []byte, document corpus.Document, asChoices bool) []byte {
	o := codec.AppendID(rawjson.Builder(append(buffer, '{')), document).Key("text").Text(document.Text).Key("spans").List()
	tokens := prodigyTokens(document.Origin.Meta)
	for i := range document.Spans {
		o = appendSpan(o, &document.Spans[i], tokens)
	}
	o = o.EndList()
	meta, can := prodigyMeta(document), codec.HoldsAll
	if hasChoices(meta) || asChoices && len(document.Labels) > 0 {
		meta, can = withChoices(meta, document.Labels), can&^codec.HoldsLabelMarks
	} else {
		o = appendLabels(o, document.Labels)
	}
	o, written := appendDecisions(o, document)
	o = o.Members(meta.Without(append(written, "id", "text", "spans")...))
	if document.Origin.Annotated || can != codec.HoldsAll { // A mere conversion adds no key that it can do without.
		o = o.Optional(codec.RecordKey, codec.RecordFor(document, can))
	}
	return append(o.End(), '\n')
}

func writer(asChoices bool) func(context.Context, *codec.Output, corpus.Stream) error {
	return func(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
		return out.WriteEach(ctx, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
			codec.Begin[codec.NoExtra, rawjson.Object](out, document, codec.HoldsAll)
			return appendDocument(buffer, document, asChoices), nil
		})
	}
}

func appendSpan(o rawjson.Builder, s *corpus.Span, tokens tokenEdges) rawjson.Builder {
	o = o.Begin().Key("start").Int(s.Start).Key("end").Int(s.End).Key("label").Text(s.Label).Optional("name", s.Name)
	if s.Score != 0 {
		o = o.Key("score").Float(s.Score)
	}
	if len(s.Alternatives) > 0 {
		o = o.Key("alternatives").List()
		for _, a := range s.Alternatives {
			o = o.Begin().Key("label").Text(a.Label).Optional("name", a.Name).Key("score").Float(a.Score).End()
		}
		o = o.EndList()
	}
	if s.Suggested {
		o = append(o.Key("suggested"), "true"...)
	}
	if s.Explanation != nil {
		explanation, _ := json.Marshal(s.Explanation, rawjson.Lenient()) // strings and ints cannot fail
		o = append(o.Key("explanation"), explanation...)
	}
	if len(s.Fragments) > 0 {
		o = o.Key("fragments").List()
		for _, f := range s.Fragments {
			o = o.Begin().Key("start").Int(f.Start).Key("end").Int(f.End).End()
		}
		o = o.EndList()
	}
	if rest, ok := corpus.CurrentExtra[rawjson.Object](*s); ok {
		return o.Members(rest).End()
	}
	if rest, ok := corpus.SpanExtra[rawjson.Object](*s); ok {
		if !s.Suggested && !s.Relabelled() { // It has only been accepted.
			return o.Members(rest).End()
		}
		for _, name := range []string{"id", "text"} { // these describe the span's text, not its label
			if value := rest.Get(name); value != nil {
				o = o.Member(name, value)
			}
		}
	}
	return tokens.add(o, s).End()
}
