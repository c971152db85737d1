package kind

import (
	"fmt"

	"github.com/postil/postil/sdk"
)

func init() {
	register(Descriptor{
		Unit: "documents", Baseline: "uncertainty",
		Example: "favours uncertain documents that are short",
		Calls: []Call{
			{Method: "SelectorEmbeds", Max: 1},
			{Method: "Select", Inline: "pool", Work: "float64(r.layOut()) * float64(count)"},
		},
	}, trySelector, func(c checked[sdk.Selector]) sdk.Selector { return selector(c) })
}

type selector checked[sdk.Selector]

func (c selector) SelectorEmbeds() int {
	if s, ok := c.inner.(sdk.EmbeddingSelector); ok {
		return s.SelectorEmbeds()
	}
	return 0
}

func (c selector) Select(pool sdk.Pool, count int) ([]uint32, error) {
	chosen, err := c.inner.Select(pool, count)
	if err == nil && len(chosen) > count {
		err = fmt.Errorf("it chose %d documents, and was asked for %d", len(chosen), count)
	}
	taken := make([]bool, len(pool.Texts))
	for i := 0; err == nil && i < len(chosen); i++ {
		switch row := int64(chosen[i]); {
		case row >= int64(len(taken)):
			err = fmt.Errorf("it chose document %d, and there are %d", row, len(taken))
		case taken[row]:
			err = fmt.Errorf("it chose document %d twice", row)
		default:
			taken[row] = true
		}
	}
	return chosen, c.blame(err)
}

func trySelector(s sdk.Selector, n int) Trial {
	const count = 20
	sample := newSampler(n)
	pool := sdk.Pool{Seed: 1<<40 + 1, Labels: names(labels, "label"), Scores: sample.counts(n, labels, 3), Embeddings: sample.embeddings(n)}
	for i := range n {
		_, scores := pool.Scores.Row(i)
		for j := range scores {
			scores[j] = 1 - sample.Float32()
		}
		pool.Texts = append(pool.Texts, sample.document(10*len(scores)).Text)
		pool.Uncertainty = append(pool.Uncertainty, float32(len(scores))*sample.Float32())
	}
	return Trial{Units: n, Whole: func() (results []float32, _ error) {
		chosen, err := s.Select(pool, count)
		for _, row := range chosen {
			results = append(results, float32(row))
		}
		return results, err
	}}
}
