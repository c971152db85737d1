package corpus

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Prodigy's tasks have the native shape. This file reads what Prodigy adds, and
// keeps that true when the spans change.

// answerSeen is the key under which Postil notes the time of an answer that is
// older than the task's suggestions.
const answerSeen = "postil_after"

func answerTime(meta members) string { return cmp.Or(meta.text("_timestamp"), "0") }

// applyAnswer lets an accepted task's spans be a person's, and no other answer's.
func (d *Document) applyAnswer() {
	answer := d.meta.text("answer")
	if !slices.Contains([]string{"accept", "reject", "ignore"}, answer) {
		return
	}
	stale := d.meta.text(answerSeen) == answerTime(d.meta)
	if d.review, d.meta = pending, d.meta.without(answerSeen); answer == "accept" {
		d.review = submitted
	}
	for i := range d.Spans {
		span := &d.Spans[i]
		rest, _ := inherited[members](*span)
		if answer != "accept" || rest.text("answer") == "reject" {
			span.Suggested = true
		} else if span.Suggested && !stale {
			span.confirm()
		}
		span.carry(rest)
	}
}

// prodigyMeta returns the metadata to write beside the document's present spans.
func (d Document) prodigyMeta() members {
	meta := d.meta
	if meta.text("answer") == "accept" && slices.ContainsFunc(d.Spans, func(s Span) bool { return s.Suggested }) {
		meta = meta.with(answerSeen, object{}.text(answerTime(meta)))
	}
	relations := elements(meta.get("relations"))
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
	list := object{}.list()
	for _, value := range relations {
		relation := members(value)
		for _, side := range []string{"head_span", "child_span"} {
			end := members(relation.get(side))
			at, err := decode[recordSpan](end)
			if label, ok := relabelled[[2]int{at.Start.value, at.End.value}]; ok && err == nil {
				relation = relation.with(side, object(end.with("label", object{}.text(label))))
			}
		}
		list = list.value(jsontext.Value(relation))
	}
	return meta.with("relations", list.endList())
}

// tokenEdges number the tokens of a task by where they start and end.
type tokenEdges struct{ starts, ends map[int]int }

func prodigyTokens(meta members) (edges tokenEdges) {
	for i, value := range elements(meta.get("tokens")) {
		if i == 0 {
			edges = tokenEdges{map[int]int{}, map[int]int{}}
		}
		if token, err := decode[recordSpan](members(value)); err == nil && token.End.given {
			edges.starts[token.Start.value], edges.ends[token.End.value] = i, i
		}
	}
	return edges
}

// add adds the numbers of a span's first and last token, which Prodigy draws it by.
func (t tokenEdges) add(o object, s *Span) object {
	if first, ok := t.starts[s.Start]; ok {
		if last, ok := t.ends[s.End]; ok {
			return o.key("token_start").whole(first).key("token_end").whole(last)
		}
	}
	return o
}
