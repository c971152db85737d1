package calibrate

import "github.com/postil/postil/host/internal/ml/linear"

// Curve is Platt scaling: log-odds that are linear in the score. It stands in for the fixed prior where
// examples are few. An SVM then gives its own examples full scores, but new text a half or a third of that.
type Curve struct {
	Slope     float32 `json:"slope"`
	Intercept float32 `json:"intercept"`
}

// FewSentencesCurve suits sentences that are scored from a few annotations, or from a codebook.
var FewSentencesCurve = Curve{Slope: 10, Intercept: -4.5}

const (
	// FewExamples is the number of examples below which the network cannot make up for a prior of the wrong scale.
	FewExamples = fullTrust
	// The fit has a Gaussian prior, of this precision on the intercept. The slope may move slopeFreedom times as far.
	curvePenalty, slopeFreedom = 10, 3
	// scoreColumn is the place of Features.Score in the network's input.
	scoreColumn = 1
)

// LogOdds is a Prior.
func (c Curve) LogOdds(f *Features) float32 { return c.Slope*f.Score + c.Intercept }

// WithCurve returns the calibrator with a curve as its prior. The zero Curve changes nothing.
func (c Calibrator) WithCurve(curve Curve) Calibrator {
	if curve != (Curve{}) {
		c.Curve, c.Prior = curve, curve.LogOdds
	}
	return c
}

// FitCurve returns the curve that fits the predictions. The fewer they are, the nearer it stays to start.
func (l *Learner) FitCurve(start Curve) Curve {
	observations := make([]linear.Observation, len(l.samples.Positive))
	for i, right := range l.samples.Positive {
		values := []float64{slopeFreedom * float64(l.samples.Row(i)[scoreColumn]), 1}
		observations[i] = linear.Observation{Values: values, Holds: right, Weight: float64(l.samples.Weights[i])}
	}
	fitted := linear.Logistic(observations, []float64{float64(start.Slope) / slopeFreedom, float64(start.Intercept)}, curvePenalty)
	return Curve{Slope: float32(slopeFreedom * fitted[0]), Intercept: float32(fitted[1])}
}
