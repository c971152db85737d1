// Package ngram is a back-off n-gram language model. It is either trained with interpolated
// Kneser-Ney smoothing on weighted texts, or read from an ARPA file.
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
	backoff float32 // its log back-off weight as a history
	suffix  uint32  // its longest proper suffix in the model
	next    State   // its longest suffix that some n-gram extends
	// successors is a Bloom filter of the symbols that extend it, which spares most look-ups that would fail.
	successors uint64
}

func bit(symbol uint32) uint64 { return 1 << (symbol * 0x9E3779B1 >> 26) }

// Start returns the state at the beginning of a text.
func (m *Model) Start() State { return m.nodes[m.grams.Child(trie.Root, Begin)].next }

// Score returns log p(symbol | state), and the state after the symbol.
func (m *Model) Score(state State, symbol uint32) (score float32, next State) {
	for {
		history := &m.nodes[state]
		if history.successors&bit(symbol) != 0 {
			if gram := m.grams.Child(state, symbol); gram != trie.Root {
				return score + m.nodes[gram].score, m.nodes[gram].next
			}
		}
		if state == trie.Root {
			return score + history.score, state
		}
		score, state = score+history.backoff, history.suffix
	}
}

// newModel sets each node's next state. A node must come after its suffix.
func newModel(grams *trie.Trie, nodes []node) *Model {
	for _, edge := range grams.Edges[1:] {
		nodes[edge.Parent].successors |= bit(edge.Symbol)
	}
	for gram := range nodes {
		if n := &nodes[gram]; n.successors != 0 || n.backoff != 0 {
			n.next = State(gram)
		} else {
			n.next = nodes[n.suffix].next
		}
	}
	return &Model{grams, nodes}
}
