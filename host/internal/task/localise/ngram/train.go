package ngram

import (
	"math"

	"github.com/postil/postil/host/internal/task/localise/trie"
)

// discount is Kneser-Ney's absolute discount D. It is fixed, since the usual estimate needs whole counts.
const discount = 0.8

// Counter gathers the n-grams of weighted texts.
type Counter struct {
	order int
	grams *trie.Trie
	nodes []node // score holds the count, until Model

	symbols, row []uint32 // reused by Add
}

// NewCounter returns a counter of n-grams up to the given order, with room for size of them.
func NewCounter(order, size int) *Counter {
	return &Counter{order: order, grams: trie.New(size), nodes: make([]node, 1, size+1)}
}

// Add counts a text weight times. The weight may be any positive number.
func (c *Counter) Add(text []uint32, weight float32) {
	c.symbols = append(append(append(c.symbols[:0], Begin), text...), End)
	// grams[i] is the n-gram that starts at position i, and grows by one symbol in each pass.
	c.row = append(c.row[:0], make([]uint32, len(c.symbols)+1)...)
	grams := c.row
	for length := 1; length <= min(c.order, len(c.symbols)); length++ {
		for i, symbol := range c.symbols[length-1:] {
			grams[i] = c.grams.Add(grams[i], symbol)
			if int(grams[i]) == len(c.nodes) {
				c.nodes = append(c.nodes, node{suffix: grams[i+1]})
			}
			// Each symbol but Begin is counted once, in the longest n-gram that it ends.
			if i+length > 1 && (i == 0 || length == c.order) {
				c.nodes[grams[i]].score += weight
			}
		}
	}
}

// Model smooths the counts by interpolated Kneser-Ney, and ends the counter's use.
// Counts may be fractional: an n-gram of count c loses min(1, c) of the discount, and adds
// min(1, c) to the continuation count of its suffix, so
//
//	p(w|h) = (c(hw) - D·min(1, c(hw)) + D·Σᵥ min(1, c(hv)) · p(w|h')) / Σᵥ c(hv)
//
// and below the unigrams all of the given number of symbols are equally likely.
func (c *Counter) Model(symbols int) *Model {
	nodes, edges := c.nodes, c.grams.Edges
	totals := make([]float32, len(nodes))
	for gram := len(nodes) - 1; gram > trie.Root; gram-- {
		count, history := nodes[gram].score, edges[gram].Parent
		nodes[nodes[gram].suffix].score += min(1, count)
		nodes[history].backoff += discount * min(1, count)
		totals[history] += count
	}
	nodes[trie.Root].score = 1 / float32(symbols+1)
	for gram := 1; gram < len(nodes); gram++ {
		n, history := &nodes[gram], edges[gram].Parent
		n.score = (n.score - discount*min(1, n.score) + nodes[history].backoff*nodes[n.suffix].score) / totals[history]
	}
	for gram := range nodes {
		n := &nodes[gram]
		n.score = log(n.score)
		if totals[gram] > 0 {
			n.backoff = log(n.backoff / totals[gram])
		}
	}
	nodes[trie.Root].score += nodes[trie.Root].backoff
	return newModel(c.grams, nodes)
}

func log(x float32) float32 { return float32(math.Log(float64(x))) }
