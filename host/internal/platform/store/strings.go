package store

import (
	"math/bits"
	"slices"
)

// Strings is a list of strings with an open-addressing hash table from string to
// position. It lies in flat arrays, so it works straight from a mapped file, and
// its hash is part of the file format. It checks bounds as it reads, so an
// inconsistent table gives wrong answers at worst.
type Strings struct {
	text  []byte
	ends  []uint32 // of each string in text
	slots []uint32 // a position plus 1, or 0 if free; probed linearly
}

// NewStrings returns the table of a list whose strings total less than 4 GiB.
func NewStrings(list []string) *Strings {
	size := 0
	for _, s := range list {
		size += len(s)
	}
	t := &Strings{text: make([]byte, 0, size), ends: make([]uint32, len(list)), slots: make([]uint32, 2*len(list))}
	for i, s := range list {
		t.text = append(t.text, s...)
		t.ends[i] = uint32(len(t.text))
		if slot, found := t.probe(s); !found {
			t.slots[slot] = uint32(i + 1)
		}
	}
	return t
}

// Len returns the number of strings.
func (t *Strings) Len() int { return len(t.ends) }

// At returns a copy of string i, or "" if there is none.
func (t *Strings) At(i int) string { return string(t.bytes(i)) }

// All returns copies of all strings, which share one block of memory.
func (t *Strings) All() []string {
	all, text := make([]string, t.Len()), string(t.text)
	for i := range all {
		all[i] = piece(text, t.ends, i)
	}
	return all
}

// List returns a copy of the strings, without their table.
func (t *Strings) List() List { return List{string(t.text), slices.Clone(t.ends)} }

// List is strings that share one block of memory, and outlive the file that they came from.
type List struct {
	text string
	ends []uint32
}

// At returns string i, or "" if there is none.
func (l List) At(i int) string { return piece(l.text, l.ends, i) }

// Find returns the first position of key.
func (t *Strings) Find(key string) (position uint32, found bool) {
	if slot, found := t.probe(key); found {
		return t.slots[slot] - 1, true
	}
	return 0, false
}

// probe returns the slot that holds key, or else the free one where it belongs.
func (t *Strings) probe(key string) (slot uint64, found bool) {
	// FNV-1a, with a last multiplication that carries its low bits to the top.
	hash := uint64(14695981039346656037)
	for i := range len(key) {
		hash = (hash ^ uint64(key[i])) * 1099511628211
	}
	slot, _ = bits.Mul64(hash*0x9e3779b97f4a7c15, uint64(len(t.slots)))
	for range t.slots {
		held := int(t.slots[slot])
		if held == 0 || held > len(t.ends) {
			break
		}
		if string(t.bytes(held-1)) == key {
			return slot, true
		}
		slot++
		if slot == uint64(len(t.slots)) {
			slot = 0
		}
	}
	return slot, false
}

func (t *Strings) bytes(i int) []byte { return piece(t.text, t.ends, i) }

func piece[T string | []byte](text T, ends []uint32, i int) T {
	if i < 0 || i >= len(ends) {
		return text[:0]
	}
	var start uint32
	if i > 0 {
		start = ends[i-1]
	}
	if end := ends[i]; start <= end && int(end) <= len(text) {
		return text[start:end]
	}
	return text[:0]
}
