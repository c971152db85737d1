package score

import (
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/sdk"
	"github.com/postil/postil/sdk/kind"
)

// sureScore is what a plugin's probability of 1 is on the scale that all scorers share.
const sureScore = 2

// plugin is a scorer that a config names, with the bytes that its Fit returned.
type plugin struct {
	handle *strategy.Handle[sdk.Scorer]
	saved  []byte
	labels int
	// embedder is nil unless the model has an encoder.
	embedder *embed.Embedder
}

// PluginMethod returns the method of the i-th scorer that a config names. labels returns the labels by their numbers.
func PluginMethod(i int, handle *strategy.Handle[sdk.Scorer], labels func() []string) Method {
	return Method{
		Name: fmt.Sprint("#", i+1), Weight: 1,
		Fit: func(ctx context.Context, set TrainingSet) (Scorer, error) {
			p := &plugin{handle: handle, labels: set.Labels, embedder: set.Embedder}
			return p, p.fit(ctx, set, labels())
		},
		Load: func(file *store.File, prefix string, labels int, embedder *embed.Embedder) Scorer {
			return &plugin{handle, file.Bytes(prefix + "saved"), labels, embedder}
		},
	}
}

func (p *plugin) embeds(ctx context.Context) bool {
	return p.embedder != nil && p.handle.With(ctx).(sdk.EmbeddingScorer).ScorerEmbeds() > 0
}

// fit hands over all examples or, with embeddings, those that the encoder's own scorers learn.
func (p *plugin) fit(ctx context.Context, set TrainingSet, labels []string) (err error) {
	t := sdk.Training{Seed: set.Seed, Labels: labels, Gold: sdk.Matrix{Width: set.Labels}}
	t.Instances.Features.Width = set.Width
	embeds := p.embeds(ctx)
	var chosen []embed.DocumentSpans
	for _, b := range set.Batches {
		own := embed.DocumentSpans{Doc: b.Doc}
		for i, weight := range b.Weights {
			if weight == 0 || embeds && (b.Easy != nil && b.Easy[i] || !p.embedder.SpanView().Covers(b.Doc)) {
				continue
			}
			own.Spans = append(own.Spans, b.Spans[i])
			t.Instances.Texts = append(t.Instances.Texts, b.Spans[i].Of(b.Doc.Text))
			t.Instances.Features.Append(b.Vectors.Row(i))
			t.Gold.Append(b.Gold.Row(i))
			t.Weights = append(t.Weights, weight)
		}
		chosen = append(chosen, own)
	}
	if embeds {
		vectors, err := p.embedder.SpanView().All(ctx, chosen)
		if err != nil {
			return err
		}
		t.Instances.Embeddings = sdk.NewDense(vectors.Rows, vectors.Cols)
		if err := work.Each(ctx, vectors.Rows, 256, func(i int) { vectors.Get(i, t.Instances.Embeddings.Row(i)) }); err != nil {
			return err
		}
	}
	if len(t.Weights) > 0 { // A fold of a tiny source may have nothing to learn.
		p.saved, err = p.handle.With(ctx).Fit(t)
	} else {
		p.labels = 0
	}
	return err
}

// Score implements Scorer.
func (p *plugin) Score(ctx context.Context, candidates feature.Batch, depth int) (Scores, error) {
	votes, err := p.votes(ctx, candidates)
	if err != nil {
		return Scores{}, err
	}
	all, best := make([][]sparse.Hit, len(candidates.Spans)), make([][]sparse.Hit, len(candidates.Spans))
	for _, vote := range votes {
		all[vote.Instance] = append(all[vote.Instance], sparse.Hit{Row: vote.Label, Score: sureScore * vote.Probability})
	}
	for i, hits := range all {
		slices.SortFunc(hits, BestFirst)
		best[i] = hits[:min(depth, len(hits))]
	}
	return Scores{best, func(i int, label uint32) float32 {
		score, _ := Find(all[i], label)
		return score
	}}, nil
}

func (p *plugin) votes(ctx context.Context, candidates feature.Batch) ([]sdk.Vote, error) {
	if len(candidates.Spans) == 0 || p.labels == 0 {
		return nil, nil
	}
	instances := sdk.Instances{Texts: make([]string, len(candidates.Spans)), Features: candidates.Vectors}
	for i, span := range candidates.Spans {
		instances.Texts[i] = span.Of(candidates.Doc.Text)
	}
	if p.embeds(ctx) {
		vectors, err := p.embedder.SpanView().Vectors(ctx, candidates.Doc, candidates.Spans)
		if err != nil {
			return nil, err
		}
		instances.Embeddings = sdk.Dense{Width: vectors.Cols, Values: vectors.Data}
	}
	votes, err := p.handle.With(ctx).Score(p.saved, instances)
	if err != nil {
		return nil, err
	}
	if err := kind.KnownLabels(votes, p.labels); err != nil {
		return nil, fmt.Errorf("%s: %w", p.handle, err)
	}
	return votes, nil
}

// Save implements Scorer.
func (p *plugin) Save(w *store.Writer, prefix string) { w.Bytes(prefix+"saved", p.saved) }

// SavedBytes returns how many bytes the ensemble's plugins have saved.
func (e Ensemble) SavedBytes() (size int) {
	for _, member := range e.Others {
		if p, ok := member.Scorer.(*plugin); ok {
			size += len(p.saved)
		}
	}
	return size
}
