package metric

import (
	"math"
	"reflect"
	"testing"

	"github.com/postil/postil/host/internal/platform/work"
)

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// twoSystems has 40 documents of unequal size, on which the second is a little better.
func twoSystems() (a, b Runs) {
	a, b = Runs{{Measures: []Measure{Ratio("ppv", 0, 1)}}}, Runs{{Measures: []Measure{Ratio("ppv", 0, 1)}}}
	for i := range 40 {
		n := 3 + i*7%11
		right := i * 5 % (n + 1)
		a[0].Units = append(a[0].Units, []float64{float64(right), float64(n)})
		right = min(n, max(0, right+i*3%5-2+Count(i%4 == 0)))
		b[0].Units = append(b[0].Units, []float64{float64(right), float64(n)})
	}
	return a, b
}

// The figures are SciPy 1.17's, from scipy.stats.bootstrap with paired=True,
// method="percentile" and 400,000 resamples. The tolerances are those of the draws.
func TestBootstrapAgreesWithSciPy(t *testing.T) {
	a, b := twoSystems()
	estimates, err := Bootstrap{Resamples: 100_000, Confidence: 0.95, Seed: 1}.Compare(t.Context(), []Runs{a, b, a}, 0)
	if err != nil {
		t.Fatal(err)
	}
	base, other, twin := estimates[0][0], estimates[1][0].Versus, estimates[2][0].Versus
	near(t, "value", base.Value, 0.4192546583850932, 1e-15)
	near(t, "low", base.Interval.Low, 0.30097, 0.002)
	near(t, "high", base.Interval.High, 0.53698, 0.002)
	near(t, "difference", other.Value, 0.03416149068322982, 1e-15)
	near(t, "its low", other.Interval.Low, -0.01311, 0.001)
	near(t, "its high", other.Interval.High, 0.08385, 0.001)
	near(t, "p", other.P, 0.1827, 0.005)
	near(t, "corrected p", other.Holm, 2*other.P, 0)
	if base.Versus != nil || *twin != (Difference{P: 1, Holm: 1}) {
		t.Errorf("the baseline has %+v against itself, and its twin %+v", base.Versus, twin)
	}
}

// The figures are those of scipy.stats.quantile.
func TestPercentiles(t *testing.T) {
	got := percentiles([]float64{0.3, 0.1, 0.9, 0.45, 0.2, 0.77, 0.6}, 0.9)
	near(t, "low", got.Low, 0.13, 1e-12)
	near(t, "high", got.High, 0.861, 1e-12)
}

func TestHolm(t *testing.T) {
	family := []*Difference{{P: 0.04}, {P: 0.01}, {P: 0.6}, {P: 0.03}, {P: 0.7}}
	holm(append([]*Difference{}, family...))
	for i, want := range []float64{0.12, 0.05, 1, 0.12, 1} {
		near(t, "corrected p", family[i].Holm, want, 1e-12)
	}
}

func TestSeedsAreAveragedAtAnyThreadCount(t *testing.T) {
	a, b := twoSystems()
	var results [2][][]Estimate
	for i, threads := range []int{1, 8} {
		results[i], _ = Bootstrap{Resamples: 200, Confidence: 0.9}.Compare(work.WithThreads(t.Context(), threads), []Runs{a, {a[0], b[0]}, b}, 0)
	}
	if !reflect.DeepEqual(results[0], results[1]) {
		t.Error("the threads changed the result")
	}
	near(t, "the mean's upper bound", results[0][1][0].Versus.Interval.High, results[0][2][0].Versus.Interval.High/2, 1e-12)
	b[0].Units = b[0].Units[1:]
	if _, err := (Bootstrap{Resamples: 1}).Compare(t.Context(), []Runs{a, b}, 0); err == nil {
		t.Error("systems with different units were paired")
	}
}
