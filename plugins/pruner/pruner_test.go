package pruner

import (
	"fmt"
	"strings"
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestBuiltinsConform(t *testing.T) { try.Conform(t, Builtins()...) }

// The nearest target documents are at 0.2, 0.6, 0.4 and 0.4.
var source = sdk.Documents{Nearest: try.Sparse([]float32{0.9, 0.2}, []float32{0.6, 0.7}, []float32{0.4, 0}, []float32{0, 0.4})}

func TestWorkedCases(t *testing.T) {
	for _, c := range []struct {
		name     string
		settings try.Settings
		want     []float64
	}{
		{"threshold", nil, []float64{1, 0, 1, 1}},
		{"threshold", try.Settings{"tau": 0.3}, []float64{1, 0, 0, 0}},
		{"nearest", try.Settings{"keep": 0}, []float64{1, 0, 0, 0}},
		{"nearest", nil, []float64{1, 0, 1, 1}},
		{"nearest", try.Settings{"keep": 1}, []float64{1, 1, 1, 1}},
		{"soft", nil, []float64{1, 0.25, 0.5, 0.5}},
	} {
		weights := make([]float32, 4)
		try.Near(t, try.Make(t, c.name, c.settings, Builtins()...).Prune(source, sdk.Documents{}, weights), weights, c.want...)
	}
}

func TestPruningEverythingNamesTheSmallestDistance(t *testing.T) {
	err := try.Make(t, "threshold", try.Settings{"tau": 0.1}, Builtins()...).Prune(source, sdk.Documents{}, make([]float32, 4))
	if !strings.HasSuffix(fmt.Sprint(err), "the smallest distance to a target document is 0.2") {
		t.Errorf("got %v", err)
	}
}
