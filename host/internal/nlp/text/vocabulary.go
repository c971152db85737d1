package text

import (
	"hash/maphash"
	"math"
	"math/bits"
	"slices"
)

// Vocabulary numbers strings in the order in which they are added. The zero
// value is empty and ready.
//
// It is an open-addressing hash table with linear probing. Lookups are most of the
// work of scanning, so a short word is compared as two integers, and tokens are
// looked up in batches. A Go map costs the published method a tenth more CPU time.
type Vocabulary struct {
	Words []string
	keys  []key    // of each word
	slots []uint32 // a word's number plus one, or 0; a power of two, at most half of them used
}

// key is a short word's bytes, padded with zeros, and in the last byte its length.
// For a long word it is a hash, and in the last byte keySize.
type key struct{ first, last uint64 }

const keySize = 16

// The hashes differ from run to run, so that no text can be made to collide.
var (
	seed = maphash.MakeSeed()
	salt = key{maphash.Comparable(seed, 0), maphash.Comparable(seed, 1)}
)

// keyOf returns the key of the first n bytes of s.
func keyOf(s string, n uint) key {
	if n >= keySize {
		return key{maphash.String(seed, s[:n]), keySize << 56}
	}
	if len(s) < keySize {
		var padded [keySize]byte
		copy(padded[:], s)
		s = string(padded[:])
	}
	return key{load(s) & (1<<(8*n) - 1), load(s[8:])&(1<<(8*(max(n, 8)-8))-1) | uint64(n)<<56}
}

// load returns the first eight bytes of s.
func load(s string) uint64 {
	_ = s[7]
	return uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
		uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
}

// Add returns the number of word, which it gets now if it is new.
func (v *Vocabulary) Add(word string) uint32 {
	k := keyOf(word, uint(len(word)))
	if number, ok := v.find(k, word); ok {
		return number
	}
	if 2*len(v.keys) >= len(v.slots) {
		v.grow()
	}
	v.Words, v.keys = append(v.Words, word), append(v.keys, k)
	v.insert(len(v.keys) - 1)
	return uint32(len(v.keys) - 1)
}

// Find returns the number of word, if it has one.
func (v *Vocabulary) Find(word string) (uint32, bool) {
	return v.find(keyOf(word, uint(len(word))), word)
}

func (v *Vocabulary) find(k key, word string) (uint32, bool) {
	if len(v.slots) == 0 {
		return 0, false
	}
	for i := k.hash(); ; i++ {
		held := v.slots[i&uint(len(v.slots)-1)]
		if held == 0 {
			return 0, false
		}
		if v.keys[held-1] == k && (len(word) < keySize || v.Words[held-1] == word) {
			return held - 1, true
		}
	}
}

const (
	batchSize  = 256
	unresolved = math.MaxUint32
)

// findBatch gives each of a batch of tokens of s its number, if the first probe
// finds that, and else unresolved. Each step is a loop of its own without a branch on
// what it reads, so that its cache misses overlap.
func (v *Vocabulary) findBatch(batch []Token, s string) {
	if len(v.keys) == 0 {
		for i := range batch {
			batch[i].Form = unresolved
		}
		return
	}
	var keys [batchSize]key
	slots, known := v.slots, v.keys
	for i, token := range batch {
		keys[i] = keyOf(s[token.Start:], uint(token.End-token.Start))
		batch[i].Form = uint32(keys[i].hash() & uint(len(slots)-1))
	}
	for i := range batch {
		batch[i].Form = max(slots[batch[i].Form], 1) - 1
	}
	for i := range batch {
		k, other := keys[i], known[batch[i].Form]
		differ := (k.first ^ other.first) | (k.last ^ other.last) | k.last&(keySize<<56)
		batch[i].Form |= uint32(int64(differ|-differ) >> 63)
	}
}

func (k key) hash() uint {
	hi, lo := bits.Mul64(k.first^salt.first, k.last^salt.last)
	return uint((hi ^ lo) * 0x9e3779b97f4a7c15 >> 32)
}

// insert gives a word's number a free slot.
func (v *Vocabulary) insert(number int) {
	i, mask := v.keys[number].hash(), uint(len(v.slots)-1)
	for v.slots[i&mask] != 0 {
		i++
	}
	v.slots[i&mask] = uint32(number + 1)
}

func (v *Vocabulary) grow() {
	v.slots = make([]uint32, max(16, 2*len(v.slots)))
	// Append alone would copy a long list four times as often.
	v.Words, v.keys = slices.Grow(v.Words, len(v.Words)), slices.Grow(v.keys, len(v.keys))
	for number := range v.keys {
		v.insert(number)
	}
}
