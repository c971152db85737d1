package sparse

import (
	"math"
	"math/bits"
	"slices"
)

const (
	stride     = 64     // sketches sifted between looks at the score to beat
	slack      = 1.0001 // covers the rounding of scores and bounds
	batch      = 8      // rows that wait to be fetched together
	lightShare = 0.25   // of the score to beat, that a test may grant to columns that it ignores
	faintShare = 0.01   // of the norm of a query, up to which its lightest columns are faint
)

// sifting is the memory of a search through the sieve.
type sifting struct {
	query   []float32   // by column; all zero between searches
	byBit   [64]float32 // the sum of the query's magnitudes in the columns with each bit
	leads   []lead      // from light to heavy
	order   []uint64
	waiting []uint32 // rows to be scored
	touched uint32   // keeps the reads that only warm the cache from being compiled away
}

// lead is a column c of the query, with what comes after it. Its magnitudes are
// multiplied by the sieve's unit, as those of a sketch are divided by it.
type lead struct {
	sketches []sketch
	bit      uint64
	later    uint64  // the bit of each later column
	value    float32 // |q[c]|
	norm     float32 // ‖q from c on‖
	place    int     // the number of later columns
}

// prepare takes in a query, and returns the sum of the squares of its leads.
func (s *sifting) prepare(v *sieve, columns []uint32, values []float32) (squares float32) {
	if s.query == nil {
		s.query = make([]float32, len(v.offsets))
	}
	s.order = s.order[:0]
	for e, column := range columns {
		if list := part(v.sketches, v.offsets, column); len(list) > 0 && values[e] != 0 {
			s.query[column] = values[e]
			s.order = append(s.order, rank(uint32(len(list)), e))
		}
	}
	slices.Sort(s.order)
	s.leads, s.byBit = s.leads[:0], [64]float32{}
	var later uint64
	for _, key := range slices.Backward(s.order) {
		// No magnitude is so small that its square would vanish.
		column, value := columns[uint32(key)], max(abs(values[uint32(key)])*v.unit, 1e-18)
		b := bit(column)
		squares += value * value
		l := lead{part(v.sketches, v.offsets, column), 1 << b, later, value, sqrt(squares), len(s.leads)}
		later |= l.bit
		s.byBit[b] += value
		at := len(s.leads)
		for s.leads = append(s.leads, l); at > 0 && s.leads[at-1].value > value; at-- {
			s.leads[at] = s.leads[at-1]
		}
		s.leads[at] = l
	}
	return squares
}

// sift scores the rows that the sieve cannot rule out.
func (s *Searcher) sift(columns []uint32, values []float32) {
	squares := s.prepare(&s.index.sieve, columns, values)
	faint, faintSquares := 0, float32(0)
	for ; faint < len(s.leads); faint++ {
		more := faintSquares + s.leads[faint].value*s.leads[faint].value
		if more > faintShare*faintShare*squares {
			break
		}
		faintSquares = more
	}
	for _, l := range s.leads[faint:] {
		s.touched += l.sketches[0].row()
	}
	// Heavy columns go first, since they raise the score to beat the most. Each
	// also looks after the rows that a faint column leads, by granting them all
	// that such columns can add.
	for i := len(s.leads) - 1; i >= faint; i-- {
		var before float32
		for j := range faint {
			if l := &s.leads[j]; l.place > s.leads[i].place {
				before += l.value * l.value
			}
		}
		s.walk(&s.leads[i], sqrt(before))
	}
	s.score()
	if s.bar() <= sqrt(faintSquares) { // a row that shares only faint columns may do
		for i := range faint {
			s.walk(&s.leads[i], 0)
		}
		s.score()
	}
	for _, column := range columns {
		if int(column) < len(s.query) {
			s.query[column] = 0
		}
	}
}

// bar returns a number below the score to beat.
func (s *Searcher) bar() float32 { return s.best.bar.Score / slack }

