package transfer

import (
	"context"
	"reflect"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

// CanUpdate reports whether Update may be called.
func (m *Model) CanUpdate() bool { return m.fitter != nil }

// canUpdate reports whether a head has learned from the training documents as they are. An update
// would lose what a named strategy did, what a partial source was given, and a codebook's examples.
func (f *fitter) canUpdate(trainer *train.Trainer) bool {
	s, training := f.strategies, trainer.Data.Training
	adapted := s.pruner.On() || s.weighting.On() || !s.byDefault && len(s.adapters) > 0
	partial := slices.ContainsFunc(training, func(doc dataset.Document) bool { return doc.Missing > 0 })
	return !adapted && !partial && len(training) <= len(f.inputs.Data.Training)
}

// Update returns a model of inputs that differ little from m's, such as by a few more reviewed
// documents. It is near to what Fit would give, in a fraction of the time: see [train.Previous].
// The result uses m's encoder and plugins, so m must stay open, and the result must not be closed.
func (m *Model) Update(ctx context.Context, in Inputs) (*Model, error) {
	previous := m.fitter.inputs.Data
	f := &fitter{cfg: m.fitter.cfg, strategies: m.fitter.strategies, log: hclog.FromContext(ctx)}
	in.Tokenizer = m.Plugins.Tokenizer
	if !previous.Languages.Differ() && f.cfg.Columns.Vectors == "" {
		in.Target = nil
	}
	data, err := f.readDataset(ctx, in.Inputs)
	if err != nil {
		return nil, err
	}
	data, err = m.withVectors(ctx, data)
	if err != nil {
		return nil, err
	}
	f.begin(data, m.Embedder)
	if err := f.addProposals(ctx); err != nil {
		return nil, err
	}
	f.inputs.Settings.Training.Annotation = model.Complete // The full fit has found it so.
	f.inputs.Previous = &train.Previous{Heads: m.Heads, SameLabels: slices.Equal(data.Labels, previous.Labels), IsNew: newReviews(previous, data)}
	for _, plan := range plans(data, f.cfg.Transfer, in) {
		trainer, err := f.completer.Fit(ctx, f.inputs, plan)
		if err != nil {
			return nil, err
		}
		f.model.Heads = append(f.model.Heads, trainer.Head)
	}
	if in.Explain {
		f.model.Examples = model.ChooseExamples(data, f.inputs.Weights)
	}
	return &Model{Model: f.model}, nil
}

// withVectors returns a dataset whose training documents have the word vectors that m was
// fitted to. Of the others, only the reviewed ones are encoded.
func (m *Model) withVectors(ctx context.Context, data *dataset.Dataset) (*dataset.Dataset, error) {
	if !m.Embedder.HasWords() {
		return data, nil
	}
	previous, kept := m.fitter.inputs.Data, map[string]dense.Compact{}
	// Other affixes cut a text into other words.
	sameWords := reflect.DeepEqual(data.Analyzer.Affixes, previous.Analyzer.Affixes)
	for _, doc := range previous.Training {
		if sameWords && doc.Vectors.Rows > 0 {
			kept[doc.Text] = doc.Vectors
		}
	}
	data = data.WithTraining(slices.Clone(data.Training))
	var missing []*dataset.Document
	for _, doc := range data.Documents(false) {
		doc.Vectors = kept[doc.Text]
		if doc.Origin == dataset.Reviewed && doc.Vectors.Rows == 0 {
			missing = append(missing, doc)
		}
	}
	return data, m.Embedder.EncodeWords(ctx, missing, nil)
}

// newReviews returns a test for the reviewed documents of now whose decisions were not the same before.
func newReviews(before, now *dataset.Dataset) func(*dataset.Document) bool {
	learned, changed := map[string]corpus.Document{}, map[string]bool{}
	for _, review := range before.Reviews.Stored {
		learned[review.ID] = review.Exact
	}
	for i, review := range now.Reviews.Stored {
		changed[now.Reviews.Documents[i].ID] = !reflect.DeepEqual(learned[review.ID], review.Exact)
	}
	return func(doc *dataset.Document) bool { return doc.Origin == dataset.Reviewed && changed[doc.ID] }
}
