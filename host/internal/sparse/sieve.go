package sparse

import (
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/sdk"
)

// The sieve pays within these sizes.
const (
	sieveRows        = 8192 // at least
	sieveRowLength   = 13   // at most, for the row of the average entry
	sieveQueryLength = 16   // at most
	sieveRowsPerHit  = 256  // at least
	sieveNormSpread  = 3    // at most: the longest row's norm over the mean
)

// sieve finds the best of many short rows while scoring few.
//
// Order the columns from rare to common, and call the first that a row r shares
// with a query q their lead, c. All else that they share comes after it, so
//
//	q·r ≤ |q[c]| |r[c]| + Σ |q[d]| |r[d]| over later d ≤ ‖q from c on‖ ‖r from c on‖.
//
// Each column lists a sketch of each of its rows, by falling ‖r from c on‖. The
// second bound ends the walk down a list, and ends it soonest in the long ones,
// since little comes after a common column. The first bound, which a sketch
// overestimates, rules out most rows up to there. The rest are scored in full.
// The bounds fail for a row whose lead is another column, but that column's
// list looks after it.
type sieve struct {
	unit     float32  // the longest row's norm
	offsets  []uint32 // of each column in sketches
	sketches []sketch
	starts   []uint32 // of each row in entries
	entries  []entry
}

type entry struct {
	column uint32
	value  float32
}

// moderate reports whether squares and products of numbers as large as x are
// far from the limits of float32.
func moderate(x float32) bool { return 1e-9 < x && x < 1e9 }

// rowNorms returns the highest and the mean norm of the rows.
func rowNorms(rows sdk.Matrix) (highest, mean float32) {
	for i := range rows.Len() {
		_, values := rows.Row(i)
		norm := sqrt(f32.SumOfSquares(values))
		highest, mean = max(highest, norm), mean+norm/float32(rows.Len())
	}
	return highest, mean
}

func suitsSieve(rows sdk.Matrix) bool {
	squares := 0
	for i := range rows.Len() {
		length := int(rows.Offsets[i+1] - rows.Offsets[i])
		squares += length * length
	}
	if rows.Len() < sieveRows || rows.Len() > 1<<rowBits || squares > sieveRowLength*len(rows.Values) {
		return false
	}
	highest, mean := rowNorms(rows)
	return highest <= sieveNormSpread*mean
}

func (v *sieve) suits(query []float32, k int) bool {
	return len(query) <= sieveQueryLength && k < len(v.starts)/sieveRowsPerHit && v.takes(query)
}

// takes reports whether the sieve's bounds hold for a query.
func (v *sieve) takes(query []float32) bool { return moderate(v.unit) && moderate(f32.MaxAbs(query)) }

// rank orders the entries of a row or query from rare columns to common ones,
// given the size of an entry's column and its position.
func rank(size uint32, position int) uint64 { return uint64(size)<<32 | uint64(position) }

func newSieve(rows sdk.Matrix, sizes []uint32) sieve {
	v := sieve{
		offsets: make([]uint32, len(sizes)+1),
		starts:  make([]uint32, rows.Len()+1),
		entries: make([]entry, 0, len(rows.Values)),
	}
	if v.unit, _ = rowNorms(rows); !moderate(v.unit) {
		return sieve{}
	}
	for column, size := range sizes {
		v.offsets[column+1] = v.offsets[column] + size
	}
	v.sketches = make([]sketch, v.offsets[len(sizes)])
	next := slices.Clone(v.offsets)
	grade := newGrader()
	var order []uint64
	for row := range rows.Len() {
		columns, values := rows.Row(row)
		order = order[:0]
		for e, column := range columns {
			if values[e] != 0 {
				v.entries = append(v.entries, entry{column, values[e]})
				order = append(order, rank(sizes[column], e))
			}
		}
		v.starts[row+1] = uint32(len(v.entries))
		slices.Sort(order)
		var k sketcher
		for _, key := range slices.Backward(order) {
			column, x := columns[uint32(key)], abs(values[uint32(key)])/v.unit
			v.sketches[next[column]] = k.next(uint32(row), column, x, grade.of(x))
			next[column]++
		}
	}
	var spare []sketch
	for column := range sizes {
		if list := part(v.sketches, v.offsets, uint32(column)); len(list) > 1 {
			// Among equal norms high values go first, to raise the score to beat early.
			spare = slices.Grow(spare[:0], len(list))[:len(list)]
			sortByDigit(spare, list, valueBits-normBits)
			sortByDigit(list, spare, valueBits)
		}
	}
	return v
}

// sortByDigit copies from to to, in stable falling order of the normBits bits of
// their heads that start at shift.
func sortByDigit(to, from []sketch, shift uint) {
	var next [normSteps + 1]uint32
	for _, s := range from {
		next[s.head>>shift%normSteps]++
	}
	for digit := normSteps - 1; digit >= 0; digit-- {
		next[digit] += next[digit+1]
	}
	for _, s := range from {
		at := &next[s.head>>shift%normSteps+1]
		to[*at] = s
		*at++
	}
}
