package crf

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// segmentations calls visit with every set of spans that do not overlap, from position lo up to n.
func segmentations(lo, n int, spans []Span, visit func([]Span)) {
	if lo == n {
		visit(spans)
		return
	}
	segmentations(lo+1, n, spans, visit)
	for hi := lo + 1; hi <= n; hi++ {
		segmentations(hi, n, append(slices.Clip(spans), Span{lo, hi}), visit)
	}
}

func TestMarginalsEqualASumOverAllSegmentations(t *testing.T) {
	const n = 6
	random := rand.New(rand.NewPCG(1, 1))
	scores := make([]float32, n*Tags)
	for i := range scores {
		scores[i] = float32(2 * random.NormFloat64())
	}
	var total float64
	ofSpan, ofTag := map[Span]float64{}, make([]float64, len(scores))
	segmentations(0, n, nil, func(spans []Span) {
		var used []int
		var sum float64
		for _, span := range spans {
			for i := span.Lo; i < span.Hi; i++ {
				used = append(used, i*Tags+span.tag(i))
				sum += float64(scores[i*Tags+span.tag(i)])
			}
		}
		total += math.Exp(sum)
		for _, span := range spans {
			ofSpan[span] += math.Exp(sum)
		}
		for _, at := range used {
			ofTag[at] += math.Exp(sum)
		}
	})
	var lattice Lattice
	lattice.Solve(scores)
	likely := lattice.Likely(0.1, n)
	for span, mass := range ofSpan {
		if got := lattice.Probability(span); math.Abs(got-mass/total) > 1e-9 || slices.Contains(likely, span) != (got >= 0.1) {
			t.Errorf("%v: got %v, want %v, among %v", span, got, mass/total, likely)
		}
	}
	gradient := make([]float32, len(scores))
	lattice.Gradient(gradient, []Span{{1, 3}})
	ofTag[1*Tags+Begin] -= total
	ofTag[2*Tags+End] -= total
	for i, got := range gradient {
		if math.Abs(float64(got)-ofTag[i]/total) > 1e-6 {
			t.Errorf("the gradient by score %d is %v, want %v", i, got, ofTag[i]/total)
		}
	}
}
