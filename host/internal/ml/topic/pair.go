package topic

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/sdk"
)

// Pair is the topic models of a source and a target, with one number of topics
// and one vocabulary. encoding/gob can store it.
type Pair struct {
	Source, Target           Model
	SourceTerms, TargetTerms sdk.Matrix // the word counts that they were fitted to
	Trials                   []Trial    // empty unless the count was chosen from several
}

// Trial is how well one number of topics predicts held-out words.
type Trial struct {
	Count      int
	Perplexity float64 // the geometric mean over both corpora
}

// Count returns the number of topics.
func (p *Pair) Count() int { return p.Source.Topics.Len() }

// Fit fits a model to each corpus. Rows are documents, and hold their word
// counts over one vocabulary. Of several counts of topics it takes the one with
// the lowest held-out perplexity.
func Fit(ctx context.Context, source, target sdk.Matrix, settings Settings, seed uint64) (*Pair, error) {
	if err := settings.Validate(); err != nil {
		return nil, err
	}
	if len(source.Values) == 0 {
		return nil, errors.New("the source has no words to find topics in")
	}
	if len(target.Values) == 0 {
		return nil, errors.New("the target has no words to find topics in")
	}
	source.Width = max(source.Width, target.Width)
	target.Width = source.Width
	pair := &Pair{SourceTerms: source, TargetTerms: target}
	count := settings.Count[0]
	var err error
	if len(settings.Count) > 1 {
		pair.Trials, err = validate(ctx, []Split{HoldOut(source, seed), HoldOut(target, seed)}, settings, seed)
		if err != nil {
			return nil, err
		}
		count = slices.MinFunc(pair.Trials, func(a, b Trial) int { return cmp.Compare(a.Perplexity, b.Perplexity) }).Count
		hclog.FromContext(ctx).Info("chose the number of topics by held-out perplexity", "count", count)
	}
	pair.Source, err = Train(ctx, source, count, settings, seed)
	if err != nil {
		return nil, err
	}
	pair.Target, err = Train(ctx, target, count, settings, seed)
	if err != nil {
		return nil, err
	}
	return pair, nil
}

// validate returns the held-out perplexity of each count of topics, in ascending order.
func validate(ctx context.Context, splits []Split, settings Settings, seed uint64) ([]Trial, error) {
	splits = slices.DeleteFunc(splits, func(s Split) bool { return len(s.Unseen.Values) == 0 })
	if len(splits) == 0 {
		return nil, errors.New("the corpora are too small to choose topics.count on held-out documents: give one number")
	}
	var trials []Trial
	for _, count := range slices.Compact(slices.Sorted(slices.Values(settings.Count))) {
		trial := Trial{Count: count, Perplexity: 1}
		for _, split := range splits {
			model, err := Train(ctx, split.Training, count, settings, seed)
			if err != nil {
				return nil, err
			}
			perplexity, err := split.Perplexity(ctx, model.Topics, settings.Alpha)
			if err != nil {
				return nil, err
			}
			trial.Perplexity *= math.Pow(perplexity, 1/float64(len(splits)))
		}
		hclog.FromContext(ctx).Debug("tried a number of topics", "count", count, "perplexity", trial.Perplexity)
		trials = append(trials, trial)
	}
	return trials, nil
}
