package domain

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/bitext"
)

// ridge is added to the diagonal of XᵀX, whose entries are 1, so that near-duplicate concepts do no harm.
const ridge = 0.1

// factor returns the Cholesky factor of XᵀX + ridge·I.
func (s *Space) factor() (blas64.Triangular, error) {
	n := s.byTerm.Width
	gram := blas64.Symmetric{N: n, Stride: n, Uplo: blas.Upper, Data: make([]float64, n*n)}
	for term := range s.byTerm.Len() {
		concepts, values := s.byTerm.Row(term)
		for a, first := range concepts {
			row := gram.Data[int(first)*n:]
			for b := a; b < len(concepts); b++ {
				row[concepts[b]] += float64(values[a] * values[b])
			}
		}
	}
	for i := range n {
		gram.Data[i*n+i] += ridge
	}
	factor, ok := lapack64.Potrf(gram)
	if !ok {
		return factor, errors.New("the comparable documents give no usable concepts")
	}
	return factor, nil
}

// orthonormal returns (XᵀX + ridge·I)⁻¹Xᵀd for each document d, at unit length.
func (s *Space) orthonormal(factor blas64.Triangular, documents ...[][]bitext.Word) (vectors [][]float32) {
	n := factor.N
	block := blas64.General{Rows: len(documents), Cols: n, Stride: n}
	for i, texts := range documents {
		vectors = append(vectors, s.Project(texts...))
		for _, value := range vectors[i] {
			block.Data = append(block.Data, float64(value))
		}
	}
	blas64.Trsm(blas.Right, blas.NoTrans, 1, factor, block)
	blas64.Trsm(blas.Right, blas.Trans, 1, factor, block)
	for i, vector := range vectors {
		for k := range vector {
			vector[k] = float32(block.Data[i*n+k])
		}
		Normalise(vector)
	}
	return vectors
}

// Relevance returns each target document's ONETA relevance to the labels: the cosine of
// their orthonormal projections, or 0 if that is negative. A document is a list of texts.
func Relevance(ctx context.Context, source, target *Space, labels [][]bitext.Word, documents [][][]bitext.Word) ([]float32, error) {
	var factors [2]blas64.Triangular
	err := work.For(ctx, len(factors), func(_, i int) (err error) {
		factors[i], err = []*Space{source, target}[i].factor()
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, texts := range documents {
		target.Prepare(slices.Concat(texts...))
	}
	ontology, relevance := source.orthonormal(factors[0], labels)[0], make([]float32, len(documents))
	return relevance, work.Chunks(ctx, len(documents), 32, func(_, lo, hi int) error {
		for i, vector := range target.orthonormal(factors[1], documents[lo:hi]...) {
			relevance[lo+i] = max(0, Cosine(ontology, vector))
		}
		return nil
	})
}
