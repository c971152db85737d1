// Package topic fits topic models (latent Dirichlet allocation) to two corpora,
// and compares their documents through them.
package topic

import (
	"context"
	"fmt"
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/config"
	"github.com/postil/postil/host/internal/sparse"
	"github.com/postil/postil/host/internal/work"
	"github.com/postil/postil/sdk"
)

// Model is the topic model of one corpus. Every row sums to 1.
type Model struct {
	Topics    sdk.Dense // φ: each topic's distribution over words
	Documents sdk.Dense // θ: each document's distribution over topics
}

// Train fits count topics to documents, whose rows are word counts. The
// settings must have passed their Check.
func Train(ctx context.Context, documents sdk.Matrix, count int, settings config.Topics, seed uint64) (Model, error) {
	progress := work.Start(ctx, fmt.Sprintf("fitting %d topics", count), settings.Iterations)
	defer progress.Done()
	words := sparse.Transpose(documents)
	theta, phi := sdk.NewDense(documents.Len(), count), sdk.NewDense(documents.Width, count)
	random := rand.New(rand.NewPCG(seed, 0))
	for _, values := range [][]float32{theta.Values, phi.Values} {
		for i := range values {
			values[i] = 1 + random.Float32()
		}
	}
	normaliseColumns(phi)
	for range settings.Iterations {
		if err := update(ctx, documents, theta, phi, float32(settings.Alpha)/float32(count)); err != nil {
			return Model{}, err
		}
		normaliseRows(theta)
		if err := update(ctx, words, phi, theta, float32(settings.Beta)); err != nil {
			return Model{}, err
		}
		normaliseColumns(phi)
		progress.Add(1)
	}
	return Model{Topics: transpose(phi), Documents: theta}, nil
}

func update(ctx context.Context, counts sdk.Matrix, own, other sdk.Dense, prior float32) error {
	return work.Chunks(ctx, counts.Len(), 64, func(_, lo, hi int) error {
		sum := make([]float32, own.Width)
		for i := lo; i < hi; i++ {
			columns, values := counts.Row(i)
			row := own.Row(i)
			clear(sum)
			for e, column := range columns {
				partner := other.Row(int(column))
				f32.AddScaled(sum, values[e]/f32.DotProductUnsafe(row, partner), partner)
			}
			f32.Mul(row, row, sum)
			f32.AddScalar(row, row, prior)
		}
		return nil
	})
}
