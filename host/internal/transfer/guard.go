package transfer

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/config"
	"github.com/postil/postil/sdk"
)

type guard struct {
	*course
	scores map[*stance]float64
}

func (c *course) newGuard(*stance) *guard { return &guard{c, map[*stance]float64{}} }

func (g *guard) check(ctx context.Context, now, next *stance) (harm bool, evidence []any, err error) {
	if !g.cfg.Guard.Enabled {
		return false, nil, nil
	}
	for _, st := range []*stance{now, next} {
		if _, ok := g.scores[st]; !ok {
			if g.scores[st], err = g.reverse(ctx, st); err != nil {
				return false, nil, err
			}
		}
	}
	return g.scores[next] < g.scores[now], []any{"before", round(float32(g.scores[now])), "after", round(float32(g.scores[next]))}, nil
}

// reverse trains on the target as a stance labels it, and returns the share of
// the source's annotated places whose best label is then right.
func (c *course) reverse(ctx context.Context, st *stance) (float64, error) {
	var y syllabus
	for i := range st.open {
		s := &st.open[i]
		labels := make([][]uint32, len(s.places))
		threshold := float32(0)
		if c.kind.holdsBack() {
			threshold = st.head.Threshold
		}
		for _, p := range st.head.pick(s, threshold) {
			labels[p.place] = append(labels[p.place], p.Row)
		}
		var truth sdk.Matrix
		for _, row := range labels {
			slices.Sort(row)
			truth.Append(row, slices.Repeat([]float32{1}, len(row)))
		}
		y.add(s, truth, func(place int) float32 {
			if len(labels[place]) == 0 && c.kind != sentences {
				return 0
			}
			return 1
		})
	}
	h, err := c.rebuilt(ctx, st.head, y)
	if err != nil {
		return 0, err
	}
	h.Judge = nil
	sheets := slices.Clone(st.taught)
	if err := c.each(ctx, sheets, func(sc *scorer, s *sheet) error { return sc.score(h, s) }); err != nil {
		return 0, err
	}
	var right, all float64
	for _, s := range sheets {
		for i, hits := range s.hits {
			if truth, _ := s.truth.Row(i); len(truth) > 0 {
				if all++; len(hits) > 0 && slices.Contains(truth, hits[0].Row) {
					right++
				}
			}
		}
	}
	return right / max(1, all), nil
}

// Reverse returns the score by which the guard compares models without target
// labels, from 0 to 1: a model is trained on the target as cfg labels it, and
// tested on the source's annotations. in.Given says whether places are given.
func Reverse(ctx context.Context, cfg *config.Config, in Inputs) (float64, error) {
	f, err := newFitter(ctx, cfg, in, true)
	if err != nil {
		return 0, err
	}
	defer f.model.Close()
	defer f.strategies.closeFitting()
	in.Find = !in.Given
	var sum float64
	plans := f.plans(in)
	for _, p := range plans {
		c, err := f.beginCourse(ctx, p, true)
		if err == nil {
			err = c.finish(ctx)
		}
		if err != nil {
			return 0, err
		}
		st := &stance{head: c.head, taught: c.taught, open: c.open}
		for _, sheets := range [][]sheet{st.taught, st.open} {
			if err == nil {
				err = c.each(ctx, sheets, func(sc *scorer, s *sheet) error { return sc.transform(c.head, s) })
			}
		}
		if err == nil {
			err = c.each(ctx, st.open, func(sc *scorer, s *sheet) error { return sc.score(c.head, s) })
		}
		if err != nil {
			return 0, err
		}
		score, err := c.reverse(ctx, st)
		if err != nil {
			return 0, err
		}
		sum += score
	}
	return sum / float64(len(plans)), nil
}
