package kind

import (
	"fmt"

	"github.com/postil/postil/sdk"
)

func init() {
	register(Descriptor{
		Unit: "pairs of topics", Baseline: "optimal", UsedBy: "pruner",
		Example: "maps a topic by a power of the mass that it shares with each other",
		Calls:   []Call{{Method: "Align", Out: "mapping", Work: "allPairs(source, target.Len())"}},
	}, tryAlignment, func(c checked[sdk.Alignment]) sdk.Alignment { return alignment(c) })
}

type alignment checked[sdk.Alignment]

func (c alignment) Align(source, target, mapping sdk.Dense) error {
	clear(mapping.Values)
	err := c.inner.Align(source, target, mapping)
	for i := 0; err == nil && i < mapping.Len(); i++ {
		if allZero(mapping.Row(i)) {
			err = fmt.Errorf("source topic %d goes to no target topic", i)
		}
	}
	return c.blame(err, notNegative("mapping value", mapping.Values))
}

func tryAlignment(s sdk.Alignment, n int) Trial {
	sample := newSampler(n)
	source, target := sample.distributions(min(n, topics), n), sample.distributions(min(n+n%3-1, topics-1)+1, n)
	return Trial{Units: source.Len() * target.Len(), Whole: func() ([]float32, error) {
		mapping := sdk.NewDense(source.Len(), target.Len())
		return mapping.Values, s.Align(source, target, mapping)
	}}
}
