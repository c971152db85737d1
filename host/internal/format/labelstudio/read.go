// Package labelstudio reads and writes Label Studio's tasks and its labelling config.
package labelstudio

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Format describes a JSON file of tasks.
func Format() codec.Format {
	return codec.Format{
		Name: "labelstudio", Extensions: []string{".json"},
		ReadRecord: readRecord, RecordOptions: textColumnFromConfig, Write: write,
	}
}

func readRecord(r *codec.Record, options codec.Options) (bool, error) {
	if r.Text != nil || r.Document.Origin.Meta.Get("data").Kind() != '{' {
		return false, nil
	}
	return true, readTask(&r.Document, r.ID, options)
}

// Rebase implements corpus.Rebaser. A task's data holds its id, so it cannot take another.
func (t *task) Rebase(review *corpus.Document, target corpus.Document) corpus.Extra {
	if review.ID != target.ID {
		return t.Contents
	}
	return t
}

const (
	// ownModel starts the model_version of Postil's predictions.
	ownModel = "postil"
	// digestKey holds, in a prediction, a digest of the task's annotations at the time.
	// If they have changed since, a person has reviewed the prediction.
	digestKey = "postil_beside"
)

// task is the extra data of a document that was read from a Label Studio task.
type task struct {
	corpus.Contents
	config      Config
	id          jsontext.Value
	data, rest  rawjson.Object
	annotations []jsontext.Value
	predictions []jsontext.Value // those of other models
	annotated   []corpus.SpanKey // the spans read from an annotation
	relations   []jsontext.Value // among the spans read
	extents     map[string]corpus.Extent
}

// spanSource is the part of a task that a span was read from.
type spanSource uint8

const (
	inAnnotation spanSource = iota
	inOwnPrediction
	inOtherPrediction
)

// spanExtra keeps a region's id, and where in its task it was.
type spanExtra struct {
	id     string
	source spanSource
}

func (spanExtra) Kinds() []string { return nil }

// region is an item of the result of an annotation or a prediction.
type region struct {
	ID       rawjson.Word   `json:"id"`
	Type     string         `json:"type"`
	FromName string         `json:"from_name"`
	ToName   string         `json:"to_name"`
	Score    float32        `json:"score"`
	Meta     jsontext.Value `json:"meta"`
	Value    struct {
		Start  offsetmap.JSON `json:"start"`
		End    offsetmap.JSON `json:"end"`
		Text   string         `json:"text"`
		Labels []rawjson.Word `json:"labels"`
	} `json:"value"`
}

func results(holder jsontext.Value) []jsontext.Value {
	return rawjson.Elements(rawjson.Object(holder).Get("result"))
}

func resultType(result jsontext.Value) string { return rawjson.Object(result).Text("type") }

func isSet(holder jsontext.Value, flag string) bool {
	return rawjson.Object(holder).Get(flag).Kind() == 't'
}

// readTask reads the task in the document's metadata. Its spans are those of one annotation
// and of Postil's prediction, unless a newer annotation has replaced that. Where it has
// neither, another model's prediction gives suggestions.
func readTask(d *corpus.Document, id jsontext.Value, options codec.Options) error {
	whole := d.Origin.Meta
	t := &task{
		id: id, data: rawjson.Object(whole.Get("data")), extents: map[string]corpus.Extent{},
		rest:        whole.Without("data", "annotations", "completions", "predictions"),
		annotations: append(rawjson.Elements(whole.Get("annotations")), rawjson.Elements(whole.Get("completions"))...),
	}
	key, err := textKey(t.data, options.TextColumn)
	if err != nil {
		return err
	}
	if own := t.data.Get("id"); own.Kind() == '"' || own.Kind() == '0' {
		_ = codec.SetID(d, own) // Label Studio renumbers tasks, but leaves their data alone
	}
	t.config.DataKey, t.Contents = key, t.With(len(t.rest.Kinds()) > 0 || len(t.annotations) > 0, "Label Studio's records of a task")
	d.Text, d.Origin.Meta, d.Origin.Extra, d.Origin.Review = t.data.Text(key), t.data.Without(key, "id"), t, corpus.Pending

	var mine jsontext.Value
	for _, prediction := range rawjson.Elements(whole.Get("predictions")) {
		if strings.HasPrefix(rawjson.Object(prediction).Text("model_version"), ownModel) {
			mine = prediction
		} else if prediction.Kind() == '{' { // an export may list only their ids
			t.predictions = append(t.predictions, prediction)
		}
	}
	text, annotation := offsetmap.New(d.Text), t.chosen()
	if annotation != nil {
		d.Checked, err = true, t.read(d, text, annotation, inAnnotation)
		if err != nil {
			return err
		}
	}
	switch {
	case mine != nil && (annotation == nil || rawjson.Object(mine).Text(digestKey) == digest(t.annotations)):
		d.Checked = false
		return t.read(d, text, mine, inOwnPrediction)
	case annotation == nil && len(t.predictions) > 0:
		return t.read(d, text, t.predictions[len(t.predictions)-1], inOtherPrediction)
	}
	return nil
}

