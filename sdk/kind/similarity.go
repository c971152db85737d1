package kind

import (
	"sync"

	"github.com/postil/postil/sdk"
)

// MaxDepth is the most rows that a plugin may re-score for one window.
const MaxDepth = 10_000

func init() {
	register(Descriptor{
		Unit: "windows", Baseline: "cosine",
		Example: "takes the cosine of values raised to a power",
		Calls: []Call{
			{Method: "Rows", Out: "rows"},
			{Method: "Windows", Batched: true, Out: "windows", Resident: "notes"},
			{Method: "Depth", Max: MaxDepth},
			{Method: "Rescore", Needs: "depth", Batched: true, Out: "best", Resident: "rows", Work: "rescoreWork(rows, windows, best, s.Depth())"},
		},
	}, trySimilarity, checkSimilarity)
}

type similarity checked[sdk.Similarity]

func (c similarity) Rows(rows sdk.Matrix) ([]float32, error) {
	notes, err := c.inner.Rows(rows)
	return notes, c.blame(err, transformed("row value", rows.Values), finite("note", notes))
}

func (c similarity) Windows(windows sdk.Matrix, notes []float32) error {
	return c.blame(c.inner.Windows(windows, notes), transformed("window value", windows.Values))
}

type rescorer struct {
	similarity
	second sdk.Rescorer
}

func (c rescorer) Depth() int { return c.second.Depth() }

func (c rescorer) Rescore(rows, windows, best sdk.Matrix) error {
	return c.blame(c.second.Rescore(rows, windows, best), transformed("score", best.Values))
}

// checkSimilarity returns a Rescorer only for one whose depth is above 0, so that
// the host can decide by a type assertion whether to re-score.
func checkSimilarity(c checked[sdk.Similarity]) sdk.Similarity {
	if r, ok := c.inner.(sdk.Rescorer); ok && r.Depth() > 0 {
		return rescorer{similarity(c), r}
	}
	return similarity(c)
}

func trySimilarity(s sdk.Similarity, n int) Trial {
	sample := newSampler(n)
	rows, windows := sample.counts(min(n, TypicalSize), vocabulary, 40), sample.counts(n, vocabulary, 11)
	learn := sync.OnceValues(func() ([]float32, error) { return s.Rows(copyRows(rows, 0, rows.Len())) })
	rescorer, rescores := s.(sdk.Rescorer)
	var found sdk.Matrix
	if rescores {
		found = sample.counts(n, rows.Len(), rescorer.Depth())
	}
	return batched(n, n, func(lo, hi int) ([]float32, error) {
		notes, err := learn()
		if err != nil {
			return nil, err
		}
		batch := copyRows(windows, lo, hi)
		if err := s.Windows(batch, notes); err != nil || !rescores {
			return batch.Values, err
		}
		best := copyRows(found, lo, hi)
		err = rescorer.Rescore(rows, copyRows(windows, lo, hi), best)
		var results []float32
		for i := range hi - lo {
			_, values := batch.Row(i)
			_, scores := best.Row(i)
			results = append(append(results, values...), scores...)
		}
		return results, err
	})
}
