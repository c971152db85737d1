// Package labelstudio reads and writes Label Studio's tasks and its labelling config.
package labelstudio

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Format describes a JSON file of tasks. Its reader keeps the labelling config from one record to the next.
func Format() codec.Format {
	r := new(reader)
	return codec.Format{
		Name: "labelstudio", Extensions: []string{".json"}, InlineRecord: true,
		ReadRecord: r.readRecord, RecordOptions: r.textColumnFromConfig, Write: write,
	}
}

// textColumnFromConfig takes the key of the text from the labelling config, unless one is named.
// That holds for plain records too, which Label Studio imports as tasks.
func (r *reader) textColumnFromConfig(options codec.Options) (codec.Options, error) {
	config, err := r.configFor(nil, options)
	if config != nil {
		options.TextColumn = cmp.Or(options.TextColumn, config.DataKey)
	}
	return options, err
}

// ownModel starts the model_version of Postil's predictions.
const ownModel = "postil"

// ModelVersion returns the model_version for a model's own version, by which
// its predictions are known for Postil's in an export.
func ModelVersion(version string) string { return ownModel + "-" + version }

// reader holds the config that was last parsed, and the path or the outline that it came from.
type reader struct {
	source string
	config *Config
}

// configFor returns the config that the options name, or else the one in a task's data. It may be nil.
func (r *reader) configFor(data rawjson.Object, options codec.Options) (_ *Config, err error) {
	source := cmp.Or(options.LabelConfig, data.Text(configKey))
	switch {
	case source == "":
		return nil, nil
	case source == r.source:
		return r.config, nil
	case options.LabelConfig != "":
		r.config, err = ReadConfig(source)
	default:
		r.config, err = ParseConfig([]byte(source), configKey)
	}
	r.source = ""
	if err == nil {
		r.source = source
	}
	return r.config, err
}

func (r *reader) readRecord(record *codec.Record, options codec.Options) (bool, error) {
	d := &record.Document
	whole := d.Origin.Meta
	isTask := record.Text == nil && whole.Get("data").Kind() == '{'
	if !isTask && (record.HasSpans || !isMinimal(whole)) {
		return false, nil
	}
	data := whole
	if isTask {
		data = rawjson.Object(whole.Get("data"))
	}
	config, err := r.configFor(data, options)
	if err != nil {
		return true, err
	}
	t := &task{id: record.ID, config: config, extents: map[string]corpus.Extent{}}
	if !isTask {
		whole, t.variant = expand(record, config), whole.Text("annotation_id")
	}
	return true, t.read(d, whole, options.TextColumn)
}

// task is the extra data of a document that was read from a Label Studio task.
type task struct {
	corpus.Contents
	id         jsontext.Value
	data, rest rawjson.Object
	config     *Config // if there is none, it is guessed from the task's results
	page       *page   // nil for plain text
	variant    string  // the annotation's id, in JSON-MIN

	annotations []jsontext.Value
	chosen      int                        // the annotation that was read, or -1
	annotated   map[corpus.Annotation]bool // what that holds
	predictions []jsontext.Value           // those of other models
	foreign     map[corpus.Annotation]bool // what was read from one of them

	// Of the results that were read:
	relations []jsontext.Value
	others    []otherResult
	extents   map[string]corpus.Extent // of the regions, by id
}

// Rebase implements corpus.Rebaser. A task's data holds its id, so it cannot take another.
func (t *task) Rebase(review *corpus.Document, target corpus.Document) corpus.Extra {
	if review.ID != target.ID {
		return t.Contents
	}
	return t
}

// Variant implements codec.Variant, since JSON-MIN repeats a task for each of its annotations.
func (t *task) Variant() string { return t.variant }

func isSkipped(annotation jsontext.Value) bool {
	return isSet(annotation, "was_cancelled") || isSet(annotation, "skipped")
}

func isSet(annotation jsontext.Value, flag string) bool {
	return rawjson.Object(annotation).Get(flag).Kind() == 't'
}

func modelOf(prediction jsontext.Value) string {
	return rawjson.Object(prediction).Text("model_version")
}

// read reads a task. A submitted annotation makes it checked. Without one, it has the spans
// and labels of Postil's prediction, or else those of another model's, as suggestions.
func (t *task) read(d *corpus.Document, whole rawjson.Object, textColumn string) error {
	data := rawjson.Object(whole.Get("data"))
	t.data, t.rest = data.Without(codec.RecordKey, configKey), whole.Without("data", "annotations", "completions", "predictions")
	t.annotations = append(rawjson.Elements(whole.Get("annotations")), rawjson.Elements(whole.Get("completions"))...)
	t.chosen, t.Contents = choose(t.annotations), t.With(len(t.rest.Kinds()) > 0 || len(t.annotations) > 0, "Label Studio's records of a task")
	record := data.Text(codec.RecordKey)
	var mine, shown jsontext.Value
	for _, prediction := range rawjson.Elements(whole.Get("predictions")) {
		switch model := modelOf(prediction); {
		case model == ownModel || record == "" && strings.HasPrefix(model, ownModel): // a record is of a file's prediction, not the server's
			mine = prediction
		case prediction.Kind() == '{' && !strings.HasPrefix(model, ownModel): // an export may list only their ids
			t.predictions = append(t.predictions, prediction)
		}
	}
	from := inOwnPrediction
	switch {
	case t.chosen >= 0:
		shown, from = t.annotations[t.chosen], inAnnotation
	case mine != nil:
		shown = mine
	case len(t.predictions) > 0:
		shown, from = t.predictions[len(t.predictions)-1], inOtherPrediction
	}
	results, err := parseResults(shown)
	if err != nil {
		return err
	}
	if err := t.readText(d, results, textColumn); err != nil {
		return err
	}
	if own := t.data.Get("id"); own.Kind() == '"' || own.Kind() == '0' {
		_ = codec.SetID(d, own) // Label Studio renumbers tasks, but leaves their data alone
	}
	d.Origin.Meta, d.Origin.Extra, d.Origin.Record = t.data.Without(t.config.DataKey, "id"), t, record
	if from != inAnnotation {
		d.Origin.Review = corpus.Pending
	}
	if from != inAnnotation && mine == nil && record != "" {
		// The export has left out the prediction, which is no rejection of it.
		marker.Restore(d, record)
		return nil
	}
	if err := t.readResults(d, results, from); err != nil {
		return err
	}
	if from == inAnnotation {
		d.Checked = true
		t.rejectMissing(d, mine)
	}
	return nil
}

