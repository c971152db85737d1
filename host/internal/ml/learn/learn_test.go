package learn

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/ml/sparse"
)

func example(weight float32, label uint32, columns ...uint32) Example {
	values := slices.Repeat([]float32{float32(1 / math.Sqrt(float64(len(columns))))}, len(columns))
	return Example{Columns: columns, Values: values, Weight: weight, Labels: []uint32{label}, Strengths: []float32{1}}
}

func TestCentroidsAreWeightedSums(t *testing.T) {
	rows, err := Centroids(t.Context(), []Example{example(1, 0, 0), example(3, 0, 1), example(2, 2, 1)}, 3, 2)
	if err != nil || !slices.Equal(rows.Offsets, []uint32{0, 2, 2, 3}) || !slices.Equal(rows.Values, []float32{1, 3, 2}) {
		t.Errorf("got %+v, %v", rows, err)
	}
}

func TestTrainingSeparatesWhatCentroidsCannot(t *testing.T) {
	// Label 0 is column 0 without column 1, which takes a negative weight.
	examples := []Example{example(1, 0, 0), example(1, 1, 0, 1), example(1, 1, 2)}
	for i := range examples {
		examples[i].Rivals = []sparse.Hit{{Row: 0}, {Row: 1}}
	}
	start, _ := Centroids(t.Context(), examples, 2, 3)
	for _, rivals := range []bool{false, true} {
		rows, err := Train(t.Context(), Problem{Examples: examples, Start: start, Rivals: rivals, Cost: 100})
		if err != nil {
			t.Fatal(err)
		}
		for label := range uint32(2) {
			row := make([]float32, 3)
			columns, values := rows.Row(int(label))
			addScaled(row, columns, values, 1)
			for i, e := range examples {
				if score := dot(row, e.Columns, e.Values); e.Labels[0] == label && score < 1.7 || e.Labels[0] != label && score > 0.3 {
					t.Errorf("rivals %v: label %d scores example %d at %v", rivals, label, i, score)
				}
			}
		}
	}
}

func TestAJudgeLearnsTheTrueProbabilities(t *testing.T) {
	truth := func(x float32) float32 { return Sigmoid(2*max(x, -x) - 2) } // which no straight line gives
	random := rand.New(rand.NewPCG(1, 1))
	var cases Cases
	for range 20_000 {
		x := 4*random.Float32() - 2
		cases.Add([]float32{0, x}, random.Float32() < truth(x), 1)
	}
	judge := TrainJudge(&cases, 1)
	for _, x := range []float32{-1.8, -1, 0.3, 1, 1.8} {
		if got := Sigmoid(judge.LogOdds([]float32{0, x})); math.Abs(float64(got-truth(x))) > 0.05 {
			t.Errorf("at %v: got %v, want %v", x, got, truth(x))
		}
	}
	if got := new(Judge).LogOdds([]float32{1.5, 9}); got != 1.5 {
		t.Errorf("an untrained judge changed the guess to %v", got)
	}
}
