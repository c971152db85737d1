package score

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/sdk"
)

// Sparse scores a label by the dot product of a candidate's vector with the label's
// row of a sparse matrix, which the papers call δ. An inverted index finds the best rows.
type Sparse struct {
	Rows sdk.Matrix

	centroids  sdk.Matrix // The rows before the similarity and training, if a Rescorer needs them.
	similarity func(context.Context) sdk.Similarity
	// The index is exact. With more than maxExactLabels trained rows it is nil, and champions takes its place.
	index     *sparse.Index
	champions sparse.Champions
	idle      sync.Pool // of searchFunc
}

// Score implements Scorer. A similarity that is an sdk.Rescorer has the last word on the rows that the index finds.
func (s *Sparse) Score(ctx context.Context, candidates feature.Batch, depth int) (Scores, error) {
	rescorer, rescores := s.similarity(ctx).(sdk.Rescorer)
	if !rescores || len(candidates.Spans) == 0 {
		best := s.search(candidates.Vectors, depth)
		return Scores{best, func(i int, label uint32) float32 {
			if score, found := Find(best[i], label); found {
				return score
			}
			return sparse.Dot(candidates.Vectors, i, s.Rows, int(label))
		}}, nil
	}
	if s.centroids.Len() == 0 {
		return Scores{}, errors.New("the model lacks the rows that its similarity needs")
	}
	best := s.search(candidates.Vectors, max(depth, rescorer.Depth()))
	rescored := Matrix(best, s.centroids.Len())
	if err := rescorer.Rescore(s.centroids, candidates.Raw, rescored); err != nil {
		return Scores{}, err
	}
	for i, hits := range best {
		labels, scores := rescored.Row(i)
		for j := range hits {
			hits[j] = sparse.Hit{Row: labels[j], Score: scores[j]}
		}
		slices.SortFunc(hits, BestFirst)
		best[i] = hits[:min(depth, len(hits))]
	}
	return Scores{best, func(i int, label uint32) float32 { return ValueAt(rescored, i, label) }}, nil
}

// searchFunc returns the k best rows for one vector, which are valid until its next call. It serves one goroutine.
type searchFunc func(features []uint32, values []float32, k int) []sparse.Hit

// search returns the best rows for each vector.
func (s *Sparse) search(vectors sdk.Matrix, depth int) [][]sparse.Hit {
	top, ok := s.idle.Get().(searchFunc)
	if !ok {
		top = s.newSearch()
	}
	defer s.idle.Put(top)
	return top.each(vectors, min(depth, s.Rows.Len()))
}

func (s *Sparse) newSearch() searchFunc {
	if s.index != nil {
		return s.index.Searcher().Top
	}
	searcher := s.champions.Searcher()
	return func(features []uint32, values []float32, k int) []sparse.Hit {
		return searcher.Top(s.Rows, features, values, k)
	}
}

// each returns the k best rows for each vector.
func (top searchFunc) each(vectors sdk.Matrix, k int) [][]sparse.Hit {
	best := make([][]sparse.Hit, vectors.Len())
	all := make([]sparse.Hit, 0, vectors.Len()*k)
	for i := range best {
		features, values := vectors.Row(i)
		first := len(all)
		all = append(all, top(features, values, k)...)
		best[i] = slices.Clip(all[first:])
	}
	return best
}

// ValueAt returns one entry of a sparse matrix.
func ValueAt(m sdk.Matrix, row int, column uint32) float32 {
	columns, values := m.Row(row)
	if i, found := slices.BinarySearch(columns, column); found {
		return values[i]
	}
	return 0
}

// Save implements Scorer.
func (s *Sparse) Save(w *store.Writer, prefix string) {
	if s.index != nil {
		s.index.Save(w, prefix+"index")
	} else {
		w.Matrix(prefix+"champions", s.champions.Lists)
	}
	w.Matrix(prefix+"rows", s.Rows)
	w.Matrix(prefix+"plain", s.centroids)
}

// LoadSparse returns a saved scorer of that many labels.
func LoadSparse(file *store.File, prefix string, labels int, similarity func(context.Context) sdk.Similarity) *Sparse {
	s := &Sparse{Rows: file.Matrix(prefix + "rows"), centroids: file.Matrix(prefix + "plain"), similarity: similarity}
	var fits bool
	if file.Has(prefix + "champions/width") {
		s.champions.Lists = file.Matrix(prefix + "champions")
		fits = s.champions.Lists.Width == labels && s.champions.Lists.Len() == s.Rows.Width
	} else {
		s.index = sparse.LoadIndex(file, prefix+"index")
		fits = s.index.Len() == labels
	}
	if !fits || s.Rows.Len() != labels || s.centroids.Len() != 0 && s.centroids.Len() != labels {
		file.Damaged("the parts of its matrix differ in size")
	}
	return s
}
