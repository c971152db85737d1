package corpus

import (
	"slices"
	"sort"
)

// WithSuggestions returns the document with new suggestions in place of its old ones. People's
// annotations stay, and come first. It leaves out a suggestion that a person already has, and
// one that overlaps a rejection of its label. A checked document takes none.
func (d Document) WithSuggestions(spans []Span, labels []DocumentLabel) Document {
	d = d.withoutSuggestions()
	d.Origin.OutputSize = 0
	switch {
	case d.Checked:
	case len(d.Spans)+len(d.Labels)+len(d.Rejected) == 0:
		d.Spans, d.Labels = spans, labels
	default:
		accepted, rejected := d.accepted(), newRejections(d.Rejected)
		left := Document{Spans: spans, Labels: labels}.without(func(a Annotation, _ bool) bool { return accepted[a] || rejected.cover(a) })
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

// rejections holds the rejections of each label, in order, with those that overlap joined.
type rejections map[string][]Rejection

func newRejections(all []Rejection) rejections {
	r := rejections{}
	for _, next := range slices.SortedFunc(slices.Values(all), Annotation.Compare) {
		list := r[next.Label]
		if last := len(list) - 1; last >= 0 && next.Start < list[last].End {
			list[last].End = max(list[last].End, next.End)
		} else {
			r[next.Label] = append(list, next)
		}
	}
	return r
}

// cover reports whether an annotation overlaps a rejection of its label. Overlap counts
// since a passage that comes back with one more sentence is still the one that was rejected.
func (r rejections) cover(a Annotation) bool {
	list := r[a.Label]
	if a.End == 0 {
		return len(list) > 0 && list[0].End == 0
	}
	i := sort.Search(len(list), func(i int) bool { return list[i].End > a.Start })
	return i < len(list) && list[i].Start < a.End
}
