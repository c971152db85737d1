package linear

import "testing"

func TestLogisticRegressionFindsTheWeightedRate(t *testing.T) {
	one := []float64{1}
	observations := []Observation{{one, true, 500}, {one, false, 1500}}
	if p := Probability(Logistic(observations, []float64{2}, 5), one); p < 0.25 || p > 0.26 {
		t.Errorf("one case in four holds, and the probability is %g", p)
	}
	if got := Logistic(nil, []float64{2}, 5); got[0] != 2 {
		t.Errorf("without observations, got %v and not the prior", got)
	}
}
