package main

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestASplitTopicGoesToBothHalves(t *testing.T) {
	source := try.Dense([]float32{0.5, 0.5, 0, 0}, []float32{0, 0, 0.5, 0.5})
	target := try.Dense([]float32{1, 0, 0, 0}, []float32{0, 0, 1, 0}, []float32{0, 1, 0, 0}, []float32{0, 0, 0, 1})
	mapping := sdk.NewDense(2, 4)
	err := try.Make(t, "transport", try.Settings{"blur": 0.01}, plugin).Align(source, target, mapping)
	try.Near(t, err, mapping.Values, 0.5, 0, 0.5, 0, 0, 0.5, 0, 0.5)
}
