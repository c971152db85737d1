package sparse

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/postil/postil/sdk"
)

func TestTransposeMovesEveryEntry(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := drawMatrix(t, 12)
		flipped := Transpose(m)
		if flipped.Len() != m.Width || flipped.Width != m.Len() || len(flipped.Values) != len(m.Values) {
			t.Fatalf("%v has the wrong shape", flipped)
		}
		for i := range m.Len() {
			columns, values := m.Row(i)
			for e, column := range columns {
				rows, weights := flipped.Row(int(column))
				if at, ok := slices.BinarySearch(rows, uint32(i)); !ok || weights[at] != values[e] {
					t.Fatalf("entry (%d, %d) is lost", i, column)
				}
			}
		}
	})
}

func TestAccumulatorSumsAndSorts(t *testing.T) {
	var (
		sums Accumulator
		got  sdk.Matrix
	)
	sums.Add(7, 1)
	sums.AddRow([]uint32{2, 7}, []float32{1, 2}, 3)
	sums.Flush(&got)
	sums.Flush(&got)
	sums.Add(7, -1)
	sums.Flush(&got)
	want := sdk.Matrix{Width: 8, Offsets: []uint32{0, 2, 2, 3}, Columns: []uint32{2, 7, 7}, Values: []float32{3, 7, -1}}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestIDFFollowsItsFormula(t *testing.T) {
	first, second := sdk.Matrix{Width: 3}, sdk.Matrix{Width: 3}
	first.Append([]uint32{0, 1}, []float32{5, 1})
	second.Append([]uint32{0}, []float32{2})
	for smoothing, ratios := range map[float64][]float64{0: {1.5, 3, 3}, 0.5: {1.2, 2, 6}, 1: {1, 1.5, 3}} {
		for column, got := range IDF(3, smoothing, first, second) {
			if want := float32(math.Log(ratios[column])); got != want {
				t.Errorf("smoothing %v, column %d: got %v, want %v", smoothing, column, got, want)
			}
		}
	}
}
