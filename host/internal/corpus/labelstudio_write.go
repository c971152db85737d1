package corpus

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/platform/files"
)

// writeTasks writes a list of Label Studio tasks. Annotations that came from
// Label Studio stay annotations; all other spans make up one prediction.
func writeTasks(ctx context.Context, out *output, documents Stream) (err error) {
	config, fixed := DefaultLabelConfig(), out.options.LabelConfig != ""
	if fixed {
		if config, err = readLabelConfig(out.options.LabelConfig); err != nil {
			return err
		}
	}
	return files.Write(ctx, out.path, func(w io.Writer) error {
		lead := "\n"
		fmt.Fprint(w, "[")
		err := appendEach(w, documents, func(buffer []byte, document Document) ([]byte, error) {
			t := own[*task, taskSpan](out, document, holdsMeta|holdsMarks)
			if t == nil {
				data := object{'{'}.id(document).raw(config.DataKey, jsontext.Value(object{}.text(document.Text)))
				t = &task{data: members(data.members(document.meta.without("id", config.DataKey)).end())}
			} else if !fixed && t.config.FromName != "" {
				config = t.config // later tasks without regions belong to the same project
			}
			buffer, lead = append(append(buffer, lead...), '{'), ",\n"
			return t.add(buffer, out, document, config).end(), nil
		})
		fmt.Fprint(w, "\n]\n")
		return err
	})
}

func (t *task) add(o object, out *output, document Document, config LabelConfig) object {
	var moving []Span
	staying, foreign := map[identity]bool{}, false
	for _, id := range t.annotated {
		staying[id] = false
	}
	for _, span := range document.Spans {
		_, annotated := staying[span.identity()]
		switch from, ok := unchanged[taskSpan](span); {
		case annotated && !span.Suggested:
			staying[span.identity()] = true
		case ok && from.home == inOtherPrediction && t.predictions != nil:
			foreign = true
		default:
			moving = append(moving, span)
		}
	}
	annotations, relabelled := t.annotations, slices.ContainsFunc(t.annotated, func(id identity) bool { return !staying[id] })
	if relabelled {
		annotations, moving = withoutRegions(annotations), document.Spans
	}
	if t.id != nil {
		o = o.key("id").value(t.id)
	}
	if o = o.key("data").value(jsontext.Value(t.data)); len(annotations) > 0 {
		o = o.key("annotations").list().values(annotations).endList()
	}
	if o = o.key("predictions").list(); !foreign || len(moving) > 0 {
		var at map[extent]string
		o, at = config.prediction(o, document.Text, moving, ownModel)
		if relabelled || len(t.annotated) == 0 {
			o = t.addRelations(o, out, at)
		}
		if o = o.endList(); len(annotations) > 0 {
			o = o.key(besideKey).text(digest(annotations))
		}
		o = o.end()
	}
	return o.values(t.predictions).endList().members(t.rest)
}

// withoutRegions keeps of the annotations only what they say of the whole task.
func withoutRegions(annotations []jsontext.Value) (kept []jsontext.Value) {
	for _, annotation := range annotations {
		left := slices.DeleteFunc(results(annotation), func(result jsontext.Value) bool {
			return resultType(result) == "relation" || members(members(result).get("value")).get("start") != nil
		})
		if len(left) > 0 {
			kept = append(kept, jsontext.Value(members(annotation).with("result", object{}.list().values(left).endList())))
		}
	}
	return kept
}

func (t *task) addRelations(o object, out *output, at map[extent]string) object {
	for _, value := range t.relations {
		relation, whole := members(value), true
		for _, side := range []string{"from_id", "to_id"} {
			heir, ok := at[t.places[relation.text(side)]]
			relation, whole = relation.with(side, object{}.text(heir)), whole && ok
		}
		if out.loseIf(!whole, lostRelations); whole {
			o = o.value(jsontext.Value(relation))
		}
	}
	return o
}

// prediction adds a prediction up to its last region, and leaves its list of
// results open. It returns the id of a region at each place.
func (c LabelConfig) prediction(o object, s string, spans []Span, version string) (object, map[extent]string) {
	o = o.begin().key("model_version").text(version)
	var sum, suggestions float32
	for _, span := range spans {
		if span.Suggested {
			sum, suggestions = sum+span.Score, suggestions+1
		}
	}
	o = o.key("score").score(sum / max(1, suggestions)).key("result").list()
	text, at, taken := newRuler(s), map[extent]string{}, map[string]bool{"": true}
	for _, span := range spans {
		from, _ := inherited[taskSpan](span)
		id := from.id
		for n := 0; taken[id]; n++ {
			id = fmt.Sprintf("p%d-%d-%d", span.Start, span.End, len(taken)+n)
		}
		taken[id], at[span.extent()] = true, cmp.Or(at[span.extent()], id)
		o = o.begin().key("id").text(id).key("from_name").text(c.FromName).key("to_name").text(c.ToName).key("type").text("labels").
			key("value").begin().key("start").whole(span.Start).key("end").whole(span.End).
			key("text").text(text.cut(span.Start, span.End)).key("labels").list()
		if span.Label != "" {
			o = o.text(span.Label)
		}
		if o = o.endList().end(); span.Suggested {
			o = o.key("score").score(span.Score).key("meta").begin().key("text").list().text(mark(span)).endList().end()
		}
		o = o.end()
	}
	return o, at
}

// AppendPrediction appends the document's spans as a Label Studio prediction
// by the model of the given version.
func (c LabelConfig) AppendPrediction(buffer []byte, document Document, version string) []byte {
	o, _ := c.prediction(buffer, document.Text, document.Spans, version)
	return o.endList().end()
}

// ModelVersion returns the model_version for a model's own version, by which
// its predictions are known for Postil's in an export.
func ModelVersion(version string) string { return ownModel + "-" + version }
