package score

import (
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/task/transfer/feature"
)

// Ensemble is the scorers of one head. It ranks labels by the weighted mean of their scores.
type Ensemble struct {
	Sparse *Sparse
	Others []Member
}

// Member is a scorer with the method that made it.
type Member struct {
	Scorer
	Method Method
}

// Ranking is the best labels of a batch's candidates.
type Ranking struct {
	// Best has each candidate's labels with their mean scores, best first.
	Best [][]sparse.Hit
	// Others has, for each candidate, the scores that Ensemble.Others gave: one for each
	// scorer for the first label of Best, then for the second, and so on.
	Others [][]float32
}

// Rank finds up to depth labels for each candidate. Every scorer is asked about every label that any of them names.
func (e Ensemble) Rank(ctx context.Context, candidates feature.Batch, depth int) (Ranking, error) {
	first, err := e.Sparse.Score(ctx, candidates, depth)
	if err != nil || len(e.Others) == 0 {
		return Ranking{Best: first.Best}, err
	}
	all, weights, total := []Scores{first}, []float32{1}, float32(1)
	for _, member := range e.Others {
		scores, err := member.Score(ctx, candidates, depth)
		if err != nil {
			return Ranking{}, fmt.Errorf("scorer %s: %w", member.Method.Name, err)
		}
		all = append(all, scores)
		weights = append(weights, member.Method.Weight)
		total += member.Method.Weight
	}
	ranking := Ranking{make([][]sparse.Hit, len(first.Best)), make([][]float32, len(first.Best))}
	for i := range ranking.Best {
		var union []sparse.Hit
		for _, scores := range all {
			for _, hit := range scores.Best[i] {
				if _, listed := Find(union, hit.Row); !listed {
					union = append(union, sparse.Hit{Row: hit.Row})
				}
			}
		}
		for j := range union {
			for k, scores := range all {
				union[j].Score += weights[k] / total * scores.Of(i, union[j].Row)
			}
		}
		slices.SortFunc(union, BestFirst)
		ranking.Best[i] = union[:min(depth, len(union))]
		for _, hit := range ranking.Best[i] {
			for _, scores := range all[1:] {
				ranking.Others[i] = append(ranking.Others[i], scores.Of(i, hit.Row))
			}
		}
	}
	return ranking, nil
}
