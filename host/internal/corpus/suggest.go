package corpus

import (
	"maps"
	"slices"
	"sort"
)

// WithSuggestions returns the document with new suggestions in place of its old ones. People's
// annotations stay, and come first. It leaves out a suggestion that overlaps a person's annotation
// or rejection of its label, since the passage would otherwise count twice, or come back. A checked document takes none.
func (d Document) WithSuggestions(spans []Span, labels []DocumentLabel) Document {
	d = d.withoutSuggestions()
	d.Origin.OutputSize = 0
	switch {
	case d.Checked:
	case len(d.Spans)+len(d.Labels)+len(d.Rejected) == 0:
		d.Spans, d.Labels = spans, labels
	default:
		accepted, rejected := newCoverage(slices.Collect(maps.Keys(d.accepted()))), newCoverage(d.Rejected)
		left := Document{Spans: spans, Labels: labels}.without(func(a Annotation, _ bool) bool { return accepted.cover(a) || rejected.cover(a) })
		for i := range left.Spans {
			span := &left.Spans[i]
			isRejected := func(a Alternative) bool { return rejected.cover(Annotation{span.Start, span.End, a.Label}) }
			if slices.ContainsFunc(span.Alternatives, isRejected) {
				span.Alternatives = slices.DeleteFunc(slices.Clone(span.Alternatives), isRejected)
			}
		}
		d.Spans, d.Labels = append(d.Spans, left.Spans...), append(d.Labels, left.Labels...)
	}
	return d
}

// coverage holds the annotations of each label, in order, with those that overlap joined.
type coverage map[string][]Annotation

func newCoverage(all []Annotation) coverage {
	c := coverage{}
	for _, next := range slices.SortedFunc(slices.Values(all), Annotation.Compare) {
		list := c[next.Label]
		if last := len(list) - 1; last >= 0 && next.Start < list[last].End {
			list[last].End = max(list[last].End, next.End)
		} else {
			c[next.Label] = append(list, next)
		}
	}
	return c
}

// cover reports whether an annotation overlaps one of its label. Overlap counts
// since a passage that comes back with one more sentence is still the one that was decided.
func (c coverage) cover(a Annotation) bool {
	list := c[a.Label]
	if a.End == 0 {
		return len(list) > 0 && list[0].End == 0
	}
	i := sort.Search(len(list), func(i int) bool { return list[i].End > a.Start })
	return i < len(list) && list[i].Start < a.End
}
