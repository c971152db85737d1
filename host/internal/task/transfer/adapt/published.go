package adapt

import (
	"context"
	"errors"

	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/sdk"
)

// maxTermWeight keeps the squares of weighted values within a float32.
const maxTermWeight = 1e9

// Errors of the published method's two adaptations.
var (
	ErrNoTarget       = errors.New("the target has no document to adapt to")
	ErrAllTermsZeroed = errors.New("it gave every word of the source the weight 0")
)

// Pruning is Algorithm 3: it weights source documents by the distance of their topics from the target's.
type Pruning struct {
	Topics    topic.Settings
	Seed      uint64
	Alignment *strategy.Handle[sdk.Alignment]
	Distance  *strategy.Handle[sdk.Distance]
	Pruner    sdk.Pruner
}

// Prune returns the weight of each source document, and the comparison of topics that it rests on.
func (p Pruning) Prune(ctx context.Context, data *dataset.Dataset) ([]float32, *topic.Comparison, error) {
	if len(data.Target) == 0 {
		return nil, nil, ErrNoTarget
	}
	key := cache.NewKey("topics", data.Key, p.Topics, p.Seed)
	pair, err := cache.Get(ctx, key, func() (*topic.Pair, error) {
		return topic.Fit(ctx, data.TermCounts(data.Source()), data.TermCounts(data.Target), p.Topics, p.Seed)
	})
	if err != nil {
		return nil, nil, err
	}
	comparison, err := cache.Get(ctx, key.With(p.Alignment.Key(), p.Distance.Key()), func() (*topic.Comparison, error) {
		return topic.Compare(ctx, pair, p.Alignment.With(ctx), p.Distance.With(ctx))
	})
	if err != nil {
		return nil, nil, err
	}
	weights := make([]float32, len(data.Source()))
	return weights, comparison, p.Pruner.Prune(comparison.Source, comparison.Target, weights)
}

// TermWeights is the result of Algorithm 2.
type TermWeights struct {
	// Weights has one for each term. Their mean over the source's words is 1, which is also the weight of all other features.
	Weights []float32
	// Terms counts the source's terms, and Zeroed those of them whose weight is 0.
	Terms, Zeroed int
}

// WeightTerms is Algorithm 2: it weights each term by its use in the target and in the training documents whose weight is not 0.
func WeightTerms(ctx context.Context, data *dataset.Dataset, documentWeights []float32, weighting sdk.Weighting) (w TermWeights, _ error) {
	if len(data.Target) == 0 {
		return w, ErrNoTarget
	}
	vocabulary, err := cache.Get(ctx, data.Key.With("usage", documentWeights), func() (sdk.Vocabulary, error) {
		return sdk.Vocabulary{Words: data.Words.Terms, Source: data.Usage(data.Training, documentWeights), Target: data.Usage(data.Target, nil)}, nil
	})
	if err != nil {
		return w, err
	}
	w.Weights = make([]float32, len(vocabulary.Words))
	if err := weighting.Weigh(vocabulary, w.Weights); err != nil {
		return w, err
	}
	var sum, words float64
	for term, count := range vocabulary.Source.Counts {
		if count == 0 {
			continue
		}
		sum += float64(count) * float64(w.Weights[term])
		words += float64(count)
		w.Terms++
		if w.Weights[term] == 0 {
			w.Zeroed++
		}
	}
	if sum == 0 {
		return w, ErrAllTermsZeroed
	}
	for term, weight := range w.Weights {
		w.Weights[term] = float32(min(float64(weight)*words/sum, maxTermWeight))
		if vocabulary.Source.Counts[term]+vocabulary.Target.Counts[term] == 0 {
			w.Weights[term] = 1 // It is a stop word, which is a feature only inside a span.
		}
	}
	return w, nil
}
