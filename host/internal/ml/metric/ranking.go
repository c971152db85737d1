package metric

import (
	"math"
	"slices"
	"sort"
)

// RankingDepth is how many of a query's answers the ranking measures look at.
const RankingDepth = 10

// Grades is the relevance grades of one query's answers. A grade above 0 is relevant.
type Grades struct {
	// Ranked are those of the system's answers, best first, and Judged those of
	// all answers in the gold, in any order.
	Ranked, Judged []float64
}

// RankingScores returns map, mrr and ndcg over the first RankingDepth answers, times
// 100. As in SemEval, average precision divides by the relevant answers found
// there, and a query with none counts 0. The gain in nDCG is the grade.
func RankingScores(queries []Grades) *Scores {
	scores := &Scores{Unit: "queries", Measures: []Measure{Ratio("map", 1, 0), Ratio("mrr", 2, 0), Ratio("ndcg", 3, 0)}}
	for _, query := range queries {
		var found, precisions, reciprocal float64
		for i, grade := range query.Ranked[:min(len(query.Ranked), RankingDepth)] {
			if grade > 0 {
				found++
				precisions += found / float64(i+1)
				reciprocal = max(reciprocal, 1/float64(i+1))
			}
		}
		ideal := slices.Sorted(slices.Values(query.Judged))
		slices.Reverse(ideal)
		scores.Units = append(scores.Units, []float64{
			1, 100 * Share(precisions, found), 100 * reciprocal, 100 * Share(discountedGain(query.Ranked), discountedGain(ideal)),
		})
	}
	return scores
}

func discountedGain(grades []float64) (sum float64) {
	for i, grade := range grades[:min(len(grades), RankingDepth)] {
		sum += max(0, grade) / math.Log2(float64(i+2))
	}
	return sum
}

// Spearman returns the rank correlation of x and y, which have one length, as the
// measure spearman. Ties share their mean rank. Values are ranked once, so the
// bootstrap resamples pairs of ranks. A pair that is NaN in both counts for nothing.
func Spearman(x, y []float64) *Scores {
	scores := &Scores{Unit: "pairs", Measures: []Measure{{Name: "spearman", Of: func(s []float64) float64 {
		n, a, b, aa, bb, ab := s[0], s[1], s[2], s[3], s[4], s[5]
		return Share(n*ab-a*b, math.Sqrt(max(0, (n*aa-a*a)*(n*bb-b*b))))
	}}}}
	y = meanRanks(y)
	for i, a := range meanRanks(x) {
		unit := []float64{1, a, y[i], a * a, y[i] * y[i], a * y[i]}
		if math.IsNaN(x[i]) {
			clear(unit)
		}
		scores.Units = append(scores.Units, unit)
	}
	return scores
}

func meanRanks(values []float64) []float64 {
	sorted := slices.DeleteFunc(slices.Sorted(slices.Values(values)), math.IsNaN)
	ranks := make([]float64, len(values))
	for i, value := range values {
		below, _ := slices.BinarySearch(sorted, value)
		upTo := sort.Search(len(sorted), func(j int) bool { return sorted[j] > value })
		ranks[i] = float64(below+upTo+1) / 2
	}
	return ranks
}
