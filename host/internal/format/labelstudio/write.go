package labelstudio

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// writer writes the tasks of one file.
type writer struct {
	out     *codec.Output
	given   *Config // by the options, or nil
	guessed *Config // from the tasks so far, which belong to one project

	outlined *control // the first tag of the config whose outline was last made
	outline  string
}

// write writes a list of Label Studio tasks. The spans and labels of a checked document
// are an annotation, and those of any other a prediction.
func write(ctx context.Context, out *codec.Output, documents corpus.Stream) (err error) {
	w := &writer{out: out, guessed: DefaultConfig()}
	if out.Options.LabelConfig != "" {
		w.given, err = ReadConfig(out.Options.LabelConfig)
		if err != nil {
			return err
		}
	}
	return files.Write(ctx, out.Path, func(file io.Writer) error {
		lead := "\n"
		fmt.Fprint(file, "[")
		err := codec.AppendEach(file, documents, func(buffer []byte, document corpus.Document) ([]byte, error) {
			buffer, lead = append(append(buffer, lead...), '{'), ",\n"
			return w.appendTask(buffer, document)
		})
		fmt.Fprint(file, "\n]\n")
		return err
	})
}

const capabilities = codec.HoldsMeta | codec.HoldsMarkers | codec.HoldsLabels | codec.HoldsLabelMarks | codec.HoldsChecked

func (w *writer) appendTask(o rawjson.Builder, document corpus.Document) (_ rawjson.Builder, err error) {
	t := codec.Begin[*task, spanExtra](w.out, document, capabilities)
	config := w.configFor(t)
	if t == nil {
		t, err = newTask(document, config)
		if err != nil {
			return nil, err
		}
	}
	l := config.newResults(document, t.page)
	t.addKept(l, w.out)
	annotations := t.annotationsFor(document, l, w.out)
	if document.Checked && sameAnnotations(document, t.annotated) {
		l.written, l.leftOut = document, 0 // the annotation stays as it was
	}
	for range l.leftOut {
		w.out.Lose("labels for which the labelling config has no place")
	}
	data := rawjson.Builder{'{'}.Members(t.data)
	if t.variant != "" && t.data.Get("id") == nil { // the task's id may be that of another copy too
		data = codec.AppendID(data, document)
	}
	data = data.Optional(codec.RecordKey, w.out.Record(l.written)).Optional(configKey, w.outlineFor(config, t))
	if t.id != nil {
		o = o.Key("id").Value(t.id)
	}
	o = append(o.Key("data"), data.End()...)
	if len(annotations) > 0 {
		o = o.Key("annotations").List().Values(annotations).EndList()
	}
	o = o.Key("predictions").List()
	isForeign := len(t.foreign) > 0 && sameAnnotations(document, t.foreign) && !document.Origin.Annotated && len(corpus.ByPeople(document.Spans)) == 0
	if !document.Checked && !isForeign {
		o = l.appendPrediction(o, ownModel)
	}
	return o.Values(t.predictions).EndList().Members(t.rest).End(), nil
}

// configFor returns the config that the options name, or the one that the task was written for, or a guess.
func (w *writer) configFor(t *task) *Config {
	switch {
	case w.given != nil:
		return w.given
	case t != nil && !t.config.guessed:
		return t.config
	case t != nil:
		w.guessed.learn(t.config.controls...)
	}
	return w.guessed
}

// outlineFor returns the outline of a config if a task needs it to be read back and answered.
func (w *writer) outlineFor(config *Config, t *task) string {
	if config.guessed {
		if text, _ := lookUp(t.data, config.DataKey); t.config == nil && looksLikeHTML(text) {
			return config.outline() // it says that this is plain text
		}
		return ""
	}
	if w.outlined != config.controls[0] {
		w.outlined, w.outline = config.controls[0], config.outline()
	}
	return w.outline
}

// newTask returns the task for a document from another format.
func newTask(document corpus.Document, config *Config) (t *task, err error) {
	t = &task{chosen: -1}
	text := document.Text
	if config.hypertext {
		text = asHTML(text)
		t.page, err = parsePage(text)
		if err != nil || t.page.text != document.Text {
			return nil, document.Errorf("its text has characters that HTML cannot hold: use a <Text> tag in the labelling config")
		}
	}
	data := codec.AppendID(rawjson.Builder{'{'}, document).Member(config.DataKey, jsontext.Value(rawjson.Builder{}.Text(text)))
	t.data = rawjson.Object(data.Members(document.Origin.Meta.Without("id", config.DataKey, codec.RecordKey, configKey)).End())
	return t, nil
}

// sameAnnotations reports whether the document's spans and labels are those of a set.
func sameAnnotations(document corpus.Document, set map[corpus.Annotation]bool) bool {
	own := map[corpus.Annotation]bool{}
	for annotation := range document.Annotations {
		own[annotation] = true
	}
	return set != nil && maps.Equal(own, set)
}

// annotationsFor returns the task's annotations. A submitted one marks a document as checked,
// so one that is no longer checked keeps only those that were skipped.
func (t *task) annotationsFor(document corpus.Document, l *resultList, out *codec.Output) []jsontext.Value {
	annotations := slices.Clone(t.annotations)
	results := slices.Clone(l.json).EndList()
	switch {
	case !document.Checked:
		annotations = slices.DeleteFunc(annotations, func(a jsontext.Value) bool { return !isSkipped(a) })
		out.LoseIf(len(t.annotations) > len(annotations)+1, "further annotations of a task whose labels were replaced")
	case t.chosen < 0:
		annotations = append(annotations, jsontext.Value(rawjson.Object(nil).With("result", results)))
	case !sameAnnotations(document, t.annotated):
		annotations[t.chosen] = jsontext.Value(rawjson.Object(annotations[t.chosen]).With("result", results))
	}
	return annotations
}

// addKept adds the results that Postil does not read, unless their region is gone, and the
// relations whose two ends still have one.
func (t *task) addKept(l *resultList, out *codec.Output) {
	kept := map[string]string{}
	for _, other := range t.others {
		gone := other.region != "" && !l.ids[other.region]
		out.LoseIf(gone, "what was said of a span that is gone")
		if id := rawjson.Object(other.value).Text("id"); !gone {
			l.json, kept[id] = l.json.Value(other.value), id
		}
	}
	for _, value := range t.relations {
		relation, whole := rawjson.Object(value), true
		for _, side := range []string{"from_id", "to_id"} {
			heir := cmp.Or(l.at[t.extents[relation.Text(side)]], kept[relation.Text(side)])
			relation, whole = relation.With(side, rawjson.Builder{}.Text(heir)), whole && heir != ""
		}
		out.LoseIf(!whole, codec.LostRelations)
		if whole {
			l.json = l.json.Value(jsontext.Value(relation))
		}
	}
}