// textKey returns the key of a task's text: the one named, "text", or the only string.
func textKey(data rawjson.Object, wanted string) (string, error) {
	var keys []string
	for key, value := range data.All {
		if value.Kind() == '"' && key != "id" {
			keys = append(keys, key)
		}
	}
	switch {
	case wanted != "" && slices.Contains(keys, wanted):
		return wanted, nil
	case slices.Contains(keys, "text"):
		return "text", nil
	case len(keys) == 1:
		return keys[0], nil
	case len(keys) == 0:
		return "", errors.New("the task's data holds no text")
	}
	return "", fmt.Errorf("the task's text may be under any of %s: name one with --text-column", strings.Join(keys, ", "))
}

// chosen returns the annotation marked as ground truth, or else the last that was not skipped.
func (t *task) chosen() (annotation jsontext.Value) {
	for _, candidate := range t.annotations {
		if !isSet(candidate, "was_cancelled") && !isSet(candidate, "skipped") && (isSet(candidate, "ground_truth") || !isSet(annotation, "ground_truth")) {
			annotation = candidate
		}
	}
	return annotation
}

// digest tells one list of annotations from another, however they are indented.
func digest(annotations []jsontext.Value) string {
	hash := sha256.New()
	for _, annotation := range annotations {
		canonical := annotation.Clone()
		_ = canonical.Canonicalize(rawjson.Lenient()) // on failure it stays as it is
		hash.Write(canonical)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func (t *task) read(d *corpus.Document, text *offsetmap.Map, holder jsontext.Value, from spanSource) error {
	for _, result := range results(holder) {
		if kind := resultType(result); kind != "labels" {
			if kind == "relation" {
				t.relations = append(t.relations, result)
			}
			t.Contents = t.With(kind == "relation", "relations").With(kind != "relation", "results other than labels on text")
			continue
		}
		r, err := records.Decode[region](rawjson.Object(result))
		if err == nil && (!r.Value.Start.Given || !r.Value.End.Given) {
			err = errors.New(`a region lacks its "start" or its "end"`)
		}
		if err != nil {
			return err
		}
		at := corpus.Span{Start: r.Value.Start.Value, End: r.Value.End.Value}
		// The editor writes a line break in a quote as a backslash and an n.
		if text.Align(&at, r.Value.Text) != nil {
			if err := text.Align(&at, strings.ReplaceAll(r.Value.Text, `\n`, "\n")); err != nil {
				return err
			}
		}
		t.extents[string(r.ID)] = at.Extent()
		t.config.FromName, t.config.ToName = cmp.Or(t.config.FromName, r.FromName), cmp.Or(t.config.ToName, r.ToName)
		if len(r.Value.Labels) == 0 {
			r.Value.Labels = []rawjson.Word{""}
		}
		for _, label := range r.Value.Labels {
			d.Spans = append(d.Spans, t.span(r, corpus.Span{Start: at.Start, End: at.End, Label: string(label)}, from))
		}
	}
	return nil
}

func (t *task) span(r region, span corpus.Span, from spanSource) corpus.Span {
	switch from {
	case inAnnotation:
		t.annotated = append(t.annotated, span.Key())
	case inOtherPrediction:
		span.Score, span.Suggested = r.Score, true
	case inOwnPrediction:
		for _, value := range rawjson.Elements(rawjson.Object(r.Meta).Get("text")) {
			marker.Apply(&span, rawjson.Text(value))
		}
	}
	span.SetExtra(spanExtra{string(r.ID), from})
	return span
}
