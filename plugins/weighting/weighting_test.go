package weighting

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestBuiltinsConform(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCases(t *testing.T) {
	// fs is ½, ¼, ¼, 0 and ft is ¼, ½, 0, ¼.
	vocabulary := sdk.Vocabulary{
		Words:  []string{"fading", "rising", "gone", "new"},
		Source: sdk.Usage{Counts: []uint32{4, 2, 2, 0}, Documents: []uint32{3, 1, 1, 0}, Size: 3},
		Target: sdk.Usage{Counts: []uint32{5, 10, 0, 5}, Documents: []uint32{4, 2, 0, 1}, Size: 4},
	}
	for _, c := range []struct {
		name     string
		settings try.Settings
		want     []float64
	}{
		{"printed", try.Settings{"wf": 2}, []float64{0.75, 0.625, 0, 0}},
		{"shift", try.Settings{"wf": 2}, []float64{0.5, 1.5, 0.5, 1.5}},
		{"shift", try.Settings{"wf": 8}, []float64{0, 3, 0, 3}},
		{"ratio", try.Settings{"wf": 1}, []float64{0.5, 2, 1 / 25001., 25001}},
		{"ratio", try.Settings{"wf": 0}, []float64{1, 1, 1, 1}},
		{"ratio", try.Settings{"wf": 1000}, []float64{0, maxWeight, 0, maxWeight}},
		{"idf", nil, []float64{1, 1.69315, 2.38629, 2.38629}}, // 1 + ln of 8/8, 8/4, 8/2, 8/2
	} {
		weights := make([]float32, 4)
		try.Near(t, try.Make(t, c.name, c.settings, Builtins()...).Weigh(vocabulary, weights), weights, c.want...)
	}
}
