// Package pruner holds the built-in strategies that say how much each source
// document counts. All go by its distance to the nearest target document.
package pruner

import (
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Pruner] {
	return []sdk.Plugin[sdk.Pruner]{{
		Name:    "threshold",
		Summary: "Algorithm 3: keep a document that is nearer than tau to any target document",
		Params:  []sdk.Param{sdk.Float("tau", 0.6, "the distance at which a document is dropped").AtLeast(0)},
		New:     func(v sdk.Values) (sdk.Pruner, error) { return threshold(v.Float("tau")), nil },
	}, {
		Name:    "nearest",
		Summary: "keep the share of the documents that is nearest to the target",
		Params:  []sdk.Param{sdk.Float("keep", 0.5, "the share to keep").Between(0, 1)},
		New:     func(v sdk.Values) (sdk.Pruner, error) { return nearest(v.Float("keep")), nil },
	}, {
		Name:    "soft",
		Summary: "keep every document, with a weight that fades with its distance",
		Params:  []sdk.Param{sdk.Float("halving", 0.2, "the further distance that halves a weight").AtLeast(0.001)},
		New:     func(v sdk.Values) (sdk.Pruner, error) { return soft(v.Float("halving")), nil },
	}}
}

// rule turns the distances of one or more documents into their weights, which
// start as zeros.
type rule func(distances, weights []float32)

func (r rule) Prune(source, _ sdk.Documents, weights []float32) error {
	distances := make([]float32, len(weights))
	for i := range distances {
		distances[i] = math.MaxFloat32
		if _, near := source.Nearest.Row(i); len(near) > 0 {
			distances[i] = slices.Min(near)
		}
	}
	if len(distances) > 0 {
		r(distances, weights)
	}
	return nil
}

// threshold is 1 where d < τ.
func threshold(tau float64) rule {
	return func(distances, weights []float32) {
		for i, d := range distances {
			if d < float32(tau) {
				weights[i] = 1
			}
		}
	}
}

// nearest is 1 for the nearest share of the documents, rounded but at least one,
// and for those that tie with the last of them.
func nearest(share float64) rule {
	return func(distances, weights []float32) {
		kept := max(1, int(math.Round(share*float64(len(distances)))))
		farthest := slices.Sorted(slices.Values(distances))[kept-1]
		for i, d := range distances {
			if d <= farthest {
				weights[i] = 1
			}
		}
	}
}

// soft is 2^(−(d − d₀) / halving), where d₀ is the smallest distance.
func soft(halving float64) rule {
	return func(distances, weights []float32) {
		smallest := slices.Min(distances)
		for i, d := range distances {
			weights[i] = float32(math.Exp2(-float64(d-smallest) / halving))
		}
	}
}
