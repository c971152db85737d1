package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/learn"
	"github.com/postil/postil/host/internal/strategy"
	"github.com/postil/postil/sdk"
)

// maxNewColumns is the most columns that one adapter may add.
const maxNewColumns = 1 << 20

// stance is a head with the advice that made it, and its windows of both corpora.
type stance struct {
	head         *head
	taught, open []sheet // the target's are scored
	advice       []sdk.Advice
}

// adapt asks each adapter in turn for advice, takes what the guard allows, and returns the last stance.
func (c *course) adapt(ctx context.Context) (*stance, error) {
	now := &stance{head: c.head, taught: c.taught, open: sample(c.open)}
	if len(c.strategies.chain(c.kind)) == 0 || !slices.ContainsFunc(now.open, func(s sheet) bool { return len(s.places) > 0 }) {
		return now, nil
	}
	err := c.each(ctx, now.open, func(sc *scorer, s *sheet) error { return sc.transform(now.head, s) })
	if err = cmp.Or(err, c.scoreTarget(ctx, now)); err != nil {
		return nil, err
	}
	columns, err := c.columnNames(ctx)
	if err != nil {
		return nil, err
	}
	g := guard{c, now}
	for _, adapter := range c.strategies.adapters {
		if now, err = c.consult(ctx, adapter, now, columns, g); err != nil {
			return nil, err
		}
		for len(columns) < now.head.rows.Width {
			columns = append(columns, fmt.Sprintf("added:%d", len(columns)-c.head.columns.Len()))
		}
	}
	return now, nil
}

// mostAdapted is about the most target windows that adapters see.
var mostAdapted = 30_000

// sample returns every sheet or, if they have many places, every second, third, and so on.
func sample(sheets []sheet) (some []sheet) {
	places := 0
	for _, s := range sheets {
		places += len(s.places)
	}
	for i := 0; i < len(sheets); i += 1 + places/mostAdapted {
		some = append(some, sheets[i])
	}
	return some
}

// consult runs the rounds of one adapter, until the guard refuses one.
func (c *course) consult(ctx context.Context, handle *strategy.Handle[sdk.Adapter], before *stance, columns []string, g guard) (*stance, error) {
	adapter, now := handle.With(ctx), before
	situation := sdk.Situation{
		Seed: c.cfg.Seed, Columns: columns, Labels: c.labels,
		Source: c.examples(before.taught, len(columns), c.weights, func(s *sheet) sdk.Matrix { return s.truth }),
		Target: c.examples(before.open, len(columns), nil, func(*sheet) sdk.Matrix { return sdk.Matrix{} }),
	}
	var advice sdk.Advice
	for round := range adapter.Rounds() {
		situation.Round, situation.Target.Labels = round, c.beliefs(now)
		latest, err := adapter.Adapt(situation)
		if err != nil {
			return nil, err
		}
		if latest.NewColumns.Width > maxNewColumns {
			return nil, fmt.Errorf("%s: it adds %d columns, and at most %d are allowed", handle, latest.NewColumns.Width, maxNewColumns)
		}
		facts := append([]any{"places", c.kind, "adapter", handle.Name(), "round", round + 1}, describeAdvice(latest)...)
		if len(describeAdvice(latest)) == 0 {
			c.note("no advice", facts...)
			continue
		}
		advice = update(advice, latest)
		next, err := c.follow(ctx, before, advice)
		if err != nil {
			return nil, err
		}
		harm, evidence, err := g.check(ctx, next)
		if err != nil {
			return nil, err
		}
		if facts = append(facts, evidence...); harm {
			c.note("the guard backed off", facts...)
			break
		}
		c.note("adapted", facts...)
		now = next
	}
	return now, nil
}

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
	if err := c.scoreTarget(ctx, next); err != nil || advice.TargetLabels.Len() == 0 || h.Judge == nil {
		return next, err
	}
	return next, c.sober(ctx, next, certainty(before.open, 0))
}

// sober shifts all log-odds until a stance is as certain of the target as given.
// Learning its own answers makes a head surer of them, but is no evidence.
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
func (c *course) weighted(st *stance, chosen func(lesson int) bool) (y syllabus) {
	first := 0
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
	labels = withOwnValues(labels)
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

// scoreTarget scores the target's sheets under a stance's head.
func (c *course) scoreTarget(ctx context.Context, st *stance) error {
	h := *st.head
	if h.Judge == nil {
		h.Judge = &learn.Judge{} // adapters are promised probabilities
	}
	return c.each(ctx, st.open, func(sc *scorer, s *sheet) error { return sc.score(&h, s) })
}

// examples returns the windows of sheets as an adapter gets them, without those of pruned lessons.
func (c *course) examples(sheets []sheet, width int, weights []float32, labelsOf func(*sheet) sdk.Matrix) (e sdk.Examples) {
	var windows, labels []sdk.Matrix
	for i := range sheets {
		if s := &sheets[i]; weights == nil || weights[i] > 0 {
			windows, labels = append(windows, s.windows), append(labels, labelsOf(s))
			e.Documents = append(e.Documents, slices.Repeat([]uint32{uint32(i)}, len(s.places))...)
		}
	}
	e.Windows, e.Labels = learn.Stack(width, windows), learn.Stack(len(c.labels), labels)
	return e
}

// beliefs returns the probabilities of the labels of each target window.
func (c *course) beliefs(st *stance) sdk.Matrix {
	parts := make([]sdk.Matrix, len(st.open))
	for i, s := range st.open {
		parts[i] = hitMatrix(s.odds, len(c.labels))
	}
	return learn.Stack(len(c.labels), parts)
}

// columnNames cuts all windows again, to learn what their columns are called.
func (c *course) columnNames(ctx context.Context) ([]string, error) {
	if !slices.ContainsFunc(c.strategies.adapters, func(a *strategy.Handle[sdk.Adapter]) bool { return a.Freeze().WASM != nil }) {
		return c.head.columns.Names(), nil // no built-in reads more than the group
	}
	noted := make([]map[uint64]string, len(c.scorers))
	for i, sc := range c.scorers {
		noted[i] = map[uint64]string{}
		sc.cutter.Names = noted[i]
		defer func() { sc.cutter.Names = nil }()
	}
	err := c.each(ctx, slices.Concat(c.taught, c.open), func(sc *scorer, s *sheet) error {
		return sc.cutter.Cut(&sc.features, s.doc, s.places)
	})
	return c.head.columns.Names(noted...), err
}
