package text

import (
	"math/bits"
	"strings"
)

// spellings numbers words. Looking them up is most of the work of scanning, so a
// word of up to 16 bytes is kept in the table itself, as two integers: that
// takes one read from memory where a map of strings takes three.
type spellings struct {
	slots []spellingSlot // a power of two, at most half of them used
	used  int
	long  map[string]uint32
}

type spellingSlot struct {
	key    packed // zero if the slot is free
	number uint32
}

// packed is a word's bytes, padded with zeros, which no word holds.
type packed [2]uint64

const packedSize = 16

func pack(s string, at Range) packed {
	n := uint(at.End - at.Start)
	if s = s[at.Start:]; len(s) < packedSize {
		var padded [packedSize]byte
		copy(padded[:], s)
		s = string(padded[:])
	}
	return packed{load(s) & (1<<(8*n) - 1), load(s[8:]) & (1<<(8*(max(n, 8)-8)) - 1)}
}

func load(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// number returns the number of the word at a range of s. A new word gets next.
func (t *spellings) number(s string, at Range, next uint32) uint32 {
	if at.End-at.Start > packedSize {
		return t.longNumber(at.Of(s), next)
	}
	if 2*t.used >= len(t.slots) {
		t.grow()
	}
	key := pack(s, at)
	slot := t.slot(key)
	if slot.key != key {
		*slot, t.used = spellingSlot{key, next}, t.used+1
	}
	return slot.number
}

func (t *spellings) slot(key packed) *spellingSlot {
	hi, lo := bits.Mul64(key[0]^0x9e3779b97f4a7c15, key[1]^0xd1b54a32d192ed03)
	for i := hi ^ lo; ; i++ {
		if slot := &t.slots[i&uint64(len(t.slots)-1)]; slot.key == key || slot.key[0] == 0 {
			return slot
		}
	}
}

func (t *spellings) grow() {
	old := t.slots
	t.slots = make([]spellingSlot, max(256, 4*len(old)))
	for _, slot := range old {
		if slot.key[0] != 0 {
			*t.slot(slot.key) = slot
		}
	}
}

func (t *spellings) longNumber(word string, next uint32) uint32 {
	if number, ok := t.long[word]; ok {
		return number
	}
	if t.long == nil {
		t.long = map[string]uint32{}
	}
	t.long[strings.Clone(word)] = next
	return next
}
