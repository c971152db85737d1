package linear

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// L-BFGS stops after this many iterations, or below this gradient.
const maxIterations, minGradient = 180, 1e-2

// Observation is a case for logistic regression.
type Observation struct {
	Values []float64
	Holds  bool
	Weight float64
}

// Probability returns the logistic function of weights·values.
func Probability(weights, values []float64) float64 {
	return 1 / (1 + math.Exp(-floats.Dot(weights, values)))
}

// Logistic fits a logistic regression, whose weights pay penalty/2 times their squared distance from prior.
func Logistic(observations []Observation, prior []float64, penalty float64) []float64 {
	problem := optimize.Problem{
		Func: func(weights []float64) float64 {
			distance := floats.Distance(weights, prior, 2)
			loss := penalty / 2 * distance * distance
			for _, o := range observations {
				logOdds := floats.Dot(weights, o.Values)
				loss += o.Weight * floats.LogSumExp([]float64{0, logOdds})
				if o.Holds {
					loss -= o.Weight * logOdds
				}
			}
			return loss
		},
		Grad: func(gradient, weights []float64) {
			floats.Scale(penalty, floats.SubTo(gradient, weights, prior))
			for _, o := range observations {
				excess := Probability(weights, o.Values)
				if o.Holds {
					excess--
				}
				floats.AddScaled(gradient, o.Weight*excess, o.Values)
			}
		},
	}
	// A line search that stalls in rounding errors still leaves the best point found.
	result, _ := optimize.Minimize(problem, slices.Clone(prior), &optimize.Settings{MajorIterations: maxIterations, GradientThreshold: minGradient}, &optimize.LBFGS{})
	if result == nil {
		return prior
	}
	return result.X
}
