package transfer

import (
	"cmp"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
)

// pick is a label that is suggested at a place.
type pick struct {
	sparse.Hit
	place int
	text.Range
}

// pick returns what the head suggests on a scored sheet, in the order of the places.
func (h *head) pick(s *sheet, threshold float32) []pick {
	picks := make([]pick, 0, len(s.places))
	for i, hits := range s.best() {
		for rank, hit := range hits {
			if threshold > 0 && hit.Score < threshold || rank > 0 && (!h.Several || !h.Kind.holdsBack() || s.odds == nil) {
				break
			}
			picks = append(picks, pick{hit, i, s.places[i].Range})
		}
	}
	if h.Kind == phrases {
		return h.disentangle(s, picks)
	}
	return picks
}

// disentangle keeps the likelier of phrases that overlap. Where people nested
// them, it lets phrases with different labels do so.
func (h *head) disentangle(s *sheet, picks []pick) []pick {
	slices.SortStableFunc(picks, func(a, b pick) int { return cmp.Compare(b.Score, a.Score) })
	kept := picks[:0]
	over := make([][]int, len(s.doc.Words)) // the kept picks over each word
	for _, p := range picks {
		run := s.places[p.place].Run
		clashes := slices.ContainsFunc(over[run.Lo:run.Hi], func(others []int) bool {
			return slices.ContainsFunc(others, func(k int) bool {
				return kept[k].place != p.place && (!h.Nested || kept[k].Row == p.Row)
			})
		})
		if !clashes {
			for word := run.Lo; word < run.Hi; word++ {
				over[word] = append(over[word], len(kept))
			}
			kept = append(kept, p)
		}
	}
	slices.SortStableFunc(kept, func(a, b pick) int { return a.place - b.place })
	return kept
}

// mergeNeighbours joins the picks of one label on sentences in a row. The joined
// pick keeps the place and the score of its likeliest part.
func mergeNeighbours(picks []pick) []pick {
	type tail struct{ merged, place int }
	tails := map[uint32]tail{}
	merged := picks[:0]
	for _, p := range picks {
		last, ok := tails[p.Row]
		if !ok || last.place != p.place-1 {
			tails[p.Row], merged = tail{len(merged), p.place}, append(merged, p)
			continue
		}
		tails[p.Row] = tail{last.merged, p.place}
		whole := &merged[last.merged]
		if whole.End = p.End; p.Score > whole.Score {
			whole.Score, whole.place = p.Score, p.place
		}
	}
	return merged
}

// round keeps four decimals of a score, or of a very small one its first digit.
func round(score float32) float32 {
	scale := 1e4
	for score != 0 && math.Abs(float64(score))*scale < 1 {
		scale *= 10
	}
	return float32(math.Round(float64(score)*scale) / scale)
}
