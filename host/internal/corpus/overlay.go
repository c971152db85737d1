package corpus

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/postil/postil/host/internal/platform/rawjson"
)

// Rebaser is an Extra that must change when its document replaces another.
type Rebaser interface {
	// Rebase returns what still holds when review replaces target, which may be nil.
	// It may set the extra data of the review's spans.
	Rebase(review *Document, target Document) Extra
}

// TextIndependent is an Extra that holds no offsets, and so stays true for another text.
type TextIndependent interface{ TextIndependent() }

// detached returns the span without extra data that refers to the rest of its document.
func (s Span) detached() Span {
	_, members := SpanExtra[rawjson.Object](s)
	_, independent := SpanExtra[TextIndependent](s)
	if !members && !independent {
		s.Origin = nil
	}
	return s
}

// Over merges a reviewed document with the target document that it is a review of.
// The id and the text are the target's, and the annotations the review's, as far as their
// words still stand. Metadata and extra data come from both, and from the review where they conflict.
func (d Document) Over(target Document) Document {
	d = d.MovedTo(target.Text)
	origin := &d.Origin
	if extra, ok := origin.Extra.(Rebaser); ok {
		d.Spans = slices.Clone(d.Spans)
		origin.Extra = extra.Rebase(&d, target)
	}
	if target.Origin.Types != nil {
		origin.Types = target.Origin.Types
	}
	if reflect.TypeOf(origin.Extra) != reflect.TypeOf(target.Origin.Extra) {
		origin.TargetExtra = target.Origin.Extra
	}
	d.ID, origin.NumericID, origin.Position = target.ID, target.Origin.NumericID, target.Origin.Position
	origin.Meta = origin.Meta.Over(target.Origin.Meta)
	return d
}

// WithReview returns a target document with the decisions of its review beside its own, and
// without suggestions. Where the two disagree the review counts, unless a person has edited the
// target since Postil wrote it. The result notes what such an edit has won, so that it lasts.
func (d Document) WithReview(review Document) Document {
	d, review = d.opened(), review.MovedTo(d.Text).opened()
	var merged Document
	if d.Origin.Edited {
		review.ID, review.Origin.NumericID, review.Origin.Position = d.ID, d.Origin.NumericID, d.Origin.Position
		merged = d.Over(review).joined(review)
	} else {
		merged = d.under(review)
	}
	merged.Origin.Overrules = merged.against(review)
	return merged
}

// under is WithReview for a target that nobody has edited.
func (d Document) under(review Document) Document {
	firm := d.firmAgainst(review)
	if len(firm) > 0 {
		review = review.without(func(a Annotation, _ bool) bool { return firm[a] })
		review.Rejected = slices.DeleteFunc(slices.Clone(review.Rejected), func(r Rejection) bool { return firm[r] })
	}
	if review.Checked {
		// A later check has seen what was there before the review, or at an earlier check, and kept what it wanted.
		kept := review.accepted()
		d = d.without(func(a Annotation, _ bool) bool { return !kept[a] && !firm[a] && (d.Checked || d.Origin.Prior[a]) })
	}
	return review.Over(d).joined(d)
}

// firmAgainst returns the annotations on which the target still overrules its review.
// A review that has the same note began as a copy of such a target, and so is the later word.
func (d Document) firmAgainst(review Document) map[Annotation]bool {
	if len(d.Origin.Overrules) == 0 {
		return nil
	}
	firm, verdicts := map[Annotation]bool{}, d.verdicts()
	for a, verdict := range d.Origin.Overrules {
		now, decided := verdicts[a]
		seen, noted := review.Origin.Overrules[a]
		if decided && now == verdict && (!noted || seen != verdict) {
			firm[a] = true
		}
	}
	return firm
}

// against returns the document's decisions that a review contradicts, and those that the review notes itself.
func (d Document) against(review Document) map[Annotation]bool {
	overrules, theirs := map[Annotation]bool{}, review.verdicts()
	maps.Copy(overrules, review.Origin.Overrules)
	for a, verdict := range d.verdicts() {
		if other, decided := theirs[a]; other != verdict && (decided || review.Checked) {
			overrules[a] = verdict
		}
	}
	return overrules
}

// joined returns the document with those decisions of another that its own do not contradict.
func (d Document) joined(other Document) Document {
	mine, theirs, rejected := d.accepted(), other.accepted(), setOf(d.Rejected)
	d = d.withoutSuggestions()
	// Extra data of a span holds only beside that of its document.
	replaced := reflect.TypeOf(d.Origin.Extra) == reflect.TypeOf(other.Origin.Extra)
	origins := map[Annotation]*SpanOrigin{}
	for _, span := range ByPeople(other.Spans) {
		if replaced {
			span = span.detached()
		}
		origins[span.Annotation()] = span.Origin
		if !mine[span.Annotation()] && !rejected[span.Annotation()] {
			d.Spans = append(d.Spans, span)
		}
	}
	for i, span := range d.Spans {
		d.Spans[i].Origin = cmp.Or(span.Origin, origins[span.Annotation()])
	}
	for _, label := range other.Labels {
		if !label.Suggested && !mine[label.Annotation()] && !rejected[label.Annotation()] {
			d.Labels = append(d.Labels, label)
		}
	}
	prior := map[Annotation]bool{}
	for a := range d.accepted() {
		if (!mine[a] || d.Origin.Prior[a]) && (!theirs[a] || other.Origin.Prior[a]) {
			prior[a] = true
		}
	}
	d.Rejected, d.Checked, d.Origin.Prior = slices.Concat(d.Rejected, other.Rejected), d.Checked || other.Checked, prior
	return d.Settled()
}
