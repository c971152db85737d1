package conform

import (
	"slices"
	"sync"

	"github.com/postil/postil/sdk"
)

func kitFor[S any](s S) (kit, bool) {
	switch p := any(&s).(type) {
	case *sdk.Influence:
		return kit{"windows", func(n int) trial { return tryInfluence(*p, n) }}, true
	case *sdk.Similarity:
		return kit{"windows", func(n int) trial { return trySimilarity(*p, n) }}, true
	case *sdk.Weighting:
		return kit{"words", func(n int) trial { return tryWeighting(*p, n) }}, true
	case *sdk.Distance:
		return kit{"pairs of documents", func(n int) trial { return tryDistance(*p, n) }}, true
	case *sdk.Alignment:
		return kit{"pairs of topics", func(n int) trial { return tryAlignment(*p, n) }}, true
	case *sdk.Pruner:
		return kit{"documents", func(n int) trial { return tryPruner(*p, n) }}, true
	case *sdk.Adapter:
		return kit{"windows", func(n int) trial { return tryAdapter(*p, n) }}, true
	}
	return kit{}, false
}

func tryInfluence(s sdk.Influence, n int) trial {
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

func trySimilarity(s sdk.Similarity, n int) trial {
	made := newSampler(n)
	rows, windows := made.counts(min(n, typical), vocabulary, 40), made.counts(n, vocabulary, 11)
	learn := sync.OnceValues(func() ([]float32, error) { return s.Rows(someRows(rows, 0, rows.Len())) })
	rescorer, rescores := s.(sdk.Rescorer)
	var found sdk.Matrix
	if rescores {
		found = made.counts(n, rows.Len(), rescorer.Depth())
	}
	return batched(n, n, func(lo, hi int) ([]float32, error) {
		notes, err := learn()
		if err != nil {
			return nil, err
		}
		batch := someRows(windows, lo, hi)
		if err := s.Windows(batch, notes); err != nil || !rescores {
			return batch.Values, err
		}
		best := someRows(found, lo, hi)
		err = rescorer.Rescore(rows, someRows(windows, lo, hi), best)
		var results []float32
		for i := range hi - lo {
			_, values := batch.Row(i)
			_, scores := best.Row(i)
			results = append(append(results, values...), scores...)
		}
		return results, err
	})
}

func tryWeighting(s sdk.Weighting, n int) trial {
	words := newSampler(n).vocabulary(n)
	return trial{units: n, whole: func() ([]float32, error) {
		weights := make([]float32, n)
		return weights, s.Weigh(words, weights)
	}}
}

func tryDistance(s sdk.Distance, n int) trial {
	made := newSampler(n)
	a, b := made.distributions(n, topics), made.distributions(min(n, 33), topics)
	copy(b.Row(0), a.Row(0))
	return batched(n*b.Len(), n, func(lo, hi int) ([]float32, error) {
		out := sdk.NewDense(hi-lo, b.Len())
		return out.Values, s.Distances(sdk.Dense{Width: topics, Values: a.Values[lo*topics : hi*topics]}, b, out)
	})
}

func tryAlignment(s sdk.Alignment, n int) trial {
	made := newSampler(n)
	source, target := made.distributions(min(n, topics), n), made.distributions(min(n+n%3-1, topics-1)+1, n)
	return trial{units: source.Len() * target.Len(), whole: func() ([]float32, error) {
		mapping := sdk.NewDense(source.Len(), target.Len())
		return mapping.Values, s.Align(source, target, mapping)
	}}
}

func tryPruner(s sdk.Pruner, n int) trial {
	source, target := newSampler(n).corpora(n, min(n/2+1, typical))
	return trial{units: n, whole: func() ([]float32, error) {
		weights := make([]float32, n)
		return weights, s.Prune(source, target, weights)
	}}
}

func tryAdapter(s sdk.Adapter, n int) trial {
	situation := newSampler(n).situation(n, n/2+1)
	return trial{units: n + n/2 + 1, whole: func() ([]float32, error) {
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

// someRows returns a copy of the rows from lo up to hi.
func someRows(m sdk.Matrix, lo, hi int) sdk.Matrix {
	part := sdk.Matrix{Width: m.Width}
	for i := lo; i < hi; i++ {
		part.Append(m.Row(i))
	}
	return part
}
