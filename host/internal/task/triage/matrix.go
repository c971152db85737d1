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
	// fewRows is the most rows that are always searched with all the words of a window.
	fewRows = 8192
	// Among more, a window's rarest words look for rows: probeWords of them, and
	// then as many as keep their postings within probePostings.
	probeWords    = 2
	probePostings = 1500
	// depth is how many rows are found for a window.
	depth = 8
)

// matrix is rows that windows are compared with.
//
// A strategy's scores s may be on any scale, and indicators need one from 0 to 1.
// So the similarity of window w and row r is s(w, r) / s(r, r) × min(1, ‖r‖ / ‖w‖),
// with both lengths taken after the strategy's transform of windows. That leaves
// a cosine as it is.
type matrix struct {
	similarity  sdk.Similarity
	rescorer    sdk.Rescorer // nil unless the similarity rescores
	plain, rows sdk.Matrix   // before the transform, and after
	notes       []float32
	index       *sparse.Index
	sizes       []uint32  // how many rows have each column
	own, length []float32 // s(r, r) and ‖r‖
}

// newMatrix indexes rows, which it scales to sum 1 and keeps.
func newMatrix(ctx context.Context, similarity sdk.Similarity, plain sdk.Matrix) (m *matrix, err error) {
	sparse.Normalise(plain)
	m = &matrix{similarity: similarity, plain: plain, rows: sparse.WithOwnValues(plain)}
	if rescorer, ok := similarity.(sdk.Rescorer); ok && rescorer.Depth() > 0 {
		m.rescorer = rescorer
	}
	if m.notes, err = similarity.Rows(m.rows); err != nil {
		return nil, err
	}
	windows, err := m.transform(plain)
	if err != nil {
		return nil, err
	}
	var own sdk.Matrix
	for i := range plain.Len() {
		own.Append([]uint32{uint32(i)}, []float32{sparse.Dot(windows, i, m.rows, i)})
		m.length = append(m.length, length(windows, i))
	}
	if err := m.rescore(plain, own); err != nil {
		return nil, err
	}
	if m.own = own.Values; len(plain.Values) > 0 && slices.Max(m.own) <= 0 {
		return nil, errors.New("triage needs a similarity that scores a text above 0 against itself")
	}
	m.index, m.sizes = sparse.NewIndex(ctx, m.rows), make([]uint32, plain.Width)
	for _, column := range plain.Columns {
		m.sizes[column]++
	}
	return m, nil
}

// probed reports whether searches use only part of a window, unless they are exact.
func (m *matrix) probed() bool { return m.rows.Len() > fewRows }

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
func (r *reader) nearest(m *matrix, plain sdk.Matrix, q query) ([][]sparse.Hit, error) {
	windows, err := m.transform(plain)
	if err != nil {
		return nil, err
	}
	best := r.search(m, windows, q)
	if err := m.rescore(plain, best); err != nil {
		return nil, err
	}
	hits, all := make([][]sparse.Hit, plain.Len()), make([]sparse.Hit, 0, len(best.Values))
	for i := range hits {
		rows, scores := best.Row(i)
		first, size := len(all), length(windows, i)
		for j, row := range rows {
			if scores[j] > 0 && m.own[row] > 0 {
				all = append(all, sparse.Hit{Row: row, Score: min(1, scores[j]/m.own[row]*min(1, m.length[row]/size))})
			}
		}
		slices.SortStableFunc(all[first:], func(a, b sparse.Hit) int { return cmp.Compare(b.Score, a.Score) })
		hits[i] = slices.Clip(all[first:min(len(all), first+q.k)])
	}
	return hits, nil
}

// search returns, in row i, the rows found for window i and their dot products with it.
func (r *reader) search(m *matrix, windows sdk.Matrix, q query) (best sdk.Matrix) {
	if r.searchers[m] == nil {
		r.searchers[m] = m.index.Searcher()
	}
	if m.rescorer != nil {
		q.k = max(q.k, m.rescorer.Depth())
	}
	var (
		p      probe
		found  []uint32
		scores []float32
	)
	for i := range windows.Len() {
		found, scores = found[:0], scores[:0]
		if q.skip == nil || !q.skip(i) {
			columns, values := windows.Row(i)
			if m.probed() && !q.exact {
				columns, values = p.rarest(columns, values, m.sizes)
			}
			for _, hit := range r.searchers[m].Top(columns, values, q.k) {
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

// probe is the part of a window that looks for rows. Those found are then scored on all of it.
type probe struct {
	sizes, columns []uint32
	values         []float32
}

// rarest returns the entries of a window's probe, which are valid until the next call.
func (p *probe) rarest(columns []uint32, values []float32, sizes []uint32) ([]uint32, []float32) {
	p.sizes, p.columns, p.values = p.sizes[:0], p.columns[:0], p.values[:0]
	for _, column := range columns {
		if sizes[column] > 0 {
			p.sizes = append(p.sizes, sizes[column])
		}
	}
	slices.Sort(p.sizes)
	var postings, commonest uint32
	for i, size := range p.sizes {
		if postings += size; i >= probeWords && postings > probePostings {
			break
		}
		commonest = size
	}
	for j, column := range columns {
		if sizes[column] <= commonest {
			p.columns, p.values = append(p.columns, column), append(p.values, values[j])
		}
	}
	return p.columns, p.values
}

func length(m sdk.Matrix, i int) float32 { return float32(math.Sqrt(float64(sparse.Dot(m, i, m, i)))) }
