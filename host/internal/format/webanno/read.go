package webanno

import (
	"cmp"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/marker"
	"github.com/postil/postil/host/internal/format/plaintext"
	"github.com/postil/postil/host/internal/platform/files"
)

// annotation is one of a layer of spans, and a span's extra data.
type annotation struct {
	corpus.Fragment
	layer   int
	values  []string // of the layer's features
	label   string
	feature int // the one that gave the label
	entries []entry
}

// entry is where an annotation stands in a row's stack.
type entry struct {
	row   *row
	depth int
}

// Kinds implements corpus.Extra.
func (a *annotation) Kinds() []string {
	other := func(value string) bool {
		_, isMark := marker.Parse(value)
		return value != "" && value != a.label && !isMark
	}
	return corpus.Contents{}.With(slices.ContainsFunc(a.values, other), "other features of spans")
}

func read(in files.Input, options codec.Options, document *corpus.Document) error {
	s, err := parse(in)
	if err != nil {
		return err
	}
	s.name = plaintext.FileName(*document)
	marks := map[corpus.SpanKey]corpus.Span{}
	var labelled []*annotation
	for i, l := range s.layers {
		if !s.isRead(i, options) {
			s.Contents = s.With(true, "other layers")
		}
		for _, a := range s.annotations(i) {
			mark, isMark := s.mark(a)
			if isMark {
				// A mark on its own is for a span of another layer.
				marks[mark.Key()] = mark
			}
			if s.isRead(i, options) && a.Start < a.End && s.findLabel(a, options) {
				labelled = append(labelled, a)
			} else if s.isRead(i, options) && !isMark {
				document.Warn(0, "an annotation of the layer "+l.shortName()+" has no text or no label, so it is no span")
			}
		}
	}
	slices.SortStableFunc(labelled, func(a, b *annotation) int { return a.Start - b.Start })
	for _, a := range labelled {
		span := corpus.Span{Start: a.Start, End: a.End, Label: a.label}
		if mark, ok := marks[span.Key()]; ok {
			marker.Adopt(&span, mark)
		}
		span.SetExtra(a)
		document.Spans = append(document.Spans, span)
	}
	document.Text, document.Origin.Extra = s.text, s
	return nil
}

// isRead reports whether a layer gives spans: the one that --label-column names by itself or
// by a feature, or else each that holds labels.
func (s *sheet) isRead(i int, options codec.Options) bool {
	named := func(l layer) bool {
		return l.kind == "T_SP" && options.LabelColumn != "" && (strings.EqualFold(l.shortName(), options.LabelColumn) || l.feature(options.LabelColumn) >= 0)
	}
	if slices.ContainsFunc(s.layers, named) {
		return named(s.layers[i])
	}
	return s.layers[i].labels()
}

func (l layer) feature(name string) int {
	return slices.IndexFunc(l.features, func(feature string) bool { return name != "" && strings.EqualFold(feature, name) })
}

// slotPrefix starts the name of a slot's column of roles. The next column has its targets,
// with the numbers of other annotations.
const slotPrefix = "ROLE_"

func (l layer) isSlotTarget(feature int) bool {
	return feature > 0 && strings.HasPrefix(l.features[feature-1], slotPrefix)
}

// labelFeatures returns the features in the order in which they are asked for a label.
func (l layer) labelFeatures(options codec.Options) (order []int) {
	if chosen := l.feature(options.LabelColumn); chosen >= 0 {
		return []int{chosen}
	}
	if options.LabelFrom == "id" {
		order = append(order, l.feature(identifierFeature))
	}
	order = append(order, l.feature("value"), l.feature("label"))
	for i, name := range l.features {
		if !strings.HasPrefix(name, slotPrefix) && !l.isSlotTarget(i) && name != identifierFeature && name != "" {
			order = append(order, i)
		}
	}
	return slices.DeleteFunc(append(order, l.feature(identifierFeature)), func(i int) bool { return i < 0 })
}

// findLabel sets an annotation's label. One without a value is labelled with its layer's name.
func (s *sheet) findLabel(a *annotation, options codec.Options) bool {
	l := s.layers[a.layer]
	for _, i := range l.labelFeatures(options) {
		if _, isMark := marker.Parse(a.values[i]); !isMark && a.values[i] != "" && a.values[i] != "true" && a.values[i] != "false" {
			a.label, a.feature = a.values[i], i
			return true
		}
	}
	_, isMark := s.mark(a)
	a.label, a.feature = l.shortName(), -1
	return !isMark
}

func (s *sheet) mark(a *annotation) (corpus.Span, bool) {
	if i := s.layers[a.layer].feature(identifierFeature); i >= 0 {
		return marker.Parse(a.values[i])
	}
	return corpus.Span{}, false
}

// annotations returns those of a layer of spans. Entries with one number are one annotation.
func (s *sheet) annotations(layer int) (all []*annotation) {
	if s.layers[layer].kind != "T_SP" {
		return nil
	}
	numbered := map[int]*annotation{}
	for r := range s.rows {
		columns := r.cells[layer]
		for depth := range len(slices.MaxFunc(columns, func(a, b []string) int { return len(a) - len(b) })) {
			values, number := s.layers[layer].entriesAt(columns, depth)
			a := numbered[number]
			if a == nil {
				a = &annotation{Fragment: r.Fragment, layer: layer, values: values}
				all = append(all, a)
			}
			if number > 0 {
				numbered[number] = a
			}
			a.add(r, depth)
		}
	}
	return all
}

// add takes in one more row. INCEpTION lists an annotation that starts or ends within a token
// on that token too, and then the part counts.
func (a *annotation) add(r *row, depth int) {
	if len(a.entries) > 0 && !r.isToken() {
		if first := a.entries[0].row; len(a.entries) == 1 && first.isToken() && strings.HasPrefix(r.id, first.id+".") {
			a.Start = r.Start
		}
	}
	a.End = max(r.End, a.Start)
	a.entries = append(a.entries, entry{r, depth})
}

func (l layer) entriesAt(columns [][]string, depth int) (values []string, number int) {
	values = make([]string, len(columns))
	for i, column := range columns {
		if depth < len(column) && !l.isSlotTarget(i) {
			value, own := cutEntry(column[depth])
			number = cmp.Or(number, own)
			if value != blank && value != none {
				values[i] = unescape(value)
			}
		}
	}
	return values, number
}
