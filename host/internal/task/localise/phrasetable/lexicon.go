package phrasetable

import (
	"math"
	"math/bits"

	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// commonCount is the count above which a function word's occurrences are sampled. So many show its translations well enough.
const commonCount = 4096

// Lexicon counts the links between single words, from which the word translation probabilities w(e|f) and w(f|e) come.
type Lexicon struct {
	*Marginals
	pairs  *trie.Trie // from a source word to a target word
	counts []float32  // by node of pairs
}

// Marginals holds the weighted counts of the words of some pairs. They do not depend on a filter, and so can be saved.
type Marginals struct{ source, target wordCounts }

// wordCounts counts how often each word of the corpus's texts occurs, and how often without a link.
type wordCounts struct {
	counts      []wordCount
	allUnlinked float32
}

type wordCount struct{ total, unlinked float32 }

// CountWords returns the marginals of the given pairs.
func CountWords(c *bitext.Corpus, pairs []int) *Marginals {
	m := &Marginals{wordCounts{counts: make([]wordCount, len(c.Source.Function))}, wordCounts{counts: make([]wordCount, len(c.Target.Function))}}
	var a alignment
	for _, p := range pairs {
		source, target, w := c.Source.Text(p), c.Target.Text(p), weight(c.Kinds[p])
		a.set(c.Links(p), len(source), len(target))
		m.source.count(source, a.source[:], w)
		m.target.count(target, a.target[:], w)
	}
	return m
}

func (u *wordCounts) count(words []bitext.Word, spans []span, w float32) {
	for i, word := range words {
		u.counts[word].total += w
		if spans[i].hi == 0 {
			u.counts[word].unlinked += w
			u.allUnlinked += w
		}
	}
}

func (u *wordCounts) of(word bitext.Word) wordCount {
	if int(word) >= len(u.counts) {
		return wordCount{}
	}
	return u.counts[word]
}

// Save adds the marginals to a container.
func (m *Marginals) Save(w *store.Writer) {
	store.PutArray(w, "marginals/source", m.source.counts)
	store.PutArray(w, "marginals/target", m.target.counts)
	w.JSON("marginals/unlinked", [2]float32{m.source.allUnlinked, m.target.allUnlinked})
}

// LoadMarginals returns saved marginals, which use f's memory. Check f.Err before using them.
func LoadMarginals(f *store.File) *Marginals {
	var unlinked [2]float32
	f.JSON("marginals/unlinked", &unlinked)
	return &Marginals{
		wordCounts{store.Array[wordCount](f, "marginals/source"), unlinked[0]},
		wordCounts{store.Array[wordCount](f, "marginals/target"), unlinked[1]},
	}
}

// strides returns a stride for each source word, or 0 if the filter has no phrase that starts with it. A word on
// its own is counted only in every stride-th pair, and then stride times. Strides are powers of two, so
// that the samples of all common words come from the same few pairs.
func (m *Marginals) strides(side *bitext.Side, filter *trie.Trie) []uint8 {
	strides := make([]uint8, len(side.Words))
	for _, edge := range filter.Edges[1:] {
		if edge.Parent != trie.Root {
			continue
		}
		strides[edge.Symbol] = 1
		if side.IsFunction(edge.Symbol) {
			strides[edge.Symbol] <<= min(7, bits.Len(uint(m.source.of(edge.Symbol).total/commonCount)))
		}
	}
	return strides
}

// sampled reports whether pair p is in the sample of a word with the given stride.
func sampled(p int, stride uint8) bool { return stride != 0 && p&int(stride-1) == 0 }

func (l *Lexicon) countLinks(c *bitext.Corpus, p int, strides []uint8) {
	source, target, w := c.Source.Text(p), c.Target.Text(p), weight(c.Kinds[p])
	for _, link := range c.Links(p) {
		stride := strides[source[link.Source]]
		if !sampled(p, stride) {
			continue
		}
		node := l.pairs.Add(source[link.Source], target[link.Target])
		if int(node) == len(l.counts) {
			l.counts = append(l.counts, 0)
		}
		l.counts[node] += w * float32(stride)
	}
}

// HasTarget reports whether the table's pairs hold a target word.
func (l *Lexicon) HasTarget(word bitext.Word) bool {
	return l.target.of(word).total > 0
}

// LexicalWeights returns each word's term of the lexical weights log lex(e|f) and log lex(f|e), from the summed counts of
// the tables. It needs no alignment within the pair: each word takes the likeliest word of the
// other phrase, or the null word.
//
//	lex(e|f) = Πⱼ maxᵢ w(eⱼ|fᵢ)
func LexicalWeights(tables []*Table, source, target []bitext.Word) (direct, inverse [bitext.MaxTokens]float32) {
	for i, f := range source {
		for j, e := range target {
			var both, sources, targets float32
			for _, t := range tables {
				both += t.counts[t.pairs.Child(f, e)]
				sources += t.source.of(f).total
				targets += t.target.of(e).total
			}
			direct[j], inverse[i] = max(direct[j], both/(max(both, sources)+1)), max(inverse[i], both/(max(both, targets)+1))
		}
	}
	logWeight := func(words []bitext.Word, best []float32, side func(*Table) *wordCounts) {
		for i, word := range words {
			var unlinked, all float32
			for _, t := range tables {
				unlinked, all = unlinked+side(t).of(word).unlinked, all+side(t).allUnlinked
			}
			best[i] = float32(math.Log(float64(max(minLexical, best[i], unlinked/(all+1)))))
		}
	}
	logWeight(target, direct[:], func(t *Table) *wordCounts { return &t.target })
	logWeight(source, inverse[:], func(t *Table) *wordCounts { return &t.source })
	return direct, inverse
}
