package localise

import (
	"cmp"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/linear"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/tune"
)

// nBest is the length of the list over which posteriors are normalised.
const nBest = 10

// evidence holds what a confidence is estimated from. Its order is part of a saved system's format.
type evidence = [18]float64

// calibration turns evidence into probabilities, by two logistic regressions.
type calibration struct {
	// Best is for whether the best translation is the reference.
	Best evidence `json:"best"`
	// Rest is for whether another of the n best is, given that the best is not.
	Rest evidence `json:"rest"`
}

// defaultCalibration applies until an ontology's own translations refit it. See TestRetune.
func defaultCalibration() calibration {
	return calibration{
		Best: evidence{-1.49, 2.21, 0.5, -0.49, 0.36, 0.34, -0.03, 0.47, -0.2, 0.69, -0.68, 0.25, -0.15, -0.92, 0.12, 0.24, -0.51, 0.28},
		Rest: evidence{0.62, 1.09, -0.57, -0.25, -0.29, 0.34, -0.04, 0.35, 0.35, 0.45, -0.76, -0.04, -0.24, -0.83, 0.28, 0.23, -0.27, 0.28},
	}
}

// posteriors returns the softmax of the first nBest scores, and the same ratios for any others.
func posteriors(scores []float64) []float64 {
	total := tune.Softmax(slices.Clone(scores[:min(len(scores), nBest)]))
	shares := make([]float64, len(scores))
	for i, score := range scores {
		shares[i] = math.Exp(score - total)
	}
	return shares
}

// evidenceOf describes the best translation of a label of the given length. The posterior says how it
// compares with its rivals, and the features whether any of them is likely to be right.
func evidenceOf(f *feature.Vector, posterior float64, length int) (e evidence) {
	words := float32(length)
	for i, value := range [len(e)]float32{
		1, float32(posterior), -log(1.01 - float32(posterior)), log(words), log(max(1, f[feature.Phrases])),
		f[feature.WholeEntry], f[feature.WholeName], f[feature.EntryCount] / words, f[feature.KnownPair] / words,
		(f[feature.Neighbours] + f[feature.Similar]) / words,
		min(2, f[feature.Spelled]), min(2, f[feature.Unattested]+f[feature.NewForm]), min(2, f[feature.Variant]),
		min(3, f[feature.Rare]), max(-10, f[feature.Direct]) / 2, max(-10, f[feature.Inverse]) / 2,
		min(2, f[feature.Joins]), max(-3, f[feature.Order]+f[feature.Join]),
	} {
		e[i] = float64(value)
	}
	return e
}

// confidences returns the probability that each translation of an n-best list is the reference. The
// alternatives share theirs by their posteriors, and none gets more than the one before it.
func (c *calibration) confidences(scores []float64, best *feature.Vector, length int) []float64 {
	shares := posteriors(scores)
	e := evidenceOf(best, shares[0], length)
	first := linear.Probability(c.Best[:], e[:])
	rest := (1 - first) * linear.Probability(c.Rest[:], e[:]) / max(1e-9, 1-shares[0])
	shares[0] = first
	for i := 1; i < len(shares); i++ {
		shares[i] = min(shares[i-1], rest*shares[i])
	}
	return shares
}

// refit returns the calibration that suits the folds' n-best lists under the given weights, with c as its prior.
func (c *calibration) refit(folds []*validationFold, weights *feature.Vector) calibration {
	const penalty = 5
	best, rest := calibrationExamples(folds, weights)
	return calibration{evidence(linear.Logistic(best, c.Best[:], penalty)), evidence(linear.Logistic(rest, c.Rest[:], penalty))}
}

func calibrationExamples(folds []*validationFold, weights *feature.Vector) (best, rest []linear.Observation) {
	type scored struct {
		score float64
		*tune.Candidate
	}
	for _, fold := range folds {
		for i, list := range fold.lists {
			ranked, scores := make([]scored, len(list)), []float64{}
			for k := range list {
				ranked[k] = scored{float64(list[k].Features.Dot(weights)), &list[k]}
			}
			slices.SortStableFunc(ranked, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
			ranked = ranked[:min(len(ranked), nBest)]
			for _, r := range ranked {
				scores = append(scores, r.score)
			}
			e := evidenceOf(&ranked[0].Features, posteriors(scores)[0], len(fold.labels[fold.pending[i]].words))
			right := slices.IndexFunc(ranked, func(r scored) bool { return r.Exact })
			best = append(best, linear.Observation{Values: e[:], Holds: right == 0, Weight: 1})
			if right != 0 {
				rest = append(rest, linear.Observation{Values: e[:], Holds: right > 0, Weight: 1})
			}
		}
	}
	return best, rest
}
