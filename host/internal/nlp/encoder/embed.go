package encoder

import (
	"context"
	"strings"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/platform/work"
)

// Embed returns the pooled vector of each text at length 1, so that a dot product is a
// cosine. A blank text gets zeros. cache and progress are as in a Request.
func (e *Encoder) Embed(ctx context.Context, texts []string, cache *Cache, progress *work.Progress) (dense.Matrix, error) {
	inputs := make([]Text, len(texts))
	for i, s := range texts {
		inputs[i].Text = s
	}
	encoded, err := e.Encode(ctx, inputs, Request{Pooled: true, Cache: cache, Progress: progress})
	if err != nil {
		return dense.Matrix{}, err
	}
	vectors := dense.New(len(texts), e.Width())
	for i, s := range texts {
		if strings.TrimSpace(s) != "" {
			f32.Normalize(vectors.Row(i), encoded[i].Pooled)
		}
	}
	return vectors, nil
}

// ChanceCosine returns the mean cosine of texts that have nothing in common. It is near 0
// for some models and above 0.7 for others, so a threshold must be set relative to it.
func (e *Encoder) ChanceCosine(ctx context.Context, cache *Cache) (float32, error) {
	vectors, err := e.Embed(ctx, strings.Split(strings.TrimSpace(calibration), "\n"), cache, nil)
	if err != nil {
		return 0, err
	}
	var sum, pairs float32
	for i := range vectors.Rows {
		for j := range i {
			sum += f32.DotProduct(vectors.Row(i), vectors.Row(j))
			pairs++
		}
	}
	return sum / pairs, nil
}
