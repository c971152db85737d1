package doccano

import (
	"context"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

func write(ctx context.Context, out *codec.Output, documents corpus.Stream) error {
	return out.WriteEach(ctx, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
		units := offsetmap.UTF16(document.Text)
		o := codec.AppendID(rawjson.Builder(buffer).Begin(), document).Key("text").Text(document.Text)
		meta := document.Origin.Meta.Without("id", "text", "spans", "entities", "label", markersKey, unitKey)
		out.LoseIf(document.Origin.Meta.Get("label") != nil || document.Origin.Meta.Get("entities") != nil, `metadata named "label" or "entities"`)
		if kept := codec.Begin[*documentExtra, entityExtra](out, document, codec.HoldsMeta|codec.HoldsMarkers); kept != nil {
			o = kept.appendEntities(o, out, document.Spans, units)
		} else {
			o = o.Key("label").List()
			for _, span := range document.Spans {
				o = o.List().Int(units.ToUTF16(span.Start)).Int(units.ToUTF16(span.End)).Text(span.Label).EndList()
			}
			o = o.EndList()
		}
		marks := rawjson.Builder{}.List()
		for _, span := range document.Spans {
			if span.Suggested {
				marks = marks.Text(marker.Format(span))
			}
		}
		if len(marks) > 1 {
			o = append(o.Key(markersKey), marks.EndList()...)
		}
		if len(units.Steps) > 0 {
			o = o.Key(unitKey).Text("UTF-16")
		}
		return append(o.Members(meta).End(), '\n'), nil
	})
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
