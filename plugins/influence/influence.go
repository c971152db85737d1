// Package influence holds the built-in strategies that say how much each word of
// a window counts.
package influence

import (
	"math"

	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Influence] {
	return []sdk.Plugin[sdk.Influence]{{
		Name:    "binomial",
		Summary: "the published bell, with its peak on the middle of the span",
		New:     func(sdk.Values) (sdk.Influence, error) { return curve(binomial), nil },
	}, {
		Name:    "uniform",
		Summary: "1 for every word",
		New:     func(sdk.Values) (sdk.Influence, error) { return curve(uniform), nil },
	}, {
		Name:    "gaussian",
		Summary: "a bell of a chosen width around the middle of the span",
		Params:  []sdk.Param{sdk.Float("sigma", 3, "the standard deviation, in words").AtLeast(0.1)},
		New:     func(v sdk.Values) (sdk.Influence, error) { return gaussian(v.Float("sigma")), nil },
	}, {
		Name:    "span",
		Summary: "1 on the span, and fading with the distance from it",
		Params: []sdk.Param{
			sdk.Float("context", 0.5, "the weight of a word next to the span").AtLeast(0),
			sdk.Float("decay", 0.85, "the factor for each further word").Between(0, 1),
		},
		New: func(v sdk.Values) (sdk.Influence, error) { return span(v.Float("context"), v.Float("decay")), nil },
	}}
}

// curve gives the weight of position i of a window.
type curve func(w sdk.Window, i int) float64

func (c curve) Influence(windows []sdk.Window, weights []float32) error {
	for _, w := range windows {
		for i := range int(w.Size) {
			weights[i] = float32(c(w, i))
		}
		weights = weights[w.Size:]
	}
	return nil
}

func uniform(sdk.Window, int) float64 { return 1 }

// middle returns the position of a bell's peak. A span of even length has two
// middle words: the peak lies between them if that is the window's centre, and
// otherwise on the one nearer to the centre.
func middle(w sdk.Window) float64 {
	peak, centre := (float64(w.Start)+float64(w.End)-1)/2, float64(w.Size-1)/2
	switch {
	case peak < centre:
		return math.Ceil(peak)
	case peak > centre:
		return math.Floor(peak)
	}
	return peak
}

// binomial is C(n, k) / 2ⁿ with k = n/2 at the peak. In a centred window n is
// size − 1. A window that a document's edge has cut keeps the n of its longer
// side, and so only loses the positions past the edge. Logarithms keep a long
// window from overflowing.
func binomial(w sdk.Window, i int) float64 {
	peak := middle(w)
	half := max(peak, float64(w.Size-1)-peak)
	off := math.Abs(float64(i) - peak)
	return math.Exp(logFactorial(2*half) - logFactorial(half-off) - logFactorial(half+off) - 2*half*math.Ln2)
}

func logFactorial(n float64) float64 {
	value, _ := math.Lgamma(n + 1)
	return value
}

// gaussian is exp(−d² / 2σ²) at d words from the peak.
func gaussian(sigma float64) curve {
	return func(w sdk.Window, i int) float64 {
		z := (float64(i) - middle(w)) / sigma
		return math.Exp(-z * z / 2)
	}
}

// span is 1 on the span, and context · decay^(d−1) at d words from it.
func span(context, decay float64) curve {
	return func(w sdk.Window, i int) float64 {
		d := max(int(w.Start)-i, i+1-int(w.End))
		if d <= 0 {
			return 1
		}
		return context * math.Pow(decay, float64(d-1))
	}
}
