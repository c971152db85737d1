package linear

import (
	"math"
	"slices"
	"testing"
)

func example(weight float32, label uint32, columns ...uint32) Example {
	values := slices.Repeat([]float32{float32(1 / math.Sqrt(float64(len(columns))))}, len(columns))
	return Example{Columns: columns, Values: values, Weight: weight, Labels: []uint32{label}, Strengths: []float32{1}}
}

func TestCentroidsAreWeightedSums(t *testing.T) {
	rows, err := Centroids(t.Context(), slices.Values([]Example{example(1, 0, 0), example(3, 0, 1), example(2, 2, 1)}), 3, 2)
	if err != nil || !slices.Equal(rows.Offsets, []uint32{0, 2, 2, 3}) || !slices.Equal(rows.Values, []float32{1, 3, 2}) {
		t.Errorf("got %+v, %v", rows, err)
	}
}

func TestTrainingSeparatesWhatCentroidsCannot(t *testing.T) {
	// Label 0 is column 0 without column 1, which takes a negative weight.
	examples := []Example{example(1, 0, 0), example(1, 1, 0, 1), example(1, 1, 2)}
	for i := range examples {
		examples[i].HardNegatives = []uint32{0, 1}
	}
	start, _ := Centroids(t.Context(), slices.Values(examples), 2, 3)
	for _, hardOnly := range []bool{false, true} {
		rows, err := TrainSVM(t.Context(), Problem{Examples: slices.Values(examples), Start: start, HardNegativesOnly: hardOnly, Cost: 100})
		if err != nil {
			t.Fatal(err)
		}
		for label := range uint32(2) {
			row := make([]float32, 3)
			columns, values := rows.Row(int(label))
			addScaled(row, columns, values, 1)
			for i, e := range examples {
				if score := dot(row, e.Columns, e.Values); e.Labels[0] == label && score < 1.7 || e.Labels[0] != label && score > 0.3 {
					t.Errorf("hardOnly %v: label %d scores example %d at %v", hardOnly, label, i, score)
				}
			}
		}
	}
}
