package kind

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/postil/postil/sdk"
)

// MaxRounds is the most rounds that an adapter plugin may ask for.
const MaxRounds = 100

// MaxNewColumns is the most columns that one adapter may add.
const MaxNewColumns = 1 << 20

func init() {
	register(Descriptor{
		Optional: true, Chained: true, Unit: "windows", Baseline: "self-training",
		Example: "favours source windows whose columns the target has too",
		Calls: []Call{
			{Method: "Rounds", Min: 1, Max: MaxRounds},
			{Method: "Adapt", Inline: "situation", Work: "adapterWork * float64(r.layOut())"},
			{Method: "Maps", Max: 1},
			{Method: "Map", Needs: "maps", Out: "mapping", Work: "allPairs(mapping, source.Len()+target.Len()+mapping.Len())"},
		},
	}, tryAdapter, checkAdapter)
}

type adapter checked[sdk.Adapter]

func (c adapter) Rounds() int { return max(1, c.inner.Rounds()) }

func (c adapter) Adapt(s sdk.Situation) (sdk.Advice, error) {
	advice, err := c.inner.Adapt(s)
	if err := c.blame(err, checkAdvice(s, advice)); err != nil {
		return sdk.Advice{}, err
	}
	return advice, nil
}

type mapper struct {
	adapter
	second sdk.Mapper
}

func (c mapper) Maps() int { return 1 }

func (c mapper) Map(source, target, mapping sdk.Dense) error {
	clear(mapping.Values)
	for i := range mapping.Width {
		mapping.Row(i)[i] = 1
	}
	return c.blame(c.second.Map(source, target, mapping), within(-maxMapping, maxMapping, "mapping value", mapping.Values))
}

// maxMapping is lower than MaxValue, since a mapped vector's squared length must fit a float32 too.
const maxMapping = 1e6

// checkAdapter returns a Mapper only for one that maps, so that the host can decide by a type assertion.
func checkAdapter(c checked[sdk.Adapter]) sdk.Adapter {
	if m, ok := c.inner.(sdk.Mapper); ok && m.Maps() > 0 {
		return mapper{adapter(c), m}
	}
	return adapter(c)
}

func checkAdvice(s sdk.Situation, a sdk.Advice) error {
	if w := a.TargetLabels.Width; a.TargetLabels.Len() > 0 && w != len(s.Labels) {
		return fmt.Errorf("the target labels are %d wide, for %d labels", w, len(s.Labels))
	}
	if w := a.NewColumns.Width; w < 0 || w > MaxNewColumns {
		return fmt.Errorf("it adds %d columns, and the limit is %d", w, MaxNewColumns)
	}
	return cmp.Or(
		someLeft(a.SourceWeights, "every source window has weight 0"),
		length("source weights", len(a.SourceWeights), s.Source.Windows.Len(), "source windows"),
		notNegative("source weight", a.SourceWeights),
		length("rows of target labels", a.TargetLabels.Len(), s.Target.Windows.Len(), "target windows"),
		wellFormed("target labels", a.TargetLabels),
		notNegative("target label weight", a.TargetLabels.Values),
		length("rows of new columns", a.NewColumns.Len(), len(s.Columns), "columns"),
		wellFormed("new columns", a.NewColumns),
		bounded("new column value", a.NewColumns.Values),
		length("biases", len(a.Bias), len(s.Labels), "labels"),
		finite("bias", a.Bias),
	)
}

func tryAdapter(s sdk.Adapter, n int) Trial {
	situation := newSampler(n).situation(n, n/2+1)
	source, target := newSampler(n).vectors(n), newSampler(n+1).vectors(n/2+1)
	return Trial{Units: n + n/2 + 1, Whole: func() ([]float32, error) {
		var results []float32
		if m, ok := s.(sdk.Mapper); ok {
			mapping := sdk.NewDense(embeddingWidth+1, embeddingWidth)
			if err := m.Map(source, target, mapping); err != nil {
				return nil, err
			}
			results = mapping.Values
		}
		for round := range s.Rounds() {
			now := situation
			now.Round = round
			a, err := s.Adapt(now)
			if err != nil {
				return nil, err
			}
			results = slices.Concat(results, a.SourceWeights, a.Bias)
			for _, m := range []sdk.Matrix{a.TargetLabels, a.NewColumns} {
				for i, column := range m.Columns {
					results = append(results, float32(column), m.Values[i])
				}
			}
		}
		return results, nil
	}}
}
