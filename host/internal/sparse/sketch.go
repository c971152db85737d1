package sparse

import (
	"math"
	"math/bits"
)

// sketch describes a row r from one of its columns, c, on. Its numbers are
// grades: magnitudes as fractions of the longest row's norm, rounded up.
type sketch struct {
	// From the lowest bit: the row's number, |r[c]|, and ‖r from c on‖.
	head uint32
	// The heaviest entries after c. If more than these come after it, the last
	// is a wildcard that holds the norm of the rest.
	later [6]tag
}

// tag is a hash of a column, and below it the grade of its value.
type tag uint16

const (
	rowBits   = 22
	gradeBits = 5
	grades    = 1 << gradeBits
	hashes    = 1 << 10 // so that a table of all tags stays in the fastest cache

	// No column has these hashes.
	vacant   = 0
	wildcard = 1
)

func hash(column uint32) tag {
	free, _ := bits.Mul32(column*0x9e3779b1, hashes-wildcard-1)
	return wildcard + 1 + tag(free)
}

// grade returns the least g for which (g+1)/grades is at least the fraction x.
func grade(x float32) uint32 { return uint32(min(int(x*grades), grades-1)) }

func (s *sketch) row() uint32   { return s.head % (1 << rowBits) }
func (s *sketch) value() uint32 { return s.head >> rowBits % grades }
func (s *sketch) norm() uint32  { return s.head >> (rowBits + gradeBits) }

// sketcher makes the sketches of one row, from its last column to its first.
type sketcher struct {
	later      [len(sketch{}.later)]tag
	magnitudes [len(sketch{}.later)]float32 // of later, falling
	count      int
	squares    float32 // of all entries so far
	lost       float32 // the squares of those that later has no room for
}

// next makes the sketch from a column on, in which the row has the magnitude x.
func (k *sketcher) next(s *sketch, row, column uint32, x float32) {
	const last = len(k.later) - 1
	k.squares += x * x
	s.head, s.later = (grade(sqrt(k.squares))<<gradeBits|grade(x))<<rowBits|row, k.later
	lightest := k.magnitudes[last]
	if k.count > len(k.later) {
		s.later[last] = wildcard<<gradeBits | tag(grade(sqrt(k.lost+lightest*lightest)))
	}
	at := min(k.count, last)
	if k.count++; k.count > len(k.later) {
		if x <= lightest {
			k.lost += x * x
			return
		}
		k.lost += lightest * lightest
	}
	for ; at > 0 && k.magnitudes[at-1] < x; at-- {
		k.later[at], k.magnitudes[at] = k.later[at-1], k.magnitudes[at-1]
	}
	k.later[at], k.magnitudes[at] = hash(column)<<gradeBits|tag(grade(x)), x
}

func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
