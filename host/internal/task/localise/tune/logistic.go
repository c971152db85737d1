package tune

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/optimize"
)

// Example is a case for logistic regression.
type Example struct {
	Values []float64
	Holds  bool
}

// Probability returns the logistic function of weights·values.
func Probability(weights, values []float64) float64 {
	return 1 / (1 + math.Exp(-floats.Dot(weights, values)))
}

// Logistic fits a logistic regression. The same penalty as in Fit draws it toward prior.
func Logistic(examples []Example, prior []float64) []float64 {
	problem := optimize.Problem{
		Func: func(weights []float64) float64 {
			distance := floats.Distance(weights, prior, 2)
			loss := regularisation / 2.0 * distance * distance
			for _, e := range examples {
				logOdds := floats.Dot(weights, e.Values)
				loss += floats.LogSumExp([]float64{0, logOdds})
				if e.Holds {
					loss -= logOdds
				}
			}
			return loss
		},
		Grad: func(gradient, weights []float64) {
			floats.Scale(regularisation, floats.SubTo(gradient, weights, prior))
			for _, e := range examples {
				excess := Probability(weights, e.Values)
				if e.Holds {
					excess--
				}
				floats.AddScaled(gradient, excess, e.Values)
			}
		},
	}
	// A line search that stalls in rounding errors still leaves the best point found.
	result, _ := optimize.Minimize(problem, slices.Clone(prior), &optimize.Settings{MajorIterations: 3 * maxIterations, GradientThreshold: minGradient}, &optimize.LBFGS{})
	if result == nil {
		return prior
	}
	return result.X
}
