package model

import (
	"context"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

// suggestLabels returns the labels that a head for whole documents gives to one, likeliest first.
func (m *Model) suggestLabels(ctx context.Context, head int, doc *dataset.Document) ([]corpus.DocumentLabel, error) {
	spans, err := m.suggest(ctx, head, m.Heads[head], &request{doc: doc})
	var labels []corpus.DocumentLabel
	for _, span := range spans {
		labels = append(labels, corpus.DocumentLabel{Label: span.Label, Name: span.Name, Score: span.Score, Suggested: true})
	}
	return labels, err
}
