package propose

import (
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
)

// Mode says what a proposer does with the spans that plugins have proposed in a document.
type Mode int

// The modes.
const (
	Ignore Mode = iota
	Add
	Replace
)

// proposedRuns returns the words of those proposals that are short enough to be phrases.
func proposedRuns(doc *dataset.Document) (runs []window.Run) {
	for _, span := range doc.Proposals {
		if span.Len() <= phrase.MaxWords {
			runs = append(runs, span.Run)
		}
	}
	slices.SortFunc(runs, window.Run.Compare)
	return runs
}

// markProposed tells the calibrator which phrases the plugins proposed, so that it learns
// how far to trust them. If they replace the default proposer, it drops the others.
func (b Batch) markProposed(proposed []window.Run, mode Mode) Batch {
	marked := Batch{Doc: b.Doc, Spans: b.Spans[:0], Evidence: b.Evidence[:0]}
	for i, span := range b.Spans {
		_, found := slices.BinarySearchFunc(proposed, span.Run, window.Run.Compare)
		if found || mode != Replace {
			b.Evidence[i].Proposed = &found
			marked.Spans, marked.Evidence = append(marked.Spans, span), append(marked.Evidence, b.Evidence[i])
		}
	}
	return marked
}

// Passages proposes those of the plugins' spans that have at least so many words.
type Passages int

// Propose implements Proposer.
func (p Passages) Propose(doc *dataset.Document) Batch {
	batch := Batch{Doc: doc}
	for _, span := range doc.Proposals {
		if span.Len() >= int(p) {
			span.Whole = true
			batch.Spans = append(batch.Spans, span)
		}
	}
	return batch
}
