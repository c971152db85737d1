package sparse

import (
	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/sdk"
)

// Pruning is faster than exhaustive search only within these sizes.
const (
	minPrunedRows  = 8192
	minRowsPerHit  = 256
	maxRowLength   = 13 // for the row of the average entry
	maxRowSpread   = 10 // the mean of (Σ|r|)² / Σr², which is a row's effective number of entries
	maxNormSpread  = 3  // the longest row's norm over the mean
	maxQueryLength = 16
)

// The tuned constants of a pruned search.
const (
	// floorDepth is the k that most searches ask for. Saved indexes depend on it.
	floorDepth = 10
	// The negligible entries of a row or a query have at most this share of its
	// norm together. That costs little in the bounds, and keeps the far ends of
	// windows out of the lists.
	negligibleShare = 0.015
	// stride sketches are filtered between two updates of the cutoff. Each takes a bit of one integer.
	stride = 64
	// Once maxWaiting candidates wait, the likeliest are scored to raise the threshold.
	maxWaiting = 40
)

// pruningIndex finds the best of many short rows by exact top-k pruning. The
// method is prefix filtering with ℓ2-norm bounds, as in L2AP (Anastasiu and
// Karypis, 2014), over lists that are ordered by impact.
//
// Order the columns from rare to common, and let c be the first that a row r
// shares with a query q. All others that they share come after it, so
//
//	q·r ≤ |q[c]| |r[c]| + Σ |q[d]| |r[d]| over later d ≤ ‖q from c on‖ ‖r from c on‖.
//
// Each column lists a sketch of each of its rows, by falling ‖r from c on‖. The
// second bound ends the walk down a list, and ends it soonest in the long ones,
// since little comes after a common column. The first bound, which a sketch
// overestimates, rules out most rows up to there. The rest are scored exactly,
// the likeliest first. The bounds fail for a row that shares an earlier column
// with the query, but that column's list finds it.
//
// Negligible entries, of rows and queries alike, are left out of the lists.
// Instead, every row's bound is raised by the most that they can add.
type pruningIndex struct {
	norms
	offsets  []uint32 // of each column in sketches
	sketches []sketch
	// floors holds, for each column, the quantised value that floorDepth rows reach.
	// That gives a threshold before any row is scored. It is empty if any value is negative.
	floors  []uint8
	starts  []uint32 // of each row in entries
	entries []entry
}

type norms struct {
	Unit       float32 `json:"unit"`  // the longest row's norm
	Negligible float32 `json:"faint"` // the highest norm of a row's negligible entries, as a fraction of Unit
}

type entry struct {
	column uint32
	value  float32
}

// moderate reports whether squares and products of numbers as large as x are
// far from the limits of float32.
func moderate(x float32) bool { return 1e-9 < x && x < 1e9 }

// survey returns the highest norm of the rows, and whether pruning pays for them.
func survey(rows sdk.Matrix) (unit float32, suits bool) {
	var lengths, norms, spreads float64
	for i := range rows.Len() {
		_, values := rows.Row(i)
		var sum, squares float32
		for _, value := range values {
			sum, squares = sum+abs(value), squares+value*value
		}
		if squares > 0 {
			unit = max(unit, sqrt(squares))
			norms += float64(sqrt(squares))
			spreads += float64(sum * sum / squares)
		}
		lengths += float64(len(values) * len(values))
	}
	n := float64(rows.Len())
	return unit, n >= minPrunedRows && n <= 1<<rowBits && lengths <= maxRowLength*float64(len(rows.Values)) &&
		spreads <= maxRowSpread*n && float64(unit)*n <= maxNormSpread*norms
}

// suits reports whether pruning pays for a query.
func (v *pruningIndex) suits(query []float32, k int) bool {
	return len(query) <= maxQueryLength && k < len(v.starts)/minRowsPerHit && v.applies(query)
}

// applies reports whether the bounds hold for a query.
func (v *pruningIndex) applies(query []float32) bool {
	return moderate(v.Unit) && moderate(sqrt(f32.SumOfSquares(query)))
}

// rank orders the entries of a row or query from rare columns to common ones,
// given the length of an entry's list and its position.
func rank(length uint32, position int) uint64 { return uint64(length)<<32 | uint64(position) }

// negligible reports whether x, one of n entries as a fraction of a norm, is so
// small that n like it would hardly add to a score.
func negligible(x float32, n int) bool { return x*x*float32(n) <= negligibleShare*negligibleShare }
