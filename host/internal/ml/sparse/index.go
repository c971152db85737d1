package sparse

import (
	"context"
	"math"

	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/sdk"
)

// Index finds the rows of a matrix that have the largest dot products with a
// query, exactly. It never changes, so goroutines may share it.
//
// Two algorithms give the same answer. Term-at-a-time search over an inverted
// index scores every row that shares a column with the query. Where rows are
// many and short, top-k pruning skips nearly all of them.
type Index struct {
	postings postings
	pruning  pruningIndex // empty unless pruning pays for these rows
}

// NewIndex indexes rows, whose values must be finite. It keeps no reference to them.
func NewIndex(ctx context.Context, rows sdk.Matrix) *Index {
	x := &Index{}
	inChunks(ctx, 2, 1, func(_, half, _ int) {
		if half == 0 {
			x.postings = newPostings(rows)
		} else if unit, suits := survey(rows); suits {
			x.pruning = newPruningIndex(ctx, rows, unit)
		}
	})
	return x
}

// Len returns the number of rows.
func (x *Index) Len() int { return int(x.postings.rows) }

// Save adds the index to a container. Format 1 names the sections of the
// pruning index "sieve".
func (x *Index) Save(w *store.Writer, name string) {
	w.JSON(name+"/rows", x.postings.rows)
	w.Uint32s(name+"/offsets", x.postings.offsets)
	w.Float32s(name+"/postings", x.postings.data)
	if len(x.pruning.starts) == 0 {
		return
	}
	w.JSON(name+"/sieve/norms", x.pruning.norms)
	w.Uint32s(name+"/sieve/offsets", x.pruning.offsets)
	store.PutArray(w, name+"/sieve/sketches", x.pruning.sketches)
	w.Bytes(name+"/sieve/floors", x.pruning.floors)
	w.Uint32s(name+"/sieve/starts", x.pruning.starts)
	store.PutArray(w, name+"/sieve/entries", x.pruning.entries)
}

// LoadIndex returns a saved index that works from the memory of f, in constant
// time. Check f.Err, and that Len is as expected, before using it. Searches
// check bounds as they read, so an inconsistent index gives wrong answers at
// worst, and never a row past Len.
func LoadIndex(f *store.File, name string) *Index {
	x := &Index{postings: postings{offsets: f.Uint32s(name + "/offsets"), data: f.Float32s(name + "/postings")}}
	f.JSON(name+"/rows", &x.postings.rows)
	if !f.Has(name + "/sieve/norms") {
		return x
	}
	x.pruning = pruningIndex{
		offsets:  f.Uint32s(name + "/sieve/offsets"),
		sketches: store.Array[sketch](f, name+"/sieve/sketches"),
		floors:   f.Bytes(name + "/sieve/floors"),
		starts:   f.Uint32s(name + "/sieve/starts"),
		entries:  store.Array[entry](f, name+"/sieve/entries"),
	}
	f.JSON(name+"/sieve/norms", &x.pruning.norms)
	if len(x.pruning.starts) != x.Len()+1 {
		f.Damaged("the parts of its index differ in size")
	}
	return x
}

// part returns the ith piece of data as offsets cut it, or nil if there is none.
func part[T any](data []T, offsets []uint32, i uint32) []T {
	if int(i)+1 >= len(offsets) {
		return nil
	}
	if lo, hi := offsets[i], offsets[i+1]; lo <= hi && int(hi) <= len(data) {
		return data[lo:hi]
	}
	return nil
}

// Searcher holds the memory of one goroutine's searches.
type Searcher struct {
	index *Index
	best  Best

	search uint8   // numbers the current search
	seen   []uint8 // the last search that offered each row to best

	exhaustiveScratch
	pruningScratch
}

// Searcher returns a new Searcher.
func (x *Index) Searcher() *Searcher { return &Searcher{index: x, seen: make([]uint8, x.Len())} }

// Top returns the k rows with the highest scores, best first, with ties going to
// the lower row. The hits are valid until the next call.
//
// A score is the float32 sum, in column order, of the products of the query's
// and the row's values. Only rows count that are not zero in some column in
// which the query is not zero. The query's columns must ascend; those past the
// matrix's width are ignored.
func (s *Searcher) Top(columns []uint32, values []float32, k int) []Hit {
	return s.top(columns, values, k, s.index.pruning.suits(values, k))
}

func (s *Searcher) top(columns []uint32, values []float32, k int, prune bool) []Hit {
	if !prune || !s.searchPruned(columns, values, k) {
		s.searchAll(columns, values, k)
	}
	return s.best.Hits()
}

// begin starts a search for k rows.
func (s *Searcher) begin(k int) {
	if s.search == math.MaxUint8 {
		clear(s.seen)
		s.search = 0
	}
	s.search++
	s.best.Reset(k)
}

// first reports whether the current search meets row for the first time.
func (s *Searcher) first(row uint32) bool {
	if int(row) >= len(s.seen) || s.seen[row] == s.search {
		return false
	}
	s.seen[row] = s.search
	return true
}
