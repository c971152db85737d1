// Package svd computes the truncated singular value decomposition of a sparse matrix.
package svd

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"

	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/mat"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

const (
	// oversampling is how many more vectors are iterated than are kept, as Halko and others advise.
	oversampling = 10
	// An eigenvalue is taken for rounding below this share of the largest, and so
	// is what remains of a row below this share of its squared length.
	negligible, dependent = 1e-6, 1e-9
)

// Truncated returns the leading left and right singular vectors of a, as the columns of
// u and v, by steps of randomised subspace iteration (Halko, Martinsson and
// Tropp, 2011), at least one. There are fewer than rank if a's own rank is lower.
func Truncated(ctx context.Context, a sdk.Matrix, rank, steps int, seed uint64) (u, v sdk.Dense, err error) {
	width := min(rank+oversampling, a.Len(), a.Width)
	if width == 0 {
		return u, v, nil
	}
	progress := work.Start(ctx, "factorising", steps+1)
	defer progress.Done()
	transposed := sparse.Transpose(a)
	u, v = sdk.NewDense(a.Len(), width), sdk.NewDense(a.Width, width)
	random := rand.NewPCG(seed, 0)
	for i := range v.Values {
		v.Values[i] = float32(int32(random.Uint64())) / math.MaxInt32
	}
	// The columns of q become an orthonormal basis of the leading left subspace.
	q := sdk.NewDense(width, a.Len())
	Multiply(ctx, u, a, v)
	for range steps {
		transposeInto(q, u)
		orthonormalise(ctx, q)
		transposeInto(u, q)
		Multiply(ctx, v, transposed, u)
		Multiply(ctx, u, a, v)
		progress.Add(1)
	}
	// u is now AAᵀQ, so the eigenvectors of Qᵀu rotate Q into the singular vectors.
	image := sdk.NewDense(width, a.Len())
	transposeInto(image, u)
	rotation, singular, err := eigenvectors(dots(ctx, q, image), rank)
	if err != nil || len(singular) == 0 {
		return sdk.Dense{}, sdk.Dense{}, err
	}
	transposeInto(u, q)
	u, v = dots(ctx, u, rotation), sdk.Dense{Width: len(singular), Values: v.Values[:a.Width*len(singular)]}
	Multiply(ctx, v, transposed, u)
	for i := range v.Len() {
		f32.Div(v.Row(i), v.Row(i), singular)
	}
	return u, v, context.Cause(ctx)
}

// eigenvectors returns, as rows, up to rank leading eigenvectors of a symmetric
// matrix, and the roots of their eigenvalues.
func eigenvectors(m sdk.Dense, rank int) (rows sdk.Dense, roots []float32, err error) {
	wide := make([]float64, len(m.Values))
	for i, x := range m.Values {
		wide[i] = float64(x)
	}
	var eigen mat.EigenSym
	if !eigen.Factorize(mat.NewSymDense(m.Width, wide), true) {
		return rows, nil, errors.New("the factorisation did not converge")
	}
	var columns mat.Dense
	eigen.VectorsTo(&columns)
	values := eigen.Values(nil) // ascending
	rows.Width = m.Width
	for j := m.Width - 1; j >= 0 && len(roots) < rank && values[j] > negligible*values[m.Width-1]; j-- {
		roots = append(roots, float32(math.Sqrt(values[j])))
		for i := range m.Width {
			rows.Values = append(rows.Values, float32(columns.At(i, j)))
		}
	}
	return rows, roots, nil
}

// Multiply sets product to a × b. If ctx ends it stops early, so check ctx before using the result.
func Multiply(ctx context.Context, product sdk.Dense, a sdk.Matrix, b sdk.Dense) {
	_ = work.Each(ctx, a.Len(), 64, func(i int) {
		sum := product.Row(i)
		clear(sum)
		columns, values := a.Row(i)
		for k, column := range columns {
			f32.AddScaled(sum, values[k], b.Row(int(column)))
		}
	})
}

// dots returns a × bᵀ.
func dots(ctx context.Context, a, b sdk.Dense) sdk.Dense {
	product := sdk.NewDense(a.Len(), b.Len())
	_ = work.Each(ctx, a.Len(), 16, func(i int) {
		f32.DotProductStrided(product.Row(i), b.Values, a.Row(i), b.Len(), b.Width, b.Width)
	})
	return product
}

// orthonormalise runs modified Gram-Schmidt on the rows of m. A row that depends
// on those before it becomes zero.
func orthonormalise(ctx context.Context, m sdk.Dense) {
	// A panel of finished rows stays in the cache while each later row passes it,
	// which saves a fifth of the time that training word vectors takes.
	const panel = 16
	lengths := make([]float32, m.Len())
	for i := range lengths {
		lengths[i] = f32.SumOfSquares(m.Row(i))
	}
	subtract := func(row []float32, lo, hi int) {
		for i := lo; i < hi; i++ {
			f32.AddScaled(row, -f32.DotProduct(row, m.Row(i)), m.Row(i))
		}
	}
	for lo := 0; lo < m.Len(); lo += panel {
		hi := min(lo+panel, m.Len())
		for i := lo; i < hi; i++ {
			row := m.Row(i)
			subtract(row, lo, i)
			if squares := f32.SumOfSquares(row); squares > dependent*lengths[i] {
				f32.Scale(row, row, float32(1/math.Sqrt(float64(squares))))
			} else {
				clear(row)
			}
		}
		_ = work.Each(ctx, m.Len()-hi, 4, func(i int) { subtract(m.Row(hi+i), lo, hi) })
	}
}

// transposeInto works in tiles, so that its strided reads stay in the cache.
func transposeInto(to, from sdk.Dense) {
	const tile = 16
	for lo := 0; lo < to.Width; lo += tile {
		for j := range from.Width {
			row := to.Row(j)
			for i := lo; i < min(lo+tile, to.Width); i++ {
				row[i] = from.Values[i*from.Width+j]
			}
		}
	}
}
