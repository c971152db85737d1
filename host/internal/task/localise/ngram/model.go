// Package ngram is the back-off language model: trained from weighted texts, or read from an ARPA file.
package ngram

import (
	"math"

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

// Model gives the natural logarithm of the probability of a symbol after a history.
type Model struct {
	grams *trie.Trie
	nodes []node // the root's score is that of a symbol that was never seen
}

type node struct {
	score   float32 // of the n-gram's last symbol after the others
	backoff float32 // the price of shortening the n-gram as a history
	shorter uint32  // its longest proper suffix in the model
	next    State   // its longest suffix that some n-gram extends
	// follows has the bit of each symbol that extends it, which spares most look-ups that would fail.
	follows uint64
}

func bit(symbol uint32) uint64 { return 1 << (symbol * 0x9E3779B1 >> 26) }

// Start returns the state at the beginning of a text.
func (m *Model) Start() State { return m.nodes[m.grams.Child(trie.Root, Begin)].next }

// Score returns log p(symbol | state), and the state after the symbol.
func (m *Model) Score(state State, symbol uint32) (score float32, next State) {
	for {
		history := &m.nodes[state]
		if history.follows&bit(symbol) != 0 {
			if gram := m.grams.Child(state, symbol); gram != trie.Root {
				return score + m.nodes[gram].score, m.nodes[gram].next
			}
		}
		if state == trie.Root {
			return score + history.score, state
		}
		score, state = score+history.backoff, history.shorter
	}
}

// newModel sets each node's next state. A node must come after its shorter one.
func newModel(grams *trie.Trie, nodes []node) *Model {
	m := &Model{grams, nodes}
	for _, edge := range m.grams.Edges[1:] {
		nodes[edge.Parent].follows |= bit(edge.Symbol)
	}
	for gram := range m.nodes {
		if n := &m.nodes[gram]; n.follows != 0 || n.backoff != 0 {
			n.next = State(gram)
		} else {
			n.next = m.nodes[n.shorter].next
		}
	}
	return m
}
