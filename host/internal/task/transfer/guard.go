package transfer

import (
	"context"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
)

const (
	// sourceSlack is how far the held-out score may fall, beyond its standard error.
	sourceSlack = 0.01
	// leastKept is the share of its expected score that the target must keep.
	leastKept = 0.95
)

// guard tells advice that would harm, without the target's labels. It sets each
// adapted head against the head before any adaptation, in two tests:
//
//   - On the target it may change doubtful answers, but few sure ones: by the first
//     head's calibrated probabilities, its expected score must stay about the same.
//   - If it weighs the source or adds columns, it must label held-out source
//     documents about as well, counting most those that read like the target.
type guard struct {
	*course
	first *stance
}

// check reports whether a stance would harm, with the figures that say so.
func (g guard) check(ctx context.Context, next *stance) (harm bool, evidence []any, err error) {
	if !g.cfg.Guard.Enabled {
		return false, nil, nil
	}
	kept := g.expected(next) / g.expected(g.first)
	if evidence = []any{"kept", round(float32(kept))}; kept < leastKept || !recastsSource(next.advice[len(next.advice)-1]) || len(g.trials) == 0 {
		return kept < leastKept, evidence, nil
	}
	before, err := g.heldOut(ctx, g.first)
	if err != nil {
		return false, nil, err
	}
	after, err := g.heldOut(ctx, next)
	noise := math.Sqrt(before * (1 - before) / float64(max(1, g.trials[0].due)))
	return after < before-sourceSlack-noise, append(evidence, "held_out", round(float32(after)), "before", round(float32(before))), err
}

// agreement sums up picks as F1 does.
type agreement struct{ right, picked, due float64 }

func (a agreement) f1() float64 { return (2*a.right + 1e-9) / (a.picked + a.due + 1e-9) }

// expected returns the F1 of a stance on the target, if the first one's probabilities are true.
func (g guard) expected(st *stance) float64 {
	var a agreement
	for i := range st.open {
		believed := g.first.open[i].odds
		for _, p := range st.head.pick(&st.open[i], st.head.Threshold) {
			a.picked++
			if j := slices.IndexFunc(believed[p.place], func(o sparse.Hit) bool { return o.Row == p.Row }); j >= 0 {
				a.right += float64(believed[p.place][j].Score)
			}
		}
		for _, odds := range believed {
			for _, o := range odds {
				a.due += float64(o.Score)
			}
		}
	}
	return a.f1()
}

// heldOut returns the score of a stance's advice on the first trial's documents:
// PPV@1 where every place has a label, and F1 elsewhere. Biases are left out, since
// they are meant for the target, and so are target labels, since they come from a
// head that has seen those documents.
func (c *course) heldOut(ctx context.Context, st *stance) (score float64, err error) {
	t := c.trials[0]
	h, sheets := t.head, t.sheets
	if slices.ContainsFunc(st.advice, recastsSource) {
		if h, err = c.rebuilt(ctx, st.head, c.weighted(st, func(i int) bool { return !t.held(i) })); err != nil {
			return 0, err
		}
		h.support, h.bias, sheets = t.head.support, nil, slices.Clone(sheets)
		err = c.each(ctx, sheets, func(sc *scorer, s *sheet) error {
			if err := sc.transform(h, s); err != nil {
				return err
			}
			return sc.score(h, s)
		})
	}
	var a agreement
	likeness := c.likeness(t.lessons)
	for i := range sheets {
		s := &sheets[i]
		for _, p := range h.pick(s, c.head.Threshold) {
			a.picked += likeness[i]
			if truth, _ := s.truth.Row(p.place); slices.Contains(truth, p.Row) {
				a.right += likeness[i]
			}
		}
		if c.kind.holdsBack() {
			a.due += likeness[i] * float64(len(s.truth.Columns))
		} else {
			a.due += likeness[i] * float64(len(s.places))
		}
	}
	return a.f1(), err
}

// likeness returns for some source lessons how much likelier their words are in
// the target than in the source: the geometric mean of that ratio, smoothed.
func (s *study) likeness(lessons []int) []float64 {
	source, target := s.usage(s.source, nil).Counts, s.usage(s.target, nil).Counts
	sourceSize, targetSize := 1.0, 1.0
	for term := range source {
		sourceSize, targetSize = sourceSize+float64(source[term]), targetSize+float64(target[term])
	}
	ratios := make([]float64, len(source))
	for term := range ratios {
		smoothing := 1 / min(sourceSize, targetSize)
		ratios[term] = math.Log((float64(target[term])/targetSize + smoothing) / (float64(source[term])/sourceSize + smoothing))
	}
	likeness := make([]float64, len(lessons))
	for i, lesson := range lessons {
		var sum, count float64
		for _, token := range s.source[lesson].Words {
			if form := s.words.Forms[token.Form]; !form.Stop {
				sum, count = sum+ratios[form.Term], count+1
			}
		}
		likeness[i] = math.Exp(sum / max(1, count))
	}
	return likeness
}

// GuardScore returns the score by which the guard compares models without target
// labels, from 0 to 1: how well cfg labels held-out source documents, counting
// most those that read like the target. in.Given says whether places are given.
func GuardScore(ctx context.Context, cfg *Config, in Inputs) (float64, error) {
	in.Find, in.Findings = !in.Given, true
	f, err := newFitter(ctx, cfg, in)
	if err != nil {
		return 0, err
	}
	defer f.strategies.close()
	var mean float64
	plans := f.plans(in)
	for _, p := range plans {
		c, last, err := f.fitHead(ctx, p, true)
		if err != nil || len(c.trials) == 0 {
			return 0, err
		}
		score, err := c.heldOut(ctx, last)
		if err != nil {
			return 0, err
		}
		mean += score / float64(len(plans))
	}
	return mean, nil
}
