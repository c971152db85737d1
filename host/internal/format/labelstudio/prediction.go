package labelstudio

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// resultList is the results that stand for a document's spans and labels under one config.
type resultList struct {
	json rawjson.Builder // a list that is still open
	// written is the document as the results give it back: without what the config has no
	// place for, and with each label as the config names it.
	written corpus.Document
	leftOut int
	ids     map[string]bool
	at      map[corpus.Extent]string // the id of a region at each extent
}

// newResults returns the results of a document whose text is that of page, if that is not nil.
func (c *Config) newResults(document corpus.Document, page *page) *resultList {
	l := &resultList{json: rawjson.Builder{}.List(), written: document, ids: map[string]bool{}, at: map[corpus.Extent]string{}}
	l.written.Spans, l.written.Labels = nil, nil
	text := offsetmap.New(document.Text)
	for _, span := range document.Spans {
		if !l.addRegion(c, span, text, page) {
			l.leftOut++
		}
	}
	l.addChoices(c, document.Labels)
	return l
}

func (l *resultList) addRegion(c *Config, span corpus.Span, text *offsetmap.Map, page *page) bool {
	to, path := c.route(span.Label, true)
	if to == nil || page == nil && to.kind == hypertextType {
		return false
	}
	value, placed := rawjson.Builder{'{'}.Key("start").Int(span.Start).Key("end").Int(span.End), true
	if page != nil {
		value, placed = page.appendPlace(rawjson.Builder{'{'}, span)
	}
	if !placed {
		return false
	}
	value = value.Key("text").Text(text.Slice(span.Start, span.End)).Key(to.kind).List()
	value = to.appendPath(value, path).EndList().End()
	from, _ := corpus.SpanExtra[spanExtra](span)
	id := from.id
	for n := 1; id == "" || l.ids[id]; n++ {
		id = fmt.Sprintf("p%d-%d-%d", span.Start, span.End, len(l.ids)+n)
	}
	l.ids[id], l.at[span.Extent()] = true, cmp.Or(l.at[span.Extent()], id)
	span.Label = c.label(to.name, path)
	l.add(id, to, value, span)
	l.written.Spans = append(l.written.Spans, span)
	return true
}

// addChoices adds one result for each tag. A tag that takes one choice gets a person's, or else the best.
func (l *resultList) addChoices(c *Config, labels []corpus.DocumentLabel) {
	type choices struct {
		*control
		value rawjson.Builder
		spans []corpus.Span
	}
	rank := func(label corpus.DocumentLabel) float32 {
		if label.Suggested {
			return -label.Score
		}
		return -2
	}
	var all []*choices
	for _, label := range slices.SortedStableFunc(slices.Values(labels), func(a, b corpus.DocumentLabel) int { return cmp.Compare(rank(a), rank(b)) }) {
		to, path := c.route(label.Label, false)
		i := slices.IndexFunc(all, func(tag *choices) bool { return to != nil && tag.name == to.name })
		if to == nil || path == nil || i >= 0 && to.single {
			l.leftOut++
			continue
		}
		if i < 0 {
			i, all = len(all), append(all, &choices{control: to, value: rawjson.Builder{'{'}.Key(to.kind).List()})
		}
		label.Label = c.label(to.name, path)
		all[i].value = to.appendPath(all[i].value, path)
		all[i].spans = append(all[i].spans, corpus.Span{Label: label.Label, Name: label.Name, Score: label.Score, Suggested: label.Suggested})
		l.written.Labels = append(l.written.Labels, label)
	}
	for i, tag := range all {
		l.add(fmt.Sprintf("choice-%d", i+1), tag.control, tag.value.EndList().End(), tag.spans...)
	}
}

func (c *control) appendPath(list rawjson.Builder, path []string) rawjson.Builder {
	switch {
	case path == nil:
		return list
	case c.kind != taxonomyType:
		return list.Text(strings.Join(path, pathSeparator))
	}
	list = list.List()
	for _, level := range path {
		list = list.Text(level)
	}
	return list.EndList()
}

// add adds a result, with a note for each of the spans in it that is a suggestion.
func (l *resultList) add(id string, to *control, value rawjson.Builder, spans ...corpus.Span) {
	o := l.json.Begin().Key("id").Text(id).Key("from_name").Text(to.name).Key("to_name").Text(to.toName).Key("type").Text(to.kind)
	o = append(o.Key("value"), value...)
	if first := slices.IndexFunc(spans, func(s corpus.Span) bool { return s.Suggested }); first >= 0 {
		o = o.Key("score").Float(spans[first].Score).Key("meta").Begin().Key("text").List()
		for _, span := range spans[first:] {
			o = o.Text(marker.Format(span))
		}
		o = o.EndList().End()
	}
	l.json = o.End()
}

// appendPrediction adds the results as a prediction, whose score is the mean of its suggestions'.
func (l *resultList) appendPrediction(o rawjson.Builder, version string) rawjson.Builder {
	var sum, suggestions float32
	for _, span := range l.written.Spans {
		if span.Suggested {
			sum, suggestions = sum+span.Score, suggestions+1
		}
	}
	for _, label := range l.written.Labels {
		if label.Suggested {
			sum, suggestions = sum+label.Score, suggestions+1
		}
	}
	o = o.Begin().Key("model_version").Text(version).Key("score").Float(sum / max(1, suggestions))
	return append(o.Key("result"), l.json.EndList()...).End()
}

// Document returns the document in a task's data, or false if the data holds no text.
func (c *Config) Document(data jsontext.Value) (d corpus.Document, ok bool) {
	text, ok := lookUp(rawjson.Object(data), c.DataKey)
	if !ok { // Label Studio puts the lines of an uploaded text file under a key of its own.
		text, ok = lookUp(rawjson.Object(data), "$undefined$")
	}
	t := &task{config: c}
	if !ok || isLocation(text, nil) || t.setText(&d, text) != nil {
		return corpus.Document{}, false
	}
	d.Origin.Extra = t
	return d, true
}

// Submitted returns the checked document that an annotation makes of a task's data, or false if the
// annotator skipped the task or the data holds no text. Its id is the data's, if that has one.
func (c *Config) Submitted(data, annotation jsontext.Value) (d corpus.Document, ok bool, err error) {
	if _, ok := c.Document(data); !ok || isSkipped(annotation) {
		return d, false, nil
	}
	annotations := append(append([]byte{'['}, annotation...), ']')
	whole := rawjson.Builder{'{'}.Member("data", data).Member("annotations", annotations).End()
	t := &task{config: c, extents: map[string]corpus.Extent{}}
	if err := t.read(&d, rawjson.Object(whole), ""); err != nil {
		return d, false, err
	}
	err = d.Normalize()
	return d.Settled(), true, err
}

// AppendPrediction appends the spans and labels of a result of Document, as a prediction by
// the model of the given version. It counts those that the config has no place for.
func (c *Config) AppendPrediction(buffer []byte, document corpus.Document, version string) (_ []byte, leftOut int) {
	var p *page
	if t, ok := corpus.ExtraOf[*task](document); ok {
		p = t.page
	}
	l := c.newResults(document, p)
	return l.appendPrediction(buffer, version), l.leftOut
}
