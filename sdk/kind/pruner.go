package kind

import (
	"fmt"
	"slices"

	"github.com/postil/postil/sdk"
)

func init() {
	register(Descriptor{
		Optional: true, Unit: "documents", Baseline: "soft",
		Example: "falls with a power of the distance to the nearest target document",
		Calls:   []Call{{Method: "Prune", Out: "weights", Work: "allPairs(source.Topics, source.Topics.Len()+target.Topics.Len())"}},
	}, tryPruner, func(c checked[sdk.Pruner]) sdk.Pruner { return pruner(c) })
}

type pruner checked[sdk.Pruner]

func (c pruner) Prune(source, target sdk.Documents, weights []float32) error {
	clear(weights)
	reason := "every source document is dropped"
	if distances := source.Nearest.Values; len(distances) > 0 {
		reason += fmt.Sprintf(", and the smallest distance to a target document is %.4g", slices.Min(distances))
	}
	return c.blame(c.inner.Prune(source, target, weights), someLeft(weights, reason), notNegative("weight", weights))
}

func tryPruner(s sdk.Pruner, n int) Trial {
	source, target := newSampler(n).corpora(n, min(n/2+1, TypicalSize))
	return Trial{Units: n, Whole: func() ([]float32, error) {
		weights := make([]float32, n)
		return weights, s.Prune(source, target, weights)
	}}
}
