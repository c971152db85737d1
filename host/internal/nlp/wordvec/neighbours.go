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
	rowsPerTask     = 2048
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
	for lo := 0; lo < len(words); lo += queriesPerBatch {
		batch := words[lo:min(len(words), lo+queriesPerBatch)]
		var queries []query
		for i, word := range batch {
			if row, ok := s.direction(word); ok {
				self, inside := part.index[word]
				if !inside {
					self = -1
				}
				queries = append(queries, query{vector: s.unit(row), self: self, result: &found[lo+i]})
			}
		}
		if err := part.search(ctx, queries, k); err != nil {
			return nil, err
		}
		progress.Add(len(batch))
	}
	return found, nil
}

type query struct {
	vector []float32 // of length 1
	self   int       // the row to skip, or -1
	result *[]Neighbour
}

func (s *Space) search(ctx context.Context, queries []query, k int) error {
	best := make([][]sparse.Best, work.Threads(ctx)) // by worker and query
	for worker := range best {
		best[worker] = make([]sparse.Best, len(queries))
		for q := range queries {
			best[worker][q].Reset(k)
		}
	}
	err := work.Chunks(ctx, s.Len(), rowsPerTask, func(worker, lo, hi int) error {
		var dots [rowsPerTile]float32
		for ; lo < hi; lo += rowsPerTile {
			rows := s.rows[lo:min(hi, lo+rowsPerTile)]
			scales := s.scales[lo : lo+len(rows)]
			for q, query := range queries {
				f32.DotProductBatch(dots[:], rows, query.vector)
				list := &best[worker][q]
				for i, scale := range scales {
					if scale > 0 && lo+i != query.self {
						list.Offer(sparse.Hit{Row: uint32(lo + i), Score: dots[i] * scale})
					}
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for q, query := range queries {
		all := &best[0][q]
		for _, others := range best[1:] {
			for _, hit := range others[q].Hits() {
				all.Offer(hit)
			}
		}
		for _, hit := range all.Hits() {
			*query.result = append(*query.result, Neighbour{s.words[hit.Row], hit.Score})
		}
	}
	return nil
}
