package svd

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/postil/postil/sdk"
)

func TestSVDAgreesWithGonum(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	const rows, width, rank = 60, 45, 7
	exact := mat.NewDense(rows, width, nil)
	a := sdk.Matrix{Width: width}
	for i := range rows {
		var columns []uint32
		var values []float32
		for j := range width {
			x := float32(random.NormFloat64() * math.Pow(0.8, float64(j)))
			exact.Set(i, j, float64(x))
			columns, values = append(columns, uint32(j)), append(values, x)
		}
		a.Append(columns, values)
	}
	var svd mat.SVD
	svd.Factorize(exact, mat.SVDThin)
	var wantU, wantV mat.Dense
	svd.UTo(&wantU)
	svd.VTo(&wantV)
	u, v, err := Truncated(t.Context(), a, rank, 3, 1)
	if err != nil || u.Width != rank {
		t.Fatal(u.Width, err)
	}
	for got, want := range map[*sdk.Dense]*mat.Dense{&u: &wantU, &v: &wantV} {
		for k := range rank {
			var dot float64
			for i := range got.Len() {
				dot += float64(got.Row(i)[k]) * want.At(i, k)
			}
			if math.Abs(math.Abs(dot)-1) > 1e-3 {
				t.Errorf("singular vector %d has the product %v with the exact one", k, dot)
			}
		}
	}
}

func TestSVDStopsAtTheRank(t *testing.T) {
	a := sdk.Matrix{Width: 5}
	for i := range 6 {
		a.Append([]uint32{uint32(i % 2), 4}, []float32{1, 2})
	}
	if u, _, err := Truncated(t.Context(), a, 4, 2, 1); err != nil || u.Width != 2 {
		t.Errorf("got %d vectors, %v", u.Width, err)
	}
}