// choose returns the annotation marked as ground truth, or else the last that was not skipped, or -1.
func choose(annotations []jsontext.Value) int {
	chosen := -1
	for i, candidate := range annotations {
		if candidate.Kind() == '{' && !isSkipped(candidate) && (chosen < 0 || isSet(candidate, "ground_truth") || !isSet(annotations[chosen], "ground_truth")) {
			chosen = i
		}
	}
	return chosen
}

// rejectMissing rejects what the annotation lacks of Postil's prediction. An export has
// that in the annotation that was made from it.
func (t *task) rejectMissing(d *corpus.Document, prediction jsontext.Value) {
	if parent := rawjson.Object(t.annotations[t.chosen]).Get("prediction"); strings.HasPrefix(modelOf(parent), ownModel) {
		prediction = parent
	}
	predicted, scratch := corpus.Document{Text: d.Text}, &task{config: t.config, page: t.page, data: t.data, extents: map[string]corpus.Extent{}}
	results, _ := parseResults(prediction)                                // a damaged prediction rejects nothing
	if scratch.readResults(&predicted, results, inOwnPrediction) == nil { // else the text has changed since
		d.RejectMissing(predicted.Spans, predicted.Labels)
	}
}

// location matches what a task holds in place of its text when the file was uploaded whole or lies in a cloud.
var location = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:/data/(?:upload/|local-files/?\?d=).+|(?:s3|gs|azure-blob)://\S+|upload/\d+/[0-9a-f]{8}-\S+)$`)
})

// readText finds the task's text, and guesses a config if there is none.
func (t *task) readText(d *corpus.Document, results []result, textColumn string) error {
	onPage, err := inspect(results)
	if err != nil {
		return err
	}
	if t.config == nil {
		t.config = DefaultConfig()
	} else {
		textColumn = cmp.Or(textColumn, t.config.DataKey)
	}
	key, err := textKey(t.data, textColumn, results)
	if err != nil {
		return err
	}
	config := *t.config
	config.DataKey, t.config = key, &config
	text, _ := lookUp(t.data, key)
	if isLocation(text, results) {
		return fmt.Errorf("the task's text is a path, %.80q: Label Studio exports only where the file lies. Import the texts themselves, or put each in place of its path", text)
	}
	config.hypertext = onPage || config.hypertext || config.guessed && !slices.ContainsFunc(results, result.hasPlace) && (key == "html" || looksLikeHTML(text))
	return t.setText(d, text)
}

// isLocation takes a web address for a text, as in a message, unless a region shows that it is not.
func isLocation(text string, results []result) bool {
	isAddress := (strings.HasPrefix(text, "http://") || strings.HasPrefix(text, "https://")) && !strings.ContainsAny(text, " \n")
	return len(text) < 4096 && location().MatchString(text) || isAddress && slices.ContainsFunc(results, func(r result) bool {
		quote := r.Value.quote()
		return r.hasPlace() && (quote == "" || !strings.Contains(text, quote))
	})
}

func (t *task) setText(d *corpus.Document, text string) (err error) {
	d.Text = text
	if t.config.hypertext {
		t.page, err = parsePage(text)
		if err != nil {
			return err
		}
		d.Text, t.Contents = t.page.text, t.With(true, "the markup of hypertext")
	}
	return nil
}

// lookUp returns a string in a task's data. A key with dots is also tried as a path.
func lookUp(data rawjson.Object, key string) (string, bool) {
	value := data.Get(key)
	if value == nil && strings.Contains(key, ".") {
		value = jsontext.Value(data)
		for step := range strings.SplitSeq(key, ".") {
			value = rawjson.Object(value).Get(step)
		}
	}
	return rawjson.Text(value), value.Kind() == '"'
}

// textKey returns the key of a task's text: the one wanted, "text", the only string, or the one that a result names.
func textKey(data rawjson.Object, wanted string, results []result) (string, error) {
	if _, ok := lookUp(data, wanted); ok && wanted != "" {
		return wanted, nil
	}
	var keys []string
	for key, value := range data.All {
		if value.Kind() == '"' && key != "id" {
			keys = append(keys, key)
		}
	}
	switch {
	case slices.Contains(keys, "text"):
		return "text", nil
	case len(keys) == 1:
		return keys[0], nil
	case len(keys) == 0:
		return "", errors.New("the task's data holds no text")
	case slices.Contains(keys, "html"):
		return "html", nil
	}
	for _, r := range results {
		if slices.Contains(keys, r.ToName) {
			return r.ToName, nil
		}
	}
	return "", fmt.Errorf("the task's text may be under any of %s: name one with --text-column, or give --label-config", strings.Join(keys, ", "))
}
