package semantic

import (
	"context"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// Centroid scores a label by the cosine of the candidate's vector in its sentence to the
// mean of those of the label's examples. It tells the senses of one word apart, where
// Nearest cannot. It names no labels itself, and only scores those that other scorers name.
var Centroid = score.Method{Name: "centroid", Weight: 1, Fit: fitCentroid, Load: needsEmbedder(loadCentroid)}

type centroid struct {
	view embed.View
	// means has a row of length 1 for each label, or of zeros if no example of it was encoded.
	means dense.Compact
}

func fitCentroid(ctx context.Context, set score.TrainingSet) (score.Scorer, error) {
	if !hasManyPhrases(set) || !set.Embedder.HasWords() {
		return nil, nil
	}
	view := set.Embedder.SpanView()
	sums := map[uint32][]float32{}
	for _, b := range set.Batches {
		if !view.Covers(b.Doc) || b.Doc.Origin == dataset.LabelName {
			continue
		}
		vectors, err := view.Vectors(ctx, b.Doc, b.Spans)
		if err != nil {
			return nil, err
		}
		normalise(vectors)
		for i, weight := range b.Weights {
			labels, strengths := b.Gold.Row(i)
			// The mean of one passage would give its text away.
			if b.Spans[i].Len() > phrase.MaxWords {
				continue
			}
			for j, label := range labels {
				if sums[label] == nil {
					sums[label] = make([]float32, view.Width)
				}
				f32.AddScaled(sums[label], weight*strengths[j], vectors.Row(i))
			}
		}
	}
	c := &centroid{view, dense.NewCompact(set.Labels, view.Width)}
	for label, sum := range sums {
		f32.Normalize(sum, sum)
		c.means.Set(int(label), 0, sum)
	}
	return c, nil
}

// Score implements score.Scorer.
func (c *centroid) Score(ctx context.Context, candidates feature.Batch, _ int) (score.Scores, error) {
	x, err := c.view.Vectors(ctx, candidates.Doc, candidates.Spans)
	normalise(x)
	mean := make([]float32, c.view.Width)
	return score.Scores{Best: make([][]sparse.Hit, x.Rows), Of: func(candidate int, label uint32) float32 {
		c.means.Get(int(label), mean)
		return 2 * f32.DotProduct(x.Row(candidate), mean)
	}}, err
}

// Save implements score.Scorer.
func (c *centroid) Save(w *store.Writer, prefix string) { w.Bytes(prefix+"means", c.means.Data) }

func loadCentroid(file *store.File, prefix string, labels int, embedder *embed.Embedder) score.Scorer {
	view := embedder.SpanView()
	c := &centroid{view, dense.Compact{Rows: labels, Cols: view.Width, Data: file.Bytes(prefix + "means")}}
	if len(c.means.Data) != dense.CompactSize(labels, view.Width) {
		file.Damaged("the means of its labels have a wrong size")
	}
	return c
}
