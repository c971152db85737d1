package corpus

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/records"
)

// doccano keeps unknown keys of a record, but not of a span, so these stand beside the text.
const (
	doccanoMarks = "postil"
	doccanoUnit  = "postil_offsets"
)

// doccanoDocument is what a record with entities and relations carries.
type doccanoDocument struct {
	relations []jsontext.Value
	places    map[string]extent // of the entities, by id
}

func (d *doccanoDocument) extras() []string { return named{}.with(len(d.relations) > 0, "relations") }

// doccanoEntity is [start, end, label] or an object, as doccano, spaCy and Label
// Studio's JSON-MIN write it.
type doccanoEntity struct {
	ID          records.Word   `json:"id"`
	StartOffset offset         `json:"start_offset"`
	EndOffset   offset         `json:"end_offset"`
	Start       offset         `json:"start"`
	End         offset         `json:"end"`
	Label       records.Word   `json:"label"`
	Labels      []records.Word `json:"labels"`
	Quote       string         `json:"text"`
}

func (doccanoEntity) extras() []string { return nil }

// doccanoKey returns the key of a record's list of entities, if it has one.
func doccanoKey(meta members) (empty string) {
	for _, key := range []string{"entities", "label", "labels", "annotations"} {
		value := meta.get(key)
		switch list := elements(value); {
		case len(list) > 0 && (list[0].Kind() == '[' || members(list[0]).get("start_offset") != nil || members(list[0]).get("start") != nil):
			return key
		case len(list) == 0 && value.Kind() == '[':
			empty = cmp.Or(empty, key)
		}
	}
	return empty
}

func parseEntity(value jsontext.Value) (entity doccanoEntity, err error) {
	if triple := elements(value); len(triple) >= 3 {
		err = cmp.Or(json.Unmarshal(triple[0], &entity.Start), json.Unmarshal(triple[1], &entity.End), entity.Label.UnmarshalJSON(triple[2]))
	} else {
		entity, err = decode[doccanoEntity](members(value))
	}
	entity.Start, entity.End = cmp.Or(entity.StartOffset, entity.Start), cmp.Or(entity.EndOffset, entity.End)
	if err != nil || !entity.Start.given || !entity.End.given {
		return entity, errors.New(`an entity is neither [start, end, label] nor an object with "start_offset", "end_offset" and "label"`)
	}
	if len(entity.Labels) == 0 {
		entity.Labels = []records.Word{entity.Label}
	}
	return entity, nil
}

func (d *Document) fromDoccano(key string) error {
	var entities []doccanoEntity
	text, quoted := newRuler(d.Text), false
	for _, value := range elements(d.meta.get(key)) {
		entity, err := parseEntity(value)
		if err != nil {
			return err
		}
		for _, label := range entity.Labels {
			span := Span{Start: entity.Start.value, End: entity.End.value, Label: string(label)}
			if entity.Quote != "" {
				if quoted, err = true, text.settle(&span, entity.Quote); err != nil {
					return err
				}
			}
			d.Spans, entities = append(d.Spans, span), append(entities, entity)
		}
	}
	if !quoted {
		fromUTF16(d.Spans, text, d.meta.get(doccanoUnit) != nil)
	}
	marks := map[identity]Span{}
	for _, value := range elements(d.meta.get(doccanoMarks)) {
		var note records.Word
		_ = note.UnmarshalJSON(value) // what is no string is no mark
		if marked, ok := parseMark(string(note)); ok {
			marks[marked.identity()] = marked
		}
	}
	kept := &doccanoDocument{relations: elements(d.meta.get("relations")), places: map[string]extent{}}
	for i := range d.Spans {
		span := &d.Spans[i]
		if marked, ok := marks[span.identity()]; ok {
			span.adopt(marked)
		}
		kept.places[string(entities[i].ID)] = span.extent()
		span.carry(entities[i])
	}
	if key == "entities" || len(kept.relations) > 0 {
		d.carried = kept
	}
	d.meta = d.meta.without(key, "relations", doccanoMarks, doccanoUnit)
	return nil
}

