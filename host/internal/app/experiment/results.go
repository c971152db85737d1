package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

// Results is the outcome of an experiment. It is kept as metrics.json.
type Results struct {
	Format     int           `json:"format"`
	Task       string        `json:"task"`
	Baseline   string        `json:"baseline"`
	Confidence float64       `json:"confidence"`
	Resamples  int           `json:"resamples"`
	Data       []DataResults `json:"data"`
	// Report is the path of report.html, in the run folder.
	Report string `json:"-"`
}

// DataResults compares the systems on one data set. Without gold it has no measures.
type DataResults struct {
	Name string `json:"name"`
	// Units is the number of what was resampled, and Unit its name.
	Units    int           `json:"units"`
	Unit     string        `json:"unit"`
	Measures []MeasureName `json:"measures"`
	// Rows are those of the table, and Variants all that were run.
	Rows     []Row            `json:"rows"`
	Variants []*VariantResult `json:"variants"`
}

// MeasureName names a column of the table.
type MeasureName struct {
	Name          string `json:"name"`
	LowerIsBetter bool   `json:"lower_is_better,omitempty"`
}

// gain returns x with the sign that makes more better.
func (m MeasureName) gain(x float64) float64 {
	if m.LowerIsBetter {
		return -x
	}
	return x
}

// Chooser says what picked a row from a sweep.
type Chooser string

// The choosers.
const (
	ByGuard  Chooser = "guard"  // the best by the guard, which reads no gold
	ByOracle Chooser = "oracle" // the best on the gold
)

// Row is a system, or one of its variants, with an estimate for each measure.
type Row struct {
	System    string            `json:"system"`
	Variant   Variant           `json:"variant,omitempty"`
	ChosenBy  Chooser           `json:"chosen_by,omitempty"`
	Estimates []metric.Estimate `json:"estimates"`

	of *VariantResult
}

// VariantResult is one variant's figures, as means over its trials, one for each seed.
type VariantResult struct {
	System  string        `json:"system"`
	Variant Variant       `json:"variant,omitempty"`
	Guard   *float64      `json:"guard,omitempty"`
	Values  []float64     `json:"values"`
	Trials  []TrialResult `json:"trials"`

	first *trial
	runs  metric.Runs
}

// TrialResult is the figures of one trial, by measure.
type TrialResult struct {
	Seed   uint64    `json:"seed"`
	Folder string    `json:"folder"`
	Guard  *float64  `json:"guard,omitempty"`
	Values []float64 `json:"values"`
}

func (p *plan) compare(ctx context.Context) (*Results, error) {
	e := p.settings()
	results := &Results{
		Format: layoutVersion, Task: e.Task, Baseline: cmp.Or(e.Baseline, e.Systems[0].Name),
		Confidence: e.Confidence, Resamples: e.Resamples, Report: p.path(reportFile),
	}
	for _, data := range e.Data {
		d := DataResults{Name: data.Name}
		if err := p.score(ctx, &d); err != nil {
			return nil, err
		}
		for _, system := range e.Systems {
			d.Rows = append(d.Rows, d.rowsOf(system)...)
		}
		if err := d.estimate(ctx, results.Baseline, metric.Bootstrap{Resamples: e.Resamples, Confidence: e.Confidence, Seed: config.Section[config.Common](p.config).Seed}); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
		results.Data = append(results.Data, d)
	}
	return results, nil
}

