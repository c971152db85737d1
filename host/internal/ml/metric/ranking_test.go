package metric

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestRankingScores(t *testing.T) {
	got := Runs{RankingScores([]Grades{
		// The relevant answer at rank 11 counts only in the ideal order.
		{Ranked: []float64{0, 2, 0, 1, 0, 0, 0, 0, 0, 0, 1}, Judged: []float64{1, 0, 2, 1}},
		{Ranked: []float64{0, 0}, Judged: []float64{0, 0}},
	})}.Values()
	ndcg := (2/math.Log2(3) + 1/math.Log2(5)) / (2 + 1/math.Log2(3) + 0.5)
	if want := []float64{25, 25, 50 * ndcg}; !floats.EqualApprox(got, want, 1e-9) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestSpearmanSharesTiesAndSkipsNaN(t *testing.T) {
	got := Runs{Spearman([]float64{1, 5, math.NaN(), 5, 9}, []float64{0.1, 0.3, math.NaN(), 0.2, 7})}.Values()[0]
	if want := math.Sqrt(0.9); math.Abs(got-want) > 1e-9 {
		t.Errorf("got %v, want %v", got, want)
	}
}
