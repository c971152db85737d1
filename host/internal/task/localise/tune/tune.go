// Package tune fits the weights of the log-linear model to n-best lists. Its objective is a
// relative of minimum-risk training with L2 regularisation, and is optimised by L-BFGS.
package tune

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/optimize"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/feature"
)

const (
	// regularisation is λ in Fit's objective. It does not grow with the number of lists, so
	// that a small tuning set stays near the prior.
	regularisation = 5
	// L-BFGS stops after this many iterations or below this gradient, since the lists change in the next round anyway.
	maxIterations, minGradient = 60, 1e-2
	// chunkSize is the number of lists in a unit of parallel work. It is fixed, so that sums do not depend on the threads.
	chunkSize = 64
)

// Candidate is one translation of a label. The higher its Gain, the nearer it is to the reference.
type Candidate struct {
	Features feature.Vector
	Gain     float32
	Exact    bool // whether it is the reference
}

// Fit returns the weights w that maximise
//
//	Σ_lists log Σ_c p(c)·exp(gain(c))  -  λ/2 · ‖w - prior‖²
//
// where p is the softmax of w·features within a list. The search begins at start, and
// leaves the fixed features as they are there.
func Fit(ctx context.Context, lists [][]Candidate, start, prior feature.Vector, fixed []feature.Feature) (feature.Vector, error) {
	o := &objective{ctx: ctx, lists: lists, prior: prior, fixed: fixed, scale: scales(lists)}
	x := make([]float64, feature.Count)
	for f := range x {
		x[f] = float64(start[f]) / o.scale[f]
	}
	problem := optimize.Problem{
		Func:   func(x []float64) float64 { return o.at(x).loss },
		Grad:   func(gradient, x []float64) { copy(gradient, o.at(x).gradient[:]) },
		Status: func() (optimize.Status, error) { return optimize.NotTerminated, ctx.Err() },
	}
	// A line search that stalls in rounding errors still leaves the best point found.
	result, err := optimize.Minimize(problem, x, &optimize.Settings{MajorIterations: maxIterations, GradientThreshold: minGradient}, &optimize.LBFGS{})
	if result == nil || ctx.Err() != nil {
		return start, err
	}
	return o.weights(result.X), nil
}

// scales returns a diagonal preconditioner: a unit for each weight in which the objective curves about equally.
func scales(lists [][]Candidate) (scale [feature.Count]float64) {
	for _, list := range lists {
		for _, c := range list {
			for f, value := range c.Features {
				difference := float64(value - list[0].Features[f])
				scale[f] += difference * difference / float64(len(list))
			}
		}
	}
	for f := range scale {
		scale[f] = 1 / math.Sqrt(scale[f]/10+regularisation)
	}
	return scale
}

type value struct {
	loss     float64
	gradient [feature.Count]float64
}

// objective remembers its last value, since the optimiser asks for loss and gradient apart.
type objective struct {
	ctx    context.Context
	lists  [][]Candidate
	prior  feature.Vector
	fixed  []feature.Feature
	scale  [feature.Count]float64
	last   *value
	lastAt feature.Vector
}

func (o *objective) weights(x []float64) (w feature.Vector) {
	for f := range w {
		w[f] = float32(x[f] * o.scale[f])
	}
	return w
}

func (o *objective) at(x []float64) *value {
	w := o.weights(x)
	if o.last != nil && w == o.lastAt {
		return o.last
	}
	parts := make([]value, (len(o.lists)+chunkSize-1)/chunkSize)
	// The only error is the context's, which ends the search through Status.
	_ = work.Chunks(o.ctx, len(o.lists), chunkSize, func(_, lo, hi int) error {
		for _, list := range o.lists[lo:hi] {
			parts[lo/chunkSize].add(list, &w)
		}
		return nil
	})
	total := &value{}
	for _, part := range parts {
		total.loss += part.loss
	}
	for f := range w {
		distance := float64(w[f] - o.prior[f])
		total.loss += regularisation / 2.0 * distance * distance
		slope := regularisation * distance
		for i := range parts {
			slope += parts[i].gradient[f]
		}
		total.gradient[f] = slope * o.scale[f]
	}
	for _, f := range o.fixed {
		total.gradient[f] = 0
	}
	o.last, o.lastAt = total, w
	return total
}

// add adds the loss of one list, and its gradient.
func (v *value) add(list []Candidate, w *feature.Vector) {
	if len(list) < 2 {
		return
	}
	posterior, augmented := make([]float64, len(list)), make([]float64, len(list))
	for i := range list {
		posterior[i] = float64(list[i].Features.Dot(w))
		augmented[i] = posterior[i] + float64(list[i].Gain)
	}
	v.loss += Softmax(posterior) - Softmax(augmented)
	for i := range list {
		if excess := posterior[i] - augmented[i]; math.Abs(excess) > 1e-6 {
			for f, value := range &list[i].Features {
				v.gradient[f] += excess * float64(value)
			}
		}
	}
}

// Softmax turns one or more scores into probabilities in place, and returns log Σ exp(score).
func Softmax(scores []float64) float64 {
	highest, sum := slices.Max(scores), 0.0
	for i, score := range scores {
		scores[i] = math.Exp(score - highest)
		sum += scores[i]
	}
	for i := range scores {
		scores[i] /= sum
	}
	return highest + math.Log(sum)
}
