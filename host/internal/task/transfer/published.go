package transfer

import (
	"context"
	"errors"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/sdk"
)

// The two adaptations of the published method.

var errNoTarget = errors.New("the target has no document to adapt to")

// prune gives each source lesson its weight: Algorithm 3. Reviewed documents
// and names are never pruned.
func (f *fitter) prune(ctx context.Context) error {
	f.weights = slices.Repeat([]float32{1}, len(f.source))
	for i, l := range f.source {
		if l.origin == fromReview {
			f.weights[i] = float32(f.cfg.Training.ReviewedWeight)
		}
	}
	if !f.strategies.pruner.On() {
		return nil
	}
	if len(f.target) == 0 {
		return errNoTarget
	}
	key := cache.NewKey("topics", f.key, f.cfg.Topics, f.cfg.Seed)
	pair, err := cache.Get(ctx, key, func() (*topic.Pair, error) {
		return topic.Fit(ctx, f.termCounts(f.source[:f.documents]), f.termCounts(f.target), f.cfg.Topics, f.cfg.Seed)
	})
	if err != nil {
		return err
	}
	alignment, distance := f.strategies.alignment, f.strategies.distance
	comparison, err := cache.Get(ctx, key.With(alignment.Key(), distance.Key()), func() (*topic.Comparison, error) {
		return topic.Compare(ctx, pair, alignment.With(ctx), distance.With(ctx))
	})
	if err != nil {
		return err
	}
	weights := f.weights[:f.documents]
	clear(weights)
	if err := f.strategies.pruner.With(ctx).Prune(comparison.Source, comparison.Target, weights); err != nil {
		return err
	}
	f.findTopics(comparison)
	kept, annotations := 0, 0
	for i, weight := range weights {
		if weight > 0 {
			kept, annotations = kept+1, annotations+len(f.source[i].marks)
		}
	}
	f.note("pruned", "pruner", f.strategies.pruner.Name(), "topics", pair.Count(), "kept", kept, "of", f.documents)
	if annotations == 0 && f.annotations > 0 {
		return f.cfg.Errorf("pruner", "no source document that it kept has an annotation")
	}
	return nil
}

// termCounts returns a row for each lesson with the counts of its terms, stop words aside.
func (s *study) termCounts(lessons []lesson) sdk.Matrix {
	counts := sdk.Matrix{Width: len(s.words.Terms)}
	var sums sparse.Accumulator
	for _, l := range lessons {
		for _, token := range l.Words {
			if form := &s.words.Forms[token.Form]; !form.Stop {
				sums.Add(form.Term, 1)
			}
		}
		sums.Flush(&counts)
	}
	return counts
}

// usage counts the terms of the lessons that have a weight, or of all if weights is nil.
func (s *study) usage(lessons []lesson, weights []float32) sdk.Usage {
	usage := sdk.Usage{Counts: make([]uint32, len(s.words.Terms)), Documents: make([]uint32, len(s.words.Terms))}
	counts := s.termCounts(lessons)
	for i := range lessons {
		if weights != nil && weights[i] == 0 {
			continue
		}
		usage.Size++
		terms, values := counts.Row(i)
		for j, term := range terms {
			usage.Counts[term] += uint32(values[j])
			usage.Documents[term]++
		}
	}
	return usage
}

// weighWords gives each term its weight, counting the source after pruning: Algorithm 2.
func (f *fitter) weighWords(ctx context.Context) error {
	if !f.strategies.weighting.On() {
		return nil
	}
	if len(f.target) == 0 {
		return errNoTarget
	}
	vocabulary, err := cache.Get(ctx, f.key.With("usage", f.weights), func() (sdk.Vocabulary, error) {
		return sdk.Vocabulary{Words: f.words.Terms, Source: f.usage(f.source, f.weights), Target: f.usage(f.target, nil)}, nil
	})
	if err != nil {
		return err
	}
	f.wordWeights = make([]float32, len(vocabulary.Words))
	if err := f.strategies.weighting.With(ctx).Weigh(vocabulary, f.wordWeights); err != nil {
		return err
	}
	var sum, count float64
	words, zeroed := 0, 0
	for term, n := range vocabulary.Source.Counts {
		sum, count = sum+float64(n)*float64(f.wordWeights[term]), count+float64(n)
		if n > 0 {
			if words++; f.wordWeights[term] == 0 {
				zeroed++
			}
		}
	}
	if sum == 0 {
		return f.cfg.Errorf("weighting", "it gave every word of the source the weight 0")
	}
	// The mean weight becomes 1, which is also that of the columns that are no words.
	for term, weight := range f.wordWeights {
		f.wordWeights[term] = float32(min(float64(weight)*count/sum, maxWordWeight))
		if vocabulary.Source.Counts[term]+vocabulary.Target.Counts[term] == 0 {
			f.wordWeights[term] = 1 // a stop word, which only the span's own columns hold
		}
	}
	f.note("weighted", "weighting", f.strategies.weighting.Name(), "words", words, "zeroed", zeroed)
	return nil
}

// maxWordWeight keeps the squares of weighted values within a float32.
const maxWordWeight = 1e9
