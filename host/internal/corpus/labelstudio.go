package corpus

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/records"
)

const (
	// ownModel starts the model_version of Postil's predictions.
	ownModel = "postil"
	// besideKey holds, in a prediction, a digest of the annotations that it was
	// made beside. Any others are newer, and have settled it.
	besideKey = "postil_beside"
)

// task is what a Label Studio task carries.
type task struct {
	named
	config      LabelConfig
	id          jsontext.Value
	data, rest  members
	annotations []jsontext.Value
	predictions []jsontext.Value // those of other models
	annotated   []identity       // the spans read from an annotation
	relations   []jsontext.Value // among the spans read
	places      map[string]extent
}

// home is the part of a task that a span was read from.
type home uint8

const (
	inAnnotation home = iota
	inOwnPrediction
	inOtherPrediction
)

// taskSpan is what a region carries.
type taskSpan struct {
	id   string
	home home
}

func (taskSpan) extras() []string { return nil }

// region is an item of the result of an annotation or a prediction.
type region struct {
	ID       records.Word   `json:"id"`
	Type     string         `json:"type"`
	FromName string         `json:"from_name"`
	ToName   string         `json:"to_name"`
	Score    float32        `json:"score"`
	Meta     jsontext.Value `json:"meta"`
	Value    struct {
		Start  offset         `json:"start"`
		End    offset         `json:"end"`
		Text   string         `json:"text"`
		Labels []records.Word `json:"labels"`
	} `json:"value"`
}

func results(holder jsontext.Value) []jsontext.Value { return elements(members(holder).get("result")) }

func resultType(result jsontext.Value) string { return members(result).text("type") }

func isSet(holder jsontext.Value, flag string) bool { return members(holder).get(flag).Kind() == 't' }

// fromTask reads a task, which d.meta holds. Its spans are those of one annotation
// and of Postil's prediction, if nobody has settled that. Where it has neither,
// another model's prediction gives suggestions.
func (d *Document) fromTask(id jsontext.Value, options Options) error {
	whole := d.meta
	t := &task{
		id: id, data: members(whole.get("data")), places: map[string]extent{},
		rest:        whole.without("data", "annotations", "completions", "predictions"),
		annotations: append(elements(whole.get("annotations")), elements(whole.get("completions"))...),
	}
	key, err := textKey(t.data, options.TextColumn)
	if err != nil {
		return err
	}
	if own := t.data.get("id"); own.Kind() == '"' || own.Kind() == '0' {
		_ = d.setID(own) // Label Studio renumbers tasks, but leaves their data alone
	}
	t.config.DataKey, t.named = key, t.with(len(t.rest.extras()) > 0 || len(t.annotations) > 0, "Label Studio's records of a task")
	d.Text, d.meta, d.carried, d.review = t.data.text(key), t.data.without(key, "id"), t, pending

	var mine jsontext.Value
	for _, prediction := range elements(whole.get("predictions")) {
		if strings.HasPrefix(members(prediction).text("model_version"), ownModel) {
			mine = prediction
		} else if prediction.Kind() == '{' { // an export may list only their ids
			t.predictions = append(t.predictions, prediction)
		}
	}
	text, annotation := newRuler(d.Text), t.chosen()
	if annotation != nil {
		if d.review, err = submitted, t.read(d, text, annotation, inAnnotation); err != nil {
			return err
		}
	}
	switch {
	case mine != nil && (annotation == nil || members(mine).text(besideKey) == digest(t.annotations)):
		return t.read(d, text, mine, inOwnPrediction)
	case annotation == nil && len(t.predictions) > 0:
		return t.read(d, text, t.predictions[len(t.predictions)-1], inOtherPrediction)
	}
	return nil
}

// textKey returns the key of a task's text: the one named, "text", or the only string.
func textKey(data members, wanted string) (string, error) {
	var keys []string
	for key, value := range data.all {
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
		_ = canonical.Canonicalize(records.Lenient()) // on failure it stays as it is
		hash.Write(canonical)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:8])
}

func (t *task) read(d *Document, text *ruler, holder jsontext.Value, from home) error {
	for _, result := range results(holder) {
		if kind := resultType(result); kind != "labels" {
			if kind == "relation" {
				t.relations = append(t.relations, result)
			}
			t.named = t.with(kind == "relation", "relations").with(kind != "relation", "results other than labels on text")
			continue
		}
		r, err := decode[region](members(result))
		if err == nil && (!r.Value.Start.given || !r.Value.End.given) {
			err = errors.New(`a region lacks its "start" or its "end"`)
		}
		if err != nil {
			return err
		}
		at := Span{Start: r.Value.Start.value, End: r.Value.End.value}
		// The editor writes a line break in a quote as a backslash and an n.
		if text.settle(&at, r.Value.Text) != nil {
			if err := text.settle(&at, strings.ReplaceAll(r.Value.Text, `\n`, "\n")); err != nil {
				return err
			}
		}
		t.places[string(r.ID)] = at.extent()
		t.config.FromName, t.config.ToName = cmp.Or(t.config.FromName, r.FromName), cmp.Or(t.config.ToName, r.ToName)
		if len(r.Value.Labels) == 0 {
			r.Value.Labels = []records.Word{""}
		}
		for _, label := range r.Value.Labels {
			d.Spans = append(d.Spans, t.span(r, Span{Start: at.Start, End: at.End, Label: string(label)}, from))
		}
	}
	return nil
}

func (t *task) span(r region, span Span, from home) Span {
	switch from {
	case inAnnotation:
		t.annotated = append(t.annotated, span.identity())
	case inOtherPrediction:
		span.Score, span.Suggested = r.Score, true
	case inOwnPrediction:
		for _, value := range elements(members(r.Meta).get("text")) {
			var note records.Word
			_ = note.UnmarshalJSON(value) // what is no string is no mark
			span.applyMark(string(note))
		}
	}
	span.carry(taskSpan{string(r.ID), from})
	return span
}
