package metric

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/postil/postil/host/internal/platform/work"
)

// Runs is the scores of one system under each seed. Its figure is their mean.
type Runs []*Scores

// Values returns the figure of each measure.
func (r Runs) Values() []float64 { return r.values(func(int) float64 { return 1 }) }

func (r Runs) values(weight func(unit int) float64) []float64 {
	values := make([]float64, len(r[0].Measures))
	for _, run := range r {
		sums := run.weightedSums(weight)
		for m, measure := range run.Measures {
			values[m] += measure.Of(sums)
		}
	}
	for m := range values {
		values[m] /= float64(len(r))
	}
	return values
}

// Interval is a confidence interval.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Estimate is one system's figure on one measure.
type Estimate struct {
	Measure  string   `json:"measure"`
	Value    float64  `json:"value"`
	Interval Interval `json:"interval"`
	// Versus compares it with the baseline's, and is nil for the baseline.
	Versus *Difference `json:"versus_baseline,omitempty"`
}

// Difference is a system's figure less the baseline's.
type Difference struct {
	Value    float64  `json:"difference"`
	Interval Interval `json:"interval"`
	P        float64  `json:"p"`
	// Holm is P corrected for the number of systems that were compared on this measure.
	Holm float64 `json:"p_holm"`
}

// Bootstrap is a paired percentile bootstrap over units (Efron and Tibshirani, 1993).
type Bootstrap struct {
	Resamples  int
	Confidence float64 // such as 0.95
	Seed       uint64
}

// Compare returns an estimate for each system and measure. Each resample draws
// as many units as there are, with replacement, and the same for all systems.
// With B resamples of a difference d, the two-sided p-value is
//
//	min(1, 2 (1 + min(#{d ≤ 0}, #{d ≥ 0})) / (B + 1)).
//
// All systems must have the same measures and at least one unit.
func (b Bootstrap) Compare(ctx context.Context, systems []Runs, baseline int) ([][]Estimate, error) {
	first := systems[baseline][0]
	for _, run := range slices.Concat(systems...) {
		if len(run.Units) != len(first.Units) || len(run.Measures) != len(first.Measures) {
			return nil, errors.New("the systems were not scored on the same units and measures, so they cannot be paired")
		}
	}
	draws, err := b.resample(ctx, systems, len(first.Units))
	if err != nil {
		return nil, err
	}
	estimates := make([][]Estimate, len(systems))
	base := systems[baseline].Values()
	for s, system := range systems {
		for m, value := range system.Values() {
			own, differences := make([]float64, b.Resamples), make([]float64, b.Resamples)
			for r, draw := range draws {
				own[r], differences[r] = draw[s][m], draw[s][m]-draw[baseline][m]
			}
			estimate := Estimate{Measure: first.Measures[m].Name, Value: value, Interval: percentiles(own, b.Confidence)}
			if s != baseline {
				estimate.Versus = &Difference{Value: value - base[m], Interval: percentiles(differences, b.Confidence), P: twoSided(differences)}
			}
			estimates[s] = append(estimates[s], estimate)
		}
	}
	for m := range first.Measures {
		var family []*Difference
		for s := range systems {
			if s != baseline {
				family = append(family, estimates[s][m].Versus)
			}
		}
		holm(family)
	}
	return estimates, nil
}

// resample returns the figures by resample, system and measure.
func (b Bootstrap) resample(ctx context.Context, systems []Runs, units int) ([][][]float64, error) {
	draws := make([][][]float64, b.Resamples)
	progress := work.Start(ctx, "resampling", b.Resamples)
	defer progress.Done()
	return draws, work.For(ctx, b.Resamples, func(_, r int) error {
		random := rand.New(rand.NewPCG(b.Seed, uint64(r)))
		times := make([]float64, units)
		for range units {
			times[random.IntN(units)]++
		}
		for _, system := range systems {
			draws[r] = append(draws[r], system.values(func(unit int) float64 { return times[unit] }))
		}
		progress.Add(1)
		return nil
	})
}

// percentiles returns the central interval that holds the given share of values,
// interpolating as NumPy does by default, which gonum's quantiles do not.
func percentiles(values []float64, share float64) Interval {
	sorted := slices.Sorted(slices.Values(values))
	quantile := func(q float64) float64 {
		at := q * float64(len(sorted)-1)
		below := int(at)
		return sorted[below] + (at-float64(below))*(sorted[min(below+1, len(sorted)-1)]-sorted[below])
	}
	return Interval{quantile((1 - share) / 2), quantile((1 + share) / 2)}
}

// tie is the difference below which two figures differ by rounding alone.
const tie = 1e-12

// twoSided returns the p-value that Compare describes.
func twoSided(differences []float64) float64 {
	below, above := 1, 1
	for _, d := range differences {
		if d <= tie {
			below++
		}
		if d >= -tie {
			above++
		}
	}
	return min(1, 2*Share(min(below, above), len(differences)+1))
}

// holm applies the Holm–Bonferroni correction. The i-th smallest of n p-values,
// from 0, is multiplied by n − i, and none ends below a smaller one.
func holm(family []*Difference) {
	slices.SortFunc(family, func(a, b *Difference) int { return cmp.Compare(a.P, b.P) })
	highest := 0.0
	for i, d := range family {
		highest = max(highest, min(1, float64(len(family)-i)*d.P))
		d.Holm = highest
	}
}
