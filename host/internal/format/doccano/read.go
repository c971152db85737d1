// Package doccano reads and writes doccano's JSON Lines. It also reads the lists of
// entities that spaCy's scripts and Label Studio's JSON-MIN write.
package doccano

import (
	"cmp"
	"errors"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "doccano", ReadRecord: readRecord, Write: write}
}

func readRecord(r *codec.Record, options codec.Options) (bool, error) {
	if r.HasSpans {
		return false, nil
	}
	key := entitiesKey(r.Document.Origin.Meta)
	if key == "" || !r.TakeText(options.TextColumn) {
		return false, nil
	}
	return true, readEntities(&r.Document, key)
}

// doccano keeps unknown keys of a record, but not of a span, so these are keys of the record.
const (
	markersKey = "postil"
	unitKey    = "postil_offsets"
)

// documentExtra keeps the relations of a record in the "entities" shape.
type documentExtra struct {
	relations []jsontext.Value
	extents   map[string]corpus.Extent // of the entities, by id
}

func (d *documentExtra) Kinds() []string {
	return corpus.Contents{}.With(len(d.relations) > 0, "relations")
}

// entityExtra is [start, end, label] or an object, as doccano, spaCy and Label
// Studio's JSON-MIN write it.
type entityExtra struct {
	ID          rawjson.Word   `json:"id"`
	StartOffset offsetmap.JSON `json:"start_offset"`
	EndOffset   offsetmap.JSON `json:"end_offset"`
	Start       offsetmap.JSON `json:"start"`
	End         offsetmap.JSON `json:"end"`
	Label       rawjson.Word   `json:"label"`
	Labels      []rawjson.Word `json:"labels"`
	Quote       string         `json:"text"`
}

func (entityExtra) Kinds() []string { return nil }

// entitiesKey returns the key of a record's list of entities, if it has one.
func entitiesKey(meta rawjson.Object) (empty string) {
	for _, key := range []string{"entities", "label", "labels", "annotations"} {
		value := meta.Get(key)
		switch list := rawjson.Elements(value); {
		case len(list) > 0 && (list[0].Kind() == '[' || rawjson.Object(list[0]).Get("start_offset") != nil || rawjson.Object(list[0]).Get("start") != nil):
			return key
		case len(list) == 0 && value.Kind() == '[':
			empty = cmp.Or(empty, key)
		}
	}
	return empty
}

func parseEntity(value jsontext.Value) (entity entityExtra, err error) {
	if triple := rawjson.Elements(value); len(triple) >= 3 {
		err = cmp.Or(json.Unmarshal(triple[0], &entity.Start), json.Unmarshal(triple[1], &entity.End), entity.Label.UnmarshalJSON(triple[2]))
	} else {
		entity, err = records.Decode[entityExtra](rawjson.Object(value))
	}
	entity.Start, entity.End = cmp.Or(entity.StartOffset, entity.Start), cmp.Or(entity.EndOffset, entity.End)
	if err != nil || !entity.Start.Given || !entity.End.Given {
		return entity, errors.New(`an entity is neither [start, end, label] nor an object with "start_offset", "end_offset" and "label"`)
	}
	if len(entity.Labels) == 0 {
		entity.Labels = []rawjson.Word{entity.Label}
	}
	return entity, nil
}

func readEntities(d *corpus.Document, key string) error {
	var entities []entityExtra
	text, quoted := offsetmap.New(d.Text), false
	for _, value := range rawjson.Elements(d.Origin.Meta.Get(key)) {
		entity, err := parseEntity(value)
		if err != nil {
			return err
		}
		for _, label := range entity.Labels {
			span := corpus.Span{Start: entity.Start.Value, End: entity.End.Value, Label: string(label)}
			if entity.Quote != "" {
				quoted, err = true, text.Align(&span, entity.Quote)
				if err != nil {
					return err
				}
			}
			d.Spans, entities = append(d.Spans, span), append(entities, entity)
		}
	}
	if !quoted {
		fromUTF16(d.Spans, text, d.Origin.Meta.Get(unitKey) != nil)
	}
	marks := map[corpus.SpanKey]corpus.Span{}
	for _, value := range rawjson.Elements(d.Origin.Meta.Get(markersKey)) {
		if marked, ok := marker.Parse(rawjson.Text(value)); ok {
			marks[marked.Key()] = marked
		}
	}
	kept := &documentExtra{relations: rawjson.Elements(d.Origin.Meta.Get("relations")), extents: map[string]corpus.Extent{}}
	for i := range d.Spans {
		span := &d.Spans[i]
		if marked, ok := marks[span.Key()]; ok {
			marker.Adopt(span, marked)
		}
		kept.extents[string(entities[i].ID)] = span.Extent()
		span.SetExtra(entities[i])
	}
	if key == "entities" || len(kept.relations) > 0 {
		d.Origin.Extra = kept
	}
	d.Origin.Meta = d.Origin.Meta.Without(key, "relations", markersKey, unitKey)
	return nil
}

// fromUTF16 converts offsets from UTF-16 units, which doccano's editor counts. Scripts
// write the same shape in code points, so unless the unit is known, the reading that
// fits the word boundaries better wins.
func fromUTF16(spans []corpus.Span, text *offsetmap.Map, sure bool) {
	units := offsetmap.UTF16(text.Text)
	if len(units.Steps) == 0 {
		return
	}
	moved := slices.Clone(spans)
	for i, span := range spans {
		moved[i].Start, moved[i].End = units.ToPoints(span.Start), units.ToPoints(span.End)
	}
	if sure || text.Misfits(moved) <= text.Misfits(spans) {
		copy(spans, moved)
	}
}
