// Package semantic holds the scorers that read an encoder's vectors. Each suits one kind of training set:
//
//	passages and documents       Linear
//	phrases with few labels      Classifier
//	phrases with many labels     Nearest and Centroid
package semantic

import (
	"context"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/ml/linear"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// maxClassified is the most labels that get weights of their own, whose cost grows with their number.
const maxClassified = 1024

// hasManyPhrases reports whether the candidates are phrases with so many labels that most are rare.
func hasManyPhrases(set score.TrainingSet) bool {
	many := set.Labels > maxClassified || set.Labels > score.ManyLabels && set.Embedder.HasWords()
	return many && set.Embedder != nil && !set.HasNegatives
}

// gather returns the examples that have a vector in a view, and those vectors.
func gather(ctx context.Context, set score.TrainingSet, view embed.View) (examples []linear.Example, vectors dense.Compact, err error) {
	var spans []embed.DocumentSpans
	for _, b := range set.Batches {
		chosen := embed.DocumentSpans{Doc: b.Doc}
		for i, weight := range b.Weights {
			if weight > 0 && (b.Easy == nil || !b.Easy[i]) && view.Covers(b.Doc) {
				example := linear.Example{Weight: weight, HardNegatives: b.HardNegatives.Row(i)}
				example.Labels, example.Strengths = b.Gold.Row(i)
				examples = append(examples, example)
				chosen.Spans = append(chosen.Spans, b.Spans[i])
			}
		}
		spans = append(spans, chosen)
	}
	vectors, err = view.All(ctx, spans)
	return examples, vectors, err
}

// bestOf returns the scores of a matrix with a row for each candidate and a column for each label.
func bestOf(scores dense.Matrix, depth int) score.Scores {
	all := make([][]sparse.Hit, scores.Rows)
	for i := range all {
		all[i] = score.Top(scores.Row(i), depth)
	}
	return score.Scores{Best: all, Of: func(candidate int, label uint32) float32 { return scores.Row(candidate)[label] }}
}

func normalise(vectors dense.Matrix) {
	for i := range vectors.Rows {
		f32.Normalize(vectors.Row(i), vectors.Row(i))
	}
}

// needsEmbedder returns a loader that refuses a model file without an encoder.
func needsEmbedder(load score.Loader) score.Loader {
	return func(file *store.File, prefix string, labels int, embedder *embed.Embedder) score.Scorer {
		if embedder == nil {
			file.Damaged("it lacks the encoder that its scorers need")
			return nil
		}
		return load(file, prefix, labels, embedder)
	}
}
