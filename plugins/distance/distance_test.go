package distance

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestBuiltinsConform(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCases(t *testing.T) {
	first, second, both := []float32{1, 0}, []float32{0, 1}, []float32{0.5, 0.5}
	for name, half := range map[string]float64{
		"hellinger":      0.54120, // √(1 − √½)
		"jensen-shannon": 0.55792, // √(H(¾, ¼) − ½)
		"cosine":         0.29289, // 1 − √½
	} {
		out := sdk.NewDense(2, 5)
		err := try.Make(t, name, nil, Builtins()...).Distances(try.Dense(first, both), try.Dense(first, second, both, first, second), out)
		try.Near(t, err, out.Values, 0, 1, half, 0, 1, half, half, 0, half, half)
	}
}
