package sparse

import (
	"slices"

	"github.com/tphakala/simd/f32"
)

const (
	maxBound = 255    // the quantised bound of the best score that a row could have
	slack    = 1.0001 // covers the rounding of scores and bounds
)

// quantise rounds a fraction up to a one-byte bound.
func quantise(x float32) uint8 { return uint8(min(x*maxBound*slack+1, maxBound)) }

// query is a query prepared for pruning. Its magnitudes are fractions of its norm,
// and its bounds count in units of 1/maxBound of the best score that a row could have.
type query struct {
	values    []float32 // by column; all zero between searches
	filter    filter
	cursors   []cursor // from light to heavy
	scale     float32  // from scores to bounds
	allowance float32  // bounds what negligible entries add
	floor     float32  // a score that the best rows are sure to reach, or 0
	order     []uint64
	sorter    keySorter[uint64]
}

// cursor walks the list of one column c of the query.
type cursor struct {
	sketches []sketch
	hash     tag
	value    uint8 // |q[c]|
	norm     uint8 // ‖q from c on‖
	later    uint8 // ‖q after c‖
}

// reaches reports whether the second bound of one of the cursor's sketches is at least cutoff.
func (c *cursor) reaches(s sketch, cutoff uint32) bool {
	return (s.norm()+1)*uint32(c.norm)+levels > cutoff*levels
}

// load prepares a query for the k best rows. A call of unload must follow before the next.
func (q *query) load(v *pruningIndex, columns []uint32, values []float32, k int) {
	if q.values == nil {
		q.values = make([]float32, len(v.offsets))
	}
	if q.filter == nil {
		q.filter = newFilter()
	}
	q.order, q.cursors = q.order[:0], q.cursors[:0]
	norm, omitted := sqrt(f32.SumOfSquares(values)), float32(0)
	for e, column := range columns {
		if int(column) < len(q.values) {
			q.values[column] = values[e]
		}
		if x := values[e] / norm; negligible(x, len(values)) {
			omitted += x * x
		} else if list := part(v.sketches, v.offsets, column); len(list) > 0 {
			q.order = append(q.order, rank(uint32(len(list)), e))
		}
	}
	q.scale, q.allowance = maxBound/slack/norm/v.Unit, maxBound*slack*(sqrt(omitted)+v.Negligible)
	q.sorter.sort(q.order)
	var squares, floor float32
	for _, key := range slices.Backward(q.order) {
		column, x := columns[uint32(key)], abs(values[uint32(key)])/norm
		if int(column) < len(v.floors) {
			floor = max(floor, x*float32(v.floors[column])/maxBound)
		}
		later := quantise(sqrt(squares))
		squares += x * x
		l := cursor{part(v.sketches, v.offsets, column), hash(column), quantise(x), quantise(sqrt(squares)), later}
		at := len(q.cursors)
		q.cursors = append(q.cursors, l)
		for ; at > 0 && q.cursors[at-1].value > l.value; at-- {
			q.cursors[at] = q.cursors[at-1]
		}
		q.cursors[at] = l
	}
	q.floor = floor * norm * v.Unit / slack
	if k > floorDepth || f32.Min(values) < 0 {
		q.floor = 0
	}
	q.filter.load(q.cursors)
}

func (q *query) unload(columns []uint32) {
	for _, column := range columns {
		if int(column) < len(q.values) {
			q.values[column] = 0
		}
	}
}

// cutoff returns the least bound of a row that can be among the best, given the
// k-th best score so far.
func (q *query) cutoff(score float32) uint32 {
	return uint32(min(max(0, max(q.floor, score)*q.scale-q.allowance+0.99), maxBound))
}

// dot returns a row's exact score.
func (q *query) dot(row []entry) (score float32) {
	values := q.values
	for _, e := range row {
		if int(e.column) < len(values) {
			score += float32(e.value * values[e.column])
		}
	}
	return score
}
