package wordvec

import (
	"context"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
)

// The search is a matrix product in tiles: a few rows stay in the first-level
// cache while a batch of queries, which stays in the second, passes over them.
const (
	queriesPerBatch = 256
	rowsPerTile     = 16
)

// Neighbour is a word and its cosine with another.
type Neighbour struct {
	Word   string  `json:"word"`
	Cosine float32 `json:"cosine"`
}

// Among returns the part of s that holds the given words, in their order. Words
// that s lacks are left out. The vectors are shared, not copied.
func (s *Space) Among(words []string) *Space {
	part := newSpace(s.dimensions)
	for _, word := range words {
		if i, ok := s.index[word]; ok {
			part.add(word, s.rows[i])
		}
	}
	return part
}

// Neighbours returns, for each word, the k other words of s with the highest
// cosine, best first; ties go to the word that comes first in s. The search is
// exact. A missing word or a zero vector neither has neighbours nor is one.
func (s *Space) Neighbours(ctx context.Context, words []string, k int) ([][]Neighbour, error) {
	return s.NeighboursIn(ctx, s, words, k)
}

// NeighboursIn is Neighbours with the neighbours drawn from part, which comes
// from s.Among. The words themselves need only be in s.
func (s *Space) NeighboursIn(ctx context.Context, part *Space, words []string, k int) ([][]Neighbour, error) {
	found := make([][]Neighbour, len(words))
	k = min(k, part.Len())
	if k <= 0 {
		return found, nil
	}
	progress := work.Start(ctx, "finding neighbours", len(words))
	defer progress.Done()
	perThread := len(words)/work.Threads(ctx) + 1
	size := perThread/(perThread/queriesPerBatch+1) + 1 // so that the threads end together
	return found, work.Chunks(ctx, len(words), size, func(_, lo, hi int) error {
		queries := make([]query, 0, hi-lo)
		for i := lo; i < hi; i++ {
			if row, ok := s.direction(words[i]); ok {
				queries = append(queries, query{index: i, vector: s.unit(row)})
			}
		}
		part.search(ctx, queries, k+1) // a word may find itself
		for _, q := range queries {
			for _, hit := range q.best.Hits() {
				if word := part.words[hit.Row]; word != words[q.index] && len(found[q.index]) < k {
					found[q.index] = append(found[q.index], Neighbour{word, hit.Score})
				}
			}
		}
		progress.Add(hi - lo)
		return nil
	})
}

// query is the search for one word's neighbours.
type query struct {
	index  int       // of the word
	vector []float32 // of length 1
	best   sparse.Best
}

// search leaves the k nearest rows of each query in its best.
func (s *Space) search(ctx context.Context, queries []query, k int) {
	for q := range queries {
		queries[q].best.Reset(k)
	}
	var dots [rowsPerTile]float32
	for lo := 0; lo < s.Len() && ctx.Err() == nil; lo += rowsPerTile {
		hi := min(s.Len(), lo+rowsPerTile)
		for q := range queries {
			f32.DotProductBatch(dots[:], s.rows[lo:hi], queries[q].vector)
			for i, scale := range s.scales[lo:hi] {
				if scale > 0 {
					queries[q].best.Offer(sparse.Hit{Row: uint32(lo + i), Score: dots[i] * scale})
				}
			}
		}
	}
}
