package transfer

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/sdk"
)

const (
	// MaxPool is the most documents that a selector chooses from. Of more, it sees the most uncertain.
	MaxPool = 2000
	// MaxPoolText is the most bytes of each document that a selector sees.
	MaxPoolText = 1024
	// ReviewBatch is how many documents a command names for review.
	ReviewBatch = 20
)

// Queue collects annotated documents, and has the model's selector choose those to review next.
type Queue struct {
	model *Model
	pool  []queued
	added int
	// floor is the uncertainty that a document must pass, once the pool has been full.
	floor float32
	// scored says that the selector may read the labels' scores, which the default does not.
	scored bool
}

// queued is what a selector is told of one document.
type queued struct {
	position    int
	id, text    string
	uncertainty float32
	suggested   []sparse.Hit // the best score of each label, in their order
}

// NewQueue returns an empty queue.
func (m *Model) NewQueue() *Queue {
	chain := m.Plugins.Selector
	return &Queue{model: m, floor: -1, scored: len(chain) > 0 && chain[0].Freeze().Use != model.DefaultSelector}
}

// Add takes an annotated document, unless a person has checked it.
func (q *Queue) Add(document corpus.Document) {
	entry := queued{position: q.added, id: document.ID, uncertainty: float32(Uncertainty(document))}
	q.added++
	if document.Checked || entry.uncertainty <= q.floor {
		return
	}
	entry.text = strings.Clone(strings.ToValidUTF8(document.Text[:min(len(document.Text), MaxPoolText)], ""))
	if q.scored {
		entry.suggested = q.bestScores(document)
	}
	q.pool = append(q.pool, entry)
	if len(q.pool) == 2*MaxPool {
		q.trim()
	}
}

// bestScores returns the highest score of each label that is suggested in a document, by the labels' numbers.
func (q *Queue) bestScores(document corpus.Document) []sparse.Hit {
	var hits []sparse.Hit
	add := func(label string, score float32, suggested bool) {
		if number, known := q.model.Labels.Find(label); suggested && known {
			hits = append(hits, sparse.Hit{Row: number, Score: score})
		}
	}
	for _, span := range document.Spans {
		add(span.Label, span.Score, span.Suggested)
	}
	for _, label := range document.Labels {
		add(label.Label, label.Score, label.Suggested)
	}
	slices.SortFunc(hits, func(a, b sparse.Hit) int { return cmp.Or(cmp.Compare(a.Row, b.Row), cmp.Compare(b.Score, a.Score)) })
	return slices.CompactFunc(hits, func(a, b sparse.Hit) bool { return a.Row == b.Row })
}

// trim keeps the most uncertain documents, in the order in which they came.
func (q *Queue) trim() {
	if len(q.pool) <= MaxPool {
		return
	}
	slices.SortStableFunc(q.pool, func(a, b queued) int { return cmp.Compare(b.uncertainty, a.uncertainty) })
	q.pool, q.floor = q.pool[:MaxPool], q.pool[MaxPool-1].uncertainty
	slices.SortFunc(q.pool, func(a, b queued) int { return a.position - b.position })
}

// Next returns the ids of up to count documents to review, the best first.
func (q *Queue) Next(ctx context.Context, count int) (ids []string, err error) {
	q.trim()
	if len(q.pool) == 0 {
		return nil, nil
	}
	chain := q.model.Plugins.Selector
	if len(chain) == 0 { // A built-in needs neither guards nor closing.
		chain, err = strategy.Selector.OpenAll(ctx, wasm.Guards{}, "", config.Strategy{Use: model.DefaultSelector})
		if err != nil {
			return nil, err
		}
	}
	selector, pool := chain[0].With(ctx), q.describe()
	if q.model.Embedder != nil && selector.(sdk.EmbeddingSelector).SelectorEmbeds() > 0 {
		vectors, err := q.model.Embedder.Pool(ctx, pool.Texts, nil)
		if err != nil {
			return nil, err
		}
		pool.Embeddings = sdk.Dense{Width: vectors.Cols, Values: vectors.Data}
	}
	chosen, err := selector.Select(pool, count)
	if err != nil {
		return nil, err
	}
	for _, row := range chosen {
		ids = append(ids, q.pool[row].id)
	}
	return ids, nil
}

func (q *Queue) describe() sdk.Pool {
	pool := sdk.Pool{Seed: q.model.Seed}
	if q.scored {
		pool.Labels = q.model.AllLabels()
	}
	pool.Scores = sdk.Matrix{Width: len(pool.Labels), Offsets: []uint32{0}}
	var row sparse.Accumulator
	for _, entry := range q.pool {
		pool.Texts, pool.Uncertainty = append(pool.Texts, entry.text), append(pool.Uncertainty, entry.uncertainty)
		for _, best := range entry.suggested {
			row.Add(best.Row, best.Score)
		}
		row.Flush(&pool.Scores)
	}
	return pool
}
