package adapt

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/sdk"
)

// situation returns both corpora as an adapter gets them, without the pruned documents and the target's labels.
func (c Chain) situation(state State, names []string) sdk.Situation {
	s := sdk.Situation{Seed: c.Seed, Columns: names, Labels: c.Data.Labels}
	var source, labels, target []sdk.Matrix
	for i, examples := range state.Source {
		if c.Weights[i] > 0 {
			source = append(source, examples.Vectors)
			labels = append(labels, examples.Gold)
			s.Source.Documents = append(s.Source.Documents, slices.Repeat([]uint32{uint32(i)}, len(examples.Spans))...)
		}
	}
	for i, p := range state.Target {
		target = append(target, p.Vectors)
		s.Target.Documents = append(s.Target.Documents, slices.Repeat([]uint32{uint32(i)}, len(p.Spans))...)
	}
	s.Source.Labels = sparse.Stack(len(s.Labels), labels)
	// No built-in adapter reads the source's vectors, and a copy of them is large.
	if c.hasPlugin() {
		s.Source.Windows = sparse.Stack(len(names), source)
	}
	s.Target.Windows = sparse.Stack(len(names), target)
	return s
}

func (c Chain) hasPlugin() bool {
	return slices.ContainsFunc(c.Adapters, func(a *strategy.Handle[sdk.Adapter]) bool { return a.Freeze().WASM != nil })
}

// probabilities returns those of the labels of each target candidate.
func (c Chain) probabilities(state State) sdk.Matrix {
	var all [][]sparse.Hit
	for _, p := range state.Target {
		all = append(all, p.Probabilities...)
	}
	return score.Matrix(all, len(c.Data.Labels))
}

// featureNames returns the name of each feature. A vocabulary holds only hashes, so for a
// plugin all features are extracted again. No built-in adapter reads more than the group.
func (c Chain) featureNames(ctx context.Context) ([]string, error) {
	vocabulary := c.Head.Featurizer.Vocabulary
	if !c.hasPlugin() {
		return vocabulary.Names(), nil
	}
	batches := slices.Clone(c.Target)
	for _, examples := range c.Source {
		batches = append(batches, examples.Batch)
	}
	names := make([]map[uint64]string, work.Threads(ctx))
	for i := range names {
		names[i] = map[uint64]string{}
	}
	err := work.For(ctx, len(batches), func(worker, i int) error {
		_, err := c.Space.Occurrences(ctx, batches[i].Batch, names[worker])
		return err
	})
	return vocabulary.Names(names...), err
}
