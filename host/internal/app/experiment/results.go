package experiment

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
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
	Units int    `json:"units"`
	Unit  string `json:"unit"`
	// Coverage is the share of the gold that is scored, or 0 for a task that scores it all.
	Coverage float64       `json:"coverage,omitempty"`
	Measures []MeasureName `json:"measures"`
	// Rows are those of the table, and Variants all that were run.
	Rows     []Row            `json:"rows"`
	Variants []*VariantResult `json:"variants"`
}

// MeasureName names a column of the table.
type MeasureName struct {
	Name          string `json:"name"`
	LowerIsBetter bool   `json:"lower_is_better,omitempty"`
	// Unsuited marks a measure that does not suit the data set, so that only the metrics' files have it.
	Unsuited bool `json:"unsuited,omitempty"`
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
	// ByTie stands in for ByGuard where several variants share the guard's best score. The row is their mean.
	ByTie Chooser = "tie"
)

// Effect says how far the strategies of a system took effect. It is empty if they all did.
type Effect struct {
	// NotInEffect has a clause for each finding, such as "the guard dropped the advice of coral".
	NotInEffect []string `json:"not_in_effect,omitempty"`
	// Unguarded has the value of each measure with the guard off, if it dropped any advice.
	Unguarded []float64 `json:"unguarded,omitempty"`
}

// Row is a system, or one of its variants, with an estimate for each measure.
type Row struct {
	System   string  `json:"system"`
	Variant  Variant `json:"variant,omitempty"`
	ChosenBy Chooser `json:"chosen_by,omitempty"`
	// Tied lists the variants of a row that is chosen ByTie.
	Tied      []Variant         `json:"tied,omitempty"`
	Estimates []metric.Estimate `json:"estimates"`
	Effect

	of *VariantResult
}

// VariantResult is one variant's figures, as means over its trials, one for each seed.
type VariantResult struct {
	System  string    `json:"system"`
	Variant Variant   `json:"variant,omitempty"`
	Guard   *float64  `json:"guard,omitempty"`
	Plugins []Plugin  `json:"plugins,omitempty"`
	Values  []float64 `json:"values"`
	Effect
	Trials []TrialResult `json:"trials"`

	scored []scoredTrial
}

// TrialResult is the figures of one trial, by measure.
type TrialResult struct {
	Seed   uint64    `json:"seed"`
	Folder string    `json:"folder"`
	Guard  *float64  `json:"guard,omitempty"`
	Values []float64 `json:"values"`
	Effect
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
		d.markUnchanged(results.Baseline)
		for _, system := range e.Systems {
			d.Rows = append(d.Rows, d.rowsOf(system.Name)...)
		}
		if err := d.estimate(ctx, results.Baseline, metric.Bootstrap{Resamples: e.Resamples, Confidence: e.Confidence, Seed: config.Section[config.Common](p.config).Seed}); err != nil {
			return nil, fmt.Errorf("%s: %w", d.Name, err)
		}
		results.Data = append(results.Data, d)
	}
	return results, nil
}

// suited returns the positions of the measures that the tables show. The first is the main one.
func (d DataResults) suited() (positions []int) {
	for m, measure := range d.Measures {
		if !measure.Unsuited {
			positions = append(positions, m)
		}
	}
	return positions
}

func (d DataResults) variantsOf(system string) []*VariantResult {
	return slices.DeleteFunc(slices.Clone(d.Variants), func(v *VariantResult) bool { return v.System != system })
}

// rowsOf returns the guard's and the oracle's choice from a system's sweep or, without a guard, all its variants.
func (d DataResults) rowsOf(system string) (rows []Row) {
	variants := d.variantsOf(system)
	rowOf := func(v *VariantResult, by Chooser) Row {
		return Row{System: system, Variant: v.Variant, ChosenBy: by, Effect: v.Effect, of: v}
	}
	if variants[0].Guard == nil {
		for _, v := range variants {
			rows = append(rows, rowOf(v, ""))
		}
		return rows
	}
	tied := best(variants, func(v *VariantResult) float64 { return *v.Guard })
	guard := rowOf(tied[0], ByGuard)
	if len(tied) > 1 {
		// Taking the first would let the order of the sweep choose. The mean is what a random pick gives.
		guard = rowOf(pool(tied), ByTie)
		for _, v := range tied {
			guard.Tied = append(guard.Tied, v.Variant)
		}
	}
	if d.Measures == nil {
		return []Row{guard}
	}
	m := d.suited()[0]
	oracle := best(variants, func(v *VariantResult) float64 { return d.Measures[m].gain(v.Values[m]) })[0]
	return []Row{guard, rowOf(oracle, ByOracle)}
}

// best returns the variants that share the highest score.
func best(variants []*VariantResult, score func(*VariantResult) float64) []*VariantResult {
	top := slices.MaxFunc(variants, func(a, b *VariantResult) int { return cmp.Compare(score(a), score(b)) })
	return slices.DeleteFunc(slices.Clone(variants), func(v *VariantResult) bool { return cmp.Less(score(v), score(top)) })
}

// markUnchanged notes the variants of other systems whose predictions are the baseline's, byte for byte.
func (d DataResults) markUnchanged(baseline string) {
	same := func(a, b scoredTrial) bool { return a.hash != "" && a.hash == b.hash }
	base := d.rowsOf(baseline)[0].of
	for _, v := range d.Variants {
		if v.System != baseline && slices.EqualFunc(v.scored, base.scored, same) {
			v.NotInEffect = append(v.NotInEffect, sameAsBaseline)
		}
	}
}

const sameAsBaseline = "its predictions equal the baseline's"

// estimate compares every row with the first one of the baseline.
func (d *DataResults) estimate(ctx context.Context, baseline string, bootstrap metric.Bootstrap) error {
	if d.Measures == nil {
		return nil
	}
	systems := make([]metric.Runs, len(d.Rows))
	for i, row := range d.Rows {
		systems[i] = row.of.runs()
	}
	estimates, err := bootstrap.Compare(ctx, systems, d.rowOf(baseline))
	for i := range estimates {
		d.Rows[i].Estimates = estimates[i]
	}
	return err
}

// rowOf returns the position of a system's first row.
func (d DataResults) rowOf(system string) int {
	return slices.IndexFunc(d.Rows, func(r Row) bool { return r.System == system })
}

// choice describes the row's variant and what chose it.
func (r Row) choice() string {
	switch r.ChosenBy {
	case "":
		return r.Variant.String()
	case ByTie:
		return fmt.Sprintf("guard: no choice, mean of %d", len(r.Tied))
	}
	return fmt.Sprintf("%s: %s", r.ChosenBy, r.Variant)
}

// name tells the row from all others of its data set.
func (r Row) name() string {
	if r.choice() == "" {
		return r.System + r.mark()
	}
	return fmt.Sprintf("%s%s (%s)", r.System, r.mark(), r.choice())
}

// mark returns what follows the name and the figures of a system whose strategies did not all take effect.
func (e Effect) mark() string {
	if e.NotInEffect == nil {
		return ""
	}
	return notInEffectMark
}
