package kind

import "github.com/postil/postil/sdk"

func init() {
	register(Descriptor{
		Unit: "windows", Baseline: "span",
		Example: "falls with a power of the distance from the span",
		Calls:   []Call{{Method: "Influence", Batched: true, Out: "weights", Inline: "windows"}},
	}, tryInfluence, func(c checked[sdk.Influence]) sdk.Influence { return influence(c) })
}

type influence checked[sdk.Influence]

func (c influence) Influence(windows []sdk.Window, weights []float32) error {
	clear(weights)
	return c.blame(c.inner.Influence(windows, weights), notNegative("weight", weights))
}

func tryInfluence(s sdk.Influence, n int) Trial {
	windows := newSampler(n).windows(n)
	return batched(n, n, func(lo, hi int) ([]float32, error) {
		var size uint32
		for _, w := range windows[lo:hi] {
			size += w.Size
		}
		weights := make([]float32, size)
		return weights, s.Influence(windows[lo:hi], weights)
	})
}
