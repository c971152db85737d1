package main

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestWorkedCase(t *testing.T) {
	// The first topic is ¼ of the source and ¾ of the target.
	a, b := []float32{1, 0}, []float32{0, 1}
	weights := make([]float32, 4)
	err := try.Make(t, "density-ratio", try.Settings{"bandwidth": 0.05}, plugin).
		Prune(sdk.Documents{Topics: try.Dense(a, b, b, b)}, sdk.Documents{Topics: try.Dense(a, a, a, b)}, weights)
	try.Near(t, err, weights, 1.5, 0.5, 0.5, 0.5)
}
