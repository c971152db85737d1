package domain

import (
	"context"
	"errors"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"

	"github.com/postil/postil/host/internal/localise/bitext"
	"github.com/postil/postil/host/internal/work"
)

// ridge is added to the diagonal of XᵀX, whose entries are 1, so that near-duplicate concepts do no harm.
const ridge = 0.1

// orthonormal turns projections Xᵀd into (XᵀX + ridge·I)⁻¹Xᵀd at unit length, in place.
func (s *Space) orthonormal(ctx context.Context, vectors [][]float32) error {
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
		return errors.New("the comparable documents give no usable concepts")
	}
	return work.Chunks(ctx, len(vectors), 32, func(_, lo, hi int) error {
		block := blas64.General{Rows: hi - lo, Cols: n, Stride: n}
		for _, vector := range vectors[lo:hi] {
			for _, value := range vector {
				block.Data = append(block.Data, float64(value))
			}
		}
		blas64.Trsm(blas.Right, blas.NoTrans, 1, factor, block)
		blas64.Trsm(blas.Right, blas.Trans, 1, factor, block)
		for i, vector := range vectors[lo:hi] {
			for k := range vector {
				vector[k] = float32(block.Data[i*n+k])
			}
			normalise(vector)
		}
		return nil
	})
}

// Relevance returns each target document's ONETA relevance to the labels: the cosine of
// their orthonormal projections, or 0 if that is negative. A document is a list of texts.
func Relevance(ctx context.Context, source, target *Space, labels [][]bitext.Word, documents [][][]bitext.Word) ([]float32, error) {
	ontology, vectors := source.Project(labels...), make([][]float32, len(documents))
	for i, texts := range documents {
		for _, words := range texts {
			target.Learn(words)
		}
		vectors[i] = target.Project(texts...)
	}
	if err := source.orthonormal(ctx, [][]float32{ontology}); err != nil {
		return nil, err
	}
	if err := target.orthonormal(ctx, vectors); err != nil {
		return nil, err
	}
	relevance := make([]float32, len(documents))
	for i, vector := range vectors {
		relevance[i] = max(0, Cosine(ontology, vector))
	}
	return relevance, nil
}
