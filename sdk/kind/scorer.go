package kind

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/postil/postil/sdk"
)

func init() {
	register(Descriptor{
		Optional: true, Chained: true, Adds: true, Unit: "candidates", Baseline: "naive-bayes",
		Example:   "gives a candidate the label that its strongest feature last had",
		Parameter: Parameter{"confidence", 0.5, 1, "the probability of that label"},
		Calls: []Call{
			{Method: "ScorerEmbeds", Max: 1},
			{Method: "Fit", Inline: "training", Work: "adapterWork * float64(r.layOut())"},
			{Method: "Score", Batched: true, Resident: "saved", Work: "float64(len(saved)) * float64(len(instances.Texts))"},
		},
	}, tryScorer, func(c checked[sdk.Scorer]) sdk.Scorer { return scorer(c) })
}

type scorer checked[sdk.Scorer]

func (c scorer) ScorerEmbeds() int {
	if s, ok := c.inner.(sdk.EmbeddingScorer); ok {
		return s.ScorerEmbeds()
	}
	return 0
}

func (c scorer) Fit(training sdk.Training) ([]byte, error) {
	saved, err := c.inner.Fit(training)
	return saved, c.blame(err)
}

// Score also sorts the votes, by instance and then by label. Only the caller knows how many labels there are.
func (c scorer) Score(saved []byte, instances sdk.Instances) ([]sdk.Vote, error) {
	votes, err := c.inner.Score(saved, instances)
	order := func(a, b sdk.Vote) int {
		return cmp.Or(cmp.Compare(a.Instance, b.Instance), cmp.Compare(a.Label, b.Label))
	}
	slices.SortFunc(votes, order)
	for i := 0; err == nil && i < len(votes); i++ {
		switch v := votes[i]; {
		case int64(v.Instance) >= int64(len(instances.Texts)):
			err = fmt.Errorf("a vote is for instance %d, and there are %d", v.Instance, len(instances.Texts))
		case i > 0 && order(v, votes[i-1]) == 0:
			err = fmt.Errorf("instance %d has two votes for label %d", v.Instance, v.Label)
		default:
			err = isProbability("instance", int(v.Instance), v.Probability)
		}
	}
	return votes, c.blame(err)
}

// KnownLabels checks that votes are for one of so many labels.
func KnownLabels(votes []sdk.Vote, labels int) error {
	for _, v := range votes {
		if int64(v.Label) >= int64(labels) {
			return fmt.Errorf("a vote is for the unknown label %d, and there are %d", v.Label, labels)
		}
	}
	return nil
}

// embeddingWidth is that of the synthetic embeddings.
const embeddingWidth = 16

// embeddings returns n vectors with values of either sign. For an odd n it returns none, as a run without an encoder does.
func (s sampler) embeddings(n int) sdk.Dense {
	if n%2 == 1 {
		return sdk.Dense{}
	}
	return s.vectors(n)
}

func (s sampler) vectors(n int) sdk.Dense {
	d := sdk.NewDense(n, embeddingWidth)
	for i := range d.Values {
		d.Values[i] = float32(s.NormFloat64())
	}
	return d
}

func tryScorer(s sdk.Scorer, n int) Trial {
	sample := newSampler(n)
	instances := func() sdk.Instances {
		return sdk.Instances{Texts: names(n, sampleWords...), Features: sample.counts(n, vocabulary, 20), Embeddings: sample.embeddings(n)}
	}
	training := sdk.Training{
		Seed: 1<<40 + 1, Labels: names(labels, "label"), Instances: instances(), Gold: sample.counts(n, labels, 2), Weights: slices.Repeat([]float32{1}, n),
	}
	for i := range training.Gold.Values {
		training.Gold.Values[i] = 1
	}
	test := instances()
	fit := sync.OnceValues(func() ([]byte, error) { return s.Fit(training) })
	return batched(n, n, func(lo, hi int) (results []float32, _ error) {
		saved, err := fit()
		if err != nil {
			return nil, err
		}
		width := test.Embeddings.Width
		votes, err := s.Score(saved, sdk.Instances{
			Texts: test.Texts[lo:hi], Features: copyRows(test.Features, lo, hi),
			Embeddings: sdk.Dense{Width: width, Values: test.Embeddings.Values[lo*width : hi*width]},
		})
		for _, v := range votes {
			results = append(results, float32(lo+int(v.Instance)), float32(v.Label), v.Probability)
		}
		return results, cmp.Or(err, s.(scorer).blame(KnownLabels(votes, labels)))
	})
}
