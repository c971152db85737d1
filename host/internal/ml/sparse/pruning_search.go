package sparse

import "slices"

// pruningScratch is the scratch space of searchPruned.
type pruningScratch struct {
	query      query
	candidates []candidate
	chosen     []uint32
	prefetched uint32 // keeps the compiler from dropping the reads that only prefetch
}

// candidate packs a row's bound above its number.
type candidate uint32

const boundShift = 24

// searchPruned scores the rows that the bounds cannot rule out. It reports whether
// the k best of them surely beat any row that shares only negligible entries.
func (s *Searcher) searchPruned(columns []uint32, values []float32, k int) bool {
	s.begin(k)
	s.query.load(&s.index.pruning, columns, values, k)
	cursors := s.query.cursors
	var prefetched uint32
	for _, l := range cursors {
		prefetched += l.sketches[0].row()
	}
	s.prefetched += prefetched
	// Heavy columns go first, since they raise the threshold the most.
	for i := range slices.Backward(cursors) {
		s.walk(&cursors[i], k)
	}
	s.score(len(s.candidates))
	s.query.unload(columns)
	return s.query.cutoff(s.best.threshold.Score) > 0
}

// walk filters a cursor's sketches, until no row further down can be among the k best.
func (s *Searcher) walk(c *cursor, k int) {
	cutoff := s.query.cutoff(s.best.threshold.Score)
	for list := c.sketches; len(list) > 0 && c.reaches(list[0], cutoff); {
		n := min(stride, len(list))
		if !c.reaches(list[n/2], cutoff) {
			n /= 2
		}
		s.candidates = s.query.filter.apply(s.candidates, list[:n], c, cutoff)
		list = list[n:]
		if len(s.candidates) >= maxWaiting {
			s.score(k)
			cutoff = s.query.cutoff(s.best.threshold.Score)
		}
	}
}

// score offers about n of the likeliest candidates with their exact scores.
func (s *Searcher) score(n int) {
	v, rows := &s.index.pruning, s.choose(n)
	s.prefetched += v.prefetch(rows)
	for _, row := range rows {
		if hit := (Hit{row, s.query.dot(part(v.entries, v.starts, row))}); hit.beats(s.best.threshold) && s.first(row) {
			s.best.keep(hit)
		}
	}
}

// choose takes the rows of about n of the highest bounds from the candidates, by
// a histogram of their top bits, and drops those that can no longer be among the best.
func (s *Searcher) choose(n int) []uint32 {
	const bucketShift = boundShift + 2
	all := s.candidates
	low := candidate(s.query.cutoff(s.best.threshold.Score) << boundShift)
	high := low
	if n < len(all) {
		var counts [1 << (32 - bucketShift)]int32
		for _, c := range all {
			counts[c>>bucketShift]++
		}
		bucket := len(counts) - 1
		for n -= int(counts[bucket]); n > 0; n -= int(counts[bucket]) {
			bucket--
		}
		high = max(low, candidate(bucket)<<bucketShift)
	}
	// The partition has no branch, since none could be predicted.
	s.chosen = slices.Grow(s.chosen, len(all))
	rows, chosen, left := s.chosen[:len(all)], 0, 0
	for _, c := range all {
		rows[chosen], all[left] = uint32(c)%(1<<boundShift), c
		chosen += one(c >= high)
		left += one(c >= low) - one(c >= high)
	}
	s.candidates = all[:left]
	return rows[:chosen]
}

// one returns 1 for true, and compiles to no branch.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}

// prefetch reads the ends and the middle of some rows, in a loop so short that their
// cache misses overlap. Go has no prefetch instruction. With its counterpart in
// searchPruned, it saves about a tenth of the published method's CPU time.
func (v *pruningIndex) prefetch(rows []uint32) (sum uint32) {
	starts, entries := v.starts, v.entries
	for _, row := range rows {
		if i := int(row); i+1 < len(starts) {
			if lo, hi := int(starts[i]), int(starts[i+1]-1); lo < len(entries) && hi < len(entries) {
				sum += entries[lo].column + entries[uint(lo+hi)/2].column + entries[hi].column
			}
		}
	}
	return sum
}
