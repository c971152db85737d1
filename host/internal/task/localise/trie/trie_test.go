package trie

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestSequencesKeepTheirNodesAsTheTrieGrows(t *testing.T) {
	trie, random, nodes := New(0), rand.New(rand.NewPCG(1, 1)), map[[3]uint32]uint32{}
	for range 5000 {
		sequence := [3]uint32{random.Uint32N(20), random.Uint32N(20), random.Uint32N(20)}
		nodes[sequence] = trie.Insert(sequence[:])
	}
	for sequence, node := range nodes {
		if trie.Find(sequence[:]) != node || !slices.Equal(trie.Sequence(node), sequence[:]) {
			t.Fatalf("%v is not at node %d", sequence, node)
		}
	}
	if trie.Find([]uint32{20, 1}) != Root {
		t.Error("found a sequence that was never added")
	}
}

func TestMatches(t *testing.T) {
	trie := New(0)
	trie.Insert([]uint32{7, 8})
	var got [][2]int
	trie.Matches([]uint32{7, 7, 8, 9}, func(start, end int, _ uint32) { got = append(got, [2]int{start, end}) })
	if want := [][2]int{{0, 1}, {1, 2}, {1, 3}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
