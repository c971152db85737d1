package host

import (
	"cmp"
	"iter"
	"slices"
	"strconv"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/work"
)

// Document is a text with its annotations. One that was read from a file also
// remembers what else the file held, for when it is written again.
type Document struct {
	ID    string `json:"id"`
	Text  string `json:"text"`
	Spans []Span `json:"spans"`
	// Labels are on the whole document, each with Label, Name, Score and Suggested, as in a Span.
	Labels []corpus.DocumentLabel `json:"document_labels,omitempty"`
	// Rejected holds the suggestions that a person has turned down, each with Start, End
	// and Label. One whose End is 0 was a label on the whole document.
	Rejected []corpus.Rejection `json:"rejected,omitempty"`
	// Checked says that a person has read the whole document, so that it lacks no annotation.
	Checked bool `json:"checked,omitempty"`

	origin corpus.Origin
}

// Span is one annotation. Offsets count Unicode code points, End exclusive.
type Span struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
	// Name is the label's readable name, where a table of labels gives one.
	Name  string  `json:"name,omitempty"`
	Score float32 `json:"score,omitempty"`
	// Alternatives are the next best labels, best first, each with Label, Name and Score.
	Alternatives []corpus.Alternative `json:"alternatives,omitempty"`
	// Suggested marks a span that Postil made and no person has checked.
	Suggested bool `json:"suggested,omitempty"`
	// Explanation has the Words that drove a suggestion, the strongest first, and
	// the nearest source Example, with its Document, Start, End and Text.
	Explanation *corpus.Explanation `json:"explanation,omitempty"`
	// Fragments has the Start and End of each piece of a span with gaps, in order.
	Fragments []corpus.Fragment `json:"fragments,omitempty"`

	origin *corpus.SpanOrigin
}

// Corpus yields documents and ends at the first error. It can be ranged over again.
// A call that is cancelled does not wait for it to stop.
type Corpus = iter.Seq2[Document, error]

// Documents returns a corpus of the given documents. As in a file, one without an id gets its position, from 1.
func Documents(documents ...Document) Corpus {
	documents = slices.Clone(documents)
	for i := range documents {
		documents[i].ID = cmp.Or(documents[i].ID, strconv.Itoa(i+1))
	}
	return work.Items(documents)
}

// Check returns an error if a span is empty or does not lie within the text.
func (d Document) Check() error { return d.internal().Check() }

// Errorf returns an error about the document that names the file and the line it was read from.
func (d Document) Errorf(format string, args ...any) error {
	return d.internal().Errorf(format, args...)
}

// Unlabelled returns the error for one of the document's spans that has no label.
func (d Document) Unlabelled(span Span) error { return d.internal().Unlabelled(span.internal()) }

// Over returns d, a review of target, with target's id and text and whatever else target's
// file held. If the texts differ, d's spans are kept where their words still stand.
func (d Document) Over(target Document) Document {
	return publicDocument(d.internal().Over(target.internal()))
}

// The public types are declared in this package, and not as aliases, so that go doc
// shows their fields. A method named internal converts one to the type that the
// internal packages use, and a function named public converts back.

func (d Document) internal() corpus.Document {
	return corpus.Document{
		ID: d.ID, Text: d.Text, Spans: convertAll(d.Spans, Span.internal),
		Labels: d.Labels, Rejected: d.Rejected, Checked: d.Checked, Origin: d.origin,
	}
}

func publicDocument(d corpus.Document) Document {
	return Document{d.ID, d.Text, convertAll(d.Spans, publicSpan), d.Labels, d.Rejected, d.Checked, d.Origin}
}

func (s Span) internal() corpus.Span {
	return corpus.Span{
		Start: s.Start, End: s.End, Label: s.Label, Name: s.Name, Score: s.Score, Alternatives: s.Alternatives,
		Suggested: s.Suggested, Explanation: s.Explanation, Fragments: s.Fragments, Origin: s.origin,
	}
}

func publicSpan(s corpus.Span) Span {
	return Span{s.Start, s.End, s.Label, s.Name, s.Score, s.Alternatives, s.Suggested, s.Explanation, s.Fragments, s.Origin}
}

func internalCorpus(documents Corpus) corpus.Stream { return convertEach(documents, Document.internal) }

func publicCorpus(documents corpus.Stream) Corpus { return convertEach(documents, publicDocument) }

// convertAll converts a slice. A nil one stays nil, since JSON tells it from an empty one.
func convertAll[A, B any](from []A, convert func(A) B) []B {
	if from == nil {
		return nil
	}
	to := make([]B, len(from))
	for i := range from {
		to[i] = convert(from[i])
	}
	return to
}

// convertEach converts a stream as it is ranged over. A nil one, which stands for an absent corpus, stays nil.
func convertEach[A, B any](from iter.Seq2[A, error], convert func(A) B) iter.Seq2[B, error] {
	if from == nil {
		return nil
	}
	return func(yield func(B, error) bool) {
		from(func(item A, err error) bool { return yield(convert(item), err) })
	}
}
