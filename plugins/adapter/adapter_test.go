package adapter

import (
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/sdk"
)

// rows returns a matrix over two labels.
func rows(pairs ...[2]float32) sdk.Matrix {
	m := sdk.Matrix{Width: 2}
	for _, pair := range pairs {
		m.Append([]uint32{0, 1}, pair[:])
	}
	return m
}

func advise(t *testing.T, plugin sdk.Plugin[sdk.Adapter], settings map[string]any, source, target sdk.Matrix) sdk.Advice {
	t.Helper()
	adapter, err := plugin.With(settings)
	if err != nil {
		t.Fatal(err)
	}
	advice, err := adapter.Adapt(sdk.Situation{Labels: []string{"A", "B"}, Source: sdk.Examples{Labels: source}, Target: sdk.Examples{Labels: target}})
	if err != nil {
		t.Fatal(err)
	}
	return advice
}

func TestSelfTrainingTakesTheSurestShareOfEachLabel(t *testing.T) {
	target := rows([2]float32{0.8, 0.1}, [2]float32{0.9, 0.1}, [2]float32{0.2, 0.7}, [2]float32{0.5, 0.4})
	got := advise(t, SelfTraining, map[string]any{"share": 0.5}, sdk.Matrix{}, target).TargetLabels
	if !slices.Equal(got.Offsets, []uint32{0, 0, 1, 2, 2}) || !slices.Equal(got.Columns, []uint32{0, 1}) || got.Values[0] != 0.3 {
		t.Errorf("got %+v", got)
	}
}

func TestSelfTrainingHoldsBackWhereWindowsHaveSeveralLabels(t *testing.T) {
	if got := advise(t, SelfTraining, nil, rows([2]float32{1, 1}), rows([2]float32{0.9, 0.1})).TargetLabels; got.Len() > 0 {
		t.Errorf("got %+v", got)
	}
}

func TestPriorsFollowTheShiftInLabels(t *testing.T) {
	source, target := rows([2]float32{1, 1}, [2]float32{1, 1}), rows([2]float32{1, 0.5}, [2]float32{1, 0.5}, [2]float32{1, 0})
	got := advise(t, Priors, map[string]any{"strength": 1.0, "smoothing": 1.0}, source, target).Bias
	if math.Abs(float64(got[0])-math.Log(4./3)) > 1e-6 || math.Abs(float64(got[1])-math.Log(2./3)) > 1e-6 {
		t.Errorf("got %v", got)
	}
}
