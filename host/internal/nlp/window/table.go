package window

import (
	"math/bits"

	"github.com/postil/postil/host/internal/platform/store"
)

// slotSize is the length of a slot: the two halves of a key, then its number plus one.
const slotSize = 3

// Table numbers hashes in the order in which they are added. It is a hash table with
// linear probing in one flat array, so it works straight from a model file. The zero value is empty and ready.
type Table struct {
	slots []uint32
	count int
}

// Len returns the number of keys.
func (t *Table) Len() int { return t.count }

// Find returns the number of a key, if it has one.
func (t *Table) Find(key uint64) (uint32, bool) {
	slot := t.slot(key)
	if slot == nil {
		return 0, false
	}
	return slot[2] - 1, slot[2]-1 < uint32(t.count)
}

// Add returns the number of a key, which it gets now if it is new.
func (t *Table) Add(key uint64) (number uint32, added bool) {
	if 10*slotSize*t.count >= 7*len(t.slots) {
		t.grow()
	}
	slot := t.slot(key)
	added = slot[2] == 0
	if added {
		t.count++
		*slot = [slotSize]uint32{uint32(key), uint32(key >> 32), uint32(t.count)}
	}
	return slot[2] - 1, added
}

// slot returns the slot that holds key or else the free one for it, or nil if there is neither.
func (t *Table) slot(key uint64) *[slotSize]uint32 {
	size := uint64(len(t.slots) / slotSize)
	at, _ := bits.Mul64(key<<32|key>>32, size)
	for range size {
		slot := (*[slotSize]uint32)(t.slots[at*slotSize:])
		if slot[2] == 0 || slot[0] == uint32(key) && slot[1] == uint32(key>>32) {
			return slot
		}
		at++
		if at == size {
			at = 0
		}
	}
	return nil
}

func (t *Table) grow() {
	old := t.slots
	t.slots = make([]uint32, max(1024*slotSize, 2*len(old)))
	for ; len(old) > 0; old = old[slotSize:] {
		if old[2] != 0 {
			*t.slot(uint64(old[1])<<32 | uint64(old[0])) = [slotSize]uint32(old)
		}
	}
}

// Save adds the table to a model file.
func (t *Table) Save(w *store.Writer, name string) { w.Uint32s(name, t.slots) }

// LoadTable returns a saved table. It finds only numbers below count.
func LoadTable(f *store.File, name string, count int) Table {
	return Table{slots: f.Uint32s(name), count: count}
}
