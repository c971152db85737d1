// The importance plugin corrects for covariate shift by importance weighting: it
// trains a domain classifier to tell target windows from source windows, and weighs
// each source window by its odds of being from the target.
package main

import (
	"math"
	"math/rand/v2"

	"github.com/postil/postil/sdk"
)

const (
	steps = 3   // of training, for each window
	rate  = 0.5 // AdaGrad's
)

var plugin = sdk.Plugin[sdk.Adapter]{
	Name:     "importance",
	Summary:  "weighs source windows by the odds that a domain classifier gives the target",
	Version:  "1.0",
	Licence:  "Apache-2.0",
	Citation: "Bickel, Brückner and Scheffer (2009), Discriminative Learning Under Covariate Shift",
	Params: []sdk.Param{
		sdk.Float("flatten", 0.5, "the power to which the odds are raised; 0 changes nothing").Between(0, 1),
		sdk.Float("clip", 5, "the most by which a weight may differ from the typical one").AtLeast(1),
	},
	New: func(v sdk.Values) (sdk.Adapter, error) { return importance{v.Float("flatten"), v.Float("clip")}, nil },
}

func init() { sdk.Register(plugin) }

func main() {}

type importance struct{ flatten, clip float64 }

func (importance) Rounds() int { return 1 }

// Adapt uses two-fold cross-fitting: each half of the source's documents is scored by
// a classifier trained on the other half, since one would overfit its own windows.
// The weights have mean 1.
func (a importance) Adapt(s sdk.Situation) (sdk.Advice, error) {
	var halves [2][]int
	for i, document := range s.Source.Documents {
		halves[document%2] = append(halves[document%2], i)
	}
	if len(halves[0]) == 0 || len(halves[1]) == 0 || s.Target.Windows.Len() == 0 {
		return sdk.Advice{}, nil
	}
	weights, bound := make([]float32, s.Source.Windows.Len()), math.Log(a.clip)
	for half, scored := range halves {
		model := train(s, halves[1-half])
		var mean, sum float64
		for _, i := range scored {
			mean += model.logOdds(s.Source.Windows.Row(i)) / float64(len(scored))
		}
		for _, i := range scored {
			excess := a.flatten * (model.logOdds(s.Source.Windows.Row(i)) - mean)
			weights[i] = float32(math.Exp(min(bound, max(-bound, excess))))
			sum += float64(weights[i])
		}
		for _, i := range scored {
			weights[i] *= float32(float64(len(scored)) / sum)
		}
	}
	return sdk.Advice{SourceWeights: weights}, nil
}

// classifier is a logistic regression on windows scaled to unit length.
type classifier []float64

func (c classifier) logOdds(columns []uint32, values []float32) float64 {
	var sum float64
	for j, column := range columns {
		sum += c[column] * float64(values[j])
	}
	return sum / length(values)
}

func length(values []float32) float64 {
	squares := 1e-12
	for _, v := range values {
		squares += float64(v) * float64(v)
	}
	return math.Sqrt(squares)
}

// train fits the classifier by AdaGrad. It draws from the target and from the given
// source windows in turn, so that the sizes of the corpora do not enter the odds.
func train(s sdk.Situation, sources []int) classifier {
	random := rand.New(rand.NewPCG(s.Seed, 0))
	model, squares := make(classifier, len(s.Columns)), make([]float64, len(s.Columns))
	learn := func(isTarget float64, windows sdk.Matrix, i int) {
		columns, values := windows.Row(i)
		residual := (isTarget - 1/(1+math.Exp(-model.logOdds(columns, values)))) / length(values)
		for j, column := range columns {
			gradient := residual * float64(values[j])
			squares[column] += gradient * gradient
			model[column] += rate * gradient / math.Sqrt(squares[column]+0.1)
		}
	}
	for range steps * len(sources) {
		learn(0, s.Source.Windows, sources[random.IntN(len(sources))])
		learn(1, s.Target.Windows, random.IntN(s.Target.Windows.Len()))
	}
	return model
}
