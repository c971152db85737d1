// Package feature turns candidates into sparse feature vectors.
package feature

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/conform"
)

// Batch is a document's candidates with a feature vector for each.
type Batch struct {
	propose.Batch
	// Raw has a row for each candidate, with no negative value.
	Raw sdk.Matrix
	// Vectors is Raw after the similarity's transform and the adapters' projections. Scorers read these.
	Vectors sdk.Matrix
}

// WithoutRationales returns the candidates that a proposer would choose.
func (b Batch) WithoutRationales() Batch {
	n := len(b.Spans) - b.Rationales
	b.Spans, b.Rationales = b.Spans[:n], 0
	for _, m := range []*sdk.Matrix{&b.Gold, &b.Raw, &b.Vectors} {
		if m.Len() > n {
			end := m.Offsets[n]
			m.Offsets, m.Columns, m.Values = m.Offsets[:n+1], m.Columns[:end], m.Values[:end]
		}
	}
	return b
}

// Select returns some of the candidates, without their gold.
func (b Batch) Select(candidates []int) Batch {
	some := Batch{Batch: propose.Batch{Doc: b.Doc}, Raw: sdk.Matrix{Width: b.Raw.Width}, Vectors: sdk.Matrix{Width: b.Vectors.Width}}
	for _, i := range candidates {
		some.Spans = append(some.Spans, b.Spans[i])
		some.Raw.Append(b.Raw.Row(i))
		some.Vectors.Append(b.Vectors.Row(i))
		if b.Evidence != nil {
			some.Evidence = append(some.Evidence, b.Evidence[i])
		}
	}
	return some
}

// Space is what the featurizers of one model share: the settings and strategies that define features.
type Space struct {
	Settings   window.Settings
	Influence  func(context.Context) sdk.Influence
	Similarity func(context.Context) sdk.Similarity
	Plugins    strategy.Chain[sdk.Features]
	// Embedder is nil if the model has no encoder.
	Embedder *embed.Embedder

	idle sync.Pool // of *scratch
}

// scratch is the memory that one goroutine reuses from batch to batch.
type scratch struct {
	extractor *window.Extractor
	features  window.Features
	spare     []window.Feature
	sums      sparse.Accumulator
}

// acquire returns scratch memory, which the caller puts back into s.idle.
func (s *Space) acquire() *scratch {
	if sc, ok := s.idle.Get().(*scratch); ok {
		return sc
	}
	return &scratch{extractor: window.NewExtractor(s.Settings, nil)}
}

// extract lists in sc.features the features of each candidate.
func (s *Space) extract(ctx context.Context, sc *scratch, candidates propose.Batch) error {
	sc.extractor.Influence = s.Influence(ctx)
	if s.Plugins.Replaces() {
		sc.features = window.Features{All: sc.features.All[:0], Ends: make([]int, len(candidates.Spans))}
	} else if err := sc.extractor.Extract(&sc.features, candidates.Doc.Document, candidates.Spans); err != nil {
		return err
	}
	return s.addCustom(ctx, sc, candidates)
}

// Occurrences returns the features of the candidates before they are numbered and
// summed, each with the word that it comes from. If names is not nil, it gets their names.
func (s *Space) Occurrences(ctx context.Context, candidates propose.Batch, names map[uint64]string) ([]window.Feature, error) {
	sc := s.acquire()
	defer s.idle.Put(sc)
	sc.extractor.Names = names
	err := s.extract(ctx, sc, candidates)
	sc.extractor.Names = nil
	return slices.Clone(sc.features.All), err
}

// Featurizer gives candidates their feature vectors. It is safe for concurrent use.
type Featurizer struct {
	*Space
	Vocabulary *window.Vocabulary
	// Scale has the weighting's factor for each feature, or is empty.
	Scale []float32
	// Notes is what the similarity learned from the labels' centroids.
	Notes []float32
	// Projections each append features: the product of a vector with that matrix.
	Projections []sdk.Matrix
}

// Width returns the length of a vector.
func (f Featurizer) Width() int {
	width := f.Vocabulary.Len()
	for _, projection := range f.Projections {
		width += projection.Width
	}
	return width
}

// Featurize returns the candidates with their vectors.
func (f Featurizer) Featurize(ctx context.Context, candidates propose.Batch) (Batch, error) {
	sc := f.acquire()
	if err := f.extract(ctx, sc, candidates); err != nil {
		return Batch{}, err
	}
	f.Vocabulary.Number(sc.features)
	raw := f.Vocabulary.Sum(sc.features, &sc.sums)
	f.idle.Put(sc)
	f.Vocabulary.Weigh(raw)
	sparse.ScaleColumns(raw, f.Scale)
	return f.Transform(ctx, Batch{Batch: candidates, Raw: raw})
}

// Transform returns a batch with the Vectors that follow from its Raw values.
func (f Featurizer) Transform(ctx context.Context, b Batch) (Batch, error) {
	b.Vectors = sparse.WithOwnValues(b.Raw)
	if len(b.Spans) == 0 {
		return b, nil
	}
	if err := f.Similarity(ctx).Windows(b.Vectors, f.Notes); err != nil {
		return b, err
	}
	for _, projection := range f.Projections {
		b = f.Project(b, projection)
	}
	return b, nil
}

// Project returns a batch whose vectors are followed by their product with the projection.
func (s *Space) Project(b Batch, projection sdk.Matrix) Batch {
	sc := s.acquire()
	defer s.idle.Put(sc)
	extended := sdk.Matrix{Width: projection.Len() + projection.Width}
	for i := range b.Vectors.Len() {
		features, values := b.Vectors.Row(i)
		sc.sums.AddRow(features, values, 1)
		for j, feature := range features {
			added, weights := projection.Row(int(feature))
			for k, offset := range added {
				sc.sums.Add(uint32(projection.Len())+offset, values[j]*weights[k])
			}
		}
		sc.sums.Flush(&extended)
	}
	b.Vectors = extended
	return b
}

// Save adds all but the vocabulary to a model file.
func (f Featurizer) Save(w *store.Writer, prefix string) {
	for i, projection := range f.Projections {
		w.Matrix(fmt.Sprint(prefix, "projection", i), projection)
	}
	w.Float32s(prefix+"scale", f.Scale)
	w.Float32s(prefix+"notes", f.Notes)
}

// Load returns a saved featurizer with that many projections.
func Load(file *store.File, prefix string, space *Space, projections int) Featurizer {
	f := Featurizer{Space: space, Vocabulary: window.LoadVocabulary(file, prefix+"columns"), Scale: file.Float32s(prefix + "scale"), Notes: file.Float32s(prefix + "notes")}
	fits := len(f.Scale) == 0 || len(f.Scale) == f.Vocabulary.Len()
	for i := 0; i < projections && fits; i++ {
		projection := file.Matrix(fmt.Sprint(prefix, "projection", i))
		fits = projection.Len() == f.Width() && projection.Width <= conform.MaxNewColumns
		f.Projections = append(f.Projections, projection)
	}
	if !fits {
		file.Damaged("the parts of its featurizer differ in size")
	}
	return f
}
