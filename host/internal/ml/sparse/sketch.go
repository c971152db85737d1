package sparse

import (
	"math"
	"math/bits"
)

// sketch describes a row r from one of its columns, c, on. Its numbers are
// grades: magnitudes as fractions of the longest row's norm, rounded up.
//
// It holds the tags of the heaviest entries after c. If more come after c than
// it has room for, the last is a wildcard with the norm of the rest.
type sketch struct {
	// From the lowest bit: two tags, the row's number, ‖r from c on‖, and |r[c]|.
	head uint64
	tail uint64 // four tags
}

// tag is a hash of a column, and below it the grade of its value.
type tag uint16

const (
	sketchTags = 6
	rowBits    = 22
	gradeBits  = 5
	grades     = 1 << gradeBits
	hashes     = 1 << 10 // so that a table of all tags stays in the fastest cache

	// Where the fields of a head start.
	rowShift   = 32
	normShift  = rowShift + rowBits
	valueShift = normShift + gradeBits

	// No column has this hash, nor that of a vacant tag, which is 0.
	wildcard = 1
)

func hash(column uint32) tag {
	free, _ := bits.Mul32(column*0x9e3779b1, hashes-wildcard-1)
	return wildcard + 1 + tag(free)
}

// grade returns the least g for which (g+1)/grades is at least the fraction x.
func grade(x float32) uint64 { return uint64(min(int(x*grades), grades-1)) }

func (s sketch) row() uint32  { return uint32(s.head>>rowShift) % (1 << rowBits) }
func (s sketch) norm() uint32 { return uint32(s.head>>normShift) % grades }

// sketcher makes the sketches of one row, from its last column to its first.
type sketcher struct {
	tags       [sketchTags]uint64
	magnitudes [sketchTags]float32 // of the tags, falling
	count      int
	squares    float32 // of all entries so far
	lost       float32 // the squares of those that have no tag
}

// next returns the sketch from a column on, in which the row has the magnitude x.
func (k *sketcher) next(row, column uint32, x float32) sketch {
	const last = sketchTags - 1
	k.squares += x * x
	final, lightest := k.tags[last], k.magnitudes[last]
	if k.count > sketchTags {
		final = wildcard<<gradeBits | grade(sqrt(k.lost+lightest*lightest))
	}
	s := sketch{
		head: k.tags[0] | k.tags[1]<<16 | uint64(row)<<rowShift | grade(sqrt(k.squares))<<normShift | grade(x)<<valueShift,
		tail: k.tags[2] | k.tags[3]<<16 | k.tags[4]<<32 | final<<48,
	}
	at := min(k.count, last)
	if k.count++; k.count > sketchTags {
		if k.lost += min(x, lightest) * min(x, lightest); x <= lightest {
			return s
		}
	}
	for ; at > 0 && k.magnitudes[at-1] < x; at-- {
		k.tags[at], k.magnitudes[at] = k.tags[at-1], k.magnitudes[at-1]
	}
	k.tags[at], k.magnitudes[at] = uint64(hash(column))<<gradeBits|grade(x), x
	return s
}

func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
