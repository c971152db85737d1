// Package crf is a linear-chain conditional random field that cuts a sequence into
// spans that do not overlap. Its tags are BIOES, without labels. It has no transition
// weights, only the constraint that a span begins before it goes on or ends.
package crf

import (
	"math"
	"slices"
)

// The tags that have a score. A word outside any span has the score 0.
const (
	Begin = iota
	Inside
	End
	Single
	Tags
)

// Span is the positions from Lo up to Hi.
type Span struct{ Lo, Hi int }

// Lattice holds the forward and backward sums of one sequence, as logarithms.
type Lattice struct {
	scores []float32
	// Each has an entry for every gap between positions, both edges included.
	forward, backward []states
}

// states has a sum for the paths on which a gap lies between spans, and for those on which it lies within one.
type states struct{ between, within float64 }

// Solve runs the forward-backward algorithm. scores has Tags values for each position.
func (l *Lattice) Solve(scores []float32) {
	n := len(scores) / Tags
	l.scores = scores
	l.forward = slices.Grow(l.forward[:0], n+1)[:n+1]
	l.backward = slices.Grow(l.backward[:0], n+1)[:n+1]
	l.forward[0] = states{0, math.Inf(-1)}
	l.backward[n] = states{0, math.Inf(-1)}
	for i := range n {
		from := l.forward[i]
		l.forward[i+1] = states{
			logAdd(from.between+logAdd(0, l.score(i, Single)), from.within+l.score(i, End)),
			logAdd(from.between+l.score(i, Begin), from.within+l.score(i, Inside)),
		}
	}
	for i := n - 1; i >= 0; i-- {
		to := l.backward[i+1]
		l.backward[i] = states{
			logAdd(to.between+logAdd(0, l.score(i, Single)), to.within+l.score(i, Begin)),
			logAdd(to.between+l.score(i, End), to.within+l.score(i, Inside)),
		}
	}
}

func (l *Lattice) score(position, tag int) float64 {
	return float64(l.scores[position*Tags+tag])
}

func logAdd(a, b float64) float64 {
	if a < b {
		a, b = b, a
	}
	if math.IsInf(b, -1) {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}

// Marginal returns the probability that a position has a tag.
func (l *Lattice) Marginal(position, tag int) float64 {
	before, after := l.forward[position].within, l.backward[position+1].within
	if tag == Begin || tag == Single {
		before = l.forward[position].between
	}
	if tag == End || tag == Single {
		after = l.backward[position+1].between
	}
	return math.Exp(before + l.score(position, tag) + after - l.backward[0].between)
}

// Starts returns the probability that a span starts at a position.
func (l *Lattice) Starts(position int) float64 {
	return l.Marginal(position, Begin) + l.Marginal(position, Single)
}

// Ends returns the probability that a position is the last of a span.
func (l *Lattice) Ends(position int) float64 {
	return l.Marginal(position, End) + l.Marginal(position, Single)
}

// Covered returns the probability that a position lies in a span.
func (l *Lattice) Covered(position int) float64 {
	return l.Starts(position) + l.Marginal(position, Inside) + l.Marginal(position, End)
}

// Probability returns the probability that exactly this span is one.
func (l *Lattice) Probability(span Span) float64 {
	sum := l.forward[span.Lo].between + l.backward[span.Hi].between - l.backward[0].between
	for i := span.Lo; i < span.Hi; i++ {
		sum += l.score(i, span.tag(i))
	}
	return math.Exp(sum)
}

func (s Span) tag(position int) int {
	switch {
	case s.Hi-s.Lo == 1:
		return Single
	case position == s.Lo:
		return Begin
	case position == s.Hi-1:
		return End
	default:
		return Inside
	}
}

// Likely returns, in order, the spans of up to maxLength positions whose probability reaches least.
func (l *Lattice) Likely(least float64, maxLength int) (spans []Span) {
	n := len(l.scores) / Tags
	for lo := range n {
		if l.Starts(lo) < least {
			continue
		}
		for hi := lo + 1; hi <= min(n, lo+maxLength); hi++ {
			if span := (Span{lo, hi}); l.Probability(span) >= least {
				spans = append(spans, span)
			}
		}
	}
	return spans
}

// Gradient writes the gradient of the negative log-likelihood of the gold spans, which must not overlap, by each score.
func (l *Lattice) Gradient(gradient []float32, gold []Span) {
	for i := range gradient {
		gradient[i] = float32(l.Marginal(i/Tags, i%Tags))
	}
	for _, span := range gold {
		for i := span.Lo; i < span.Hi; i++ {
			gradient[i*Tags+span.tag(i)]--
		}
	}
}