// score fills in the measures and the variants of a data set.
func (p *plan) score(ctx context.Context, d *DataResults) error {
	trials := slices.DeleteFunc(slices.Clone(p.Trials), func(t *trial) bool { return t.Data != d.Name })
	scores, outcomes := make([]*metric.Scores, len(trials)), make([]outcome, len(trials))
	progress := work.Start(ctx, "scoring "+d.Name, len(trials))
	defer progress.Done()
	if err := work.For(ctx, len(trials), func(_, i int) (err error) {
		defer progress.Add(1)
		scores[i], err = p.scoreTrial(ctx, trials[i])
		if err != nil {
			return fmt.Errorf("%s: %w", trials[i], err)
		}
		if !trials[i].Guarded {
			return nil
		}
		return files.ReadJSON(p.path(trials[i].Folder, outcomeFile), &outcomes[i])
	}); err != nil {
		return err
	}
	if s := scores[0]; s != nil {
		d.Units, d.Unit = len(s.Units), s.Unit
		for _, m := range s.Measures {
			d.Measures = append(d.Measures, MeasureName{m.Name, m.LowerIsBetter})
		}
	}
	var v *VariantResult
	for i, t := range trials {
		if v == nil || v.System != t.System || !slices.Equal(v.Variant, t.Variant) {
			v = &VariantResult{System: t.System, Variant: t.Variant, first: t}
			d.Variants = append(d.Variants, v)
		}
		result := TrialResult{Seed: t.Seed, Folder: t.Folder, Guard: outcomes[i].Guard}
		if scores[i] != nil {
			result.Values, v.runs = metric.Runs{scores[i]}.Values(), append(v.runs, scores[i])
		}
		if len(result.Values) != len(d.Measures) {
			return fmt.Errorf("%s has other measures than %s: choose some that both have in experiment.measures", t, trials[0])
		}
		v.Trials = append(v.Trials, result)
	}
	for _, v := range d.Variants {
		v.average()
	}
	return nil
}

func (v *VariantResult) average() {
	if v.runs != nil {
		v.Values = v.runs.Values()
	}
	if v.first.Guarded {
		v.Guard = new(0.0)
		for _, t := range v.Trials {
			*v.Guard += *cmp.Or(t.Guard, new(0.0)) / float64(len(v.Trials))
		}
	}
}

// scoreTrial returns a trial's scores on those of the config's measures that it has.
func (p *plan) scoreTrial(ctx context.Context, t *trial) (*metric.Scores, error) {
	if t.scores != nil {
		return t.scores, nil
	}
	all, err := p.task.Score(ctx, p.trialOf(t))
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

func (d *DataResults) variantsOf(system string) []*VariantResult {
	return slices.DeleteFunc(slices.Clone(d.Variants), func(v *VariantResult) bool { return v.System != system })
}

// rowsOf returns the guard's and the oracle's choice from a system's sweep or,
// without a guard, all its variants. Of equals, the first is chosen.
func (d *DataResults) rowsOf(system System) (rows []Row) {
	variants := d.variantsOf(system.Name)
	best := func(score func(*VariantResult) float64) *VariantResult {
		return slices.MaxFunc(variants, func(a, b *VariantResult) int { return cmp.Compare(score(a), score(b)) })
	}
	add := func(v *VariantResult, by Chooser) {
		rows = append(rows, Row{System: v.System, Variant: v.Variant, ChosenBy: by, of: v})
	}
	if variants[0].Guard == nil {
		for _, v := range variants {
			add(v, "")
		}
		return rows
	}
	add(best(func(v *VariantResult) float64 { return *v.Guard }), ByGuard)
	if d.Measures != nil {
		add(best(func(v *VariantResult) float64 { return d.Measures[0].gain(v.Values[0]) }), ByOracle)
	}
	return rows
}

// estimate compares every row with the first one of the baseline.
func (d *DataResults) estimate(ctx context.Context, baseline string, bootstrap metric.Bootstrap) error {
	if d.Measures == nil {
		return nil
	}
	systems := make([]metric.Runs, len(d.Rows))
	for i, row := range d.Rows {
		systems[i] = row.of.runs
	}
	estimates, err := bootstrap.Compare(ctx, systems, d.rowOf(baseline))
	for i := range estimates {
		d.Rows[i].Estimates = estimates[i]
	}
	return err
}

// rowOf returns the position of a system's first row.
func (d *DataResults) rowOf(system string) int {
	return slices.IndexFunc(d.Rows, func(r Row) bool { return r.System == system })
}

// choice describes the row's variant and what chose it.
func (r Row) choice() string {
	if r.ChosenBy == "" {
		return r.Variant.String()
	}
	return fmt.Sprintf("%s: %s", r.ChosenBy, r.Variant)
}

// name tells the row from all others of its data set.
func (r Row) name() string {
	if r.Variant == nil {
		return r.System
	}
	return fmt.Sprintf("%s (%s)", r.System, r.choice())
}
