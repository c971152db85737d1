package network

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/postil/postil/host/internal/ml/dense"
)

func TestABatchHasTheLogOddsOfItsSamples(t *testing.T) {
	var samples Samples
	for i := range MaxRows {
		samples.Add([]float32{0.5, float32(i), float32(i % 3)}, i%3 == 0 && i > 20, 1)
	}
	for _, network := range []Residual{{}, TrainResidual(&samples, 1)} {
		all := network.AppendLogOdds(nil, dense.Of(MaxRows, samples.Width, samples.Features))
		for i := range MaxRows {
			if want := network.LogOdds(samples.Row(i)); math.Abs(float64(all[i]-want)) > 1e-4 {
				t.Errorf("sample %d: got %v, want %v", i, all[i], want)
			}
		}
	}
}

func TestANetworkLearnsTheTrueProbabilities(t *testing.T) {
	truth := func(x float32) float32 { return Sigmoid(2*max(x, -x) - 2) } // which no straight line gives
	random := rand.New(rand.NewPCG(1, 1))
	var samples Samples
	for range 20_000 {
		x := 4*random.Float32() - 2
		samples.Add([]float32{0, x}, random.Float32() < truth(x), 1)
	}
	network := TrainResidual(&samples, 1)
	for _, x := range []float32{-1.8, -1, 0.3, 1, 1.8} {
		if got := Sigmoid(network.LogOdds([]float32{0, x})); math.Abs(float64(got-truth(x))) > 0.05 {
			t.Errorf("at %v: got %v, want %v", x, got, truth(x))
		}
	}
	if got := new(Residual).LogOdds([]float32{1.5, 9}); got != 1.5 {
		t.Errorf("an untrained network changed the prior to %v", got)
	}
}

// trainedOn returns the probability that a network gives to the first of some samples.
func trainedOn(samples *Samples) float64 {
	network := TrainResidual(samples, 1)
	return float64(Sigmoid(network.LogOdds(samples.Row(0))))
}

func TestSamplesCountByTheirWeights(t *testing.T) {
	var samples Samples
	for range 500 {
		samples.Add([]float32{0}, true, 1)
		samples.Add([]float32{0}, false, 3)
	}
	if got := trainedOn(&samples); math.Abs(got-0.25) > 0.05 {
		t.Errorf("got %v, want 0.25", got)
	}
}

func TestFewSamplesLeaveThePriorNearlyAsItIs(t *testing.T) {
	var samples Samples
	for range 3 {
		samples.Add([]float32{-2}, true, 1)
	}
	if got, prior := trainedOn(&samples), float64(Sigmoid(-2)); got <= prior || got > prior+0.05 {
		t.Errorf("got %v from the prior %v", got, prior)
	}
}

func TestTheUnitOfAFeatureDoesNotMatter(t *testing.T) {
	var samples Samples
	for i := range 500 {
		samples.Add([]float32{0, 1001}, i%10 < 9, 1)
		samples.Add([]float32{0, 1000}, i%10 < 1, 1)
	}
	if got := trainedOn(&samples); math.Abs(got-0.9) > 0.06 {
		t.Errorf("got %v, want 0.9", got)
	}
}
