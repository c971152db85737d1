package sparse

import (
	"math"
	"sync"
)

// filter computes the first bound of sketches, where searches spend most of their time.
// Filters may differ in how far they overestimate it, which never changes a search's result.
type filter interface {
	// load takes the cursors of a query, from light to heavy, in place of the last query's.
	load(cursors []cursor)
	// apply appends to out the sketches of c's column whose bound reaches cutoff.
	// The list has at most stride sketches.
	apply(out []candidate, list []sketch, c *cursor, cutoff uint32) []candidate
}

// tableFilter is the portable filter. It looks up what each tag adds to a score.
type tableFilter struct {
	byTag  [math.MaxUint16 + 1]uint8 // has room for any tag of a damaged file
	times  *[maxBound + 1]products
	hashes []tag // of the loaded query
}

// products holds the bound of each level's product with one magnitude.
type products [levels]uint8

var timesTable = sync.OnceValue(func() *[maxBound + 1]products {
	table := new([maxBound + 1]products)
	for x := range table {
		for g := range levels {
			table[x][g] = uint8((x*(g+1) + levels - 1) / levels)
		}
	}
	return table
})

func newTableFilter() filter { return &tableFilter{times: timesTable()} }

func (f *tableFilter) of(hash tag) *products { return (*products)(f.byTag[hash<<levelBits:]) }

func (f *tableFilter) load(cursors []cursor) {
	for _, hash := range f.hashes {
		*f.of(hash) = products{}
	}
	f.hashes = f.hashes[:0]
	for _, c := range cursors { // Of columns with one hash, the heaviest comes last.
		*f.of(c.hash) = f.times[c.value]
		f.hashes = append(f.hashes, c.hash)
	}
}

func (f *tableFilter) apply(out []candidate, list []sketch, c *cursor, cutoff uint32) []candidate {
	*f.of(wildcard) = f.times[c.later]
	byTag, own := &f.byTag, &f.times[c.value]
	for _, k := range list {
		sum := uint32(own[k.head>>valueShift]) + uint32(byTag[tag(k.head)]) + uint32(byTag[uint32(k.head)>>16]) +
			uint32(byTag[tag(k.tail)]) + uint32(byTag[uint32(k.tail)>>16]) + uint32(byTag[tag(k.tail>>32)]) + uint32(byTag[k.tail>>48])
		if sum >= cutoff {
			out = append(out, candidate(min(sum, maxBound)<<boundShift|k.row()))
		}
	}
	return out
}
