package spaneval

import (
	"context"

	"github.com/postil/postil/host/internal/corpus"
)

// evaluateDocuments scores the labels on whole documents, as spans that all have the same offsets.
func evaluateDocuments(ctx context.Context, gold, predictions, source corpus.Stream) (*Gold, *Result, error) {
	g, err := ReadGold(labelsAsSpans(gold), labelsAsSpans(source))
	if err != nil {
		return nil, nil, err
	}
	results, err := g.Evaluate(ctx, labelsAsSpans(predictions), Exact)
	if err != nil {
		return nil, nil, err
	}
	results[0].Protocol = Documents
	return g, results[0], nil
}

func labelsAsSpans(documents corpus.Stream) corpus.Stream {
	if documents == nil {
		return nil
	}
	return func(yield func(corpus.Document, error) bool) {
		for document, err := range documents {
			document.Spans = make([]corpus.Span, len(document.Labels))
			for i, label := range document.Labels {
				document.Spans[i] = corpus.Span{End: 1, Label: label.Label, Score: label.Score, Suggested: label.Suggested}
			}
			if !yield(document, err) {
				return
			}
		}
	}
}
