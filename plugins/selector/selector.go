// Package selector holds the built-in strategies that choose the documents to review next.
package selector

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Selector] {
	return []sdk.Plugin[sdk.Selector]{
		{
			Name: "uncertainty", Summary: "uncertainty sampling: the greatest sum of entropies first",
			New: func(sdk.Values) (sdk.Selector, error) { return uncertainty{}, nil },
		},
		{
			Name: "random", Summary: "a random sample, the baseline of any other order",
			New: func(sdk.Values) (sdk.Selector, error) { return random{}, nil },
		},
	}
}

type uncertainty struct{}

func (uncertainty) Select(pool sdk.Pool, count int) (chosen []uint32, _ error) {
	for i, bits := range pool.Uncertainty {
		if bits > 0 {
			chosen = append(chosen, uint32(i))
		}
	}
	slices.SortStableFunc(chosen, func(a, b uint32) int { return cmp.Compare(pool.Uncertainty[b], pool.Uncertainty[a]) })
	return chosen[:min(count, len(chosen))], nil
}

type random struct{}

func (random) Select(pool sdk.Pool, count int) (chosen []uint32, _ error) {
	for _, i := range rand.New(rand.NewPCG(pool.Seed, 1)).Perm(len(pool.Texts))[:min(count, len(pool.Texts))] {
		chosen = append(chosen, uint32(i))
	}
	return chosen, nil
}
