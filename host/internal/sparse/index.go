package sparse

import (
	"context"

	"github.com/postil/postil/host/internal/store"
	"github.com/postil/postil/sdk"
)

// Index finds the rows of a matrix that have the largest dot products with a
// query, exactly. It never changes, so goroutines may share it.
type Index struct {
	postings sdk.Matrix
}

// NewIndex indexes rows, whose values must be finite. It keeps no reference to them.
func NewIndex(_ context.Context, rows sdk.Matrix) *Index {
	return &Index{postings: Transpose(rows)}
}

// Len returns the number of rows.
func (x *Index) Len() int { return x.postings.Width }

// Save adds the index to a container.
func (x *Index) Save(w *store.Writer, name string) { w.Matrix(name, x.postings) }

// LoadIndex returns a saved index that works from the memory of f. Check f.Err,
// and that Len is as expected, before using it.
func LoadIndex(f *store.File, name string) *Index { return &Index{postings: f.Matrix(name)} }

// Searcher holds the memory of one goroutine's searches.
type Searcher struct {
	index *Index
	sums  Accumulator
	best  Best
}

// Searcher returns a new Searcher.
func (x *Index) Searcher() *Searcher { return &Searcher{index: x} }

// Top returns the k rows with the highest scores, best first, with ties going to
// the lower row. The hits are valid until the next call.
//
// A score is the float32 sum, in column order, of the products of the query's
// and the row's values. Only rows count that are not zero in some column in
// which the query is not zero. The query's columns must ascend; those past the
// matrix's width are ignored.
func (s *Searcher) Top(columns []uint32, values []float32, k int) []Hit {
	for e, column := range columns {
		if int(column) < s.index.postings.Len() && values[e] != 0 {
			rows, weights := s.index.postings.Row(int(column))
			for i, row := range rows {
				if weights[i] != 0 {
					s.sums.Add(row, float32(weights[i]*values[e]))
				}
			}
		}
	}
	s.best.Reset(k)
	for i, row := range s.sums.columns {
		s.best.Offer(Hit{row, s.sums.sums[i]})
		s.sums.place[row] = 0
	}
	s.sums.columns, s.sums.sums = s.sums.columns[:0], s.sums.sums[:0]
	return s.best.Hits()
}
