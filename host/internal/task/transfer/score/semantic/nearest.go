package semantic

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// Nearest is a nearest-neighbour classifier of phrases: a label's score is the cosine of
// the candidate's text to the most similar of the label's examples and listed names. It
// is for large label sets, where most labels have one example or a few.
var Nearest = score.Method{Name: "nearest", Weight: 1, Fit: fitNearest, Load: needsEmbedder(loadNearest)}

type nearest struct {
	view embed.View
	// examples gives the cosine to each distinct example, and labels has each one's label.
	examples *dense.Linear
	labels   []uint32
	count    int // The number of labels.
}

func fitNearest(ctx context.Context, set score.TrainingSet) (score.Scorer, error) {
	if !hasManyPhrases(set) {
		return nil, nil
	}
	type example struct {
		text  string
		label uint32
	}
	n := &nearest{view: set.Embedder.Isolated(), count: set.Labels}
	var texts []string
	listed := map[example]bool{}
	for _, b := range set.Batches {
		// A pseudo-labelled phrase would be its own nearest neighbour.
		if b.Doc.Origin == dataset.Target {
			continue
		}
		for i, content := range embed.Texts(b.Doc, b.Spans) {
			labels, _ := b.Gold.Row(i)
			for _, label := range labels {
				if b.Weights[i] > 0 && b.Spans[i].Len() <= phrase.MaxWords && !listed[example{content, label}] {
					listed[example{content, label}] = true
					texts = append(texts, content)
					n.labels = append(n.labels, label)
				}
			}
		}
	}
	if len(texts) == 0 {
		texts = []string{""} // A matrix needs a row, but no label points at this one.
	}
	vectors, err := set.Embedder.Pool(ctx, texts, nil)
	if err != nil {
		return nil, err
	}
	normalise(vectors)
	n.examples = dense.NewLinear(vectors, make([]float32, vectors.Rows), vectors.Slice(0, min(256, vectors.Rows)))
	return n, nil
}

// Score implements score.Scorer.
func (n *nearest) Score(ctx context.Context, candidates feature.Batch, depth int) (score.Scores, error) {
	x, err := n.view.Vectors(ctx, candidates.Doc, candidates.Spans)
	if err != nil {
		return score.Scores{}, err
	}
	normalise(x)
	const block = 64
	var scratch dense.Scratch
	cosines, byLabel := dense.New(min(block, x.Rows), n.examples.Out), make([]float32, n.count)
	best := make([][]sparse.Hit, x.Rows)
	for lo := 0; lo < x.Rows; lo += block {
		rows := min(block, x.Rows-lo)
		n.examples.Apply(cosines.Slice(0, rows), x.Slice(lo, lo+rows), &scratch)
		for i := range rows {
			clear(byLabel)
			row := cosines.Row(i)
			for example, label := range n.labels {
				byLabel[label] = max(byLabel[label], 2*row[example])
			}
			best[lo+i] = score.Top(byLabel, max(depth, keptLabels))
		}
	}
	named := make([][]sparse.Hit, len(best))
	for i, hits := range best {
		named[i] = hits[:min(depth, len(hits))]
	}
	return score.Scores{Best: named, Of: func(candidate int, label uint32) float32 {
		if found, ok := score.Find(best[candidate], label); ok {
			return found
		}
		return best[candidate][len(best[candidate])-1].Score
	}}, nil
}

// keptLabels is how many labels of a candidate keep their score. Any other gets that of the last of them.
const keptLabels = 32

// Save implements score.Scorer.
func (n *nearest) Save(w *store.Writer, prefix string) {
	w.Uint32s(prefix+"labels", n.labels)
	store.PutArray(w, prefix+"weights", n.examples.Weights)
	w.Float32s(prefix+"terms", n.examples.Terms)
}

func loadNearest(file *store.File, prefix string, labels int, embedder *embed.Embedder) score.Scorer {
	n := &nearest{view: embedder.Isolated(), labels: file.Uint32s(prefix + "labels"), count: labels}
	n.examples = &dense.Linear{In: n.view.Width, Out: max(1, len(n.labels)), Weights: store.Array[int8](file, prefix+"weights"), Terms: file.Float32s(prefix + "terms")}
	if !n.examples.Valid() || slices.ContainsFunc(n.labels, func(label uint32) bool { return int(label) >= labels }) {
		file.Damaged("the vectors of its examples do not fit the labels")
	}
	return n
}
