package rerank

import (
	"errors"

	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/mat"

	"github.com/postil/postil/host/internal/ml/dense"
)

// blockRows is how many vectors are multiplied at a time.
const blockRows = 1024

// adapt maps vectors in place so that the two sides of a pair come closer, as ATTRACT does
// for words. Row i of questions is paired with row i of each of the others, unless either is blank.
//
// The map is within-class covariance normalisation (WCCN), with each pair as a class. It
// shrinks the directions in which the sides of pairs differ, and so leaves what they share:
//
//	x ↦ x W, with W Wᵀ = (I + n/(n + d) · S/s)⁻¹,
//
// where S is the scatter of the n pairs' differences in d dimensions, and s its mean
// eigenvalue. With few pairs, W is thus near the identity.
func adapt(vectors, questions dense.Matrix, others ...dense.Matrix) error {
	width := vectors.Cols
	scatter, pairs := scatterOfPairs(questions, others)
	var trace float64
	for i := range width {
		trace += float64(scatter.Row(i)[i])
	}
	if trace == 0 {
		return nil
	}
	scale := float64(pairs) / float64(pairs+width) * float64(width) / trace
	covariance := mat.NewSymDense(width, nil)
	for i := range width {
		for j := i; j < width; j++ {
			covariance.SetSym(i, j, scale*float64(scatter.Row(i)[j]))
		}
		covariance.SetSym(i, i, 1+covariance.At(i, i))
	}
	var cholesky mat.Cholesky
	var inverse mat.TriDense
	if !cholesky.Factorize(covariance) {
		return errors.New("the encoder's vectors are not finite")
	}
	if err := inverse.InverseTri(cholesky.RawU()); err != nil {
		return err
	}
	mapping := dense.New(width, width)
	for i := range width {
		for j := i; j < width; j++ {
			mapping.Row(i)[j] = float32(inverse.At(i, j))
		}
	}
	buffer := dense.New(blockRows, width)
	for lo := 0; lo < vectors.Rows; lo += blockRows {
		block := vectors.Slice(lo, min(lo+blockRows, vectors.Rows))
		dense.Mul(buffer.Slice(0, block.Rows), block, mapping, dense.Plain)
		for i := range block.Rows {
			f32.Normalize(block.Row(i), buffer.Row(i))
		}
	}
	return nil
}

// scatterOfPairs returns Σ (x − y)ᵀ (x − y) over the pairs, and their number.
func scatterOfPairs(questions dense.Matrix, others []dense.Matrix) (scatter dense.Matrix, pairs int) {
	scatter = dense.New(questions.Cols, questions.Cols)
	buffer := dense.New(blockRows, questions.Cols)
	for _, other := range others {
		for lo := 0; lo < questions.Rows; lo += blockRows {
			filled := 0
			for i := lo; i < min(lo+blockRows, questions.Rows); i++ {
				if !isBlank(questions.Row(i)) && !isBlank(other.Row(i)) {
					f32.Sub(buffer.Row(filled), questions.Row(i), other.Row(i))
					filled++
				}
			}
			if differences := buffer.Slice(0, filled); filled > 0 {
				dense.Mul(scatter, differences, differences, dense.TransA|dense.Add)
			}
			pairs += filled
		}
	}
	return scatter, pairs
}
