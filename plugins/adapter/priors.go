package adapter

import (
	"math"

	"github.com/postil/postil/sdk"
)

// Priors corrects for label shift. It estimates each label's prior in the target
// from the predicted probabilities, and shifts its log-odds by
// strength × ln(target share / source share). Both shares have additive smoothing,
// so that a rare label moves little. This is like one step of the EM procedure of
// Saerens, Latinne and Decaestecker (2002), "Adjusting the Outputs of a Classifier
// to New a Priori Probabilities: A Simple Procedure".
var Priors = sdk.Plugin[sdk.Adapter]{
	Name:    "priors",
	Summary: "favours the labels that seem commoner in the target than in the source",
	Params: []sdk.Param{
		sdk.Float("strength", 0.5, "how much of the estimated shift to apply").Between(0, 2),
		sdk.Float("smoothing", 5, "the windows added to each label's count").AtLeast(0.001),
	},
	New: func(v sdk.Values) (sdk.Adapter, error) { return priors{v.Float("strength"), v.Float("smoothing")}, nil },
}

type priors struct{ strength, smoothing float64 }

func (priors) Rounds() int { return 1 }

func (p priors) Adapt(situation sdk.Situation) (sdk.Advice, error) {
	source, sourceTotal := totals(situation.Source.Labels, len(situation.Labels))
	target, targetTotal := totals(situation.Target.Labels, len(situation.Labels))
	if sourceTotal == 0 || targetTotal == 0 {
		return sdk.Advice{}, nil
	}
	size := min(sourceTotal, targetTotal)
	bias := make([]float32, len(source))
	for label := range bias {
		ratio := (target[label]*size/targetTotal + p.smoothing) / (source[label]*size/sourceTotal + p.smoothing)
		bias[label] = float32(p.strength * math.Log(ratio))
	}
	return sdk.Advice{Bias: bias}, nil
}

// totals returns the sum of each label's strengths, and of all.
func totals(labels sdk.Matrix, count int) (each []float64, all float64) {
	each = make([]float64, count)
	for i, label := range labels.Columns {
		each[label] += float64(labels.Values[i])
		all += float64(labels.Values[i])
	}
	return each, all
}
