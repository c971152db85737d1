package sparse

import (
	"math"
	"math/bits"
)

// sketch is a 16-byte upper bound on a row r from one of its columns, c, on. Its
// magnitudes are fractions of the longest row's norm, rounded up to one of 32 levels.
//
// It holds the tags of the heaviest entries after c. If more come after c than
// it has room for, the last is a wildcard with the norm of the rest.
type sketch struct {
	// From the lowest bit: two tags, the row's number, ‖r from c on‖, and |r[c]|.
	head uint64
	tail uint64 // four tags
}

// tag is a hash of a column, and below it the level of its value.
type tag uint16

// The layout of a sketch, which saved indexes depend on.
const (
	sketchTags = 6
	rowBits    = 22
	levelBits  = 5
	levels     = 1 << levelBits
	hashes     = 1 << 10 // so that a table of all tags stays in the first-level cache

	// Where the fields of a head start.
	rowShift   = 32
	normShift  = rowShift + rowBits
	valueShift = normShift + levelBits

	// No column has this hash, nor that of a vacant tag, which is 0.
	wildcard = 1
)

func hash(column uint32) tag {
	free, _ := bits.Mul32(column*0x9e3779b1, hashes-wildcard-1)
	return wildcard + 1 + tag(free)
}

// level returns the least g for which (g+1)/levels is at least the fraction x.
func level(x float32) uint64 { return uint64(min(int(x*levels), levels-1)) }

func (s sketch) row() uint32  { return uint32(s.head>>rowShift) % (1 << rowBits) }
func (s sketch) norm() uint32 { return uint32(s.head>>normShift) % levels }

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
		final = wildcard<<levelBits | level(sqrt(k.lost+lightest*lightest))
	}
	s := sketch{
		head: k.tags[0] | k.tags[1]<<16 | uint64(row)<<rowShift | level(sqrt(k.squares))<<normShift | level(x)<<valueShift,
		tail: k.tags[2] | k.tags[3]<<16 | k.tags[4]<<32 | final<<48,
	}
	at := min(k.count, last)
	k.count++
	if k.count > sketchTags {
		k.lost += min(x, lightest) * min(x, lightest)
		if x <= lightest {
			return s
		}
	}
	for ; at > 0 && k.magnitudes[at-1] < x; at-- {
		k.tags[at], k.magnitudes[at] = k.tags[at-1], k.magnitudes[at-1]
	}
	k.tags[at], k.magnitudes[at] = uint64(hash(column))<<levelBits|level(x), x
	return s
}

func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
