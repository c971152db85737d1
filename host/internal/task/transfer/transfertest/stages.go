package transfertest

import (
	"bytes"
	"context"
	"io"
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/train"
	"github.com/postil/postil/sdk"
)

// Must returns the value of a call that a test does not expect to fail.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Near reports whether two numbers are the same but for rounding.
func Near(got float32, want float64) bool { return math.Abs(float64(got)-want) < 1e-4 }

// Matrix returns dense rows as a sparse matrix.
func Matrix(rows ...[]float32) (m sdk.Matrix) {
	var sums sparse.Accumulator
	for _, row := range rows {
		m.Width = max(m.Width, len(row))
		for column, value := range row {
			if value != 0 {
				sums.Add(uint32(column), value)
			}
		}
		sums.Flush(&m)
	}
	return m
}

// Dataset analyses English inputs under the default settings.
func Dataset(t *testing.T, in dataset.Inputs) *dataset.Dataset {
	language := *config.Default[text.Settings]()
	language.Language = "en"
	return Must(dataset.New(Quiet(t), language, *config.Default[window.Settings](), in))
}

// Analysed returns marked texts as training documents.
func Analysed(t *testing.T, texts ...string) []dataset.Document {
	return Dataset(t, dataset.Inputs{Source: corpus.Of(Documents(texts...))}).Training
}

// NewModel returns a model of the default settings that has no heads yet, and the inputs to train one.
func NewModel(t *testing.T, source, target []corpus.Document) (*model.Model, train.Inputs) {
	data := Dataset(t, dataset.Inputs{Source: corpus.Of(source), Target: corpus.Of(target)})
	weights := slices.Repeat([]float32{1}, len(data.Training))
	m := &model.Model{
		Provenance: model.Provenance{Settings: *config.Default[model.Settings]()},
		Analyzer:   data.Analyzer,
		Influence:  Must(strategy.Influence.Open(t.Context(), config.Strategy{Use: "span"}, wasm.Guards{})),
		Similarity: Must(strategy.Similarity.Open(t.Context(), config.Strategy{Use: "cosine"}, wasm.Guards{})),
		Labels:     store.NewStrings(data.Labels),
		Names:      store.NewStrings(data.Names),
		Examples:   model.ChooseExamples(data, weights),
	}
	t.Cleanup(m.Close)
	return m, train.Inputs{Data: data, Space: m.NewSpace(), Settings: m.Settings, Seed: 1, Weights: weights}
}

// Reopened returns a file with the sections that save writes.
func Reopened(save func(*store.Writer)) *store.File {
	w := store.NewWriter(model.Format)
	save(w)
	return reopened(w.Save)
}

// Reloaded returns a model as it comes back from its file.
func Reloaded(t *testing.T, m *model.Model) (*model.Model, error) {
	return model.Load(Quiet(t), "saved", reopened(m.Save), wasm.Guards{})
}

func reopened(save func(io.Writer) error) *store.File {
	var file bytes.Buffer
	if err := save(&file); err != nil {
		panic(err)
	}
	return Must(store.Read("saved", &file, model.Format))
}

// Fixed is a scorer that gives each label the same score at every candidate.
type Fixed []float32

// Score implements score.Scorer.
func (f Fixed) Score(_ context.Context, candidates feature.Batch, depth int) (score.Scores, error) {
	var hits []sparse.Hit
	for label, value := range f {
		hits = append(hits, sparse.Hit{Row: uint32(label), Score: value})
	}
	slices.SortFunc(hits, score.BestFirst)
	return score.Scores{
		Best: slices.Repeat([][]sparse.Hit{hits[:min(depth, len(hits))]}, len(candidates.Spans)),
		Of:   func(_ int, label uint32) float32 { return f[label] },
	}, nil
}

// Save implements score.Scorer.
func (f Fixed) Save(w *store.Writer, prefix string) { w.Float32s(prefix+"scores", f) }

// AddScorer gives every head one more scorer, of weight 1, until the test ends. The test must not be parallel.
func AddScorer(t *testing.T, fit func(score.TrainingSet) Fixed) {
	before := model.Scorers
	t.Cleanup(func() { model.Scorers = before })
	model.Scorers = append(slices.Clip(before), score.Method{
		Name: "fixed", Weight: 1,
		Fit: func(_ context.Context, set score.TrainingSet) (score.Scorer, error) { return fit(set), nil },
		Load: func(file *store.File, prefix string, _ int, _ *embed.Embedder) score.Scorer {
			return Fixed(file.Float32s(prefix + "scores"))
		},
	})
}

// Joining returns a projection that adds one feature: the sum of those of some words.
func Joining(f feature.Featurizer, words ...string) sdk.Matrix {
	rows := make([][]float32, f.Width())
	for _, word := range words {
		number, _ := f.Vocabulary.OfTerm(window.Word, word)
		rows[number] = []float32{1}
	}
	return Matrix(rows...)
}
