package webanno

import (
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/iob"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/offsetmap"
)

// editor changes the spans of a sheet, and leaves its other layers as they are.
type editor struct {
	*sheet
	out  *codec.Output
	text *offsetmap.Map
	// tokens and places have each token's extent, and where its row was at first.
	tokens []corpus.Fragment
	places []place
	number int // the last that ties entries together
}

type place struct {
	sentence, row int
	id            string
}

// column is a feature of a layer, or the layer itself if feature is -1.
type column struct{ layer, feature int }

func (e *editor) replaceSpans(spans []corpus.Span) {
	entities := e.ensureNamedEntity(spans)
	for i, s := range e.sentences {
		for j, r := range s.rows {
			if r.isToken() {
				e.tokens, e.places = append(e.tokens, r.Fragment), append(e.places, place{i, j, r.id})
			}
			for _, entry := range slices.Concat(slices.Concat(r.cells...)...) {
				_, number := cutEntry(entry)
				e.number = max(e.number, number-1)
			}
		}
	}
	homes, present := e.removeStale(spans)
	for _, span := range spans {
		if present[span.Key()] {
			continue
		}
		home, ok := homes[span.Label]
		if !ok {
			home = e.defaultHome()
		}
		values := make([]string, len(e.layers[home.layer].features))
		if home.feature >= 0 {
			values[home.feature] = span.Label
		}
		if span.Suggested && home.layer == entities && home.feature != e.layers[entities].feature(identifierFeature) {
			values[e.layers[entities].feature(identifierFeature)] = marker.Format(span)
		} else if span.Suggested {
			mark := make([]string, len(e.layers[entities].features))
			mark[e.layers[entities].feature(identifierFeature)] = marker.Format(span)
			e.add(span, entities, mark)
		}
		e.add(span, home.layer, values)
	}
}

// ensureNamedEntity adds the built-in layer if marks or labels need it, and returns its index.
func (e *editor) ensureNamedEntity(spans []corpus.Span) int {
	at := slices.IndexFunc(e.layers, func(l layer) bool { return l.name == namedEntity && l.kind == "T_SP" })
	needed := e.defaultHome().layer < 0 || slices.ContainsFunc(spans, func(s corpus.Span) bool { return s.Suggested })
	if !needed {
		return at
	}
	if at < 0 {
		at = len(e.layers)
		if other := slices.IndexFunc(e.layers, func(l layer) bool { return l.kind != "T_SP" }); other >= 0 {
			at = other // Layers of spans come first.
		}
		e.layers = slices.Insert(e.layers, at, layer{kind: "T_SP", name: namedEntity})
		for r := range e.rows {
			r.cells = slices.Insert(r.cells, at, [][]string{})
		}
	}
	for _, feature := range []string{identifierFeature, "value"} {
		if e.layers[at].feature(feature) >= 0 {
			continue
		}
		e.layers[at].features = append(slices.Clone(e.layers[at].features), feature)
		for r := range e.rows {
			var blanks []string
			for _, entry := range slices.Concat(r.cells[at][:min(1, len(r.cells[at]))]...) {
				value, _ := cutEntry(entry)
				blanks = append(blanks, blank+entry[len(value):])
			}
			r.cells[at] = append(r.cells[at], blanks)
		}
	}
	return at
}

// defaultHome returns the first column that labels are read from. Its layer is -1 if there is none.
func (e *editor) defaultHome() column {
	for i, l := range e.layers {
		if features := l.labelFeatures(e.out.Options); e.isRead(i, e.out.Options) && len(features) > 0 {
			return column{i, features[0]}
		}
	}
	return column{-1, -1}
}

