package sparse

import (
	"slices"

	"github.com/postil/postil/sdk"
)

// WithOwnValues returns m with a copy of its values, which can be changed while m's stay.
func WithOwnValues(m sdk.Matrix) sdk.Matrix {
	m.Values = slices.Clone(m.Values)
	return m
}

// Normalise scales each row to sum 1, in place. No value may be negative, and a
// row of zeros stays so.
func Normalise(m sdk.Matrix) {
	for i := range m.Len() {
		_, values := m.Row(i)
		var sum float64
		for _, value := range values {
			sum += float64(value)
		}
		for j := 0; sum > 0 && j < len(values); j++ {
			values[j] = float32(float64(values[j]) / sum)
		}
	}
}
