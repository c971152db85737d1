package semantic

import (
	"context"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/ml/linear"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// Linear is a linear SVM on the pooled vector of each passage. Like the sparse scorer it
// is regularised toward the labels' centroids, so it needs only a few examples of each.
var Linear = score.Method{Name: "linear", Weight: 1, Fit: fitLinear, Load: needsEmbedder(loadLinear)}

const (
	// biasFeature is a constant that follows each vector, whose weight is the bias.
	biasFeature = 0.5
	// The SVM's C lies far below the sparse scorer's, since every example has every feature. It is
	// totalCost over the number of examples, within these bounds, or a few would hardly move the centroids.
	minCost, maxCost, totalCost = 0.08, 0.3, 24
)

type linearScorer struct {
	view embed.View
	// weights has a row for each label, whose last value is the bias.
	weights dense.Matrix
}

func fitLinear(ctx context.Context, set score.TrainingSet) (score.Scorer, error) {
	if set.Embedder == nil || set.Embedder.HasWords() || set.Labels > maxClassified {
		return nil, nil
	}
	view := set.Embedder.Isolated()
	examples, vectors, err := gather(ctx, set, view)
	if err != nil {
		return nil, err
	}
	x, dimensions := dense.New(len(examples), view.Width+1), make([]uint32, view.Width+1)
	for i := range dimensions {
		dimensions[i] = uint32(i)
	}
	for i := range examples {
		vector := x.Row(i)[:view.Width]
		vectors.Get(i, vector)
		f32.Normalize(vector, vector)
		examples[i].Columns, examples[i].Values = dimensions, x.Row(i)
	}
	centroids, err := linear.Centroids(ctx, slices.Values(examples), set.Labels, x.Cols)
	if err != nil {
		return nil, err
	}
	for i := range examples {
		x.Row(i)[view.Width] = biasFeature
	}
	cost := min(maxCost, max(minCost, totalCost/float32(len(examples))))
	problem := linear.Problem{Examples: slices.Values(examples), Start: centroids, HardNegativesOnly: set.Labels > score.ManyLabels, Cost: cost * set.WeightScale, Seed: set.Seed}
	rows, err := linear.TrainSVM(ctx, problem)
	l := &linearScorer{view, dense.New(set.Labels, x.Cols)}
	for label := range rows.Len() {
		columns, values := rows.Row(label)
		for j, column := range columns {
			l.weights.Row(label)[column] = values[j]
		}
		l.weights.Row(label)[view.Width] *= biasFeature
	}
	return l, err
}

// Score implements score.Scorer.
func (l *linearScorer) Score(ctx context.Context, candidates feature.Batch, depth int) (score.Scores, error) {
	x, err := l.view.Vectors(ctx, candidates.Doc, candidates.Spans)
	if err != nil {
		return score.Scores{}, err
	}
	normalise(x)
	scores := dense.New(x.Rows, l.weights.Rows)
	for i := range scores.Rows {
		for label := range scores.Cols {
			weights := l.weights.Row(label)
			scores.Row(i)[label] = f32.DotProduct(x.Row(i), weights[:x.Cols]) + weights[x.Cols]
		}
	}
	return bestOf(scores, depth), nil
}

// Save implements score.Scorer.
func (l *linearScorer) Save(w *store.Writer, prefix string) {
	w.Float32s(prefix+"weights", l.weights.Data)
}

func loadLinear(file *store.File, prefix string, labels int, embedder *embed.Embedder) score.Scorer {
	view, weights := embedder.Isolated(), file.Float32s(prefix+"weights")
	if len(weights) != labels*(view.Width+1) {
		file.Damaged("the weights of its labels have a wrong size")
		return nil
	}
	return &linearScorer{view, dense.Of(labels, view.Width+1, weights)}
}
