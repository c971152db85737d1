package main

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestWorkedCase(t *testing.T) {
	s := try.Make(t, "bm25", try.Settings{"k1": 1, "b": 1}, plugin)
	// The lengths are 2 and 1, so the counts are 1.5, 0.5 and 1, and k1 becomes 4/3 and 2/3.
	rows := try.Sparse([]float32{0.75, 0.25}, []float32{1, 0})
	notes, err := s.Rows(rows)
	try.Near(t, err, rows.Values, 18./17, 6./11, 1.2)
	window := try.Sparse([]float32{1, 2})
	try.Near(t, s.Windows(window, notes), window.Values, 0.18232, 2*0.69315) // ln 1.2 and ln 2
}
