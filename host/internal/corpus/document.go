// Package corpus holds annotated documents, and reads and writes them in the
// formats of annotation tools.
package corpus

import (
	"iter"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

// Document is a text with its annotations.
type Document struct {
	ID    string `json:"id"`
	Text  string `json:"text"`
	Spans []Span `json:"spans"`

	origin   place
	review   review
	numbered bool    // JSON gave the id as a number
	meta     members // passed on between the JSON formats
	carried  carried
	beneath  carried // the target's, where this is its review in another format
}

// carriedBy returns what format T held for the document.
func carriedBy[T carried](d Document) (c T, ok bool) {
	if c, ok = d.carried.(T); !ok {
		c, ok = d.beneath.(T)
	}
	return c, ok
}

// Errorf returns an error about the document that names the file and the line
// it was read from.
func (d Document) Errorf(format string, args ...any) error {
	return files.Errorf(d.origin.path, d.origin.line, "document %q: "+format, append([]any{d.ID}, args...)...)
}

// Unlabelled returns the error for one of the document's spans that is to be learned from
// and has no label.
func (d Document) Unlabelled(span Span) error {
	if from, ok := inherited[bratSpan](span); ok {
		return files.Errorf(from.entity.origin.path, from.entity.origin.line,
			"%s has no normalisation (an N line) to take its label from: add one, or use --label-from type", from.entity.id)
	}
	return d.Errorf("the span from %d to %d has no label", span.Start, span.End)
}

// place is where a document starts in a file.
type place struct {
	path string
	line int
}

// carried is what a format holds beyond the fields of a Document or a Span. Only
// that format's writer looks inside, and nothing changes it once it is read.
type carried interface {
	// extras names the kinds of content that another format would leave out.
	extras() []string
}

// Span is one annotation. Offsets count Unicode code points, End exclusive.
type Span struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
	// Name is the label's readable name, where a table of labels gives one.
	Name  string  `json:"name,omitempty"`
	Score float32 `json:"score,omitempty"`
	// Alternatives are the next best labels, best first.
	Alternatives []Alternative `json:"alternatives,omitempty"`
	// Suggested marks a span that Postil made and no person has checked.
	Suggested   bool         `json:"suggested,omitempty"`
	Explanation *Explanation `json:"explanation,omitempty"`
	// Fragments are the pieces, in order, of a span with gaps. The first starts
	// at Start and the last ends at End.
	Fragments []Fragment `json:"fragments,omitempty"`

	past *past
}

// Fragment is one piece of a span with gaps.
type Fragment struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// past is a span as its file had it.
type past struct {
	label     string
	score     float32
	suggested bool
	carried   carried
}

// carry records what the span's file held besides. Call it when all else is set.
func (s *Span) carry(c carried) { s.past = &past{s.Label, s.Score, s.Suggested, c} }

// unchanged returns what format T held for the span, unless the span has been
// labelled anew since: what was said of the old label does not hold for the new.
func unchanged[T carried](s Span) (c T, ok bool) {
	if p := s.past; p != nil && p.label == s.Label && p.score == s.Score && p.suggested == s.Suggested {
		c, ok = p.carried.(T)
	}
	return c, ok
}

// inherited returns what format T held for the span, whatever its label is now.
func inherited[T carried](s Span) (c T, ok bool) {
	if s.past != nil {
		c, ok = s.past.carried.(T)
	}
	return c, ok
}

// pieces returns the span's fragments, or its whole extent if it has no gaps.
func (s Span) pieces() []Fragment {
	if len(s.Fragments) > 0 {
		return s.Fragments
	}
	return []Fragment{{s.Start, s.End}}
}

// Alternative is a label that came after the best one.
type Alternative struct {
	Label string  `json:"label"`
	Name  string  `json:"name,omitempty"`
	Score float32 `json:"score"`
}

// Explanation says why a span was suggested.
type Explanation struct {
	// Words drove the suggestion, the strongest first.
	Words   []string `json:"words"`
	Example *Example `json:"example,omitempty"`
}

// Example is an annotated passage of the source corpus.
type Example struct {
	Document string `json:"document"`
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Text     string `json:"text"`
}

// Label is a row of a table of labels.
type Label struct {
	ID       string
	Name     string
	Synonyms []string
}

// Stream yields the documents of a corpus and ends at the first error. Ranging
// over it again starts from the first document.
type Stream = iter.Seq2[Document, error]

// Of returns a stream of the given documents.
func Of(documents []Document) Stream { return work.Items(documents) }

// Collect reads a whole stream into memory.
func Collect(stream Stream) ([]Document, error) {
	var documents []Document
	for document, err := range stream {
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}
