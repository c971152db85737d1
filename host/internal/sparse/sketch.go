package sparse

import (
	"math"
	"math/bits"
)

// sketch describes a row r from one of its columns, c, on. Its numbers are
// magnitudes, as fractions of the longest row's norm, and are rounded up.
type sketch struct {
	// From the lowest bit: |r[c]|, ‖r from c on‖, and the bit of each later column.
	head uint64
	// From the lowest bit: the row's number, and for each of the first few bits
	// that head has for later columns, the grade of their values.
	tail uint64
}

const (
	valueBits = 7
	normBits  = 5
	rowBits   = 24
	gradeBits = 4

	valueSteps = 1 << valueBits
	normSteps  = 1 << normBits
	grades     = 1 << gradeBits
)

// bit hashes a column to one of the free bits of a sketch's head.
func bit(column uint32) int {
	const taken = valueBits + normBits
	free, _ := bits.Mul32(column*0x9e3779b1, 64-taken)
	return taken + int(free)
}

// step returns the least i for which (i+1)/steps is at least the fraction x.
func step(x float32, steps int) uint64 { return uint64(min(int(x*float32(steps)), steps-1)) }

// gradeValues holds the highest value of each grade. Grade 0 is the highest, so
// that it stands for the values that a sketch has no room for.
var gradeValues = [grades]float32{1, .8, .68, .6, .55, .5, .44, .38, .33, .29, .23, .17, .11, .06, .03, .01}

// grader finds a value's grade by its hundredths, rounded up.
type grader [101]uint8

func newGrader() (g grader) {
	for grade, value := range gradeValues {
		for i := range int(value*100 + 1.5) {
			g[i] = uint8(grade)
		}
	}
	return g
}

func (g *grader) of(x float32) uint64 { return uint64(g[step(x, 100)+1]) }

func (s sketch) value() float32 { return float32(int32(s.head%valueSteps)+1) / valueSteps }
func (s sketch) level() uint64  { return s.head >> valueBits % normSteps }
func (s sketch) norm() float32  { return float32(int32(s.level())+1) / normSteps }
func (s sketch) row() uint32    { return uint32(s.tail % (1 << rowBits)) }

// laterValue bounds the row's values in the later columns that have the bit b.
func (s sketch) laterValue(b uint64) float32 {
	return gradeValues[s.tail>>rowBits>>place(s.head&^(valueSteps*normSteps-1), b)%grades]
}

// sketcher makes the sketches of one row, from its last column to its first.
type sketcher struct {
	later   uint64
	grades  uint64
	squares float32
}

// next returns the sketch from a column on, in which the row has the
// magnitude x, whose grade is own.
func (k *sketcher) next(row, column uint32, x float32, own uint64) sketch {
	k.squares += x * x
	s := sketch{
		head: k.later | step(sqrt(k.squares), normSteps)<<valueBits | step(x, valueSteps),
		tail: k.grades<<rowBits | uint64(row),
	}
	b := uint64(1) << bit(column)
	at := place(k.later, b)
	below, above := k.grades&(1<<at-1), k.grades>>at
	if k.later&b != 0 { // columns that share a bit share the higher grade
		own, above = min(own, above%grades), above>>gradeBits
	}
	k.later, k.grades = k.later|b, (above<<gradeBits|own)<<at|below
	return s
}

// place returns where the grade of bit b lies among those of the bits in later.
func place(later, b uint64) uint { return uint(bits.OnesCount64(later&(b-1))) * gradeBits }

func abs(x float32) float32  { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }
func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
