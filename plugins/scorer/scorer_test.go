package scorer

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCase(t *testing.T) {
	// With α = 1, the first feature has the likelihood 3/4 under the label and 1/3 without one.
	training := sdk.Training{
		Instances: sdk.Instances{Features: try.Sparse([]float32{2, 0}, []float32{0, 1})},
		Gold:      try.Sparse([]float32{1, 0}, []float32{0, 0}),
	}
	got, err := try.Votes(try.Make(t, "naive-bayes", try.Settings{"alpha": 1}, Builtins()...), training, sdk.Instances{Features: try.Sparse([]float32{1, 0})})
	try.Near(t, err, got, 9./13, 0)
}
