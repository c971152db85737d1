package kind

import "github.com/postil/postil/sdk"

func init() {
	register(Descriptor{
		Unit: "pairs of documents", Baseline: "hellinger", UsedBy: "pruner",
		Example: "sums a power of the differences between topics",
		Calls:   []Call{{Method: "Distances", Batched: true, Out: "out", Work: "allPairs(a, b.Len())"}},
	}, tryDistance, func(c checked[sdk.Distance]) sdk.Distance { return distance(c) })
}

type distance checked[sdk.Distance]

func (c distance) Distances(a, b, out sdk.Dense) error {
	clear(out.Values)
	return c.blame(c.inner.Distances(a, b, out), notNegative("distance", out.Values))
}

func tryDistance(s sdk.Distance, n int) Trial {
	sample := newSampler(n)
	a, b := sample.distributions(n, topics), sample.distributions(min(n, 33), topics)
	copy(b.Row(0), a.Row(0))
	return batched(n*b.Len(), n, func(lo, hi int) ([]float32, error) {
		out := sdk.NewDense(hi-lo, b.Len())
		return out.Values, s.Distances(sdk.Dense{Width: topics, Values: a.Values[lo*topics : hi*topics]}, b, out)
	})
}
