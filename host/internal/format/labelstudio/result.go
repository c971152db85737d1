package labelstudio

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// holder is the part of a task that results are read from.
type holder uint8

const (
	inAnnotation holder = iota
	inOwnPrediction
	inOtherPrediction
)

// spanExtra keeps a region's id.
type spanExtra struct{ id string }

func (spanExtra) Kinds() []string { return nil }

// otherResult is one that Postil keeps and does not read, such as a comment or a rating.
type otherResult struct {
	value  jsontext.Value
	region string // the id of the region that it describes, if any
}

// result is an item of an annotation or a prediction.
type result struct {
	ID       rawjson.Word   `json:"id"`
	Type     string         `json:"type"`
	FromName string         `json:"from_name"`
	ToName   string         `json:"to_name"`
	Score    float32        `json:"score"`
	Meta     jsontext.Value `json:"meta"`
	Value    regionValue    `json:"value"`

	raw jsontext.Value
}

// parseResults returns the results of an annotation or a prediction, which may be nil.
func parseResults(annotation jsontext.Value) ([]result, error) {
	var results []result
	for _, raw := range rawjson.Elements(rawjson.Object(annotation).Get("result")) {
		r, err := records.Decode[result](rawjson.Object(raw))
		if err != nil {
			return nil, err
		}
		r.raw, r.Type = raw, strings.ToLower(r.Type)
		if !holdsLabels(r.Type) && !strings.HasSuffix(r.Type, labelsType) {
			r.Type = cmp.Or(r.Value.labelsKey(), r.Type) // the type may be missing or misspelt
		}
		results = append(results, r)
	}
	return results, nil
}

func (r result) hasPlace() bool { return len(r.Value.Start) > 0 }

// isRegion is false for choices, which may describe a region but do not make one.
func (r result) isRegion() bool { return r.Type == labelsType || r.Type == hypertextType }

// regionValue is where a result is. In hypertext, Start and End are XPaths.
type regionValue struct {
	Start       jsontext.Value `json:"start"`
	End         jsontext.Value `json:"end"`
	StartOffset offsetmap.JSON `json:"startOffset"`
	EndOffset   offsetmap.JSON `json:"endOffset"`
	Global      struct {
		Start offsetmap.JSON `json:"start"`
		End   offsetmap.JSON `json:"end"`
	} `json:"globalOffsets"`
	Text jsontext.Value `json:"text"`
	Rest jsontext.Value `json:",embed"` //nolint:staticcheck // embed takes the unknown keys
}

func (v regionValue) labelsKey() string {
	for key := range rawjson.Object(v.Rest).All {
		if holdsLabels(key) {
			return key
		}
	}
	return ""
}

func (v regionValue) quote() string { return rawjson.Text(v.Text) }

// inspect reports whether results lie in hypertext, and refuses those that label something else than a text.
func inspect(results []result) (onPage bool, err error) {
	for _, r := range results {
		rest := rawjson.Object(r.Value.Rest)
		isShape := !r.hasPlace() && (rest.Get("x") != nil || rest.Get("points") != nil)
		if isShape || !holdsLabels(r.Type) && strings.HasSuffix(r.Type, labelsType) {
			return false, fmt.Errorf("the task has results of the type %.40q, which Postil does not read: it reads labels, hypertextlabels, choices and taxonomy, on a text", r.Type)
		}
		onPage = onPage || r.Type == hypertextType || r.Value.StartOffset.Given
	}
	return onPage, nil
}

// paths returns the labels in a result. Each is a path, which is longer than one in a hierarchy.
func (r result) paths() (paths [][]string) {
	list := rawjson.Object(r.Value.Rest).Get(r.Type)
	if list == nil {
		list = rawjson.Object(r.Value.Rest).Get("htmllabels") // as hypertextlabels were once called
	}
	for _, item := range rawjson.Elements(list) {
		levels := []jsontext.Value{item}
		if item.Kind() == '[' {
			levels = rawjson.Elements(item)
		}
		var path []string
		for _, level := range levels {
			path = append(path, rawjson.Text(level))
		}
		paths = append(paths, path)
	}
	return paths
}

