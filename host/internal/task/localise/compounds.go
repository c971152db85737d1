package localise

import (
	"slices"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/spelling"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

const (
	// compoundPairs is the sample that compounding is learned from. Its few statistics need no more.
	compoundPairs = 30_000
	// partOptions is how many translations of each part are combined. The options grow with its square.
	partOptions = 3
)

// learnCompounds returns the compounds of one side of c, or nil if its language has few.
func (g *generalModels) learnCompounds(c *bitext.Corpus, side *bitext.Side) *spelling.Compounds {
	return spelling.LearnCompounds(c, side, bitext.Sample(g.pairs(c, bitext.Sentence, bitext.Term, bitext.Known), compoundPairs))
}

// findCompounds learns the compounds of each language that writes them as one word and, if the
// source does, splits the labels' words.
func (a *adaptedSystem) findCompounds() {
	if !a.settings.Compounds {
		return
	}
	c, g := a.corpus, a.general
	if g.compounding[1] {
		a.targetCompounds = g.learnCompounds(c, &c.Target)
	}
	var sourceCompounds *spelling.Compounds
	if g.compounding[0] {
		sourceCompounds, a.parts = g.learnCompounds(c, &c.Source), map[bitext.Word][]bitext.Word{}
	}
	if sourceCompounds == nil {
		return
	}
	for _, word := range slices.Concat(a.texts()...) {
		if first, _, second := sourceCompounds.Split(c.Source.Words[word]); first != "" {
			head, _ := c.Source.Find(first)
			tail, _ := c.Source.Find(second)
			a.parts[word] = []bitext.Word{head, tail}
			a.phrases.Add(trie.Root, head)
			a.phrases.Add(trie.Root, tail)
		}
	}
}

// combined returns the options that translate two words one after the other.
func (e *engine) combined(first, second bitext.Word, mark feature.Feature) (options []decode.Option) {
	best := func(word bitext.Word) []decode.Option {
		single := slices.DeleteFunc(e.extracted(nil, e.phrases.Child(trie.Root, word)), func(o decode.Option) bool {
			return len(o.Target) != 1 || e.corpus.Target.IsFunction(o.Target[0]) || o.Features[feature.Inflected] > 0
		})
		return e.topOptions(single, partOptions)
	}
	seconds := best(second)
	for _, a := range best(first) {
		for _, b := range seconds {
			o := decode.Option{Target: slices.Concat(a.Target, b.Target), Features: a.Features, Origin: fromCompound}
			o.Features.Add(&b.Features)
			o.Features[feature.Phrases], o.Features[feature.Entry], o.Features[mark] = 1, 0, 1
			options = append(options, o)
		}
	}
	return options
}

// generateCompounds translates a compound by its parts, and two words as one compound.
func (e *engine) generateCompounds(nodes []uint32) {
	source, target := &e.corpus.Source, &e.corpus.Target
	for _, node := range nodes {
		last := e.phrases.Edges[node]
		first := e.phrases.Edges[last.Parent]
		if parts := e.parts[last.Symbol]; last.Parent == trie.Root && parts != nil {
			e.generated[node] = append(e.generated[node], e.combined(parts[0], parts[1], feature.Split)...)
		}
		if e.targetCompounds == nil || last.Parent == trie.Root || first.Parent != trie.Root || source.IsFunction(first.Symbol) || source.IsFunction(last.Symbol) {
			continue
		}
		for _, o := range e.combined(first.Symbol, last.Symbol, feature.Compound) {
			parts := target.Tokens(o.Target)
			if !spelling.Eligible(parts[0]) || !spelling.Eligible(parts[1]) {
				continue
			}
			word := target.Add(e.targetCompounds.Join(parts[0], parts[1]))
			e.style.heads[word] = o.Target[1]
			o.Features[feature.Compounding] = e.targetCompounds.Propensity(source.Words[first.Symbol])
			e.addGenerated(node, word, o.Features, fromCompound)
		}
	}
}
