// Package similarity holds the built-in strategies that compare a window with a
// label's row.
package similarity

import (
	"math"

	"github.com/postil/postil/sdk"
)

// Builtins returns the strategies that a config can name with use.
func Builtins() []sdk.Plugin[sdk.Similarity] {
	return []sdk.Plugin[sdk.Similarity]{
		symmetric(unitLength).plugin("cosine", "the cosine of the angle between window and row"),
		symmetric(func([]float32) {}).plugin("dot", "the dot product of the values as they are"),
		symmetric(rootOfShare).plugin("bhattacharyya", "the overlap of window and row as distributions"),
	}
}

// symmetric transforms a row and a window alike, each on its own.
type symmetric func(values []float32)

func (s symmetric) plugin(name, summary string) sdk.Plugin[sdk.Similarity] {
	return sdk.Plugin[sdk.Similarity]{
		Name: name, Summary: summary,
		New: func(sdk.Values) (sdk.Similarity, error) { return s, nil },
	}
}

func (s symmetric) Rows(rows sdk.Matrix) ([]float32, error) { return nil, s.Windows(rows, nil) }

func (s symmetric) Windows(windows sdk.Matrix, _ []float32) error {
	for i := range windows.Len() {
		_, values := windows.Row(i)
		s(values)
	}
	return nil
}

// unitLength is L2 normalisation, v / ‖v‖. Zeros stay zeros.
func unitLength(values []float32) {
	var squares float64
	for _, v := range values {
		squares += float64(v) * float64(v)
	}
	if squares == 0 {
		return
	}
	scale := 1 / math.Sqrt(squares)
	for i, v := range values {
		values[i] = float32(float64(v) * scale)
	}
}

// rootOfShare is √(v / Σv), which makes the dot product the Bhattacharyya
// coefficient, Σ √(p·q). No value may be negative.
func rootOfShare(values []float32) {
	var sum float64
	for _, v := range values {
		sum += float64(v)
	}
	if sum == 0 {
		return
	}
	for i, v := range values {
		values[i] = float32(math.Sqrt(float64(v) / sum))
	}
}
