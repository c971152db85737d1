package strategy

import (
	"math"
	"os/exec"
	"testing"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/sdk"
)

// The example is in C, so it has no Go test beside it.
func TestCORALMapsAWorkedCase(t *testing.T) {
	if err := exec.Command("make", "-C", "../../../../plugins", "adapter/coral/plugin.wasm").Run(); err != nil {
		t.Skip("it needs make, clang and lld")
	}
	h := mustOpen(t, Adapter, config.Strategy{WASM: "../../../../plugins/adapter/coral/plugin.wasm"})
	// With the ridge of 1, the source's covariance is diag(4, 1) around (5, 7). The target's
	// is [[5, 4], [4, 5]], whose root is [[2, 1], [1, 2]].
	root3 := float32(math.Sqrt(3))
	source := sdk.Dense{Width: 2, Values: []float32{5 - root3, 7, 5 + root3, 7}}
	target := sdk.Dense{Width: 2, Values: []float32{2, 2, -2, -2}}
	mapping := sdk.NewDense(3, 2)
	if err := h.With(t.Context()).(sdk.Mapper).Map(source, target, mapping); err != nil {
		t.Fatal(err)
	}
	for i, want := range []float64{1, 0.5, 1, 2, -7, -9.5} {
		if math.Abs(float64(mapping.Values[i])-want) > 1e-3 {
			t.Fatalf("got %v", mapping.Values)
		}
	}
}
