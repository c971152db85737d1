package kind

import "github.com/postil/postil/sdk"

func init() {
	register(Descriptor{
		Optional: true, Unit: "words", Baseline: "ratio",
		Example: "favours words that few target documents hold",
		Calls:   []Call{{Method: "Weigh", Out: "weights", Inline: "vocabulary"}},
	}, tryWeighting, func(c checked[sdk.Weighting]) sdk.Weighting { return weighting(c) })
}

type weighting checked[sdk.Weighting]

func (c weighting) Weigh(vocabulary sdk.Vocabulary, weights []float32) error {
	clear(weights)
	return c.blame(c.inner.Weigh(vocabulary, weights), someLeft(weights, "every word has weight 0"), notNegative("weight", weights))
}

func tryWeighting(s sdk.Weighting, n int) Trial {
	words := newSampler(n).vocabulary(n)
	return Trial{Units: n, Whole: func() ([]float32, error) {
		weights := make([]float32, n)
		return weights, s.Weigh(words, weights)
	}}
}
