package corpus

import "slices"

// ReviewState is what a file says about a person's work on a document.
type ReviewState uint8

// The states of a review.
const (
	Unrecorded ReviewState = iota // the tool keeps no record
	Pending                       // nobody has submitted it
	Submitted                     // its unmarked spans are what the person left
)

// Accepted returns a reviewed document with only the spans that the person left. A suggestion
// counts as accepted, unless the tool recorded a submission that did not include it.
func Accepted(document Document) Document {
	left := document.Spans[:0]
	for _, span := range document.Spans {
		if span.Suggested {
			if document.Origin.Review == Submitted {
				continue
			}
			span.Accept()
		}
		left = append(left, span)
	}
	document.Spans = left
	return document
}

// Accept makes a suggestion a person's.
func (s *Span) Accept() { s.Suggested, s.Score, s.Alternatives, s.Explanation = false, 0, nil, nil }

// Lacking returns the spans that have no match in others, by offsets and label.
func Lacking(spans, others []Span) []Span {
	type annotation struct {
		start, end int
		label      string
	}
	known := make(map[annotation]bool, len(others))
	for _, s := range others {
		known[annotation{s.Start, s.End, s.Label}] = true
	}
	return slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return known[annotation{s.Start, s.End, s.Label}] })
}

// ByPeople returns the spans that are not suggestions.
func ByPeople(spans []Span) []Span {
	return slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return s.Suggested })
}
