package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task"
)

// scoredTrial is all that the comparison needs of a finished trial.
type scoredTrial struct {
	*trial
	outcome
	notes []string
	// unguarded is nil unless the guard dropped advice.
	unguarded *metric.Scores
	// hash is that of the predictions, unless they were made elsewhere.
	hash string
}

// score fills in the measures and the variants of a data set.
func (p *plan) score(ctx context.Context, d *DataResults) error {
	trials := slices.DeleteFunc(slices.Clone(p.Trials), func(t *trial) bool { return t.Data != d.Name })
	scored := make([]scoredTrial, len(trials))
	progress := work.Start(ctx, "scoring "+d.Name, len(trials))
	defer progress.Done()
	if err := work.For(ctx, len(trials), func(_, i int) (err error) {
		defer progress.Add(1)
		scored[i], err = p.readTrial(ctx, trials[i])
		if err != nil {
			return fmt.Errorf("%s: %w", trials[i], err)
		}
		return nil
	}); err != nil {
		return err
	}
	if err := p.describeMeasures(ctx, d, trials[0]); err != nil {
		return err
	}
	var v *VariantResult
	for _, t := range scored {
		if v == nil || v.System != t.System || !slices.Equal(v.Variant, t.Variant) {
			v = &VariantResult{System: t.System, Variant: t.Variant, Plugins: t.Plugins}
			d.Variants = append(d.Variants, v)
		}
		alone := VariantResult{scored: []scoredTrial{t}}
		alone.average()
		if len(alone.Values) != len(d.Measures) {
			return fmt.Errorf("%s has other measures than %s: choose some that both have in experiment.measures", t.trial, trials[0])
		}
		v.Trials = append(v.Trials, TrialResult{Seed: t.Seed, Folder: t.Folder, Guard: t.Guard, Values: alone.Values, Effect: alone.Effect})
		v.scored = append(v.scored, t)
	}
	for _, v := range d.Variants {
		v.average()
	}
	return nil
}

// readTrial scores a trial, unless that is done, and reads what else it left in its folder.
func (p *plan) readTrial(ctx context.Context, t *trial) (s scoredTrial, err error) {
	s.trial = t
	own := p.trialOf(t)
	if t.scores == nil {
		t.scores, err = p.scoreTrial(ctx, own)
	}
	if err != nil || own.External {
		return s, err
	}
	if err := files.ReadJSON(p.path(t.Folder, outcomeFile), &s.outcome); err != nil {
		return s, err
	}
	s.hash, err = files.Hash(own.Predictions)
	audited, ok := p.task.(task.Audited)
	if err != nil || !ok {
		return s, err
	}
	audit, err := audited.Audit(own)
	s.notes = audit.Notes
	if err == nil && audit.Unguarded != "" {
		own.Predictions = audit.Unguarded
		s.unguarded, err = p.scoreTrial(ctx, own)
	}
	return s, err
}

// scoreTrial returns a trial's scores on those of the config's measures that it has.
func (p *plan) scoreTrial(ctx context.Context, t task.Trial) (*metric.Scores, error) {
	all, err := p.task.Score(ctx, t)
	if err != nil || all == nil || len(all.Units) == 0 {
		return nil, err
	}
	wanted := p.settings().Measures
	if len(wanted) == 0 {
		return all, nil
	}
	picked := &metric.Scores{Unit: all.Unit, Units: all.Units}
	var names []string
	for _, m := range all.Measures {
		names = append(names, m.Name)
	}
	for _, name := range wanted {
		if i := slices.Index(names, name); i >= 0 {
			picked.Measures = append(picked.Measures, all.Measures[i])
		}
	}
	if picked.Measures == nil {
		return nil, p.config.Errorf("experiment.measures", "names none that this data set has: %s", strings.Join(names, ", "))
	}
	return picked, nil
}

// describeMeasures gives a data set the measures of one of its trials, and says which of them suit it.
func (p *plan) describeMeasures(ctx context.Context, d *DataResults, t *trial) (err error) {
	if t.scores == nil {
		return nil
	}
	var scope task.Scope
	if scoped, ok := p.task.(task.Scoped); ok {
		scope, err = scoped.Scope(ctx, p.trialOf(t))
	}
	d.Units, d.Unit, d.Coverage = len(t.scores.Units), t.scores.Unit, scope.Coverage
	narrowed := scope.Measures != nil && len(p.settings().Measures) == 0
	for _, m := range t.scores.Measures {
		d.Measures = append(d.Measures, MeasureName{m.Name, m.LowerIsBetter, narrowed && !slices.Contains(scope.Measures, m.Name)})
	}
	return err
}

// runs returns the scores of the variant's trials. There are none without gold.
func (v *VariantResult) runs() (runs metric.Runs) {
	for _, t := range v.scored {
		if t.scores != nil {
			runs = append(runs, t.scores)
		}
	}
	return runs
}

// average sets a variant's figures to the means of its trials', and gathers their notes.
func (v *VariantResult) average() {
	var guard float64
	var unguarded metric.Runs
	for _, t := range v.scored {
		guard += *cmp.Or(t.Guard, new(0.0)) / float64(len(v.scored))
		unguarded = append(unguarded, cmp.Or(t.unguarded, t.scores))
		for _, note := range t.notes {
			if !slices.Contains(v.NotInEffect, note) {
				v.NotInEffect = append(v.NotInEffect, note)
			}
		}
	}
	if v.scored[0].Guarded {
		v.Guard = &guard
	}
	if runs := v.runs(); runs != nil {
		v.Values = runs.Values()
		if !slices.Equal(runs, unguarded) {
			v.Unguarded = unguarded.Values()
		}
	}
}

// pool returns the mean of several variants.
func pool(variants []*VariantResult) *VariantResult {
	pooled := &VariantResult{System: variants[0].System}
	unchanged := true
	for _, v := range variants {
		pooled.scored = append(pooled.scored, v.scored...)
		unchanged = unchanged && slices.Contains(v.NotInEffect, sameAsBaseline)
	}
	pooled.average()
	if unchanged {
		pooled.NotInEffect = append(pooled.NotInEffect, sameAsBaseline)
	}
	return pooled
}
