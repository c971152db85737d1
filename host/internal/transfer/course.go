package transfer

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/cache"
	"github.com/postil/postil/host/internal/phrase"
	"github.com/postil/postil/host/internal/window"
	"github.com/postil/postil/host/internal/work"
)

// course is the fitting of one head.
type course struct {
	*fitter
	plan
	head    *head
	scorers []*scorer
	// taught and open hold a sheet for each lesson of the source and of the target.
	taught, open []sheet
	trials []trial
	rowScale     []float32 // the weighting's factor for each column of a row, if any
}

// fitHead returns the course of a head and its last stance. With tried, it runs
// trials even if nothing in the course needs them.
func (f *fitter) fitHead(ctx context.Context, p plan, tried bool) (*course, *stance, error) {
	c := &course{fitter: f, plan: p, head: &head{traits: traits{Kind: p.kind}}, scorers: f.model.scorers(ctx)}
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

// prepare gives the course its sheets, as far as their plain windows.
func (c *course) prepare(ctx context.Context) error {
	withTarget := c.strategies.cutTarget(c.cfg, c.kind)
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

// cutSheets holds a sheet for each lesson, as far as its plain windows.
type cutSheets struct {
	columns *window.Columns
	sheets  []sheet
}

// cutAll cuts the windows of the source and, if asked, the target, and numbers their columns.
func (c *course) cutAll(ctx context.Context, withTarget bool) (cutSheets, error) {
	cut := cutSheets{window.NewColumns(), make([]sheet, len(c.source))}
	if withTarget {
		cut.sheets = make([]sheet, len(c.source)+len(c.target))
	}
	progress := work.Start(ctx, "cutting windows", len(cut.sheets))
	defer progress.Done()
	// Columns are numbered in one pass, in order, so a block of documents is cut at a time.
	const block = 1 << 18 // words
	var features []window.Features
	for lo, hi := 0, 0; lo < len(cut.sheets); lo = hi {
		for words := 0; hi < len(cut.sheets) && words < block; hi++ {
			words += len(c.lesson(hi).Words) + 1
		}
		features = append(features, make([]window.Features, max(0, hi-lo-len(features)))...)
		sheets := cut.sheets[lo:hi]
		err := work.For(ctx, len(sheets), func(worker, i int) error {
			sheets[i] = c.sheetOf(c.lesson(lo + i))
			return c.scorers[worker].cutter.Cut(&features[i], sheets[i].doc, sheets[i].places)
		})
		if err != nil {
			return cut, err
		}
		for i := range sheets {
			cut.columns.Learn(features[i].All)
		}
		err = work.For(ctx, len(sheets), func(worker, i int) error {
			sheets[i].plain, features[i] = cut.columns.Sum(features[i], &c.scorers[worker].sums), window.Features{}
			return nil
		})
		if err != nil {
			return cut, err
		}
		progress.Add(len(sheets))
	}
	if c.cfg.Columns.IDF {
		counted := cut.sheets
		if !c.cfg.Columns.TargetIDF {
			counted = counted[:len(c.source)]
		}
		cut.columns.CountRarity(plainWindows(counted))
	}
	return cut, work.For(ctx, len(cut.sheets), func(_, i int) error {
		cut.sheets[i].plain.Width = cut.columns.Len()
		cut.columns.Weigh(cut.sheets[i].plain)
		return nil
	})
}

// lesson returns lesson i, counting through the source and then the target.
func (s *study) lesson(i int) *lesson {
	if i < len(s.source) {
		return &s.source[i]
	}
	return &s.target[i-len(s.source)]
}

// sheetOf returns the places that the head learns from in a lesson.
func (c *course) sheetOf(l *lesson) sheet {
	switch {
	case l.origin == fromTarget && c.kind == givenPlaces:
		return sheet{doc: l.Document, places: markedSheet(l.Document, l.marks).places}
	case l.origin == fromTarget:
		return c.head.openSheet(l.Document, c.cfg.Windows)
	case c.kind == sentences && l.origin != fromLabels:
		s := c.head.openSheet(l.Document, c.cfg.Windows)
		s.label(c.marksOf(l))
		s.addHints(c.marksOf(l))
		return s
	default:
		return markedSheet(l.Document, c.marksOf(l))
	}
}

// newFinder learns to propose phrases from the source lessons that are chosen.
func (c *course) newFinder(chosen func(lesson int) bool) *phrase.Finder {
	var texts []phrase.Text
	for i := range c.source {
		if l := &c.source[i]; c.weights[i] > 0 && chosen(i) {
			t := phrase.Text{Doc: l.Document, Weight: c.weights[i], Listed: l.origin == fromLabels}
			for _, m := range c.marksOf(l) {
				t.Phrases = append(t.Phrases, m.Run)
			}
			t.Phrases = slices.Compact(t.Phrases)
			texts = append(texts, t)
		}
	}
	return phrase.NewFinder(texts, c.cfg.Seed)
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
		sheets[i].plain = withOwnValues(sheets[i].plain)
		scaleColumns(sheets[i].plain, factors)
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
