// The neighbours plugin is a k-nearest-neighbour classifier. It helps where a label has
// several unlike kinds of example, which one linear weight vector must average. Nearness is
// the dot product of the sparse features, found by an inverted index, or the cosine of embeddings.
package main

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

var plugin = sdk.Plugin[sdk.Scorer]{
	Name:    "neighbours",
	Summary: "gives a candidate the labels of its nearest training examples",
	Version: "1.0",
	Licence: "Apache-2.0",
	Params: []sdk.Param{
		sdk.Int("k", 5, "the number of neighbours").Between(1, 1000),
		sdk.Int("postings", 50, "a feature that more distinct examples have is ignored, for speed").AtLeast(1),
		sdk.Bool("embeddings", false, "compares the encoder's vectors, if there is an encoder; that is slower"),
	},
	New: func(v sdk.Values) (sdk.Scorer, error) {
		return neighbours{v.Int("k"), v.Int("postings"), v.Bool("embeddings")}, nil
	},
}

func init() { sdk.Register(plugin) }

func main() {}

// doubt is the weight of an imaginary neighbour without a label, so that far neighbours give low probabilities.
const doubt = 0.01

type neighbours struct {
	k, postings int
	embeddings  bool
}

func (n neighbours) ScorerEmbeds() int {
	if n.embeddings {
		return 1
	}
	return 0
}

func dot(a, b []float32) (sum float32) {
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}

// appendUnit appends a vector, scaled to length 1.
func appendUnit(all, vector []float32) []float32 {
	length := max(1e-9, float32(math.Sqrt(float64(dot(vector, vector)))))
	for _, value := range vector {
		all = append(all, value/length)
	}
	return all
}

// Fit saves the labels of the examples, the examples of each rare feature, and any embeddings. Of the
// examples with the same text and labels it keeps the first, so that repeats cannot fill all k places.
func (n neighbours) Fit(t sdk.Training) ([]byte, error) {
	examples, gold := sdk.Matrix{Width: t.Instances.Features.Width}, sdk.Matrix{Width: t.Gold.Width}
	seen := map[string]bool{}
	var vectors []float32
	for i, text := range t.Instances.Texts {
		labels, strengths := t.Gold.Row(i)
		key := append([]byte(text), 0)
		for _, label := range labels {
			key = binary.LittleEndian.AppendUint32(key, label)
		}
		if !seen[string(key)] {
			seen[string(key)] = true
			examples.Append(t.Instances.Features.Row(i))
			gold.Append(labels, strengths)
			if n.embeddings && t.Instances.Embeddings.Len() > 0 {
				vectors = appendUnit(vectors, t.Instances.Embeddings.Row(i))
			}
		}
	}
	all, index := examples.Transposed(), sdk.Matrix{Width: examples.Len()}
	for feature := range all.Len() {
		holders, values := all.Row(feature)
		if len(holders) > n.postings {
			holders, values = nil, nil
		}
		index.Append(holders, values)
	}
	return sdk.Pack(sdk.PackMatrix(sdk.PackMatrix(nil, gold), index), vectors), nil
}

type neighbour struct {
	example  uint32
	nearness float32
}

func (n neighbours) Score(saved []byte, instances sdk.Instances) (votes []sdk.Vote, _ error) {
	gold, index := sdk.UnpackMatrix(&saved), sdk.UnpackMatrix(&saved)
	if vectors := sdk.Unpack[float32](&saved); len(vectors) > 0 {
		return n.byCosine(sdk.Dense{Width: instances.Embeddings.Width, Values: vectors}, gold, instances.Embeddings), nil
	}
	products, nearest := make([]float32, index.Width), make([]neighbour, 0, n.k+1)
	var touched []uint32
	for i := range instances.Features.Len() {
		features, values := instances.Features.Row(i)
		for j, feature := range features {
			holders, weights := index.Row(int(feature))
			for k, example := range holders {
				if products[example] == 0 {
					touched = append(touched, example)
				}
				products[example] += values[j] * weights[k]
			}
		}
		for _, example := range touched {
			// Most examples fail this test, which is much cheaper than an offer.
			if len(nearest) < n.k || products[example] > nearest[n.k-1].nearness {
				nearest = n.offer(nearest, neighbour{example, products[example]})
			}
			products[example] = 0
		}
		votes = appendVotes(votes, uint32(i), nearest, gold)
		touched, nearest = touched[:0], nearest[:0]
	}
	return votes, nil
}

func (n neighbours) byCosine(examples sdk.Dense, gold sdk.Matrix, queries sdk.Dense) (votes []sdk.Vote) {
	for i := range queries.Len() {
		var nearest []neighbour
		query := appendUnit(nil, queries.Row(i))
		for example := range examples.Len() {
			nearest = n.offer(nearest, neighbour{uint32(example), dot(query, examples.Row(example))})
		}
		votes = appendVotes(votes, uint32(i), nearest, gold)
	}
	return votes
}

// offer keeps the k nearest in order, by insertion.
func (n neighbours) offer(nearest []neighbour, next neighbour) []neighbour {
	if next.nearness <= 0 {
		return nearest
	}
	nearest = append(nearest, next)
	for at := len(nearest) - 1; at > 0 && nearest[at-1].nearness < next.nearness; at-- {
		nearest[at-1], nearest[at] = next, nearest[at-1]
	}
	return nearest[:min(n.k, len(nearest))]
}

// appendVotes gives each label its share of the neighbours, each of which counts by its squared nearness.
func appendVotes(votes []sdk.Vote, instance uint32, nearest []neighbour, gold sdk.Matrix) []sdk.Vote {
	first, total := len(votes), doubt
	for _, n := range nearest {
		total += float64(n.nearness) * float64(n.nearness)
	}
	for _, n := range nearest {
		labels, strengths := gold.Row(int(n.example))
		for j, label := range labels {
			at := slices.IndexFunc(votes[first:], func(v sdk.Vote) bool { return v.Label == label })
			if at < 0 {
				at = len(votes) - first
				votes = append(votes, sdk.Vote{Instance: instance, Label: label})
			}
			vote := &votes[first+at]
			vote.Probability = min(1, vote.Probability+strengths[j]*float32(float64(n.nearness)*float64(n.nearness)/total))
		}
	}
	return votes
}
