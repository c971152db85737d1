package sparse

import (
	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/sdk"
)

// The sieve pays within these sizes.
const (
	sieveRows        = 8192 // at least
	sieveRowLength   = 13   // at most, for the row of the average entry
	sieveRowSpread   = 10   // at most: the mean of (Σ|r|)² / Σr², the number of entries that weigh in a row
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
// overestimates, rules out most rows up to there. The rest are scored in full,
// the likeliest first. The bounds fail for a row whose lead is another column, but
// that column's list looks after it.
//
// Faint entries, of rows and queries alike, take no part in this. Instead, every
// row is granted all that they can add.
type sieve struct {
	norms
	offsets  []uint32 // of each column in sketches
	sketches []sketch
	// floors holds, unless a value is negative, the value, in steps, that floorDepth rows reach in each
	// column. That gives a score to beat before any row is scored.
	floors  []uint8
	starts  []uint32 // of each row in entries
	entries []entry
}

// floorDepth is as many rows as most searches ask for.
const floorDepth = 10

type norms struct {
	Unit  float32 `json:"unit"`  // the longest row's
	Faint float32 `json:"faint"` // the highest of a row's faint entries, as a fraction of Unit
}

type entry struct {
	column uint32
	value  float32
}

// moderate reports whether squares and products of numbers as large as x are
// far from the limits of float32.
func moderate(x float32) bool { return 1e-9 < x && x < 1e9 }

// survey returns the highest norm of the rows, and whether the sieve pays for them.
func survey(rows sdk.Matrix) (unit float32, suits bool) {
	var lengths, norms, spreads float64
	for i := range rows.Len() {
		_, values := rows.Row(i)
		var sum, squares float32
		for _, value := range values {
			sum, squares = sum+abs(value), squares+value*value
		}
		if squares > 0 {
			unit, norms, spreads = max(unit, sqrt(squares)), norms+float64(sqrt(squares)), spreads+float64(sum*sum/squares)
		}
		lengths += float64(len(values) * len(values))
	}
	n := float64(rows.Len())
	return unit, n >= sieveRows && n <= 1<<rowBits && lengths <= sieveRowLength*float64(len(rows.Values)) &&
		spreads <= sieveRowSpread*n && float64(unit)*n <= sieveNormSpread*norms
}

func (v *sieve) suits(query []float32, k int) bool {
	return len(query) <= sieveQueryLength && k < len(v.starts)/sieveRowsPerHit && v.takes(query)
}

// takes reports whether the sieve's bounds hold for a query.
func (v *sieve) takes(query []float32) bool {
	return moderate(v.Unit) && moderate(sqrt(f32.SumOfSquares(query)))
}

// rank orders the entries of a row or query from rare columns to common ones,
// given the length of an entry's list and its position.
func rank(length uint32, position int) uint64 { return uint64(length)<<32 | uint64(position) }

// faint reports whether x, one of n entries as a fraction of a norm, is so small
// that n like it would hardly add to a score.
func faint(x float32, n int) bool {
	const share = 0.015
	return x*x*float32(n) <= share*share
}
