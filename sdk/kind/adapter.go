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
		},
	}, tryAdapter, func(c checked[sdk.Adapter]) sdk.Adapter { return adapter(c) })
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
	return Trial{Units: n + n/2 + 1, Whole: func() ([]float32, error) {
		var results []float32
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
