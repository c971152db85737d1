// The diverse plugin chooses a batch by maximal marginal relevance: each next document is
// the most uncertain, less its likeness to those already chosen. Uncertainty alone would
// fill a batch with near copies, which teach little more than one of them.
package main

import (
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

var plugin = sdk.Plugin[sdk.Selector]{
	Name:    "diverse",
	Summary: "chooses uncertain documents that are unlike each other",
	Version: "1.0",
	Licence: "Apache-2.0",
	Params:  []sdk.Param{sdk.Float("diversity", 0.5, "how much unlikeness counts against uncertainty").Between(0, 1)},
	New:     func(v sdk.Values) (sdk.Selector, error) { return diverse{float32(v.Float("diversity"))}, nil },
}

func init() { sdk.Register(plugin) }

func main() {}

// hashedWidth is the length of the vector of labels that stands in for an embedding.
const hashedWidth = 256

type diverse struct{ diversity float32 }

func (diverse) SelectorEmbeds() int { return 1 }

func (d diverse) Select(pool sdk.Pool, count int) (chosen []uint32, _ error) {
	if len(pool.Texts) == 0 {
		return nil, nil
	}
	vectors, most := centred(pool), max(1e-9, slices.Max(pool.Uncertainty))
	likeness, taken := make([]float32, len(pool.Texts)), make([]bool, len(pool.Texts))
	worth := func(i int) float32 { return (1-d.diversity)*pool.Uncertainty[i]/most - d.diversity*likeness[i] }
	for len(chosen) < min(count, len(taken)) {
		best := slices.Index(taken, false)
		for i := range taken {
			if !taken[i] && worth(i) > worth(best) {
				best = i
			}
		}
		chosen, taken[best] = append(chosen, uint32(best)), true
		for i := range likeness {
			likeness[i] = max(likeness[i], dot(vectors.Row(i), vectors.Row(best)))
		}
	}
	return chosen, nil
}

// centred returns a unit vector for each document: its embedding or, without an encoder,
// its labels' scores, less the pool's mean. Documents of one domain are otherwise all alike.
func centred(pool sdk.Pool) sdk.Dense {
	vectors := sdk.Dense{Width: pool.Embeddings.Width, Values: slices.Clone(pool.Embeddings.Values)}
	if vectors.Len() == 0 {
		vectors = sdk.NewDense(len(pool.Texts), min(hashedWidth, max(1, len(pool.Labels))))
		for i := range pool.Scores.Len() {
			labels, scores := pool.Scores.Row(i)
			for j, label := range labels {
				vectors.Row(i)[label%hashedWidth] += scores[j]
			}
		}
	}
	mean, share := make([]float32, vectors.Width), 1/float32(vectors.Len())
	for i := range vectors.Len() {
		for j, value := range vectors.Row(i) {
			mean[j] += share * value
		}
	}
	for i := range vectors.Len() {
		row := vectors.Row(i)
		for j := range row {
			row[j] -= mean[j]
		}
		length := max(1e-9, float32(math.Sqrt(float64(dot(row, row)))))
		for j := range row {
			row[j] /= length
		}
	}
	return vectors
}

func dot(a, b []float32) (sum float32) {
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}