// removeStale deletes every mark, and the annotations that are not people's spans any more.
// It returns the column in which each label was, and the spans that stay.
func (e *editor) removeStale(spans []corpus.Span) (homes map[string]column, present map[corpus.SpanKey]bool) {
	homes, present = map[string]column{}, map[corpus.SpanKey]bool{}
	wanted := map[corpus.SpanKey]bool{}
	for _, span := range spans {
		wanted[span.Key()] = !span.Suggested
	}
	renames := corpus.Renames(spans)
	for i := range e.layers {
		var stale []entry
		gone := map[string]bool{}
		for _, a := range e.annotations(i) {
			_, isMark := e.mark(a)
			labelled := e.isRead(i, e.out.Options) && a.Start < a.End && e.findLabel(a, e.out.Options)
			key := corpus.Span{Start: a.Start, End: a.End, Label: a.label}.Key()
			if label, ok := renames[key]; ok && labelled && a.feature >= 0 {
				a.set(a.feature, escape(label, reserved))
				key.Label = label
			}
			if labelled {
				homes[key.Label] = column{i, a.feature}
			}
			switch {
			case labelled && wanted[key]:
				present[key] = true
				if isMark {
					a.set(e.layers[i].feature(identifierFeature), blank)
				}
			case labelled || isMark:
				stale = append(stale, a.entries...)
				gone[a.entries[0].row.id] = true
			}
		}
		for _, at := range slices.Backward(slices.SortedStableFunc(slices.Values(stale), func(a, b entry) int { return a.depth - b.depth })) {
			for feature, entries := range at.row.cells[i] {
				if at.depth < len(entries) {
					at.row.cells[i][feature] = slices.Delete(entries, at.depth, at.depth+1)
				}
			}
		}
		e.removeRelations(i, gone)
	}
	return homes, present
}

// set gives a feature of the annotation a value that is escaped already.
func (a *annotation) set(feature int, value string) {
	for _, at := range a.entries {
		if entries := at.row.cells[a.layer][feature]; at.depth < len(entries) {
			old, _ := cutEntry(entries[at.depth])
			entries[at.depth] = value + entries[at.depth][len(old):]
		}
	}
}

// removeRelations deletes the relations between spans of a layer that have an end on one of
// the given tokens. A relation stands on its target, and its last column names its source.
func (e *editor) removeRelations(base int, gone map[string]bool) {
	for i, l := range e.layers {
		last := len(l.features) - 1
		if l.kind != "T_RL" || l.features[last] != "BT_"+e.layers[base].name {
			continue
		}
		for r := range e.rows {
			for depth, source := range slices.Backward(r.cells[i][last]) {
				token, _, _ := strings.Cut(source, "[")
				if !gone[r.id] && !gone[token] {
					continue
				}
				e.out.Lose(codec.LostRelations)
				for feature, entries := range r.cells[i] {
					if depth < len(entries) {
						r.cells[i][feature] = slices.Delete(entries, depth, depth+1)
					}
				}
			}
		}
	}
}

// add stacks an annotation on each token, or part of a token, that a span covers.
func (e *editor) add(span corpus.Span, layer int, values []string) {
	first, end := iob.Covered(e.tokens, span)
	e.out.LoseIf(first >= end, "spans that have no token")
	e.number++
	for i := first; i < end; i++ {
		r := e.row(i, corpus.Fragment{Start: max(span.Start, e.tokens[i].Start), End: min(span.End, e.tokens[i].End)})
		for feature, value := range values {
			entry := blank
			if value != "" {
				entry = escape(value, reserved)
			}
			r.cells[layer][feature] = append(r.cells[layer][feature], entry+"["+strconv.Itoa(e.number)+"]")
		}
	}
}

// row returns the row of a token or of a part of it, which it adds if there is none.
func (e *editor) row(token int, extent corpus.Fragment) *row {
	at := e.places[token]
	s := &e.sentences[at.sentence]
	first := at.row + slices.IndexFunc(s.rows[at.row:], func(r row) bool { return r.id == at.id })
	end := first
	for ; end < len(s.rows) && (end == first || !s.rows[end].isToken()); end++ {
		if s.rows[end].Fragment == extent {
			return &s.rows[end]
		}
	}
	part := row{id: at.id + "." + strconv.Itoa(end-first), word: escape(e.text.Slice(extent.Start, extent.End), ""), Fragment: extent}
	for _, l := range e.layers {
		part.cells = append(part.cells, make([][]string, len(l.features)))
	}
	s.rows = slices.Insert(s.rows, end, part)
	return &s.rows[end]
}
