// Package ngram is a back-off n-gram language model. It is either trained with interpolated
// Kneser-Ney smoothing on weighted texts, or read from an ARPA file.
package ngram

import (
	"math"
	"math/bits"

	"github.com/postil/postil/host/internal/task/localise/trie"
)

// The symbols around a text. No word has these numbers.
const (
	Begin = math.MaxUint32 - iota
	End
)

// State is the part of a text's history that the model can tell from others. The
// zero State has no history.
type State = uint32

// Model gives the natural logarithm of the probability of a symbol after a history. It lies in
// two flat arrays, so a saved one is used as it is read. Its hash is part of that format.
type Model struct {
	grams     []entry   // a hash table with linear probing, which has a free slot
	histories []history // by state
	unknown   float32   // the score of a symbol that was never seen
}

// entry is an n-gram.
type entry struct {
	history uint32 // one more than its state, or 0 if the slot is free
	symbol  uint32
	score   float32
	next    State // its longest suffix that is a state
}

type history struct {
	// successors is a Bloom filter of the symbols that extend it, which spares most look-ups that would fail.
	successors uint64
	backoff    float32
	shorter    State // its longest proper suffix that is a state
}

// node is an n-gram in the trie from which a model is built. The root's score is that of a symbol that was never seen.
type node struct {
	score   float32 // of the n-gram's last symbol after the others
	backoff float32 // its log back-off weight as a history
	suffix  uint32  // its longest proper suffix in the trie
}

func bit(symbol uint32) uint64 { return 1 << (symbol * 0x9E3779B1 >> 26) }

// slot returns the entry of an n-gram, or else the free one where it belongs.
func (m *Model) slot(state State, symbol uint32) *entry {
	i, _ := bits.Mul64(uint64(state)*0xD6E8FEB86659FD93+uint64(symbol)*0x9E3779B97F4A7C15, uint64(len(m.grams)))
	for {
		if e := &m.grams[i]; e.history == 0 || e.history == state+1 && e.symbol == symbol {
			return e
		}
		i++
		if i == uint64(len(m.grams)) {
			i = 0
		}
	}
}

// Start returns the state at the beginning of a text.
func (m *Model) Start() State { return m.slot(0, Begin).next }

// Score returns log p(symbol | state), and the state after the symbol.
func (m *Model) Score(state State, symbol uint32) (score float32, next State) {
	for {
		h := &m.histories[state]
		if h.successors&bit(symbol) != 0 {
			if e := m.slot(state, symbol); e.history != 0 {
				return score + e.score, e.next
			}
		}
		if state == 0 {
			return score + m.unknown, state
		}
		score, state = score+h.backoff, h.shorter
	}
}

// newModel packs a trie of n-grams. A node must come after its suffix.
func newModel(grams *trie.Trie, nodes []node) *Model {
	successors, states := make([]uint64, len(nodes)), make([]State, len(nodes))
	for _, edge := range grams.Edges[1:] {
		successors[edge.Parent] |= bit(edge.Symbol)
	}
	m := &Model{grams: make([]entry, len(nodes)+len(nodes)/2), unknown: nodes[trie.Root].score}
	for gram, n := range nodes {
		states[gram] = states[n.suffix]
		if gram == trie.Root || successors[gram] != 0 || n.backoff != 0 {
			states[gram] = State(len(m.histories))
			m.histories = append(m.histories, history{successors[gram], n.backoff, states[n.suffix]})
		}
	}
	for gram := 1; gram < len(nodes); gram++ {
		edge := grams.Edges[gram]
		*m.slot(states[edge.Parent], edge.Symbol) = entry{states[edge.Parent] + 1, edge.Symbol, nodes[gram].score, states[gram]}
	}
	return m
}
