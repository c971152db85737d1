// The density-ratio plugin weighs a source document by how much more common its
// topics are in the target than in the source. Unlike a threshold on the nearest
// distance, it still tells documents apart when the target is large.
package main

import (
	"math"

	"github.com/postil/postil/plugins/distance"
	"github.com/postil/postil/sdk"
)

// sample is the most documents from which a corpus's density is estimated.
const sample = 500

var plugin = sdk.Plugin[sdk.Pruner]{
	Name:    "density-ratio",
	Summary: "the relative density ratio of target to source, by kernels on topic vectors",
	Version: "1.0",
	Licence: "Apache-2.0",
	Params: []sdk.Param{
		sdk.Float("bandwidth", 0.4, "the kernel's width, as a Hellinger distance").AtLeast(0.05),
		sdk.Float("alpha", 0.5, "the target's share in the denominator, which caps a weight at 1/alpha").Between(0.01, 1),
	},
	New: func(v sdk.Values) (sdk.Pruner, error) { return ratio{v.Float("bandwidth"), v.Float("alpha")}, nil },
}

func init() { sdk.Register(plugin) }

func main() {}

type ratio struct{ bandwidth, alpha float64 }

// Prune gives the relative density ratio t / (α·t + (1−α)·s), where s and t are the
// densities at the document. See Yamada et al. (2013), "Relative Density-Ratio
// Estimation for Robust Distribution Comparison".
func (r ratio) Prune(source, target sdk.Documents, weights []float32) error {
	inSource, err := r.densities(source.Topics, source.Topics)
	if err != nil {
		return err
	}
	inTarget, err := r.densities(source.Topics, target.Topics)
	for i, t := range inTarget {
		weights[i] = float32(t / (r.alpha*t + (1-r.alpha)*inSource[i]))
	}
	return err
}

// densities returns a kernel density estimate at each point: the mean of a Gaussian
// kernel over an evenly spaced sample of the corpus.
func (r ratio) densities(points, corpus sdk.Dense) ([]float64, error) {
	centres := sdk.NewDense(min(sample, corpus.Len()), corpus.Width)
	for j := range centres.Len() {
		copy(centres.Row(j), corpus.Row(j*corpus.Len()/centres.Len()))
	}
	densities := make([]float64, points.Len())
	for lo := 0; lo < points.Len(); lo += sample {
		block := sdk.Dense{Width: points.Width, Values: points.Values[lo*points.Width : min(lo+sample, points.Len())*points.Width]}
		distances := sdk.NewDense(block.Len(), centres.Len())
		if err := (distance.Hellinger{}).Distances(block, centres, distances); err != nil {
			return nil, err
		}
		for cell, d := range distances.Values {
			z := float64(d) / r.bandwidth
			densities[lo+cell/centres.Len()] += math.Exp(-z*z/2) / float64(centres.Len())
		}
	}
	return densities, nil
}
