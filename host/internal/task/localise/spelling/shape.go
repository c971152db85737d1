// Package spelling makes words that no text translates: cognates of source words, other
// inflections of target words, and compounds. It learns all from aligned words.
package spelling

import "math/bits"

// Shape is the set of a word's pairs of adjacent letters, hashed into 128 bits.
type Shape struct {
	bits [2]uint64
	size float32
}

// ShapeOf returns the shape of a word's letters, from bitext.Bare.
func ShapeOf(letters []rune) (s Shape) {
	last := ' '
	for _, letter := range letters {
		bit := (uint64(last)*0xD6E8FEB86659FD93 + uint64(letter)) * 0x9E3779B97F4A7C15 >> 57
		s.bits[bit/64] |= 1 << (bit % 64)
		last = letter
	}
	s.size = float32(max(3, bits.OnesCount64(s.bits[0])+bits.OnesCount64(s.bits[1])))
	return s
}

// Likeness returns the Dice coefficient of two shapes. Words of one or two letters never reach 1.
func (s Shape) Likeness(other Shape) float32 {
	shared := bits.OnesCount64(s.bits[0]&other.bits[0]) + bits.OnesCount64(s.bits[1]&other.bits[1])
	if shared < 2 {
		return 0
	}
	return 2 * float32(shared) / (s.size + other.size)
}
