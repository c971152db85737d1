package sparse

import (
	"math/bits"
	"slices"

	"golang.org/x/sys/cpu"
)

func newFilter() filter {
	if !cpu.X86.HasAVX2 {
		return newTableFilter()
	}
	return &shuffleFilter{}
}

// shuffleFilter looks 24 tags up at once, by vectorised classification (Langdale and
// Lemire, 2019, §3.1.2). Each column of the query belongs to a class, which is one bit of a byte.
// Three parts of a tag's hash each index a table of 16 such bytes, and the tag's classes are
// those that all three name. Its weight is that of the heaviest.
type shuffleFilter struct {
	classes [3][16]uint8 // by the bits 3 to 6 of a hash, by 7 to 9, and by 0 to 2 with the top bit of the level
	weights [16]uint8    // of each class

	candidates [stride]candidate // of the last list, whatever their bounds
}

// filterWidth is the number of sketches that the kernel works on at once.
const filterWidth = 8

// The classes below this are of columns, from light to heavy. The lightest columns share the first.
const wildcardClass = 7

func (f *shuffleFilter) load(cursors []cursor) {
	clear(f.classes[:])
	clear(f.weights[:])
	f.assign(wildcard, wildcardClass)
	for i := range cursors {
		class := max(0, wildcardClass-len(cursors)+i)
		f.assign(cursors[i].hash, class)
		f.weights[class] = cursors[i].value
	}
}

func (f *shuffleFilter) assign(hash tag, class int) {
	bit := uint8(1) << class
	f.classes[0][hash>>3%16] |= bit
	f.classes[1][hash>>7%8] |= bit
	f.classes[2][hash%8*2] |= bit
	f.classes[2][hash%8*2+1] |= bit
}

func (f *shuffleFilter) apply(out []candidate, list []sketch, c *cursor, cutoff uint32) []candidate {
	passed := filterAVX2(f, slices.Grow(list, filterWidth), uint32(c.value), uint32(c.later), cutoff)
	for passed &= 1<<len(list) - 1; passed != 0; passed &= passed - 1 {
		out = append(out, f.candidates[bits.TrailingZeros64(passed)])
	}
	return out
}

// filterAVX2 fills f.candidates for a column of the magnitude own, after which the query has the norm later.
// It returns a bit for each sketch that reaches cutoff. It reads up to filterWidth sketches past the end of list.
//
//go:noescape
func filterAVX2(f *shuffleFilter, list []sketch, own, later, cutoff uint32) uint64
