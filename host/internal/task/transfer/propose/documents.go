package propose

import (
	"slices"

	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

// Whole proposes the document itself, if it has a word.
type Whole struct{}

// Propose implements Proposer.
func (Whole) Propose(doc *dataset.Document) Batch {
	return Batch{Doc: doc, Spans: doc.Parts(1)}
}

// DocumentExamples returns a document for training, with the labels that it has as a whole.
func DocumentExamples(doc *dataset.Document, annotations []dataset.Annotation) Batch {
	if doc.Origin == dataset.LabelName {
		return Annotated(doc, annotations)
	}
	b := Whole{}.Propose(doc)
	b.Gold = labelMatrix(slices.Repeat([][]uint32{slices.Clone(doc.Labels)}, len(b.Spans)))
	return b
}
