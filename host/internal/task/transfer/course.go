package transfer

import (
	"context"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// course is the fitting of one head.
type course struct {
	*fitter
	plan
	head    *head
	scorers []*scorer
	// taught and open hold a sheet for each lesson of the source and of the target.
	taught, open []sheet
	trials       []trial
	rowScale     []float32 // the weighting's factor for each column of a row, if any
}

// fitHead returns the course of a head and its last stance. With tried, it runs
// trials even if nothing in the course needs them.
func (f *fitter) fitHead(ctx context.Context, p plan, tried bool) (*course, *stance, error) {
	c := &course{fitter: f, plan: p, head: &head{traits: traits{Kind: p.kind}}, scorers: f.model.scorers(ctx)}
	if c.head.Floor = -math.MaxFloat32; p.kind == sentences && f.cfg.Training.Enabled && !f.rescores(ctx) {
		c.head.Floor = hopeless
	}
	tried = tried || f.cfg.Suggest.Calibrate || f.cfg.Guard.Enabled && len(f.strategies.chain(p.kind)) > 0
	err := c.prepare(ctx)
	if err == nil {
		err = c.build(ctx, tried)
	}
	if err == nil && tried {
		err = c.holdOut(ctx)
	}
	if err == nil && f.cfg.Suggest.Calibrate {
		err = c.calibrate(ctx)
	}
	if err != nil {
		return nil, nil, err
	}
	facts := []any{"places", c.kind, "columns", c.head.columns.Len() - int(window.Unknown), "entries", len(c.head.rows.Values)}
	if c.head.Threshold > 0 {
		facts = append(facts, "threshold", round(c.head.Threshold))
	}
	c.note("fitted", facts...)
	last, err := c.adapt(ctx)
	return c, last, err
}

// hopeless is a trained score that no judge would lift over a threshold. Most sentences have none better.
const hopeless = 0.2

func (f *fitter) rescores(ctx context.Context) bool {
	_, ok := f.strategies.similarity.With(ctx).(sdk.Rescorer)
	return ok
}

// prepare gives the course its sheets, as far as their plain windows.
func (c *course) prepare(ctx context.Context) error {
	withTarget := len(c.strategies.chain(c.kind)) > 0
	key := cache.NewKey("windows", c.key, c.kind, c.takes, withTarget, c.cfg.Windows, c.cfg.Columns, c.strategies.influence.Key())
	if c.kind == phrases {
		c.head.finder, key = c.newFinder(everyLesson), key.With(c.weights, c.cfg.Seed)
	}
	cut, err := cache.Get(ctx, key, func() (cutSheets, error) { return c.cutAll(ctx, withTarget) })
	if err != nil {
		return err
	}
	sheets := slices.Clone(cut.sheets)
	c.head.columns, c.taught, c.open = cut.columns, sheets[:len(c.source)], sheets[len(c.source):]
	c.weighColumns(sheets)
	c.observe()
	return nil
}

// weighColumns gives the words' weights to their columns. The published method
// weighs the rows. Training would undo that, so there the windows are weighed.
func (c *course) weighColumns(sheets []sheet) {
	if c.wordWeights == nil {
		return
	}
	factors := slices.Repeat([]float32{1}, c.head.columns.Len())
	for term, weight := range c.wordWeights {
		for _, group := range []window.Group{window.Word, window.Context} {
			if column, ok := c.head.columns.OfTerm(group, c.words.Terms[term]); ok {
				factors[column] = weight
			}
		}
	}
	if !c.cfg.Training.Enabled {
		c.rowScale = factors
		return
	}
	c.head.scale = factors
	for i := range sheets {
		sheets[i].plain = sparse.WithOwnValues(sheets[i].plain)
		sparse.ScaleColumns(sheets[i].plain, factors)
	}
}

// observe notes whether people often gave one place several labels, and let places overlap.
func (c *course) observe() {
	const often = 0.05
	var places, several, nested float64
	for _, s := range c.taught {
		end := 0
		for i, place := range s.places {
			labels, _ := s.truth.Row(i)
			if len(labels) > 0 {
				places++
			}
			if len(labels) > 1 {
				several++
			}
			if place.Start < end {
				nested++
			}
			end = max(end, place.End)
		}
	}
	c.head.Several, c.head.Nested = c.kind == sentences || several > often*places, nested > often*places
}

// each calls do for every sheet, on all threads.
func (c *course) each(ctx context.Context, sheets []sheet, do func(*scorer, *sheet) error) error {
	return work.For(ctx, len(sheets), func(worker, i int) error { return do(c.scorers[worker], &sheets[i]) })
}
