package triage

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/sdk"
)

const (
	// Up to maxExactRows rows, an exact search with all the words of a window is fast enough.
	maxExactRows = 8192
	// Above that, the search uses prefix filtering: only a window's rarest words retrieve rows,
	// which are then scored on all words. It takes prefixWords words, and then as many as
	// keep their postings within prefixPostings, which bounds the work for a window.
	prefixWords, prefixPostings = 2, 1500
	// topK is how many rows are retrieved for a window. The base's version of a sentence need not be the nearest.
	topK = 8
)

// matrix is an inverted index of rows, for finding the nearest ones to a window: a sentence's vector.
//
// A strategy's scores s may be on any scale, and indicators need one from 0 to 1.
// So the similarity of window w and row r is s(w, r) / s(r, r) × min(1, ‖r‖ / ‖w‖),
// with both lengths taken after the strategy's transform of windows. That leaves
// a cosine as it is.
type matrix struct {
	similarity         sdk.Similarity
	rescorer           sdk.Rescorer // nil unless the similarity rescores
	plain, rows        sdk.Matrix   // before the transform, and after
	notes              []float32
	index              *sparse.Index
	postingCounts      []uint32  // the length of each column's postings
	selfScores, length []float32 // s(r, r) and ‖r‖
}

// newMatrix indexes rows, which it scales to sum 1 and keeps.
func newMatrix(ctx context.Context, similarity sdk.Similarity, plain sdk.Matrix) (m *matrix, err error) {
	sparse.Normalise(plain)
	m = &matrix{similarity: similarity, plain: plain, rows: sparse.WithOwnValues(plain)}
	if rescorer, ok := similarity.(sdk.Rescorer); ok && rescorer.Depth() > 0 {
		m.rescorer = rescorer
	}
	m.notes, err = similarity.Rows(m.rows)
	if err != nil {
		return nil, err
	}
	windows, err := m.transform(plain)
	if err != nil {
		return nil, err
	}
	var selfScores sdk.Matrix
	for i := range plain.Len() {
		selfScores.Append([]uint32{uint32(i)}, []float32{sparse.Dot(windows, i, m.rows, i)})
		m.length = append(m.length, length(windows, i))
	}
	if err := m.rescore(plain, selfScores); err != nil {
		return nil, err
	}
	m.selfScores = selfScores.Values
	if len(plain.Values) > 0 && slices.Max(m.selfScores) <= 0 {
		return nil, errors.New("triage needs a similarity that scores a text above 0 against itself")
	}
	m.index, m.postingCounts = sparse.NewIndex(ctx, m.rows), make([]uint32, plain.Width)
	for _, column := range plain.Columns {
		m.postingCounts[column]++
	}
	return m, nil
}

// approximate reports whether searches use prefix filtering, unless a query asks to be exact.
func (m *matrix) approximate() bool { return m.rows.Len() > maxExactRows }

func (m *matrix) transform(plain sdk.Matrix) (sdk.Matrix, error) {
	windows := sparse.WithOwnValues(plain)
	if windows.Len() == 0 {
		return windows, nil
	}
	return windows, m.similarity.Windows(windows, m.notes)
}

func (m *matrix) rescore(plain, best sdk.Matrix) error {
	if m.rescorer == nil || len(best.Values) == 0 {
		return nil
	}
	best.Width = m.plain.Len()
	return m.rescorer.Rescore(m.plain, plain, best)
}

// query says how windows are looked up.
type query struct {
	k     int                   // the most rows for a window
	exact bool                  // search with all words, however many the rows
	skip  func(window int) bool // which windows to pass over; nil for none
}

// nearest returns each window's rows with their similarities, best first.
func (mt *matcher) nearest(m *matrix, plain sdk.Matrix, q query) ([][]sparse.Hit, error) {
	windows, err := m.transform(plain)
	if err != nil {
		return nil, err
	}
	best := mt.search(m, windows, q)
	if err := m.rescore(plain, best); err != nil {
		return nil, err
	}
	hits := make([][]sparse.Hit, plain.Len())
	for i := range hits {
		rows, scores := best.Row(i)
		size := length(windows, i)
		for j, row := range rows {
			if scores[j] > 0 && m.selfScores[row] > 0 {
				hits[i] = append(hits[i], sparse.Hit{Row: row, Score: min(1, scores[j]/m.selfScores[row]*min(1, m.length[row]/size))})
			}
		}
		slices.SortStableFunc(hits[i], func(a, b sparse.Hit) int { return cmp.Compare(b.Score, a.Score) })
		hits[i] = hits[i][:min(len(hits[i]), q.k)]
	}
	return hits, nil
}

// search returns, in row i, the rows found for window i and their dot products with it.
func (mt *matcher) search(m *matrix, windows sdk.Matrix, q query) (best sdk.Matrix) {
	if mt.searchers[m] == nil {
		mt.searchers[m] = m.index.Searcher()
	}
	if m.rescorer != nil {
		q.k = max(q.k, m.rescorer.Depth())
	}
	for i := range windows.Len() {
		found, scores := make([]uint32, 0, topK), make([]float32, 0, topK)
		if q.skip == nil || !q.skip(i) {
			columns, values := windows.Row(i)
			if m.approximate() && !q.exact {
				columns, values = rarest(columns, values, m.postingCounts)
			}
			for _, hit := range mt.searchers[m].Top(columns, values, q.k) {
				found = append(found, hit.Row)
			}
		}
		slices.Sort(found)
		for _, row := range found {
			scores = append(scores, sparse.Dot(windows, i, m.rows, int(row)))
		}
		best.Append(found, scores)
	}
	return best
}

// rarest returns the entries of a window that prefix filtering searches with.
func rarest(columns []uint32, values []float32, postingCounts []uint32) ([]uint32, []float32) {
	sorted := make([]uint32, 0, 64)
	for _, column := range columns {
		if postingCounts[column] > 0 {
			sorted = append(sorted, postingCounts[column])
		}
	}
	slices.Sort(sorted)
	var postings, commonest uint32
	for i, size := range sorted {
		postings += size
		if i >= prefixWords && postings > prefixPostings {
			break
		}
		commonest = size
	}
	keptColumns, keptValues := make([]uint32, 0, len(columns)), make([]float32, 0, len(columns))
	for j, column := range columns {
		if postingCounts[column] <= commonest {
			keptColumns, keptValues = append(keptColumns, column), append(keptValues, values[j])
		}
	}
	return keptColumns, keptValues
}

func length(m sdk.Matrix, i int) float32 { return float32(math.Sqrt(float64(sparse.Dot(m, i, m, i)))) }
