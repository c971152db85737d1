package adapt

import (
	"context"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/sdk"
)

// Recalibration searches this range of shifts by bisection, in this many steps.
const minShift, bisections = -8, 12

// update returns the old advice with the parts that the latest replaces.
func update(old, latest sdk.Advice) sdk.Advice {
	if len(latest.SourceWeights) > 0 {
		old.SourceWeights = latest.SourceWeights
	}
	if latest.TargetLabels.Len() > 0 {
		old.TargetLabels = latest.TargetLabels
	}
	if latest.NewColumns.Len() > 0 {
		old.NewColumns = latest.NewColumns
	}
	if len(latest.Bias) > 0 {
		old.Bias = latest.Bias
	}
	return old
}

// movesSource reports whether advice changes how the source is learned.
func movesSource(a sdk.Advice) bool { return len(a.SourceWeights)+a.NewColumns.Len() > 0 }

// describe returns the sizes of the parts that advice has, for the log.
func describe(a sdk.Advice) (facts []any) {
	names := [...]string{"source_weights", "target_labels", "new_features", "biases"}
	for i, size := range [...]int{len(a.SourceWeights), len(a.TargetLabels.Values), a.NewColumns.Width, len(a.Bias)} {
		if size > 0 {
			facts = append(facts, names[i], size)
		}
	}
	return facts
}

// Apply returns the state that comes of one more adapter's advice.
func (c Chain) Apply(ctx context.Context, before State, advice sdk.Advice) (next State, err error) {
	next = State{
		Head: before.Head, Source: c.reweighted(before.Source, advice.SourceWeights), Target: slices.Clone(before.Target),
		pseudoLabels: append(slices.Clip(before.pseudoLabels), advice.TargetLabels),
		sourceMoved:  before.sourceMoved || movesSource(advice),
	}
	if len(advice.Bias) > 0 {
		next.Head.Calibrator = next.Head.Calibrator.WithBias(advice.Bias)
	}
	if advice.NewColumns.Len() > 0 {
		if err := c.project(ctx, &next, advice.NewColumns); err != nil {
			return next, err
		}
	}
	selfTrains := advice.TargetLabels.Len() > 0
	if movesSource(advice) || selfTrains {
		examples := slices.Clone(next.Source)
		for _, labels := range next.pseudoLabels {
			examples = append(examples, pseudoLabelled(next.Target, labels)...)
		}
		next.Head, err = c.Refit(ctx, next.Head, examples)
		if err != nil {
			return next, err
		}
	}
	target := next.Target
	next.Target, err = predict(ctx, withProbabilities(next.Head), len(target), func(i int) (feature.Batch, error) { return target[i].Batch, nil })
	// Where a head can abstain, recalibration would push its other answers below the threshold.
	if err != nil || !selfTrains || next.Head.Calibrator.Network == nil || next.Head.Kind.CanAbstain {
		return next, err
	}
	return next, c.recalibrate(ctx, &next, confidence(before.Target, 0))
}

// reweighted returns the examples with each weight multiplied by its factor. The factors skip the pruned documents.
func (c Chain) reweighted(source []score.Examples, factors []float32) []score.Examples {
	source = slices.Clone(source)
	for i := range source {
		if c.Weights[i] == 0 || len(factors) == 0 {
			continue
		}
		weights := slices.Clone(source[i].Weights)
		for j := range weights {
			weights[j] *= factors[j]
		}
		source[i].Weights, factors = weights, factors[len(weights):]
	}
	return source
}

// project adds an adapter's new features to a state's featurizer and to its vectors of both corpora.
func (c Chain) project(ctx context.Context, state *State, projection sdk.Matrix) error {
	state.Head.Featurizer.Projections = append(slices.Clip(state.Head.Featurizer.Projections), projection)
	var batches []*feature.Batch
	for i := range state.Source {
		batches = append(batches, &state.Source[i].Batch)
	}
	for i := range state.Target {
		batches = append(batches, &state.Target[i].Batch)
	}
	return work.For(ctx, len(batches), func(_, i int) error {
		*batches[i] = c.Space.Project(*batches[i], projection)
		return nil
	})
}

// pseudoLabelled returns the target's candidates under an adapter's labels, each with the weight of its strongest.
func pseudoLabelled(target []model.Prediction, labels sdk.Matrix) (all []score.Examples) {
	if labels.Len() == 0 {
		return nil
	}
	labels = sparse.WithOwnValues(labels)
	for _, p := range target {
		examples := score.Examples{Batch: p.Batch, Weights: make([]float32, len(p.Spans)), HardNegatives: sparse.PatternOf(p.Ranking.Best)}
		examples.Gold = labels
		examples.Gold.Offsets = labels.Offsets[:len(p.Spans)+1]
		labels.Offsets = labels.Offsets[len(p.Spans):]
		for i := range examples.Weights {
			_, strengths := examples.Gold.Row(i)
			for _, strength := range strengths {
				examples.Weights[i] = max(examples.Weights[i], strength)
			}
			for j := 0; examples.Weights[i] > 0 && j < len(strengths); j++ {
				strengths[j] /= examples.Weights[i]
			}
		}
		all = append(all, examples)
	}
	return all
}

// recalibrate lowers all log-odds by one constant, until a state is as confident on the target
// as it was before self-training. Learning its own answers makes a head surer, but is no evidence.
func (c Chain) recalibrate(ctx context.Context, state *State, want float64) error {
	var lo, hi float32 = minShift, 0
	for range bisections {
		if middle := (lo + hi) / 2; confidence(state.Target, middle) > want {
			hi = middle
		} else {
			lo = middle
		}
	}
	state.Head.Calibrator = state.Head.Calibrator.WithBias(slices.Repeat([]float32{hi}, len(c.Data.Labels)))
	return work.For(ctx, len(state.Target), func(_, i int) error {
		state.Target[i] = state.Head.Calibrate(state.Target[i])
		return nil
	})
}

// confidence returns the sum of each candidate's best probability, after a shift of its log-odds.
func confidence(predictions []model.Prediction, shift float32) (sum float64) {
	factor := float64(float32(math.Exp(float64(shift))))
	for _, prediction := range predictions {
		for _, hits := range prediction.Probabilities {
			if len(hits) > 0 {
				p := float64(hits[0].Score)
				sum += p * factor / (p*factor + 1 - p)
			}
		}
	}
	return sum
}
