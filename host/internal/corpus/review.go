package corpus

import (
	"slices"

	"github.com/postil/postil/host/internal/platform/files"
)

// review is what a file says about a person's work on a document.
type review uint8

const (
	unrecorded review = iota // the tool keeps no record
	pending                  // nobody has submitted it
	submitted                // its unmarked spans are what the person left
)

// ReadReviewed reads documents that a person has checked. Their spans are what
// the person left, and none is marked as suggested.
//
// Where the tool records submissions (Label Studio, Prodigy), other documents are
// skipped. Elsewhere each document counts, and a suggestion that is still there
// has been accepted.
func ReadReviewed(path string, options Options) Stream {
	documents := Read(path, options)
	return func(yield func(Document, error) bool) {
		found := false
		for document, err := range documents {
			if err != nil {
				yield(Document{}, err)
				return
			}
			if document.review == pending {
				continue
			}
			if found = true; !yield(accepted(document), nil) {
				return
			}
		}
		if !found {
			yield(Document{}, files.Errorf(path, 0, "holds no reviewed document: submit some in the annotation tool, and export them"))
		}
	}
}

func accepted(document Document) Document {
	left := document.Spans[:0]
	for _, span := range document.Spans {
		if span.Suggested {
			if document.review == submitted {
				continue
			}
			span.confirm()
		}
		left = append(left, span)
	}
	document.Spans = left
	return document
}

// confirm makes a suggestion a person's.
func (s *Span) confirm() { s.Suggested, s.Score, s.Alternatives, s.Explanation = false, 0, nil, nil }

// Lacking returns the spans that others has at no such place with that label.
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

// ByPeople returns the spans that are no suggestions.
func ByPeople(spans []Span) []Span {
	return slices.DeleteFunc(slices.Clone(spans), func(s Span) bool { return s.Suggested })
}
