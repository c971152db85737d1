package sparse

import "slices"

const (
	stride = 128 // sketches sifted between looks at the score to beat
	crowd  = 20  // candidates at which the likeliest are scored
	line   = 4   // sketches in a line of the cache
)

// sifting is the memory of a search through the sieve.
type sifting struct {
	query      query
	candidates []candidate
	chosen     []uint32
	touched    uint32 // keeps the reads that only warm the cache from being compiled away
}

// candidate is a row's bound, and below it the row's number.
type candidate uint32

const boundShift = 24

// sift scores the rows that the sieve cannot rule out, and reports whether
// the best of them surely beat any that shares only faint entries.
func (s *Searcher) sift(columns []uint32, values []float32) bool {
	s.query.load(&s.index.sieve, columns, values, s.best.k)
	leads := s.query.leads
	var touched uint32
	for _, l := range leads {
		touched += l.sketches[0].row()
	}
	s.touched += touched
	// Heavy columns go first, since they raise the score to beat the most.
	for i := range slices.Backward(leads) {
		for len(leads[i].sketches) > 0 {
			if s.advance(&leads[i]); len(s.candidates) >= crowd {
				s.score(s.best.k)
			}
		}
	}
	s.score(len(s.candidates))
	s.query.unload(columns)
	return s.query.cut(s.best.bar.Score) > 0
}

// advance sifts a stride of a lead's sketches, and drops the rest once no row
// there can be among the best.
func (s *Searcher) advance(l *lead) {
	q := &s.query
	cut := q.cut(s.best.bar.Score)
	list, least := l.sketches[:min(stride, len(l.sketches))], (max(cut, 1)-1)*grades/uint32(l.norm)
	l.sketches = l.sketches[len(list):]
	for i := 0; i < len(list); i += line {
		if list[i].norm() < least {
			list, l.sketches = list[:i], nil
		}
	}
	*q.byTag.of(wildcard) = q.times[l.later]
	at := len(s.candidates)
	s.candidates = slices.Grow(s.candidates, len(list))
	s.candidates = s.candidates[:at+pass(s.candidates[at:at+len(list)], list, q.byTag, &q.times[l.value], cut)]
}

// pass puts in out the sketches whose first bound reaches cut, and counts them.
// Searches spend most of their time here, so it has the registers to itself.
//
//go:noinline
func pass(out []candidate, list []sketch, byTag *tagBounds, own *products, cut uint32) (n int) {
	_, _ = byTag[0], own[0]
	for _, k := range list {
		sum := uint32(own[k.head>>valueShift]) + uint32(byTag[tag(k.head)]) + uint32(byTag[uint32(k.head)>>16]) +
			uint32(byTag[tag(k.tail)]) + uint32(byTag[uint32(k.tail)>>16]) + uint32(byTag[tag(k.tail>>32)]) + uint32(byTag[k.tail>>48])
		if sum >= cut {
			out[n] = candidate(min(sum, full)<<boundShift | k.row())
			n++
		}
	}
	return n
}

// score offers about n of the likeliest candidates with their exact scores.
func (s *Searcher) score(n int) {
	v, rows := &s.index.sieve, s.choose(n)
	s.touched += v.touch(rows)
	for _, row := range rows {
		if hit := (Hit{row, s.query.dot(part(v.entries, v.starts, row))}); hit.beats(s.best.bar) && s.first(row) {
			s.best.keep(hit)
		}
	}
}

// choose takes the rows of about n of the highest bounds from the candidates, and
// drops those that can no longer be among the best.
func (s *Searcher) choose(n int) []uint32 {
	const classShift = boundShift + 2
	all := s.candidates
	low := candidate(s.query.cut(s.best.bar.Score) << boundShift)
	high := low
	if n < len(all) {
		var counts [1 << (32 - classShift)]int32
		for _, c := range all {
			counts[c>>classShift]++
		}
		class := len(counts) - 1
		for n -= int(counts[class]); n > 0; n -= int(counts[class]) {
			class--
		}
		high = max(low, candidate(class)<<classShift)
	}
	s.chosen = slices.Grow(s.chosen, len(all))
	rows, chosen, left := s.chosen[:len(all)], 0, 0
	for _, c := range all {
		rows[chosen], all[left] = uint32(c)%(1<<boundShift), c
		chosen, left = chosen+one(c >= high), left+one(c >= low)-one(c >= high)
	}
	s.candidates = all[:left]
	return rows[:chosen]
}

// touch reads both ends of some rows, in a loop so short that their cache misses overlap.
func (v *sieve) touch(rows []uint32) (sum uint32) {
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
