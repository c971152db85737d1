package main

import (
	"slices"
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestWindowsLikeTheTargetsCountMore(t *testing.T) {
	shared, local := []float32{1, 0}, []float32{0, 1}
	s := sdk.Situation{
		Columns: []string{"word:shared", "word:local"},
		Source:  sdk.Examples{Windows: try.Sparse(slices.Repeat([][]float32{shared, local}, 50)...)},
		Target:  sdk.Examples{Windows: try.Sparse(shared, shared)},
	}
	for i := range uint32(100) {
		s.Source.Documents = append(s.Source.Documents, i/2)
	}
	// The odds differ by more than clip allows, so the weights are as 1.5 to 1/1.5, with mean 1.
	advice, err := try.Make(t, "importance", try.Settings{"flatten": 1, "clip": 1.5}, plugin).Adapt(s)
	try.Near(t, err, advice.SourceWeights, slices.Repeat([]float64{18. / 13, 8. / 13}, 50)...)
}
