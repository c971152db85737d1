// Package propose chooses the candidates of a document: the spans that are scored for each label.
package propose

import (
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/sdk"
)

// Proposer chooses a document's candidates. It is safe for concurrent use.
type Proposer interface {
	Propose(doc *dataset.Document) Batch
}

// Batch is the candidates of one document, in the order of the text.
type Batch struct {
	Doc   *dataset.Document
	Spans []window.Span
	// Evidence says for each candidate how likely it is to have any label. Only phrases have it.
	Evidence []phrase.Evidence

	// Gold has a row for each candidate with the labels that people gave it, in a training document.
	Gold sdk.Matrix
	// Rationales counts the candidates at the end that serve only for training. See SentenceExamples.
	Rationales int
}

// Slice returns the candidates from lo up to hi, without their gold.
func (b Batch) Slice(lo, hi int) Batch {
	part := Batch{Doc: b.Doc, Spans: b.Spans[lo:hi]}
	if b.Evidence != nil {
		part.Evidence = b.Evidence[lo:hi]
	}
	return part
}

// Given proposes the spans that a document has.
type Given struct{}

// Propose implements Proposer.
func (Given) Propose(doc *dataset.Document) Batch {
	return Batch{Doc: doc, Spans: Annotated(doc, doc.Annotations).Spans}
}

// Sentences proposes every sentence.
type Sentences struct{}

// Propose implements Proposer.
func (Sentences) Propose(doc *dataset.Document) Batch { return Batch{Doc: doc, Spans: doc.Sentences()} }

// Tumbling cuts a document into windows that do not overlap, as the published method does.
type Tumbling window.Windows

// Propose implements Proposer.
func (t Tumbling) Propose(doc *dataset.Document) Batch {
	switch t.Find {
	case window.FindSentences:
		return Sentences{}.Propose(doc)
	case window.FindCount:
		return Batch{Doc: doc, Spans: doc.Parts(t.Count)}
	default:
		return Batch{Doc: doc, Spans: doc.RunsOf(t.Size)}
	}
}
