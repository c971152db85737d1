// The transport plugin aligns topics by optimal transport, so that a topic that the
// other model has split in two goes to both halves.
package main

import (
	"math"

	"github.com/postil/postil/plugins/distance"
	"github.com/postil/postil/sdk"
)

var plugin = sdk.Plugin[sdk.Alignment]{
	Name:     "transport",
	Summary:  "entropic optimal transport over the Hellinger distances of the topics",
	Version:  "1.0",
	Licence:  "Apache-2.0",
	Citation: "Cuturi (2013), Sinkhorn Distances: Lightspeed Computation of Optimal Transport",
	Params: []sdk.Param{
		sdk.Float("blur", 0.05, "the entropy's weight: the higher, the more a topic is spread").AtLeast(0.005),
		sdk.Int("iterations", 200, "Sinkhorn's iterations").Between(1, 10000),
	},
	New: func(v sdk.Values) (sdk.Alignment, error) { return transport{v.Float("blur"), v.Int("iterations")}, nil },
}

func init() { sdk.Register(plugin) }

func main() {}

type transport struct {
	blur       float64
	iterations int
}

// Align runs Sinkhorn's algorithm: it scales the columns and the rows of
// exp(−distance / blur) in turn, until each target topic gets the same mass and each
// source topic gives 1.
func (t transport) Align(source, target, mapping sdk.Dense) error {
	if err := (distance.Hellinger{}).Distances(source, target, mapping); err != nil {
		return err
	}
	plan, width := make([]float64, len(mapping.Values)), mapping.Width
	for cell, cost := range mapping.Values {
		plan[cell] = math.Exp(-float64(cost) / t.blur)
	}
	for range t.iterations {
		for column := range width {
			normalise(plan[column:], width)
		}
		for row := range mapping.Len() {
			normalise(plan[row*width:][:width], 1)
		}
	}
	for cell, mass := range plan {
		mapping.Values[cell] = float32(mass)
	}
	return nil
}

// normalise scales every stride-th value, so that they sum to 1.
func normalise(values []float64, stride int) {
	var sum float64
	for i := 0; i < len(values); i += stride {
		sum += values[i]
	}
	for i := 0; i < len(values); i += stride {
		values[i] /= sum
	}
}