// readResults gives a document the spans and labels of an annotation or a prediction.
func (t *task) readResults(d *corpus.Document, results []result, from holder) error {
	text, regions := offsetmap.New(d.Text), map[rawjson.Word]bool{}
	for _, r := range results {
		if r.isRegion() && r.ID != "" {
			regions[r.ID] = true
		}
	}
	unread := ""
	for _, r := range results {
		switch {
		case r.Type == "relation":
			t.relations, t.Contents = append(t.relations, r.raw), t.With(true, "relations")
		case !r.isRegion() && r.hasPlace() && regions[r.ID]:
			t.keep(otherResult{r.raw, string(r.ID)}, from)
		case !holdsLabels(r.Type):
			t.keep(otherResult{value: r.raw}, from)
			unread = cmp.Or(r.Type, "none")
		default:
			if err := t.readResult(d, text, r, from); err != nil {
				return err
			}
		}
	}
	if unread != "" && len(d.Spans)+len(d.Labels) == 0 {
		d.Warn(0, fmt.Sprintf("a task has only results of the type %.40q, which hold no labels", unread))
	}
	read := map[corpus.Annotation]bool{}
	for annotation := range d.Annotations {
		read[annotation] = true
	}
	switch from {
	case inAnnotation:
		t.annotated = read
	case inOtherPrediction:
		t.foreign = read
	case inOwnPrediction:
	}
	return nil
}

func (t *task) keep(other otherResult, from holder) {
	if from != inOtherPrediction { // which is kept whole
		t.others = append(t.others, other)
	}
	t.Contents = t.With(true, "results other than labels on text")
}

func (t *task) readResult(d *corpus.Document, text *offsetmap.Map, r result, from holder) (err error) {
	paths, onSpan := r.paths(), r.hasPlace() || r.isRegion()
	var at corpus.Span
	if onSpan {
		at, err = t.place(r.Value, text)
		switch {
		case t.isOnOtherText(r, err):
			t.keep(otherResult{value: r.raw}, from)
			d.Warn(0, "regions lie in another text of the task, and are not read: --text-column chooses the text")
			return nil
		case err != nil:
			return err
		case at.Start == at.End:
			t.keep(otherResult{value: r.raw}, from)
			d.Warn(0, "a region is empty, and is skipped")
			return nil
		case len(paths) == 0:
			paths = [][]string{nil}
		}
		t.extents[string(r.ID)] = at.Extent()
	}
	seen := newControl(r.FromName, r.ToName, r.Type, onSpan)
	for _, path := range paths {
		span := corpus.Span{Start: at.Start, End: at.End, Label: t.config.label(r.FromName, path)}
		seen.add(span.Label, path)
		r.mark(&span, from)
		if onSpan {
			span.SetExtra(spanExtra{string(r.ID)})
			d.Spans = append(d.Spans, span)
		} else if span.Label != "" {
			d.Labels = append(d.Labels, corpus.DocumentLabel{Label: span.Label, Name: span.Name, Score: span.Score, Suggested: span.Suggested})
		}
	}
	if t.config.guessed && r.FromName != "" {
		t.config.learn(seen)
	}
	return nil
}

// mark makes a span a suggestion if another model predicted it, or if Postil's note says so.
func (r result) mark(span *corpus.Span, from holder) {
	switch from {
	case inOtherPrediction:
		span.Score, span.Suggested = r.Score, true
	case inOwnPrediction:
		for _, note := range rawjson.Elements(rawjson.Object(r.Meta).Get("text")) {
			marker.Apply(span, rawjson.Text(note))
		}
	case inAnnotation:
	}
}

// isOnOtherText reports whether a region belongs to another of the task's texts, such as its title.
func (t *task) isOnOtherText(r result, misplaced error) bool {
	if r.ToName == t.config.object && misplaced == nil {
		return false
	}
	for key, value := range t.data.All {
		if key != t.config.DataKey && value.Kind() == '"' {
			other := offsetmap.New(rawjson.Text(value))
			_, err := new(task).place(r.Value, other)
			if err == nil && (key == r.ToName || misplaced != nil && r.Value.quote() != "") {
				return true
			}
		}
	}
	return false
}

// place returns a region's offsets in the text.
func (t *task) place(v regionValue, text *offsetmap.Map) (corpus.Span, error) {
	if t.page != nil {
		return t.page.place(v, text)
	}
	var start, end offsetmap.JSON
	if len(v.Start) == 0 || len(v.End) == 0 {
		return corpus.Span{}, errNoPlace
	}
	if err := cmp.Or(start.UnmarshalJSON(v.Start), end.UnmarshalJSON(v.End)); err != nil {
		return corpus.Span{}, fmt.Errorf("a region is not in a text: %w", err)
	}
	at := corpus.Span{Start: start.Value, End: end.Value}
	switch {
	case !start.Given || !end.Given:
		return at, errNoPlace
	case at.Start == at.End, text.Align(&at, v.quote()) == nil:
		return at, nil
	}
	// The editor writes a line break in a quote as a backslash and an n.
	err := text.Align(&at, strings.ReplaceAll(v.quote(), `\n`, "\n"))
	return at, err
}

var errNoPlace = errors.New(`a region lacks its "start" or its "end"`)
