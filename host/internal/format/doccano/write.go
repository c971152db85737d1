package doccano

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// shape says which keys the records of one file have, and so which kind of project imports it.
type shape struct {
	spans, labels, relations bool
	marks, wide, recorded    bool // some record has a suggested span, an emoji, or a record of what Postil wrote
	columns
}

const capabilities = codec.HoldsMeta | codec.HoldsMarkers | codec.HoldsLabels

func metaOf(document corpus.Document) rawjson.Object {
	return document.Origin.Meta.Without("id", "text", "spans", markersKey, unitKey, filledKey, codec.RecordKey)
}

func shapeOf(documents []corpus.Document) *shape {
	s := &shape{columns: columns{uses: map[string]int{}}}
	for _, d := range documents {
		_, relations := corpus.ExtraOf[*documentExtra](d)
		s.spans, s.labels, s.relations = s.spans || len(d.Spans) > 0, s.labels || len(d.Labels) > 0, s.relations || relations
		s.marks = s.marks || slices.ContainsFunc(d.Spans, func(span corpus.Span) bool { return span.Suggested })
		s.wide = s.wide || len(offsetmap.UTF16(d.Text).Steps) > 0
		s.recorded = s.recorded || codec.RecordFor(d, capabilities) != ""
		s.add(metaOf(d))
	}
	return s
}

// write sees all documents before it writes one, since all records must have the same keys.
func write(ctx context.Context, out *codec.Output, stream corpus.Stream) error {
	documents, err := corpus.Collect(stream)
	if err != nil {
		return err
	}
	s := shapeOf(documents)
	return out.WriteEach(ctx, corpus.Of(documents), func(buffer []byte, document corpus.Document) ([]byte, error) {
		o := codec.AppendID(rawjson.Builder(buffer).Begin(), document).Key("text").Text(document.Text)
		o = s.appendAnnotations(o, out, document)
		if s.marks {
			o = o.Key(markersKey).List()
			for _, span := range document.Spans {
				if span.Suggested {
					o = o.Text(marker.Format(span))
				}
			}
			o = o.EndList()
		}
		if s.wide {
			o = o.Key(unitKey).Text("UTF-16")
		}
		if s.recorded {
			o = o.Key(codec.RecordKey).Text(out.Record(document))
		}
		return append(s.appendTo(o, metaOf(document)).End(), '\n'), nil
	})
}

// appendAnnotations uses "label" for spans alone or labels alone, as doccano's projects of
// sequence labelling and text classification do, and else "entities" and "cats".
func (s *shape) appendAnnotations(o rawjson.Builder, out *codec.Output, document corpus.Document) rawjson.Builder {
	kept := codec.Begin[*documentExtra, entityExtra](out, document, capabilities)
	units, spansKey, labelsKey := offsetmap.UTF16(document.Text), "label", "label"
	if s.relations || s.spans && s.labels {
		spansKey, labelsKey = "entities", "cats"
	}
	if s.labels {
		o = o.Key(labelsKey).List()
		for _, label := range document.Labels {
			o = o.Text(label.Label)
		}
		o = o.EndList()
	}
	switch {
	case s.relations:
		o = cmp.Or(kept, &documentExtra{}).appendEntities(o, out, document.Spans, units)
	case s.spans || !s.labels:
		o = o.Key(spansKey).List()
		for _, span := range document.Spans {
			o = o.List().Int(units.ToUTF16(span.Start)).Int(units.ToUTF16(span.End)).Text(span.Label).EndList()
		}
		o = o.EndList()
	}
	return o
}

// appendEntities adds the entities, and the relations whose two ends still have one.
func (d *documentExtra) appendEntities(o rawjson.Builder, out *codec.Output, spans []corpus.Span, units offsetmap.Unit) rawjson.Builder {
	next := 0
	for id := range d.extents {
		n, _ := strconv.Atoi(id)
		next = max(next, n+1)
	}
	taken, at := map[int]bool{}, map[corpus.Extent]int{}
	o = o.Key("entities").List()
	for _, span := range spans {
		entity, _ := corpus.SpanExtra[entityExtra](span)
		id, err := strconv.Atoi(string(entity.ID))
		if err != nil || taken[id] {
			id, next = next, next+1
		}
		taken[id], at[span.Extent()] = true, id
		o = o.Begin().Key("id").Int(id).Key("label").Text(span.Label).
			Key("start_offset").Int(units.ToUTF16(span.Start)).Key("end_offset").Int(units.ToUTF16(span.End)).End()
	}
	o = o.EndList().Key("relations").List()
	for _, value := range d.relations {
		relation, whole := rawjson.Object(value), true
		for _, side := range []string{"from_id", "to_id"} {
			if id, err := strconv.Atoi(relation.Text(side)); err != nil || !taken[id] {
				heir, ok := at[d.extents[relation.Text(side)]]
				relation, whole = relation.With(side, rawjson.Builder{}.Int(heir)), whole && ok
			}
		}
		out.LoseIf(!whole, codec.LostRelations)
		if whole {
			o = o.Value(jsontext.Value(relation))
		}
	}
	return o.EndList()
}
