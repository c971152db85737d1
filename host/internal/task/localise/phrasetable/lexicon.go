package phrasetable

import (
	"math"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// Lexicon counts the links between single words, from which the word translation probabilities w(e|f) and w(f|e) come.
type Lexicon struct {
	pairs          *trie.Trie // from a source word to a target word
	counts         []float32  // by node of pairs
	source, target marginals
}

// marginals counts how often each word occurs, and how often without a link.
type marginals struct {
	total, unlinked []float32
	allUnlinked     float32
}

func newLexicon(c *bitext.Corpus) Lexicon {
	sized := func(n int) marginals { return marginals{total: make([]float32, n), unlinked: make([]float32, n)} }
	return Lexicon{pairs: trie.New(0), counts: []float32{0}, source: sized(len(c.Source.Words)), target: sized(len(c.Target.Words))}
}

func (u *marginals) count(words []bitext.Word, spans []span, w float32) {
	for i, word := range words {
		u.total[word] += w
		if spans[i].hi == 0 {
			u.unlinked[word] += w
			u.allUnlinked += w
		}
	}
}

func (l *Lexicon) count(c *bitext.Corpus, p int, a *alignment, filter *trie.Trie) {
	source, target, w := c.Source.Text(p), c.Target.Text(p), weight(c.Kinds[p])
	l.source.count(source, a.source[:], w)
	l.target.count(target, a.target[:], w)
	for _, link := range c.Links(p) {
		if filter.Child(trie.Root, source[link.Source]) == trie.Root {
			continue
		}
		node := l.pairs.Add(source[link.Source], target[link.Target])
		if int(node) == len(l.counts) {
			l.counts = append(l.counts, 0)
		}
		l.counts[node] += w
	}
}

// HasTarget reports whether the table's pairs hold a target word.
func (l *Lexicon) HasTarget(word bitext.Word) bool {
	return int(word) < len(l.target.total) && l.target.total[word] > 0
}

// LexicalWeights returns the lexical weights log lex(e|f) and log lex(f|e), from the summed counts of
// the tables. It needs no alignment within the pair: each word takes the likeliest word of the
// other phrase, or the null word.
//
//	lex(e|f) = Πⱼ maxᵢ w(eⱼ|fᵢ)
func LexicalWeights(tables []*Table, source, target []bitext.Word) (direct, inverse float32) {
	var forward, backward [bitext.MaxTokens]float32
	for i, f := range source {
		for j, e := range target {
			var both, sources, targets float32
			for _, t := range tables {
				both += t.counts[t.pairs.Child(f, e)]
				sources += t.source.total[f]
				targets += t.target.total[e]
			}
			forward[j], backward[i] = max(forward[j], both/(sources+1)), max(backward[i], both/(targets+1))
		}
	}
	logWeight := func(words []bitext.Word, best []float32, side func(*Table) *marginals) (sum float32) {
		for i, word := range words {
			var unlinked, all float32
			for _, t := range tables {
				unlinked, all = unlinked+side(t).unlinked[word], all+side(t).allUnlinked
			}
			sum += float32(math.Log(float64(max(minLexical, best[i], unlinked/(all+1)))))
		}
		return sum
	}
	return logWeight(target, forward[:], func(t *Table) *marginals { return &t.target }),
		logWeight(source, backward[:], func(t *Table) *marginals { return &t.source })
}
