package transfer

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/sdk"
)

// update returns the old advice with the parts that the latest replaces.
func update(old, latest sdk.Advice) sdk.Advice {
	if len(latest.SourceWeights) > 0 {
		old.SourceWeights = latest.SourceWeights
	}
	if latest.TargetLabels.Len() > 0 {
		old.TargetLabels = latest.TargetLabels
	}
	if latest.NewColumns.Len() > 0 {
		old.NewColumns = latest.NewColumns
	}
	if len(latest.Bias) > 0 {
		old.Bias = latest.Bias
	}
	return old
}

func recastsSource(a sdk.Advice) bool { return len(a.SourceWeights)+a.NewColumns.Len() > 0 }

func describeAdvice(a sdk.Advice) (facts []any) {
	for _, part := range []struct {
		name string
		size int
	}{
		{"source_weights", len(a.SourceWeights)}, {"target_labels", len(a.TargetLabels.Values)},
		{"new_columns", a.NewColumns.Width}, {"biases", len(a.Bias)},
	} {
		if part.size > 0 {
			facts = append(facts, part.name, part.size)
		}
	}
	return facts
}

// follow returns the stance that comes of one more adapter's advice.
func (c *course) follow(ctx context.Context, before *stance, advice sdk.Advice) (next *stance, err error) {
	h := *before.head
	next = &stance{head: &h, taught: slices.Clone(before.taught), open: slices.Clone(before.open), advice: append(slices.Clip(before.advice), advice)}
	if len(advice.Bias) > 0 {
		h.bias = slices.Clone(advice.Bias)
		for label, bias := range before.head.bias {
			h.bias[label] += bias
		}
	}
	if advice.NewColumns.Len() > 0 {
		h.projections = append(slices.Clip(h.projections), advice.NewColumns)
		for _, sheets := range [][]sheet{next.taught, next.open} {
			err := c.each(ctx, sheets, func(sc *scorer, s *sheet) error {
				s.windows = sc.extend(s.windows, advice.NewColumns)
				return nil
			})
			if err != nil {
				return nil, err
			}
		}
	}
	if recastsSource(advice) || advice.TargetLabels.Len() > 0 {
		y := c.weighted(next, everyLesson)
		for _, advice := range next.advice {
			y.addTarget(next.open, advice.TargetLabels)
		}
		if next.head, err = c.rebuilt(ctx, &h, y); err != nil {
			return nil, err
		}
		next.head.support = h.support // the judge knows only what people's examples are worth
	}
	if err := c.scoreTarget(ctx, next); err != nil || advice.TargetLabels.Len() == 0 || h.Judge == nil || c.kind.holdsBack() {
		return next, err
	}
	return next, c.sober(ctx, next, certainty(before.open, 0))
}

// sober shifts all log-odds until a stance is as certain of the target as given.
// Learning its own answers makes a head surer of them, but is no evidence.
// A head that holds back is not sobered: its other answers would sink below its threshold.
func (c *course) sober(ctx context.Context, st *stance, want float64) error {
	var lo, hi float32 = -8, 0
	for range 12 {
		if middle := (lo + hi) / 2; certainty(st.open, middle) > want {
			hi = middle
		} else {
			lo = middle
		}
	}
	bias := slices.Repeat([]float32{hi}, len(c.labels))
	for label, old := range st.head.bias {
		bias[label] += old
	}
	st.head.bias = bias
	return c.each(ctx, st.open, func(sc *scorer, s *sheet) error { sc.judge(st.head, s); return nil })
}

// certainty returns the sum of each place's best probability, after a shift of its log-odds.
func certainty(sheets []sheet, shift float32) (sum float64) {
	factor := float64(exp(shift))
	for _, s := range sheets {
		for _, odds := range s.odds {
			if len(odds) > 0 {
				p := float64(odds[0].Score)
				sum += p * factor / (p*factor + 1 - p)
			}
		}
	}
	return sum
}

// weighted returns the windows of the chosen source lessons, under the weights of all of a stance's advice.
func (c *course) weighted(st *stance, chosen func(lesson int) bool) syllabus {
	y, first := newSyllabus(st.taught, chosen), 0
	for i := range st.taught {
		s := &st.taught[i]
		if c.weights[i] == 0 {
			continue
		}
		if chosen(i) {
			y.add(s, s.truth, func(place int) float32 {
				weight := c.weights[i]
				for _, advice := range st.advice {
					if len(advice.SourceWeights) > 0 {
						weight *= advice.SourceWeights[first+place]
					}
				}
				return weight
			})
		}
		first += len(s.places)
	}
	return y
}

// addTarget appends the target's windows that have labels, each with the weight of its strongest.
func (y *syllabus) addTarget(open []sheet, labels sdk.Matrix) {
	if labels.Len() == 0 {
		return
	}
	labels = sparse.WithOwnValues(labels)
	for i := range open {
		part := labels
		part.Offsets = labels.Offsets[:len(open[i].places)+1]
		y.add(&open[i], part, func(place int) (weight float32) {
			_, strengths := part.Row(place)
			for _, strength := range strengths {
				weight = max(weight, strength)
			}
			for j := 0; weight > 0 && j < len(strengths); j++ {
				strengths[j] /= weight
			}
			return weight
		})
		labels.Offsets = labels.Offsets[len(open[i].places):]
	}
}
