package linear

import (
	"math"
	"slices"
	"testing"
)

func TestTheSVMReachesTheMinimumOfItsLoss(t *testing.T) {
	// With one feature, positives of weight p and negatives of weight n, the loss
	// ½(w − 1)² + cost × (p(2 − w)² + nw²) is least at w = (1 + 4 × cost × p) / (1 + 2 × cost × (p + n)).
	for name, c := range map[string]struct {
		positive, negative float32
		hardOnly           bool
		want               float64
	}{
		"a positive":                  {positive: 1, want: 1.5},
		"a heavy positive":            {positive: 3, want: 1.75},
		"a heavy negative":            {positive: 1, negative: 2, want: 0.75},
		"a negative that is not hard": {positive: 1, negative: 2, hardOnly: true, want: 1.5},
	} {
		examples := []Example{example(c.positive, 0, 0), example(c.negative, 1, 0)}
		start, _ := Centroids(t.Context(), slices.Values(examples), 2, 1)
		rows, err := TrainSVM(t.Context(), Problem{Examples: slices.Values(examples), Start: start, HardNegativesOnly: c.hardOnly, Cost: 0.5})
		if err != nil || math.Abs(float64(rows.Values[0])-c.want) > tolerance/2 {
			t.Errorf("%s: got %v, want %v: %v", name, rows.Values, c.want, err)
		}
	}
}

func TestAmongManyExamplesEveryViolatingNegativeIsFound(t *testing.T) {
	// The one negative that shares the label's feature has an odd number, which the sampling stages skip.
	examples := slices.Repeat([]Example{example(1, 1, 2)}, 2*fewExamples)
	examples[0], examples[7] = example(1, 0, 0), example(1, 1, 0, 1)
	start, _ := Centroids(t.Context(), slices.Values(examples), 2, 3)
	rows, err := TrainSVM(t.Context(), Problem{Examples: slices.Values(examples), Start: start, Cost: 100})
	// The margins need the weights 2 and −2, and the third feature needs none.
	columns, weights := rows.Row(0)
	if err != nil || !slices.Equal(columns, []uint32{0, 1}) || weights[0] < 1.7 || weights[1] > -1.5 {
		t.Errorf("got %v at %v: %v", weights, columns, err)
	}
}
