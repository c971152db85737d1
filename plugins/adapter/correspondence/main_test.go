package main

import (
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestWordsThatShareAPivotCorrespond(t *testing.T) {
	windows := func(rows ...[]float32) sdk.Examples {
		return sdk.Examples{Windows: try.Sparse(slices.Repeat(rows, 20)...)}
	}
	advice, err := try.Make(t, "correspondence", try.Settings{"pivots": 2}, plugin).Adapt(sdk.Situation{
		Columns: []string{"word:sleep", "word:eat", "word:room", "word:restaurant", "word:cabin", "word:buffet"},
		Source:  windows([]float32{1, 0, 1, 0, 0, 0}, []float32{0, 1, 0, 1, 0, 0}),
		Target:  windows([]float32{1, 0, 0, 0, 1, 0}, []float32{0, 1, 0, 0, 0, 1}),
	})
	if err != nil {
		t.Fatal(err)
	}
	cosine := func(i, j int) float32 {
		_, a := advice.NewColumns.Row(i)
		_, b := advice.NewColumns.Row(j)
		return float32(dot(a, b) / math.Sqrt(dot(a, a)*dot(b, b)))
	}
	try.Near(t, nil, []float32{cosine(2, 4), cosine(3, 5), 1 + cosine(2, 5)}, 1, 1, 1)
}
