package main

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestWorkedCase(t *testing.T) {
	// Chance would put 4 occurrences into 4·(1 − 1/e) = 2.5285 of the 4 documents.
	usage := sdk.Usage{Counts: []uint32{2, 2, 2}, Documents: []uint32{1, 2, 1}, Size: 2}
	weights := make([]float32, 3)
	err := try.Make(t, "residual-idf", try.Settings{"strength": 1, "ignore": []byte("\ufeffPage\r\n")}, plugin).
		Weigh(sdk.Vocabulary{Words: []string{"bursty", "even", "page"}, Source: usage, Target: usage}, weights)
	try.Near(t, err, weights, 1.33827, 1, 0)
}
