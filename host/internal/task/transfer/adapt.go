package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/sdk"
)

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
const mostAdapted = 30_000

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
		if len(latest.Bias) > 0 && !c.cfg.Suggest.Calibrate {
			return nil, fmt.Errorf("%s: its biases would have no effect: suggest.calibrate is off", handle)
		}
		parts := describeAdvice(latest)
		facts := append([]any{"places", c.kind, "adapter", handle.Name(), "round", round + 1}, parts...)
		if len(parts) == 0 {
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

// scoreTarget scores the target's sheets under a stance's head.
func (c *course) scoreTarget(ctx context.Context, st *stance) error {
	h := *st.head
	if h.Judge == nil {
		h.Judge = &network.Residual{} // adapters are promised probabilities
	}
	return c.each(ctx, st.open, func(sc *scorer, s *sheet) error { return sc.score(&h, s) })
}
