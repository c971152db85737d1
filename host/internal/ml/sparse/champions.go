package sparse

import (
	"context"
	"math"
	"slices"

	"github.com/postil/postil/sdk"
)

const (
	// maxChampions is the length of the longest list.
	maxChampions = 512
	// A search reads minDepth entries of each list, and shares out championBudget more by the squares of the query's values.
	minDepth, championBudget = 16, 2500
	// spareHits rows beyond the k best are scored exactly, since the lists give only a part of each score.
	spareHits = 20
	// valuesPerLine numbers fill one line of the cache.
	valuesPerLine = 16
)

// Champions is an inverted index of champion lists (Manning, Raghavan and Schütze, 2008,
// §7.1.3): each column lists only the rows that have its highest positive values. A search
// is not exact, but it takes no longer however many rows there are.
type Champions struct {
	// Lists has a row for each column of the indexed matrix. Unlike
	// in other matrices, its entries are in falling order of their values.
	Lists sdk.Matrix
}

// NewChampions indexes rows. It keeps no reference to them.
func NewChampions(ctx context.Context, rows sdk.Matrix) Champions {
	columns := Transpose(rows)
	offsets := make([]uint32, rows.Width+1)
	for column := range rows.Width {
		_, values := columns.Row(column)
		positive := 0
		for _, value := range values {
			positive += one(value > 0)
		}
		offsets[column+1] = offsets[column] + uint32(min(maxChampions, positive))
	}
	size := offsets[rows.Width]
	lists := sdk.Matrix{Width: rows.Len(), Offsets: offsets, Columns: make([]uint32, size), Values: make([]float32, size)}
	inChunks(ctx, rows.Width, 1024, func(_, lo, hi int) {
		var keys []uint64
		var sorter keySorter[uint64]
		for column := lo; column < hi; column++ {
			keys = keys[:0]
			all, values := columns.Row(column)
			for i, value := range values {
				// Positive numbers have the order of their bits, so the highest values sort first.
				if value > 0 {
					keys = append(keys, rank(^math.Float32bits(value), i))
				}
			}
			sorter.sort(keys)
			champions, highest := lists.Row(column)
			for i, key := range keys[:len(champions)] {
				champions[i], highest[i] = all[uint32(key)], values[uint32(key)]
			}
		}
	})
	return Champions{lists}
}

// ChampionSearcher holds the memory of one goroutine's searches.
type ChampionSearcher struct {
	lists       sdk.Matrix
	short, best Best
	scores      []float32 // of each row; all zero between searches
	query       []float32 // by column; likewise
	touched     []uint32
	prefetched  uint32 // keeps the compiler from dropping the reads that only prefetch
}

// Searcher returns a new ChampionSearcher.
func (c Champions) Searcher() *ChampionSearcher {
	return &ChampionSearcher{lists: c.Lists, scores: make([]float32, c.Lists.Width)}
}

// Shortlist returns the k rows that score highest on the lists' first entries and the query's
// positive values, best first. The hits are valid until the next call. The query's columns must ascend.
func (s *ChampionSearcher) Shortlist(columns []uint32, values []float32, k int) []Hit {
	columns = s.indexed(columns)
	size, squares := 0, 0.0
	for e, column := range columns {
		squares += square(max(0, values[e]))
		if rows, listed := s.lists.Row(int(column)); len(rows) > 0 {
			size += len(rows)
			s.prefetched += rows[0] + math.Float32bits(listed[0])
		}
	}
	s.touched = slices.Grow(s.touched[:0], size)[:size]
	// Columns that were numbered late are rare. Their rows go first, since they raise the threshold the most.
	n := 0
	for e, column := range slices.Backward(columns) {
		if values[e] > 0 {
			rows, listed := s.lists.Row(int(column))
			depth := min(len(rows), minDepth+int(championBudget*square(values[e])/squares))
			n += accumulate(s.scores, s.touched[n:], rows[:depth], listed, values[e])
		}
	}
	s.short.Reset(k)
	scores := s.scores
	for _, row := range s.touched[:n] {
		if score := scores[row]; score >= s.short.threshold.Score && score > 0 {
			s.short.Offer(Hit{row, score})
		}
		scores[row] = 0
	}
	return s.short.Hits()
}

// accumulate adds weight × values to the scores of rows. It puts those that had no score
// in touched, without a branch, and counts them.
func accumulate(scores []float32, touched, rows []uint32, values []float32, weight float32) (n int) {
	values = values[:len(rows)]
	for i, row := range rows {
		score := scores[row]
		touched[n] = row
		n += one(math.Float32bits(score) == 0)
		scores[row] = score + float32(weight*values[i])
	}
	return n
}

// Top returns the k best rows of a longer Shortlist, with their scores as
// Searcher.Top defines them. rows is the matrix that was indexed.
func (s *ChampionSearcher) Top(rows sdk.Matrix, columns []uint32, values []float32, k int) []Hit {
	shortlist := s.Shortlist(columns, values, k+spareHits)
	for _, hit := range shortlist {
		others, factors := rows.Row(int(hit.Row))
		for e := 0; e < len(others); e += valuesPerLine {
			s.prefetched += others[e] + math.Float32bits(factors[e])
		}
	}
	if s.query == nil {
		s.query = make([]float32, s.lists.Len())
	}
	query := s.query
	columns = s.indexed(columns)
	for e, column := range columns {
		query[column] = values[e]
	}
	s.best.Reset(k)
	for _, hit := range shortlist {
		var score float32
		others, factors := rows.Row(int(hit.Row))
		for e, column := range others {
			score += float32(factors[e] * query[column])
		}
		s.best.Offer(Hit{hit.Row, score})
	}
	for _, column := range columns {
		query[column] = 0
	}
	return s.best.Hits()
}

func square(x float32) float64 { return float64(x) * float64(x) }

// indexed drops the columns past the matrix's width.
func (s *ChampionSearcher) indexed(columns []uint32) []uint32 {
	n, _ := slices.BinarySearch(columns, uint32(s.lists.Len()))
	return columns[:n]
}
