package main

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestACopyWaitsForAnUnlikeDocument(t *testing.T) {
	rows := [][]float32{{1, 0}, {1, 0}, {0, 1}}
	for _, pool := range []sdk.Pool{{Embeddings: try.Dense(rows...)}, {Labels: []string{"A", "B"}, Scores: try.Sparse(rows...)}} {
		pool.Texts, pool.Uncertainty = make([]string, 3), []float32{3, 2.9, 1}
		chosen, err := try.Make(t, "diverse", nil, plugin).Select(pool, 2)
		try.Same(t, err, chosen, 0, 2)
	}
}
