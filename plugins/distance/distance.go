// Package distance holds the built-in strategies that compare documents by their
// topics. Each gives 0 for equal distributions and 1 for disjoint ones.
package distance

import (
	"math"

	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Distance] {
	plugin := func(name, summary string, d sdk.Distance) sdk.Plugin[sdk.Distance] {
		return sdk.Plugin[sdk.Distance]{
			Name: name, Summary: summary,
			New: func(sdk.Values) (sdk.Distance, error) { return d, nil },
		}
	}
	return []sdk.Plugin[sdk.Distance]{
		plugin("hellinger", "the published distance between two distributions", Hellinger{}),
		plugin("jensen-shannon", "the root of the Jensen-Shannon divergence, in bits", jensenShannon{}),
		plugin("cosine", "1 minus the cosine", cosine{}),
	}
}

// Hellinger is the Hellinger distance, √(½ Σ (√p − √q)²).
type Hellinger struct{}

// Distances implements sdk.Distance.
func (Hellinger) Distances(a, b, out sdk.Dense) error {
	halfSquares(roots(a), roots(b), out)
	for i, v := range out.Values {
		out.Values[i] = float32(math.Sqrt(float64(v)))
	}
	return nil
}

func roots(d sdk.Dense) sdk.Dense {
	out := sdk.NewDense(d.Len(), d.Width)
	for i, v := range d.Values {
		out.Values[i] = float32(math.Sqrt(float64(v)))
	}
	return out
}

// cosine is the cosine distance, 1 − p·q / ‖p‖‖q‖. For unit vectors that is ½ ‖p − q‖².
type cosine struct{}

func (cosine) Distances(a, b, out sdk.Dense) error {
	halfSquares(units(a), units(b), out)
	return nil
}

func units(d sdk.Dense) sdk.Dense {
	out := sdk.NewDense(d.Len(), d.Width)
	for i := range d.Len() {
		var squares float64
		for _, v := range d.Row(i) {
			squares += float64(v) * float64(v)
		}
		unit, length := out.Row(i), math.Sqrt(squares)
		for k, v := range d.Row(i) {
			unit[k] = float32(float64(v) / length)
		}
	}
	return out
}

// halfSquares writes ½ ‖p − q‖² for each row p of a and q of b. It takes four
// rows of b at a time, so that the processor has four sums to overlap. Rounding
// each square keeps a compiler from fusing it with the sum, which WASM cannot do.
func halfSquares(a, b, out sdk.Dense) {
	last := b.Len() - 1
	for i := range a.Len() {
		p, row := a.Row(i), out.Row(i)
		for j := 0; j <= last; j += 4 {
			q0, q1 := b.Row(j)[:len(p)], b.Row(min(j+1, last))[:len(p)]
			q2, q3 := b.Row(min(j+2, last))[:len(p)], b.Row(min(j+3, last))[:len(p)]
			var s0, s1, s2, s3 float32
			for k, v := range p {
				d0, d1, d2, d3 := v-q0[k], v-q1[k], v-q2[k], v-q3[k]
				s0, s1, s2, s3 = s0+float32(d0*d0), s1+float32(d1*d1), s2+float32(d2*d2), s3+float32(d3*d3)
			}
			copy(row[j:], []float32{s0 / 2, s1 / 2, s2 / 2, s3 / 2})
		}
	}
}

// jensenShannon is the Jensen-Shannon distance, √(H(m) − ½H(p) − ½H(q)), where
// m = ½(p + q) and H is the entropy in bits. See Endres and Schindelin (2003),
// "A New Metric for Probability Distributions".
type jensenShannon struct{}

func (jensenShannon) Distances(a, b, out sdk.Dense) error {
	ofB := make([]float64, b.Len())
	for j := range ofB {
		ofB[j] = entropyOfMean(b.Row(j), b.Row(j))
	}
	for i := range a.Len() {
		p, row := a.Row(i), out.Row(i)
		ofP := entropyOfMean(p, p)
		for j := range row {
			divergence := entropyOfMean(p, b.Row(j)) - (ofP+ofB[j])/2
			row[j] = float32(math.Sqrt(max(0, divergence)))
		}
	}
	return nil
}

func entropyOfMean(p, q []float32) float64 {
	var sum float64
	for k, v := range p {
		if m := (float64(v) + float64(q[k])) / 2; m > 0 {
			sum -= m * math.Log(m)
		}
	}
	return sum / math.Ln2
}
