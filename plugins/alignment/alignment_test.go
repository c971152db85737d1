package alignment

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestBuiltinsConform(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCases(t *testing.T) {
	// On two words, a topic is a point on a line. The closest pair, 0.4 and 0.5, leaves
	// greedy with the farthest.
	point := func(p float32) []float32 { return []float32{p, 1 - p} }
	pair, other := try.Dense(point(0.4), point(0.7)), try.Dense(point(0.2), point(0.5))
	for _, c := range []struct {
		name           string
		settings       try.Settings
		source, target sdk.Dense
		want           []float64
	}{
		{"optimal", nil, pair, other, []float64{1, 0, 0, 1}},
		{"greedy", nil, pair, other, []float64{0, 1, 1, 0}},
		{"optimal", nil, try.Dense(point(0.2), point(0.5), point(0.6)), other, []float64{1, 0, 0, 1, 0, 1}},
		{"greedy", nil, try.Dense(point(0.6)), other, []float64{0, 1}},
		{
			"overlap", try.Settings{"words": 2},
			try.Dense([]float32{0.1, 0.4, 0.5, 0, 0}, []float32{0, 0, 0, 0, 1}),
			try.Dense([]float32{0.2, 0.5, 0.3, 0, 0}, []float32{0, 0.1, 0.3, 0.6, 0}),
			[]float64{2, 1, 1, 1},
		},
	} {
		mapping := sdk.NewDense(c.source.Len(), c.target.Len())
		try.Near(t, try.Make(t, c.name, c.settings, Builtins()...).Align(c.source, c.target, mapping), mapping.Values, c.want...)
	}
}

// cheapest tries every way to match so many more of the rows from i on.
func cheapest(costs sdk.Dense, i, more int, taken []bool) float32 {
	if more == 0 {
		return 0
	}
	if i == costs.Len() {
		return math.MaxFloat32
	}
	best := cheapest(costs, i+1, more, taken)
	for j, cost := range costs.Row(i) {
		if !taken[j] {
			taken[j] = true
			best = min(best, cost+cheapest(costs, i+1, more-1, taken))
			taken[j] = false
		}
	}
	return best
}

func TestOptimalEqualsBruteForce(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		costs, levels := sdk.NewDense(1+random.IntN(6), 1+random.IntN(6)), 2+random.IntN(50)
		for i := range costs.Values {
			costs.Values[i] = float32(random.IntN(levels))
		}
		var total float32
		var columns []int
		for i, j := range optimal(costs) {
			if j != unmatched && !slices.Contains(columns, j) {
				total, columns = total+costs.Row(i)[j], append(columns, j)
			}
		}
		pairs := min(costs.Len(), costs.Width)
		if want := cheapest(costs, 0, pairs, make([]bool, costs.Width)); total != want || len(columns) != pairs {
			t.Fatalf("%+v: %d pairs cost %v, want %d for %v", costs, len(columns), total, pairs, want)
		}
	}
}
