package sparse

import (
	"math"
	"slices"
	"sync"

	"github.com/tphakala/simd/f32"
)

const (
	full  = 255    // the bound of a row that is as good as a row can be
	slack = 1.0001 // covers the rounding of scores and bounds
)

// steps rounds a fraction up to a bound.
func steps(x float32) uint8 { return uint8(min(x*full*slack+1, full)) }

// products holds the bound of each grade's product with one magnitude.
type products [grades]uint8

var timesTable = sync.OnceValue(func() *[full + 1]products {
	table := new([full + 1]products)
	for x := range table {
		for g := range grades {
			table[x][g] = uint8((x*(g+1) + grades - 1) / grades)
		}
	}
	return table
})

// tagBounds bounds what each tag adds to a score. It has room for any tag of a damaged file.
type tagBounds [math.MaxUint16 + 1]uint8

func (t *tagBounds) of(hash tag) *products { return (*products)(t[hash<<gradeBits:]) }

// query is a query as the sieve needs it. Its magnitudes are fractions of its norm,
// and its bounds count in steps of 1/full of the best score that a row could have.
type query struct {
	values []float32  // by column; all zero between searches
	byTag  *tagBounds // likewise
	times  *[full + 1]products
	leads  []lead  // from light to heavy
	scale  float32 // from scores to bounds
	grant  float32 // bounds what faint entries add
	floor  float32 // a score that the best rows are sure to reach, or 0
	order  []uint64
}

// lead is a column c of the query, with what comes after it.
type lead struct {
	sketches []sketch // yet to be sifted
	hash     tag
	value    uint8 // |q[c]|
	norm     uint8 // ‖q from c on‖
	later    uint8 // ‖q after c‖
}

// load takes in a query for the k best rows. Unload must follow before the next.
func (q *query) load(v *sieve, columns []uint32, values []float32, k int) {
	if q.values == nil {
		q.values, q.byTag, q.times = make([]float32, len(v.offsets)), new(tagBounds), timesTable()
	}
	q.order, q.leads = q.order[:0], q.leads[:0]
	norm, faintSquares := sqrt(f32.SumOfSquares(values)), float32(0)
	for e, column := range columns {
		if int(column) < len(q.values) {
			q.values[column] = values[e]
		}
		if x := values[e] / norm; faint(x, len(values)) {
			faintSquares += x * x
		} else if list := part(v.sketches, v.offsets, column); len(list) > 0 {
			q.order = append(q.order, rank(uint32(len(list)), e))
		}
	}
	q.scale, q.grant = full/slack/norm/v.Unit, full*slack*(sqrt(faintSquares)+v.Faint)
	sortFew(q.order)
	var squares, floor float32
	for _, key := range slices.Backward(q.order) {
		column, x := columns[uint32(key)], abs(values[uint32(key)])/norm
		if int(column) < len(v.floors) {
			floor = max(floor, x*float32(v.floors[column])/full)
		}
		later := steps(sqrt(squares))
		squares += x * x
		l, at := lead{part(v.sketches, v.offsets, column), hash(column), steps(x), steps(sqrt(squares)), later}, len(q.leads)
		for q.leads = append(q.leads, l); at > 0 && q.leads[at-1].value > l.value; at-- {
			q.leads[at] = q.leads[at-1]
		}
		q.leads[at] = l
	}
	if q.floor = floor * norm * v.Unit / slack; k > floorDepth || f32.Min(values) < 0 {
		q.floor = 0
	}
	for _, l := range q.leads { // of columns with one hash, the heaviest comes last
		*q.byTag.of(l.hash) = q.times[l.value]
	}
}

func (q *query) unload(columns []uint32) {
	for _, l := range q.leads {
		*q.byTag.of(l.hash) = products{}
	}
	for _, column := range columns {
		if int(column) < len(q.values) {
			q.values[column] = 0
		}
	}
}

// cut returns the least bound of a row that can be among the best, given a score to beat.
func (q *query) cut(score float32) uint32 {
	return uint32(min(max(0, max(q.floor, score)*q.scale-q.grant+0.99), full))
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
