package main

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestWorkedCase(t *testing.T) {
	rows := [][]float32{{1, 0}, {0.6, 0.8}, {0, 1}}
	training := sdk.Training{
		Instances: sdk.Instances{Features: try.Sparse(rows...), Embeddings: try.Dense(rows...)},
		Gold:      try.Sparse([]float32{1, 0}, []float32{0, 1}, []float32{0, 1}),
	}
	test := sdk.Instances{Features: try.Sparse([]float32{1, 0}), Embeddings: try.Dense([]float32{0, 5})}
	got, err := try.Votes(try.Make(t, "neighbours", try.Settings{"k": 2}, plugin), training, test)
	try.Near(t, err, got, 1/1.37, 0.36/1.37)
	got, err = try.Votes(try.Make(t, "neighbours", try.Settings{"k": 2, "embeddings": true}, plugin), training, test)
	try.Near(t, err, got, 0, 1.64/1.65)
}
