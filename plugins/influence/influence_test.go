package influence

import (
	"math"
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestBuiltinsConform(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCases(t *testing.T) {
	for _, c := range []struct {
		name     string
		settings try.Settings
		window   sdk.Window
		want     []float64
	}{
		{"binomial", nil, sdk.Window{Size: 1, End: 1}, []float64{1}},
		{"binomial", nil, sdk.Window{Size: 5, Start: 2, End: 3}, []float64{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}},
		{"binomial", nil, sdk.Window{Size: 5, Start: 2, End: 4}, []float64{1. / 16, 4. / 16, 6. / 16, 4. / 16, 1. / 16}},
		{"binomial", nil, sdk.Window{Size: 3, End: 1}, []float64{6. / 16, 4. / 16, 1. / 16}},
		{"binomial", nil, sdk.Window{Size: 4, End: 4}, []float64{1. / 8, 3. / 8, 3. / 8, 1. / 8}},
		{"uniform", nil, sdk.Window{Size: 3, Start: 1, End: 2}, []float64{1, 1, 1}},
		{"gaussian", try.Settings{"sigma": 1}, sdk.Window{Size: 4, Start: 1, End: 2}, []float64{0.60653, 1, 0.60653, 0.13534}},
		{"span", nil, sdk.Window{Size: 7, Start: 3, End: 5}, []float64{0.36125, 0.425, 0.5, 1, 1, 0.5, 0.425}},
		{"span", try.Settings{"context": 1, "decay": 0}, sdk.Window{Size: 4, Start: 2, End: 2}, []float64{0, 1, 1, 0}},
	} {
		weights := make([]float32, c.window.Size)
		err := try.Make(t, c.name, c.settings, Builtins()...).Influence([]sdk.Window{c.window}, weights)
		try.Near(t, err, weights, c.want...)
	}
}

func TestALongBinomialWindowDoesNotOverflow(t *testing.T) {
	const n = 10_000
	weights := make([]float32, n+1)
	err := curve(binomial).Influence([]sdk.Window{{Size: n + 1, Start: n / 2, End: n/2 + 1}}, weights)
	var sum float32
	for _, w := range weights {
		sum += w
	}
	try.Near(t, err, []float32{sum, weights[n/2]}, 1, math.Sqrt(2/(math.Pi*n)))
}
