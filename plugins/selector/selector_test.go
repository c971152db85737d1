package selector

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCase(t *testing.T) {
	chosen, err := try.Make(t, "uncertainty", nil, Builtins()...).Select(sdk.Pool{Texts: make([]string, 4), Uncertainty: []float32{1, 0, 2, 1}}, 9)
	try.Same(t, err, chosen, 2, 0, 3)
}
