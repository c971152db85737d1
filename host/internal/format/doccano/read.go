// Package doccano reads and writes doccano's JSON Lines: spans, relations, and labels on
// whole documents. It also reads the lists of entities that spaCy's scripts write.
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
	return codec.Format{Name: "doccano", InlineRecord: true, ReadRecord: readRecord, Write: write}
}

// doccano keeps unknown keys of a record, but not of a span, so these are keys of the record.
const (
	markersKey = "postil"
	unitKey    = "postil_offsets"
)

// annotationKeys are those under which doccano's kinds of project, old and new, hold annotations.
func annotationKeys() []string { return []string{"entities", "label", "labels", "annotations", "cats"} }

func readRecord(r *codec.Record, options codec.Options) (bool, error) {
	if r.HasSpans || r.IsAnswered() {
		return false, nil
	}
	var entities []jsontext.Value
	var labels []corpus.DocumentLabel
	var taken []string
	meta := r.Document.Origin.Meta
	for _, key := range annotationKeys() {
		value := meta.Get(key)
		list := rawjson.Elements(value)
		if key == "label" && isWord(value) {
			list = []jsontext.Value{value}
		}
		switch {
		case len(list) == 0 && value.Kind() == '[':
		case len(list) > 0 && isEntity(list[0]):
			entities = append(entities, list...)
		case len(list) > 0 && key != "entities" && areLabels(list, meta):
			for _, label := range list {
				labels = append(labels, corpus.DocumentLabel{Label: labelOf(label)})
			}
		default:
			continue
		}
		taken = append(taken, key)
	}
	if len(taken) == 0 || !r.TakeText(options.TextColumn) {
		return false, nil
	}
	d := &r.Document
	d.Labels = slices.DeleteFunc(labels, func(l corpus.DocumentLabel) bool { return l.Label == "" })
	kept := &documentExtra{relations: rawjson.Elements(meta.Get("relations")), extents: map[string]corpus.Extent{}}
	if meta.Get("relations").Kind() == '[' || slices.Contains(taken, "entities") && !slices.Contains(taken, "cats") && len(entities) > 0 {
		d.Origin.Extra = kept
	}
	d.Origin.MayLackOverlaps = meta.Get("Comments") != nil // Only doccano's own export has this key.
	err := readEntities(d, entities, kept)
	d.Origin.Meta = restoreKeys(d.Origin.Meta.Without(append(taken, "relations", markersKey, unitKey)...))
	return true, err
}

func isWord(value jsontext.Value) bool { return value.Kind() == '"' || value.Kind() == '0' }

func isEntity(value jsontext.Value) bool {
	return value.Kind() == '[' || rawjson.Object(value).Get("start_offset") != nil || rawjson.Object(value).Get("start") != nil
}

// labelOf returns a label of a document. Older versions wrote an object for each person who gave it.
func labelOf(value jsontext.Value) string {
	return cmp.Or(rawjson.Text(value), rawjson.Object(value).Text("label"))
}

// areLabels tells a document's labels from the tags of its tokens, of which there is one for each.
func areLabels(list []jsontext.Value, meta rawjson.Object) bool {
	seen := map[string]bool{}
	for _, value := range list {
		label := labelOf(value)
		if label == "" && !isWord(value) || isWord(value) && seen[label] && len(list) > 2 {
			return false
		}
		seen[label] = true
	}
	return len(rawjson.Elements(meta.Get("tokens"))) != len(list)
}

// documentExtra keeps the relations of a record in the "entities" shape.
type documentExtra struct {
	relations []jsontext.Value
	extents   map[string]corpus.Extent // of the entities, by id
}

func (d *documentExtra) Kinds() []string {
	return corpus.Contents{}.With(len(d.relations) > 0, "relations")
}

// entityExtra is [start, end, label] or an object, as doccano and spaCy's scripts write it.
type entityExtra struct {
	ID          rawjson.Word   `json:"id"`
	StartOffset offsetmap.JSON `json:"start_offset"`
	EndOffset   offsetmap.JSON `json:"end_offset"`
	Start       offsetmap.JSON `json:"start"`
	End         offsetmap.JSON `json:"end"`
	Label       rawjson.Word   `json:"label"`
	Type        rawjson.Word   `json:"type"`
	Quote       string         `json:"text"`
}

func (entityExtra) Kinds() []string { return nil }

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
	return entity, nil
}

func readEntities(d *corpus.Document, values []jsontext.Value, kept *documentExtra) error {
	var entities []entityExtra
	text, quoted := offsetmap.New(d.Text), false
	for _, value := range values {
		entity, err := parseEntity(value)
		if err != nil {
			return err
		}
		span := corpus.Span{Start: entity.Start.Value, End: entity.End.Value, Label: string(cmp.Or(entity.Label, entity.Type))}
		if span.Start == span.End {
			d.Warn(0, "an entity is empty, and is skipped")
			continue
		}
		if entity.Quote != "" {
			quoted, err = true, text.Align(&span, entity.Quote)
			if err != nil {
				return err
			}
		}
		d.Spans, entities = append(d.Spans, span), append(entities, entity)
	}
	if !quoted {
		fromUTF16(d.Spans, text, d.Origin.Meta.Text(unitKey) != "")
	}
	marks := map[corpus.SpanKey]corpus.Span{}
	for _, value := range rawjson.Elements(d.Origin.Meta.Get(markersKey)) {
		if marked, ok := marker.Parse(rawjson.Text(value)); ok {
			marks[marked.Key()] = marked
		}
	}
	for i := range d.Spans {
		span := &d.Spans[i]
		if marked, ok := marks[span.Key()]; ok {
			marker.Adopt(span, marked)
		}
		kept.extents[string(entities[i].ID)] = span.Extent()
		span.SetExtra(entities[i])
	}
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
