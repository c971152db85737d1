package corpus

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// CheckedLabel is the label by which a person marks a document as checked, in a tool
// that has no such mark. It may be anywhere in the document.
const CheckedLabel = "Postil_checked"

// Annotation is a label on a span or, if End is 0, on the whole document.
type Annotation struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
}

// Rejection is an annotation that a person has turned down.
type Rejection = Annotation

// Annotation returns the span's offsets and label.
func (s Span) Annotation() Annotation { return Annotation{s.Start, s.End, s.Label} }

// Annotation returns the label as one without offsets.
func (l DocumentLabel) Annotation() Annotation { return Annotation{Label: l.Label} }

// Annotations yields the document's spans and labels, and whether each is a suggestion.
func (d Document) Annotations(yield func(Annotation, bool) bool) {
	for i := range d.Spans {
		if !yield(d.Spans[i].Annotation(), d.Spans[i].Suggested) {
			return
		}
	}
	for _, label := range d.Labels {
		if !yield(label.Annotation(), label.Suggested) {
			return
		}
	}
}

// accepted returns the annotations that are people's.
func (d Document) accepted() map[Annotation]bool {
	set := map[Annotation]bool{}
	for annotation, suggested := range d.Annotations {
		if !suggested {
			set[annotation] = true
		}
	}
	return set
}

// verdicts returns true for each of people's annotations, and false for each rejection.
func (d Document) verdicts() map[Annotation]bool {
	verdicts := map[Annotation]bool{}
	for _, rejection := range d.Rejected {
		verdicts[rejection] = false
	}
	maps.Copy(verdicts, d.accepted())
	return verdicts
}

// without returns the document less the spans and labels for which drop is true.
func (d Document) without(drop func(annotation Annotation, suggested bool) bool) Document {
	d.Spans = slices.DeleteFunc(slices.Clone(d.Spans), func(s Span) bool { return drop(s.Annotation(), s.Suggested) })
	d.Labels = slices.DeleteFunc(slices.Clone(d.Labels), func(l DocumentLabel) bool { return drop(l.Annotation(), l.Suggested) })
	return d
}

// HasSuggestions reports whether any span or label is a suggestion.
func (d Document) HasSuggestions() bool {
	for _, suggested := range d.Annotations {
		if suggested {
			return true
		}
	}
	return false
}

// InReview reports whether Postil has annotated the document, or a person has checked it or
// rejected something in it. The annotations of any other document are not decisions: they
// may be the gold standard of a test.
func (d Document) InReview() bool {
	return d.Origin.Annotated || d.Checked || len(d.Rejected) > 0 || d.HasSuggestions()
}

// Accept makes a suggestion a person's.
func (s *Span) Accept() { s.Suggested, s.Score, s.Alternatives, s.Explanation = false, 0, nil, nil }

// Accept makes a suggestion a person's.
func (l *DocumentLabel) Accept() { l.Suggested, l.Score = false, 0 }

// RejectMissing rejects each of the suggestions that the document no longer has.
func (d *Document) RejectMissing(spans []Span, labels []DocumentLabel) {
	present := d.all()
	d.Rejected = slices.Clip(d.Rejected)
	for annotation := range (Document{Spans: spans, Labels: labels}).Annotations {
		if !present[annotation] {
			d.Rejected = append(d.Rejected, annotation)
		}
	}
}

// TakeCheckedLabel turns a span or a label named [CheckedLabel] into the mark.
func (d *Document) TakeCheckedLabel() {
	isMark := func(a Annotation, _ bool) bool { return strings.EqualFold(a.Label, CheckedLabel) }
	for annotation, suggested := range d.Annotations {
		if isMark(annotation, suggested) {
			*d = d.without(isMark)
			d.Checked, d.Origin.Edited = true, true
			return
		}
	}
}

// Settled returns the document with its decisions in agreement. A rejection removes the
// suggestion, a person's annotation removes its rejection, and the checked mark accepts
// the suggestions that are left.
func (d Document) Settled() Document {
	if len(d.Rejected) > 0 {
		accepted, rejected := d.accepted(), setOf(d.Rejected)
		d = d.without(func(a Annotation, suggested bool) bool { return suggested && rejected[a] })
		d.Rejected = slices.DeleteFunc(slices.Clone(d.Rejected), func(r Rejection) bool { return accepted[r] })
		slices.SortFunc(d.Rejected, Annotation.Compare)
		d.Rejected = slices.Compact(d.Rejected)
	}
	if d.Checked {
		d.Origin.Prior = nil
	}
	if d.Checked && d.HasSuggestions() {
		d.Spans, d.Labels = slices.Clone(d.Spans), slices.Clone(d.Labels)
		for i := range d.Spans {
			if d.Spans[i].Suggested {
				d.Spans[i].Accept()
			}
		}
		for i := range d.Labels {
			d.Labels[i].Accept()
		}
	}
	return d
}

// Compare orders annotations by their offsets, and then by their labels.
func (a Annotation) Compare(b Annotation) int {
	return cmp.Or(a.Start-b.Start, a.End-b.End, strings.Compare(a.Label, b.Label))
}

func setOf(annotations []Annotation) map[Annotation]bool {
	set := make(map[Annotation]bool, len(annotations))
	for _, annotation := range annotations {
		set[annotation] = true
	}
	return set
}

// Fresh returns the document without any annotation or decision.
func (d Document) Fresh() Document {
	d.Spans, d.Labels, d.Rejected, d.Checked = nil, nil, nil, false
	d.Origin.Annotated, d.Origin.Edited, d.Origin.Prior, d.Origin.Overrules = false, false, nil, nil
	return d
}

// WithoutPrior returns the document without what it had before Postil first annotated it.
// Nobody has decided on that, so it is passed on and never learned.
func (d Document) WithoutPrior() Document {
	d = d.without(func(a Annotation, _ bool) bool { return d.Origin.Prior[a] })
	d.Origin.Prior = nil
	return d
}

// CountDecisions returns how many annotations people have accepted or rejected in the document's review.
func (d Document) CountDecisions() int {
	count := len(d.Rejected)
	for annotation, suggested := range d.Annotations {
		if !suggested && !d.Origin.Prior[annotation] {
			count++
		}
	}
	return count
}

// isDecided reports whether the document has any decision to learn from.
func (d Document) isDecided() bool { return d.Checked || d.InReview() && d.CountDecisions() > 0 }

// withoutSuggestions returns the document as one in review, with only what people have made.
func (d Document) withoutSuggestions() Document {
	return d.opened().without(func(_ Annotation, suggested bool) bool { return suggested })
}

// opened returns the document as one in review. What it had before is noted as prior.
func (d Document) opened() Document {
	if !d.InReview() && len(d.Spans)+len(d.Labels) > 0 {
		d.Origin.Prior = d.accepted()
	}
	d.Origin.Annotated = true
	return d
}

// ByPeople returns the spans that are not suggestions.
func ByPeople(spans []Span) []Span {
	return slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return s.Suggested })
}

// Lacking returns the spans that have no match in others, by offsets and label.
func Lacking(spans, others []Span) []Span {
	known := Document{Spans: others}.all()
	return slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return known[s.Annotation()] })
}

// all returns the annotations, whether they are people's or not.
func (d Document) all() map[Annotation]bool {
	set := make(map[Annotation]bool, len(d.Spans))
	for annotation := range d.Annotations {
		set[annotation] = true
	}
	return set
}
