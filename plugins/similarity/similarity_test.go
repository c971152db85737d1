package similarity

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
)

func TestBuiltinsConform(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCases(t *testing.T) {
	for name, want := range map[string][]float64{
		"cosine":        {0.6, 0.8, 1},
		"dot":           {9, 12, 2},
		"bhattacharyya": {0.65465, 0.75593, 1}, // √(3/7), √(4/7)
	} {
		s := try.Make(t, name, nil, Builtins()...)
		rows := try.Sparse([]float32{9, 0, 12}, []float32{0, 0, 0}, []float32{0, 2, 0})
		notes, err := s.Rows(rows)
		try.Near(t, err, rows.Values, want...)
		windows := try.Sparse([]float32{9, 12})
		try.Near(t, s.Windows(windows, notes), windows.Values, want[:2]...)

		clear(windows.Values)
		try.Near(t, s.Windows(windows, notes), windows.Values, 0, 0)
	}
}
