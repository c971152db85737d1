// Package trie numbers sequences of symbols: phrases, n-grams and word pairs.
package trie

import (
	"math/bits"
	"slices"
)

// Root is the node of the empty sequence. It is nobody's child, so it also stands for "none".
const Root = 0

// maxFirst bounds the symbols that Trie.first holds, which leaves out markers with huge ids.
const maxFirst = 1 << 20

// Edge leads to a node from its parent.
type Edge struct{ Parent, Symbol uint32 }

type slot struct {
	Edge
	child uint32
}

// Trie keeps all edges in one hash table with linear probing. Nodes are numbered in the order in
// which they are added, so what belongs to them can be kept in slices.
type Trie struct {
	Edges []Edge // by node
	slots []slot
	shift uint
	// first repeats the root's children by symbol. Most searches start there, and it stays in the CPU's cache.
	first []uint32
}

// New returns a trie that holds only Root, and has room for size nodes before it grows.
func New(size int) *Trie {
	t := &Trie{Edges: make([]Edge, 1, size+1)}
	t.resize(uint(bits.Len(uint(size + size/2 + 4))))
	return t
}

// Len returns the number of nodes, Root included.
func (t *Trie) Len() int { return len(t.Edges) }

func (e Edge) hash() uint64 {
	return uint64(e.Parent)*0xD6E8FEB86659FD93 + uint64(e.Symbol)*0x9E3779B97F4A7C15
}

func (t *Trie) slot(e Edge) *slot {
	mask := uint64(len(t.slots) - 1)
	for i := e.hash() >> (t.shift & 63); ; i++ {
		if s := &t.slots[i&mask]; s.Edge == e || s.child == Root {
			return s
		}
	}
}

// Child returns the node of parent's sequence followed by symbol, or Root if there is none.
func (t *Trie) Child(parent, symbol uint32) uint32 {
	if parent == Root && int(symbol) < len(t.first) {
		return t.first[symbol]
	}
	return t.slot(Edge{parent, symbol}).child
}

// Add is Child, but makes the node if it is missing.
func (t *Trie) Add(parent, symbol uint32) uint32 {
	e := Edge{parent, symbol}
	s := t.slot(e)
	if s.child != Root {
		return s.child
	}
	child := uint32(len(t.Edges))
	*s, t.Edges = slot{e, child}, append(t.Edges, e)
	if parent == Root && symbol < maxFirst {
		t.first = append(t.first, make([]uint32, max(0, int(symbol)+1-len(t.first)))...)
		t.first[symbol] = child
	}
	if 3*len(t.Edges) > 2*len(t.slots) {
		t.resize(65 - t.shift)
	}
	return child
}

func (t *Trie) resize(power uint) {
	old := t.slots
	t.slots, t.shift = make([]slot, 1<<power), 64-power
	for _, s := range old {
		if s.child != Root {
			*t.slot(s.Edge) = s
		}
	}
}

// Insert adds a sequence and its prefixes, and returns its node.
func (t *Trie) Insert(sequence []uint32) (node uint32) {
	for _, symbol := range sequence {
		node = t.Add(node, symbol)
	}
	return node
}

// Find returns the node of a sequence, or Root if there is none.
func (t *Trie) Find(sequence []uint32) (node uint32) {
	for _, symbol := range sequence {
		node = t.Child(node, symbol)
		if node == Root {
			break
		}
	}
	return node
}

// Sequence returns the symbols that lead to node.
func (t *Trie) Sequence(node uint32) (sequence []uint32) {
	for ; node != Root; node = t.Edges[node].Parent {
		sequence = append(sequence, t.Edges[node].Symbol)
	}
	slices.Reverse(sequence)
	return sequence
}

// Scanner finds a trie's sequences of two symbols or more in much text. A Bloom filter of
// their first two symbols rules out most positions with one look-up that stays in the CPU's cache.
type Scanner struct {
	trie  *Trie
	bloom []uint64
	shift uint
}

// Scanner returns a scanner for the sequences that the trie holds now.
func (t *Trie) Scanner() *Scanner {
	power := uint(bits.Len(uint(t.Len()))) + 6
	s := &Scanner{trie: t, bloom: make([]uint64, 1<<(power-6)), shift: 64 - power}
	for _, edge := range t.Edges[1:] {
		if first := t.Edges[edge.Parent]; edge.Parent != Root && first.Parent == Root {
			bit := s.bit(first.Symbol, edge.Symbol)
			s.bloom[bit/64] |= 1 << (bit % 64)
		}
	}
	return s
}

func (s *Scanner) bit(first, second uint32) uint64 {
	return Edge{first, second}.hash() >> (s.shift & 63)
}

// LongMatches calls found with the node of each span of two symbols or more that the trie holds.
func (s *Scanner) LongMatches(text []uint32, found func(node uint32)) {
	for i := 1; i < len(text); i++ {
		if bit := s.bit(text[i-1], text[i]); s.bloom[bit/64]&(1<<(bit%64)) == 0 {
			continue
		}
		node := s.trie.Child(Root, text[i-1])
		for end := i; node != Root && end < len(text); end++ {
			node = s.trie.Child(node, text[end])
			if node != Root {
				found(node)
			}
		}
	}
}

// Matches calls found with each span [start, end) of text that the trie holds.
func (t *Trie) Matches(text []uint32, found func(start, end int, node uint32)) {
	for start := range text {
		node := uint32(Root)
		for end := start; end < len(text); end++ {
			node = t.Child(node, text[end])
			if node == Root {
				break
			}
			found(start, end+1, node)
		}
	}
}
