// Package spelling generates translations for out-of-vocabulary words: cognates by
// transliteration, other inflections by suffix rules, and compounds. It learns all three
// from aligned words, and has no rules for any one language.
package spelling

import "math/bits"

// Bigrams is the set of a word's character bigrams, hashed into 128 bits.
type Bigrams struct {
	bits [2]uint64
	size float32
}

// BigramsOf returns the bigrams of a word's letters, from bitext.StripAccents.
func BigramsOf(letters []rune) (s Bigrams) {
	last := ' '
	for _, letter := range letters {
		bit := (uint64(last)*0xD6E8FEB86659FD93 + uint64(letter)) * 0x9E3779B97F4A7C15 >> 57
		s.bits[bit/64] |= 1 << (bit % 64)
		last = letter
	}
	s.size = float32(max(3, bits.OnesCount64(s.bits[0])+bits.OnesCount64(s.bits[1])))
	return s
}

// Dice returns the Dice coefficient of two sets, 2|A∩B| / (|A|+|B|). Words of one or two letters never reach 1.
func (s Bigrams) Dice(other Bigrams) float32 {
	shared := bits.OnesCount64(s.bits[0]&other.bits[0]) + bits.OnesCount64(s.bits[1]&other.bits[1])
	if shared < 2 {
		return 0
	}
	return 2 * float32(shared) / (s.size + other.size)
}
