// Package adapt moves a model toward the unlabelled target: by the published method's
// pruning and word weighting before training, and by a chain of adapters after it.
package adapt

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/train"
	"github.com/postil/postil/sdk"
)

// maxTargetCandidates is about the most target candidates that adapters see. More would only slow retraining.
const maxTargetCandidates = 30_000

// The outcomes of an adapter's round, as Chain.Note gets them. Each has the fact "adapter".
const (
	StepAdapted   = "adapted"
	StepNoAdvice  = "no advice"
	StepBackedOff = "the guard backed off"
)

// State is a head after some adaptation, with its view of both corpora.
type State struct {
	Head model.Head
	// Source has each training document's examples, as the advice so far has weighted and projected them.
	Source []score.Examples
	// Target has the head's predictions for a sample of the target.
	Target []model.Prediction
	// Adapted says that some advice was taken.
	Adapted bool

	pseudoLabels []sdk.Matrix // The target labels of each adapter so far.
	sourceMoved  bool         // Some advice has weighted the source or added features.
}

// Chain adapts one head.
type Chain struct {
	*train.Trainer
	Adapters []*strategy.Handle[sdk.Adapter]
	// Note records what a round did.
	Note func(step string, facts ...any)
}

// Run asks each adapter in turn for advice, takes what the guard allows, and returns the last state.
func (c Chain) Run(ctx context.Context) (State, error) {
	state := State{Head: c.Head, Source: c.Source}
	target := sample(slices.DeleteFunc(slices.Clone(c.Target), func(b feature.Batch) bool { return !c.Space.Embedder.Covers(b.Doc) }))
	if len(c.Adapters) == 0 || !slices.ContainsFunc(target, func(b feature.Batch) bool { return len(b.Spans) > 0 }) {
		return state, nil
	}
	var err error
	state.Target, err = predict(ctx, withProbabilities(c.Head), len(target), func(i int) (feature.Batch, error) {
		return c.Head.Featurizer.Transform(ctx, target[i])
	})
	if err != nil {
		return state, err
	}
	names, err := c.featureNames(ctx)
	if err != nil {
		return state, err
	}
	guard := Guard{c.Trainer, state}
	for _, adapter := range c.Adapters {
		state, err = c.runAdapter(ctx, adapter, state, names, guard)
		if err != nil {
			return state, err
		}
		for len(names) < state.Head.Featurizer.Width() {
			names = append(names, fmt.Sprintf("added:%d", len(names)-c.Head.Featurizer.Vocabulary.Len()))
		}
	}
	return state, nil
}

// sample returns every batch or, if they have many candidates, every second, third, and so on.
func sample(batches []feature.Batch) (some []feature.Batch) {
	candidates := 0
	for _, b := range batches {
		candidates += len(b.Spans)
	}
	for i := 0; i < len(batches); i += 1 + candidates/maxTargetCandidates {
		some = append(some, batches[i])
	}
	return some
}

// runAdapter runs the rounds of one adapter, until the guard refuses one.
func (c Chain) runAdapter(ctx context.Context, handle *strategy.Handle[sdk.Adapter], before State, names []string, guard Guard) (State, error) {
	adapter, state := handle.With(ctx), before
	situation := c.situation(before, names)
	var advice sdk.Advice
	for round := range adapter.Rounds() {
		situation.Round, situation.Target.Labels = round, c.probabilities(state)
		latest, err := adapter.Adapt(situation)
		if err != nil {
			return state, err
		}
		if len(latest.Bias) > 0 && !c.Settings.Suggest.Calibrate {
			return state, fmt.Errorf("%s: its biases would have no effect: suggest.calibrate is off", handle)
		}
		parts := describe(latest)
		facts := append([]any{"candidates", c.Head.Kind.Name, "adapter", handle.Name(), "round", round + 1}, parts...)
		if len(parts) == 0 {
			c.Note(StepNoAdvice, facts...)
			continue
		}
		advice = update(advice, latest)
		next, err := c.Apply(ctx, before, advice)
		if err != nil {
			return state, err
		}
		harmful, evidence, err := guard.Check(ctx, next, advice)
		if err != nil {
			return state, err
		}
		facts = append(facts, evidence...)
		if harmful {
			c.Note(StepBackedOff, facts...)
			break
		}
		c.Note(StepAdapted, facts...)
		state = next
		state.Adapted = true
	}
	return state, nil
}

// withProbabilities returns a head that gives probabilities even if calibration is off, as adapters are promised.
func withProbabilities(h model.Head) model.Head {
	h.Calibrator.Network = cmp.Or(h.Calibrator.Network, &network.Residual{})
	return h
}

// predict scores n batches on all threads.
func predict(ctx context.Context, h model.Head, n int, batch func(i int) (feature.Batch, error)) ([]model.Prediction, error) {
	predictions := make([]model.Prediction, n)
	return predictions, work.For(ctx, n, func(_, i int) error {
		b, err := batch(i)
		if err != nil {
			return err
		}
		predictions[i], err = h.Score(ctx, b)
		return err
	})
}
