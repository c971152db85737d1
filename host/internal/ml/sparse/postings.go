package sparse

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/sdk"
)

// The tuned constants of exhaustive search.
const (
	// A column is stored densely if one row in denseShare has it, since SIMD over
	// all rows then beats scattering.
	denseShare = 4
	// With a posting for one row in scanShare, scanning all scores beats walking
	// the lists again.
	scanShare = 12
	// denseBlock products stay in the first-level cache.
	denseBlock = 1024
	// One SIMD maximum can rule out scanBlock scores.
	scanBlock = 128
)

// postings is an inverted index: a matrix stored by columns. A column with as
// many numbers as there are rows is dense. Any other is a list of pairs: the bits
// of a row's number, and its value.
type postings struct {
	rows    uint32
	offsets []uint32
	data    []float32
}

func newPostings(rows sdk.Matrix) postings {
	sizes := make([]uint32, rows.Width)
	for e, column := range rows.Columns {
		if rows.Values[e] != 0 {
			sizes[column]++
		}
	}
	p := postings{rows: uint32(rows.Len()), offsets: make([]uint32, len(sizes)+1)}
	const dense = math.MaxUint32
	next := make([]uint32, len(sizes))
	for column, size := range sizes {
		if int(size)*denseShare >= rows.Len() {
			next[column], p.offsets[column+1] = dense, p.offsets[column]+p.rows
		} else {
			next[column], p.offsets[column+1] = p.offsets[column], p.offsets[column]+2*size
		}
	}
	p.data = make([]float32, p.offsets[len(sizes)])
	for row := range p.rows {
		columns, values := rows.Row(int(row))
		for e, column := range columns {
			if at := next[column]; at == dense {
				p.data[p.offsets[column]+row] = values[e]
			} else if values[e] != 0 {
				p.data[at], p.data[at+1] = math.Float32frombits(row), values[e]
				next[column] += 2
			}
		}
	}
	return p
}

// exhaustiveScratch is the scratch space of searchAll.
type exhaustiveScratch struct {
	scores   []float32 // of each row; all zero between searches
	products []float32
	lists    []list
}

// list is the postings of one of the query's columns.
type list struct {
	data   []float32
	weight float32
}

// searchAll scores every row that shares a column with the query, one column at
// a time, and selects the k best.
func (s *Searcher) searchAll(columns []uint32, values []float32, k int) {
	s.begin(k)
	p := &s.index.postings
	if s.scores == nil {
		s.scores, s.products = make([]float32, p.rows), make([]float32, min(p.rows, denseBlock))
	}
	// Looking all lists up first lets their cache misses overlap.
	lists, size := s.lists[:0], 0
	for e, column := range columns {
		if data := part(p.data, p.offsets, column); len(data) > 0 && values[e] != 0 {
			lists, size = append(lists, list{data, values[e]}), size+len(data)/2
		}
	}
	s.lists = lists
	for _, l := range lists {
		if len(l.data) == len(s.scores) {
			s.addDense(l)
		} else {
			scatter(s.scores, l.data, l.weight)
		}
	}
	if size*scanShare < len(s.scores) {
		s.collect()
	} else {
		s.scan()
	}
}

// addDense takes two quantise, since a fused multiply-add would round differently.
func (s *exhaustiveScratch) addDense(l list) {
	for lo := 0; lo < len(l.data); lo += denseBlock {
		hi := min(lo+denseBlock, len(l.data))
		f32.Scale(s.products[:hi-lo], l.data[lo:hi], l.weight)
		f32.Add(s.scores[lo:hi], s.scores[lo:hi], s.products[:hi-lo])
	}
}

func scatter(scores, pairs []float32, weight float32) {
	for i := 1; i < len(pairs); i += 2 {
		if row := uint(math.Float32bits(pairs[i-1])); row < uint(len(scores)) {
			scores[row] += float32(pairs[i] * weight)
		}
	}
}

// scan finds the best scores by looking at all, and clears them.
func (s *Searcher) scan() {
	zeros := false
	for lo := 0; lo < len(s.scores); lo += scanBlock {
		block := s.scores[lo:min(lo+scanBlock, len(s.scores))]
		if f32.Max(block) <= s.best.threshold.Score {
			continue
		}
		for i, score := range block {
			if score <= s.best.threshold.Score {
				continue
			}
			if score == 0 {
				zeros = true
			} else {
				s.best.Offer(Hit{uint32(lo + i), score})
			}
		}
	}
	// A score of zero counts only if the row is in a list.
	if zeros && s.best.threshold.Score < 0 {
		s.best.Reset(s.best.k)
		s.collect()
	} else {
		clear(s.scores)
	}
}

// collect finds the best scores by walking the lists again, and clears them.
func (s *Searcher) collect() {
	take := func(row uint32) {
		if s.first(row) {
			s.best.Offer(Hit{row, s.scores[row]})
			s.scores[row] = 0
		}
	}
	for _, l := range s.lists {
		if len(l.data) == len(s.scores) {
			for row, value := range l.data {
				if value != 0 {
					take(uint32(row))
				}
			}
		} else {
			for i := 0; i < len(l.data); i += 2 {
				take(math.Float32bits(l.data[i]))
			}
		}
	}
}
