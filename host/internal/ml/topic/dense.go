package topic

import (
	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/sdk"
)

// normaliseRows scales each row to sum 1. A row of zeros stays as it is.
func normaliseRows(d sdk.Dense) {
	for i := range d.Len() {
		row := d.Row(i)
		if sum := f32.Sum(row); sum > 0 {
			f32.Scale(row, row, 1/sum)
		}
	}
}

// normaliseColumns scales each column, which must not be all zero, to sum 1.
func normaliseColumns(d sdk.Dense) {
	// Summing in two levels keeps float32 from losing the rare words.
	const run = 256
	scale, part := make([]float32, d.Width), make([]float32, d.Width)
	for lo := 0; lo < d.Len(); lo += run {
		clear(part)
		for i := lo; i < min(lo+run, d.Len()); i++ {
			f32.Add(part, part, d.Row(i))
		}
		f32.Add(scale, scale, part)
	}
	f32.Reciprocal(scale, scale)
	for i := range d.Len() {
		f32.Mul(d.Row(i), d.Row(i), scale)
	}
}

func transpose(d sdk.Dense) sdk.Dense {
	t := sdk.NewDense(d.Width, d.Len())
	for i := range d.Len() {
		for j, value := range d.Row(i) {
			t.Values[j*t.Width+i] = value
		}
	}
	return t
}

// rows returns rows lo to hi of d, in its memory.
func rows(d sdk.Dense, lo, hi int) sdk.Dense {
	return sdk.Dense{Width: d.Width, Values: d.Values[lo*d.Width : hi*d.Width : hi*d.Width]}
}