// fromUTF16 converts the offsets of doccano's editor. Scripts write the same
// shape in code points, so unless the unit is sure, spans that fit the words
// better as they are stay so.
func fromUTF16(spans []Span, text *ruler, sure bool) {
	units := utf16Unit(text.text)
	if len(units.marks) == 0 {
		return
	}
	moved := slices.Clone(spans)
	for i, span := range spans {
		moved[i].Start, moved[i].End = units.toPoints(span.Start), units.toPoints(span.End)
	}
	if sure || text.misfits(moved) <= text.misfits(spans) {
		copy(spans, moved)
	}
}

// misfits counts the edges of spans that lie outside the text, in a word, or on a space.
func (r *ruler) misfits(spans []Span) (count int) {
	for _, span := range spans {
		if span.check(r.length) != nil {
			count += 4 * len(spans)
			continue
		}
		quote := r.cut(span.Start, span.End)
		for _, bad := range []bool{r.splitsWord(span.Start), r.splitsWord(span.End), strings.TrimSpace(quote) != quote} {
			if bad {
				count++
			}
		}
	}
	return count
}

func writeDoccano(ctx context.Context, out *output, documents Stream) error {
	return out.each(ctx, documents, func(buffer []byte, document Document) ([]byte, error) {
		units := utf16Unit(document.Text)
		o := object(buffer).begin().id(document).key("text").text(document.Text)
		meta := document.meta.without("id", "text", "spans", "entities", "label", doccanoMarks, doccanoUnit)
		out.loseIf(document.meta.get("label") != nil || document.meta.get("entities") != nil, `metadata named "label" or "entities"`)
		if kept := own[*doccanoDocument, doccanoEntity](out, document, holdsMeta|holdsMarks); kept != nil {
			o = kept.add(o, out, document.Spans, units)
		} else {
			o = o.key("label").list()
			for _, span := range document.Spans {
				o = o.list().whole(units.toUTF16(span.Start)).whole(units.toUTF16(span.End)).text(span.Label).endList()
			}
			o = o.endList()
		}
		marks := object{}.list()
		for _, span := range document.Spans {
			if span.Suggested {
				marks = marks.text(mark(span))
			}
		}
		if len(marks) > 1 {
			o = append(o.key(doccanoMarks), marks.endList()...)
		}
		if len(units.marks) > 0 {
			o = o.key(doccanoUnit).text("UTF-16")
		}
		return append(o.members(meta).end(), '\n'), nil
	})
}

// add adds the entities, and the relations between places that still have one.
func (d *doccanoDocument) add(o object, out *output, spans []Span, units unit) object {
	next := 0
	for id := range d.places {
		n, _ := strconv.Atoi(id)
		next = max(next, n+1)
	}
	taken, at := map[int]bool{}, map[extent]int{}
	o = o.key("entities").list()
	for _, span := range spans {
		entity, _ := inherited[doccanoEntity](span)
		id, err := strconv.Atoi(string(entity.ID))
		if err != nil || taken[id] {
			id, next = next, next+1
		}
		taken[id], at[span.extent()] = true, id
		o = o.begin().key("id").whole(id).key("label").text(span.Label).
			key("start_offset").whole(units.toUTF16(span.Start)).key("end_offset").whole(units.toUTF16(span.End)).end()
	}
	o = o.endList().key("relations").list()
	for _, value := range d.relations {
		relation, whole := members(value), true
		for _, side := range []string{"from_id", "to_id"} {
			if id, err := strconv.Atoi(relation.text(side)); err != nil || !taken[id] {
				heir, ok := at[d.places[relation.text(side)]]
				relation, whole = relation.with(side, object{}.whole(heir)), whole && ok
			}
		}
		if out.loseIf(!whole, lostRelations); whole {
			o = o.value(jsontext.Value(relation))
		}
	}
	return o.endList()
}

const lostRelations = "relations of spans that are gone"
