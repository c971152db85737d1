package jsonl

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Prodigy's tasks have the native shape. This file reads the keys that Prodigy adds,
// and updates them when the spans change.

// answerSeen is the key under which Postil notes the time of an answer that is
// older than the task's suggestions.
const answerSeen = "postil_after"

func answerTime(meta rawjson.Object) string { return cmp.Or(meta.Text("_timestamp"), "0") }

// applyAnswer takes the spans of a task that was accepted in Prodigy as a person's.
// Under any other answer they are suggestions.
func applyAnswer(d *corpus.Document) {
	answer := d.Origin.Meta.Text("answer")
	if !slices.Contains([]string{"accept", "reject", "ignore"}, answer) {
		return
	}
	stale := d.Origin.Meta.Text(answerSeen) == answerTime(d.Origin.Meta)
	d.Origin.Review, d.Origin.Meta = corpus.Pending, d.Origin.Meta.Without(answerSeen)
	if answer == "accept" {
		d.Origin.Review = corpus.Submitted
	}
	for i := range d.Spans {
		span := &d.Spans[i]
		rest, _ := corpus.SpanExtra[rawjson.Object](*span)
		if answer != "accept" || rest.Text("answer") == "reject" {
			span.Suggested = true
		} else if span.Suggested && !stale {
			span.Accept()
		}
		span.SetExtra(rest)
	}
}

// prodigyMeta returns the metadata to write beside the document's present spans.
func prodigyMeta(d corpus.Document) rawjson.Object {
	meta := d.Origin.Meta
	if meta.Text("answer") == "accept" && slices.ContainsFunc(d.Spans, func(s corpus.Span) bool { return s.Suggested }) {
		meta = meta.With(answerSeen, rawjson.Builder{}.Text(answerTime(meta)))
	}
	relations := rawjson.Elements(meta.Get("relations"))
	if len(relations) == 0 {
		return meta
	}
	relabelled := map[[2]int]string{}
	for _, span := range d.Spans {
		if span.Suggested {
			relabelled[[2]int{span.Start, span.End}] = span.Label
		}
	}
	for _, span := range d.Spans {
		if !span.Suggested {
			delete(relabelled, [2]int{span.Start, span.End})
		}
	}
	list := rawjson.Builder{}.List()
	for _, value := range relations {
		relation := rawjson.Object(value)
		for _, side := range []string{"head_span", "child_span"} {
			end := rawjson.Object(relation.Get(side))
			at, err := records.Decode[recordSpan](end)
			if label, ok := relabelled[[2]int{at.Start.Value, at.End.Value}]; ok && err == nil {
				relation = relation.With(side, rawjson.Builder(end.With("label", rawjson.Builder{}.Text(label))))
			}
		}
		list = list.Value(jsontext.Value(relation))
	}
	return meta.With("relations", list.EndList())
}

// tokenEdges number the tokens of a task by where they start and end.
type tokenEdges struct{ starts, ends map[int]int }

func prodigyTokens(meta rawjson.Object) (edges tokenEdges) {
	for i, value := range rawjson.Elements(meta.Get("tokens")) {
		if i == 0 {
			edges = tokenEdges{map[int]int{}, map[int]int{}}
		}
		if token, err := records.Decode[recordSpan](rawjson.Object(value)); err == nil && token.End.Given {
			edges.starts[token.Start.Value], edges.ends[token.End.Value] = i, i
		}
	}
	return edges
}

// add adds the numbers of a span's first and last token, which Prodigy needs to display it.
func (t tokenEdges) add(o rawjson.Builder, s *corpus.Span) rawjson.Builder {
	if first, ok := t.starts[s.Start]; ok {
		if last, ok := t.ends[s.End]; ok {
			return o.Key("token_start").Int(first).Key("token_end").Int(last)
		}
	}
	return o
}
