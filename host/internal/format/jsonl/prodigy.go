package jsonl

import (
	"cmp"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Prodigy's tasks have the native shape. This file reads the keys that Prodigy adds,
// and updates them when the spans change.

// answerSeen is the key under which Postil notes the time of an answer that is
// older than the task's suggestions.
const answerSeen = "postil_after"

func answerTime(meta rawjson.Object) string { return cmp.Or(meta.Text("_timestamp"), "0") }

// applyAnswer reads a task's choices and its answer. Accepting a task checks it, unless
// Prodigy only asked yes or no. Rejecting it rejects its annotation, if it has just one.
func applyAnswer(d *corpus.Document) {
	meta := d.Origin.Meta
	if hasChoices(meta) {
		for _, choice := range rawjson.Elements(meta.Get("accept")) {
			d.Labels = append(d.Labels, corpus.DocumentLabel{Label: rawjson.Text(choice)})
		}
	}
	answer, view := meta.Text("answer"), meta.Text("_view_id")
	if !codec.IsAnswer(answer) {
		return
	}
	d.Origin.Review, d.Origin.Meta = corpus.Pending, meta.Without(answerSeen)
	if meta.Text(answerSeen) == answerTime(meta) {
		return
	}
	yesOrNo := slices.Contains([]string{"ner", "spans", "classification"}, view)
	if label := meta.Text("label"); label != "" && answer != "ignore" && len(d.Labels) == 0 {
		d.Labels, yesOrNo = []corpus.DocumentLabel{{Label: label}}, true
	}
	d.Checked = d.Checked || answer == "accept" && !yesOrNo
	d.Origin.Annotated = d.Origin.Annotated || answer == "accept" && yesOrNo
	rejectsAll := answer == "reject" && len(d.Spans)+len(d.Labels) == 1 && (yesOrNo || view == "")
	for i := range d.Spans {
		span := &d.Spans[i]
		rest, _ := corpus.SpanExtra[rawjson.Object](*span)
		switch {
		case rejectsAll || rest.Text("answer") == "reject":
			span.Suggested, d.Rejected = true, append(d.Rejected, span.Annotation())
		case answer == "accept" && span.Suggested:
			span.Accept()
		case answer != "accept" && d.Origin.Record == "": // A record tells whose it is.
			span.Suggested = true
		}
		span.SetExtra(rest)
	}
	for i := range d.Labels {
		if rejectsAll {
			d.Rejected = append(d.Rejected, d.Labels[i].Annotation())
		}
		if rejectsAll || answer != "accept" && d.Origin.Record == "" {
			d.Labels[i].Suggested = true
		}
	}
}

// hasChoices reports whether a task is one of Prodigy's choice interface, which lists the chosen labels under "accept".
func hasChoices(meta rawjson.Object) bool { return meta.Get("accept").Kind() == '[' }

// withChoices returns the metadata with the labels as the chosen ones, and among the options.
func withChoices(meta rawjson.Object, labels []corpus.DocumentLabel) rawjson.Object {
	offered, ids := rawjson.Elements(meta.Get("options")), map[string]jsontext.Value{}
	for _, option := range offered {
		ids[rawjson.Object(option).Text("id")] = rawjson.Object(option).Get("id")
	}
	options, chosen := rawjson.Builder{}.List().Values(offered), rawjson.Builder{}.List()
	for _, label := range labels {
		if id := ids[label.Label]; id != nil {
			chosen = chosen.Value(id) // It may be a number.
			continue
		}
		options = options.Begin().Key("id").Text(label.Label).Key("text").Text(cmp.Or(label.Name, label.Label)).End()
		chosen = chosen.Text(label.Label)
	}
	return meta.With("options", options.EndList()).With("accept", chosen.EndList())
}

// prodigyMeta returns the metadata to write beside the document's present spans.
func prodigyMeta(d corpus.Document) rawjson.Object {
	meta := d.Origin.Meta
	if answer := meta.Text("answer"); codec.IsAnswer(answer) && !d.Checked && (answer == "accept" || d.Origin.Annotated) {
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
