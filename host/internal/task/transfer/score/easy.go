package score

import (
	"cmp"
	"context"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
)

// A costly scorer learns as many negatives as positives, and at least minHard.
const minHard = 500

// MarkEasy sets Easy in each batch: it marks all negatives but those that the sparse scorer gives the highest scores.
func MarkEasy(ctx context.Context, scorer *Sparse, batches []Examples) error {
	best := make([][][]sparse.Hit, len(batches))
	err := work.For(ctx, len(batches), func(_, i int) error {
		scores, err := scorer.Score(ctx, batches[i].Batch, 1)
		best[i] = scores.Best
		return err
	})
	if err != nil {
		return err
	}
	type negative struct {
		easy  *bool
		score float32
	}
	var negatives []negative
	positives := 0
	for i := range batches {
		batches[i].Easy = make([]bool, len(best[i]))
		for j, hits := range best[i] {
			if labels, _ := batches[i].Gold.Row(j); len(labels) > 0 {
				positives++
			} else {
				negatives = append(negatives, negative{&batches[i].Easy[j], Best(hits)})
			}
		}
	}
	slices.SortStableFunc(negatives, func(a, b negative) int { return cmp.Compare(b.score, a.score) })
	for _, n := range negatives[min(len(negatives), max(minHard, positives)):] {
		*n.easy = true
	}
	return nil
}
