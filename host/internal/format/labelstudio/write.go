package labelstudio

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// write writes a list of Label Studio tasks. Annotations that came from
// Label Studio stay annotations; all other spans make up one prediction.
func write(ctx context.Context, out *codec.Output, documents corpus.Stream) (err error) {
	config, fixed := DefaultConfig(), out.Options.LabelConfig != ""
	if fixed {
		config, err = ReadConfig(out.Options.LabelConfig)
		if err != nil {
			return err
		}
	}
	return files.Write(ctx, out.Path, func(w io.Writer) error {
		lead := "\n"
		fmt.Fprint(w, "[")
		err := codec.AppendEach(w, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
			t := codec.Begin[*task, spanExtra](out, document, codec.HoldsMeta|codec.HoldsMarkers)
			if t == nil {
				data := codec.AppendID(rawjson.Builder{'{'}, document).Member(config.DataKey, jsontext.Value(rawjson.Builder{}.Text(document.Text)))
				t = &task{data: rawjson.Object(data.Members(document.Origin.Meta.Without("id", config.DataKey)).End())}
			} else if !fixed && t.config.FromName != "" {
				config = t.config // later tasks without regions belong to the same project
			}
			buffer, lead = append(append(buffer, lead...), '{'), ",\n"
			return t.add(buffer, out, document, config).End(), nil
		})
		fmt.Fprint(w, "\n]\n")
		return err
	})
}

func (t *task) add(o rawjson.Builder, out *codec.Output, document corpus.Document, config Config) rawjson.Builder {
	var moving []corpus.Span
	staying, foreign := map[corpus.SpanKey]bool{}, false
	for _, id := range t.annotated {
		staying[id] = false
	}
	for _, span := range document.Spans {
		_, annotated := staying[span.Key()]
		switch from, ok := corpus.CurrentExtra[spanExtra](span); {
		case annotated && !span.Suggested:
			staying[span.Key()] = true
		case ok && from.source == inOtherPrediction && t.predictions != nil:
			foreign = true
		default:
			moving = append(moving, span)
		}
	}
	annotations, relabelled := t.annotations, slices.ContainsFunc(t.annotated, func(id corpus.SpanKey) bool { return !staying[id] })
	if relabelled {
		annotations, moving = withoutRegions(annotations), document.Spans
	}
	if t.id != nil {
		o = o.Key("id").Value(t.id)
	}
	o = o.Key("data").Value(jsontext.Value(t.data))
	if len(annotations) > 0 {
		o = o.Key("annotations").List().Values(annotations).EndList()
	}
	o = o.Key("predictions").List()
	if !foreign || len(moving) > 0 {
		var at map[corpus.Extent]string
		o, at = config.prediction(o, document.Text, moving, ownModel)
		if relabelled || len(t.annotated) == 0 {
			o = t.addRelations(o, out, at)
		}
		o = o.EndList()
		if len(annotations) > 0 {
			o = o.Key(digestKey).Text(digest(annotations))
		}
		o = o.End()
	}
	return o.Values(t.predictions).EndList().Members(t.rest)
}

// withoutRegions drops the regions and relations of the annotations, and keeps their other results.
func withoutRegions(annotations []jsontext.Value) (kept []jsontext.Value) {
	for _, annotation := range annotations {
		left := slices.DeleteFunc(results(annotation), func(result jsontext.Value) bool {
			return resultType(result) == "relation" || rawjson.Object(rawjson.Object(result).Get("value")).Get("start") != nil
		})
		if len(left) > 0 {
			kept = append(kept, jsontext.Value(rawjson.Object(annotation).With("result", rawjson.Builder{}.List().Values(left).EndList())))
		}
	}
	return kept
}

func (t *task) addRelations(o rawjson.Builder, out *codec.Output, at map[corpus.Extent]string) rawjson.Builder {
	for _, value := range t.relations {
		relation, whole := rawjson.Object(value), true
		for _, side := range []string{"from_id", "to_id"} {
			heir, ok := at[t.extents[relation.Text(side)]]
			relation, whole = relation.With(side, rawjson.Builder{}.Text(heir)), whole && ok
		}
		out.LoseIf(!whole, codec.LostRelations)
		if whole {
			o = o.Value(jsontext.Value(relation))
		}
	}
	return o
}

// prediction adds a prediction up to its last region, and leaves its list of
// results open. It returns the id of a region at each extent.
func (c Config) prediction(o rawjson.Builder, s string, spans []corpus.Span, version string) (rawjson.Builder, map[corpus.Extent]string) {
	o = o.Begin().Key("model_version").Text(version)
	var sum, suggestions float32
	for _, span := range spans {
		if span.Suggested {
			sum, suggestions = sum+span.Score, suggestions+1
		}
	}
	o = o.Key("score").Float(sum / max(1, suggestions)).Key("result").List()
	text, at, taken := offsetmap.New(s), map[corpus.Extent]string{}, map[string]bool{"": true}
	for _, span := range spans {
		from, _ := corpus.SpanExtra[spanExtra](span)
		id := from.id
		for n := 0; taken[id]; n++ {
			id = fmt.Sprintf("p%d-%d-%d", span.Start, span.End, len(taken)+n)
		}
		taken[id], at[span.Extent()] = true, cmp.Or(at[span.Extent()], id)
		o = o.Begin().Key("id").Text(id).Key("from_name").Text(c.FromName).Key("to_name").Text(c.ToName).Key("type").Text("labels").
			Key("value").Begin().Key("start").Int(span.Start).Key("end").Int(span.End).
			Key("text").Text(text.Slice(span.Start, span.End)).Key("labels").List()
		if span.Label != "" {
			o = o.Text(span.Label)
		}
		o = o.EndList().End()
		if span.Suggested {
			o = o.Key("score").Float(span.Score).Key("meta").Begin().Key("text").List().Text(marker.Format(span)).EndList().End()
		}
		o = o.End()
	}
	return o, at
}

// AppendPrediction appends the document's spans as a Label Studio prediction
// by the model of the given version.
func (c Config) AppendPrediction(buffer []byte, document corpus.Document, version string) []byte {
	o, _ := c.prediction(buffer, document.Text, document.Spans, version)
	return o.EndList().End()
}

// ModelVersion returns the model_version for a model's own version, by which
// its predictions are known for Postil's in an export.
func ModelVersion(version string) string { return ownModel + "-" + version }
