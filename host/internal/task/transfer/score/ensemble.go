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
	// OthersOnly leaves the sparse scorer out of the mean.
	OthersOnly bool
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

// Rank finds up to depth labels for each candidate. Every scorer is asked about every label
// that any of them names. It is a cascade: a candidate whose best sparse score is below
// minScore gets no labels from the ensemble, and costs the other scorers nothing.
func (e Ensemble) Rank(ctx context.Context, candidates feature.Batch, depth int, minScore float32) (Ranking, error) {
	first, err := e.Sparse.Score(ctx, candidates, depth)
	if err != nil || len(e.Others) == 0 {
		return Ranking{Best: first.Best}, err
	}
	var open []int
	for i, hits := range first.Best {
		if Best(hits) >= minScore {
			open = append(open, i)
		}
	}
	if len(open) < len(candidates.Spans) {
		candidates = candidates.Select(open)
	}
	sparseWeight := float32(1)
	if e.OthersOnly {
		sparseWeight = 0
	}
	others, total := make([]Scores, len(e.Others)), sparseWeight
	for k, member := range e.Others {
		others[k], err = member.Score(ctx, candidates, depth)
		if err != nil {
			return Ranking{}, fmt.Errorf("scorer %s: %w", member.Method.Name, err)
		}
		total += member.Method.Weight
	}
	ranking := Ranking{make([][]sparse.Hit, len(first.Best)), make([][]float32, len(first.Best))}
	for row, i := range open {
		union := slices.Clone(first.Best[i])
		for _, scores := range others {
			for _, hit := range scores.Best[row] {
				if _, listed := Find(union, hit.Row); !listed {
					union = append(union, sparse.Hit{Row: hit.Row, Score: first.Of(i, hit.Row)})
				}
			}
		}
		for j, hit := range union {
			sum := sparseWeight * hit.Score
			for k, scores := range others {
				sum += e.Others[k].Method.Weight * scores.Of(row, hit.Row)
			}
			union[j].Score = sum / total
		}
		slices.SortFunc(union, BestFirst)
		ranking.Best[i] = union[:min(depth, len(union))]
		for _, hit := range ranking.Best[i] {
			for _, scores := range others {
				ranking.Others[i] = append(ranking.Others[i], scores.Of(row, hit.Row))
			}
		}
	}
	return ranking, nil
}

// Best returns the first score of a candidate's hits, or 0 if it has none.
func Best(hits []sparse.Hit) float32 {
	if len(hits) == 0 {
		return 0
	}
	return hits[0].Score
}