// walk goes down one column's list while a row there can still be among the
// best, if it gains grant from earlier columns.
func (s *Searcher) walk(l *lead, grant float32) {
	t, stale := test{}, float32(0)
	for rest := l.sketches; len(rest) > 0; {
		list := rest[:min(stride, len(rest))]
		if len(s.best.heap) < s.best.k { // all will pass, so take no more than are needed
			list = list[:min(s.best.k, len(list))]
		}
		rest = rest[len(list):]
		bar, norm := s.bar()-grant, list[0].norm()
		if bar < 1e-30 { // bounds may vanish below this, so let all pass
			bar = -1
		}
		if norm*l.norm < bar {
			return
		}
		// A test stays valid as the bar rises and the norm falls, but a new one is stricter.
		if reach := bar / norm; reach > stale {
			t, stale = s.testFor(l, bar, norm), reach*1.1
		}
		passed := t.apply(list)
		for passed = s.bound(l, list, passed, bar); passed != 0; passed &= passed - 1 {
			s.waiting = append(s.waiting, list[bits.TrailingZeros64(passed)].row())
		}
		if len(s.waiting) >= batch {
			s.score()
		}
	}
}

// test is a first look at sketches, in one comparison each. A sketch passes if
// it has a bit of one of the query's heavier columns, or a high value.
type test struct{ mask, least uint64 }

// testFor returns a test that all sketches pass that can reach bar, which is
// positive, with the given norm.
func (s *sifting) testFor(l *lead, bar, norm float32) test {
	// The light columns are as many as fall short of bar even together with the
	// lead, or else as many as leave most of bar to the lead.
	reach := bar / norm
	short := reach*reach - l.value*l.value
	budget, light, t := max(short, lightShare*lightShare*reach*reach), float32(0), test{mask: valueSteps - 1, least: valueSteps}
	for i := range s.leads {
		if d := &s.leads[i]; d.place < l.place {
			if more := light + d.value*d.value; more < budget {
				light = more
			} else {
				t.mask |= d.bit
			}
		}
	}
	if light >= short {
		t.least = uint64(max(0, min((bar-sqrt(light)*norm)/l.value*valueSteps-1, valueSteps)))
	}
	return t
}

// apply returns a bit for each sketch, set if it passes.
func (t test) apply(list []sketch) uint64 {
	var failed uint64
	note := func(s sketch) {
		_, below := bits.Sub64(s.head&t.mask, t.least, 0)
		failed, _ = bits.Add64(failed, failed, below)
	}
	i := len(list)
	for ; i >= 4; i -= 4 {
		four := list[i-4 : i]
		note(four[3])
		note(four[2])
		note(four[1])
		note(four[0])
	}
	for ; i > 0; i-- {
		note(list[i-1])
	}
	return ^failed & (math.MaxUint64 >> (stride - len(list)))
}

// bound returns those of the chosen sketches whose first bound reaches bar.
func (s *sifting) bound(l *lead, list []sketch, chosen uint64, bar float32) (passed uint64) {
	for ; chosen != 0; chosen &= chosen - 1 {
		i := bits.TrailingZeros64(chosen)
		k := list[i]
		// Most sketches share one bit, or none, which reads byBit[0], a zero. So the
		// loop's end is easy to predict, and the last step needs no branch.
		gap := bar - l.value*k.value()
		for shared := k.head & l.later; ; {
			gap -= s.byBit[bits.TrailingZeros64(shared)%64] * k.laterValue(shared&-shared)
			if shared &= shared - 1; shared == 0 {
				break
			}
		}
		passed |= uint64(math.Float32bits(gap)>>31) << (i % 64)
	}
	return passed
}

// score offers the waiting rows with their exact scores.
func (s *Searcher) score() {
	v, query := &s.index.sieve, s.query
	s.touched += v.touch(s.waiting)
	for _, row := range s.waiting {
		var score float32
		for _, e := range part(v.entries, v.starts, row) {
			if int(e.column) < len(query) {
				score += float32(e.value * query[e.column])
			}
		}
		if hit := (Hit{row, score}); hit.beats(s.best.bar) && s.first(row) {
			s.best.keep(hit)
		}
	}
	s.waiting = s.waiting[:0]
}

// touch reads both ends of some rows, in a loop so short that their cache misses overlap.
func (v *sieve) touch(rows []uint32) (sum uint32) {
	starts, entries := v.starts, v.entries
	for _, row := range rows {
		if i := int(row); i+1 < len(starts) {
			if lo, hi := int(starts[i]), int(starts[i+1]-1); lo < len(entries) && hi < len(entries) {
				sum += entries[lo].column + entries[hi].column
			}
		}
	}
	return sum
}
