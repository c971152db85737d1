package order

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/trie"
	"github.com/postil/postil/host/internal/task/localise/wordclass"
)

// Train learns from sentences and then from terms, which are more like labels. classes are those of the
// source words, and must be extended to the words of a text before it is predicted.
func Train(c *bitext.Corpus, classes *wordclass.Map, seed uint64) *Model {
	sentences, terms := bitext.Sample(c.Pairs(bitext.Sentence), maxSentences), bitext.Sample(c.Pairs(bitext.Term), maxTerms)
	m := &Model{
		joins:   commonJoins(c, slices.Concat(bitext.Sample(sentences, maxSentences/10), terms, c.Pairs(bitext.Known))),
		swap:    make([]float32, 1<<swapBits),
		join:    make([]float32, joinClasses<<joinBits),
		classes: classes,
	}
	m.learn(c, sentences, sentenceEpochs, seed)
	m.learn(c, terms, termEpochs, seed)
	return m
}

// FineTune returns a copy of m that is trained further on the given pairs.
func (m *Model) FineTune(c *bitext.Corpus, pairs []int, seed uint64) *Model {
	tuned := &Model{joins: m.joins, swap: slices.Clone(m.swap), join: slices.Clone(m.join), classes: m.classes}
	tuned.learn(c, pairs, fineTuneEpochs, seed)
	return tuned
}

// gaps calls found for each two consecutive aligned target words, with the positions of
// their source words and the unaligned target words between them.
func gaps(c *bitext.Corpus, pair int, found func(i, j int, between []bitext.Word)) {
	var sources [bitext.MaxTokens]int // one more than each target word's source
	for _, link := range c.Links(pair) {
		sources[link.Target] = int(link.Source) + 1
	}
	target, last := c.Target.Text(pair), -1
	for at, source := range sources[:len(target)] {
		if source == 0 {
			continue
		}
		if last >= 0 && source != sources[last] {
			found(sources[last]-1, source-1, target[last+1:at])
		}
		last = at
	}
}

// commonJoins returns the empty join and the commonest runs of unaligned stop words.
func commonJoins(c *bitext.Corpus, pairs []int) [][]bitext.Word {
	type tally struct{ node, count uint32 }
	runs, tallies := trie.New(0), []tally{}
	unfit := func(word bitext.Word) bool {
		return !c.Target.IsFunction(word) || bitext.IsPunctuation(c.Target.Words[word])
	}
	for _, pair := range pairs {
		gaps(c, pair, func(_, _ int, between []bitext.Word) {
			if len(between) == 0 || len(between) > maxJoinWords || slices.ContainsFunc(between, unfit) {
				return
			}
			node := runs.Insert(between)
			tallies = append(tallies, make([]tally, runs.Len()-len(tallies))...)
			tallies[node] = tally{node, tallies[node].count + 1}
		})
	}
	slices.SortStableFunc(tallies, func(a, b tally) int { return cmp.Compare(b.count, a.count) })
	joins := [][]bitext.Word{nil}
	for _, t := range tallies[:min(len(tallies), joinClasses-1)] {
		if t.count > 0 {
			joins = append(joins, runs.Sequence(t.node))
		}
	}
	return joins
}

// learner holds AdaGrad's sums of squared gradients, one for each row.
type learner struct {
	*Model
	swapSquares, joinSquares []float32
	rows                     []uint32
}

func (m *Model) learn(c *bitext.Corpus, pairs []int, epochs int, seed uint64) {
	l := learner{Model: m, swapSquares: make([]float32, 1<<swapBits), joinSquares: make([]float32, 1<<joinBits)}
	pairs = slices.Clone(pairs)
	random := rand.New(rand.NewPCG(seed, 0))
	var text sentence
	for range max(epochs, min(maxEpochs, fewPairs/max(1, len(pairs)))) {
		random.Shuffle(len(pairs), func(i, j int) { pairs[i], pairs[j] = pairs[j], pairs[i] })
		for _, pair := range pairs {
			text = text[:0]
			for _, word := range c.Source.Text(pair) {
				text = append(text, newToken(&c.Source, m.classes, word))
			}
			maxDistance := len(text)
			if c.Kinds[pair] == bitext.Sentence {
				maxDistance = sentenceDistance
			}
			l.learnSwaps(text, c.Links(pair), maxDistance)
			gaps(c, pair, func(i, j int, between []bitext.Word) {
				if kind := slices.IndexFunc(m.joins, func(join []bitext.Word) bool { return slices.Equal(join, between) }); kind >= 0 {
					l.learnJoin(text, i, j, kind)
				}
			})
		}
	}
}

// learnSwaps takes a gradient step for each two aligned words up to maxDistance apart.
func (l *learner) learnSwaps(text sentence, links []bitext.Link, maxDistance int) {
	var positions [bitext.MaxTokens]uint8 // one more than each source word's first target
	for _, link := range links {
		if positions[link.Source] == 0 || link.Target < positions[link.Source] {
			positions[link.Source] = link.Target + 1
		}
	}
	for i := range text {
		for j := i + 1; j < len(text) && j <= i+maxDistance && !text[i].wall && !text[j].wall; j++ {
			if positions[i] == 0 || positions[j] == 0 || positions[i] == positions[j] {
				continue
			}
			l.rows = text.swapFeatures(l.rows[:0], i, j)
			gradient := float32(1 / (1 + math.Exp(-float64(l.logOdds(l.rows)))))
			if positions[i] > positions[j] {
				gradient--
			}
			for _, row := range l.rows {
				l.swap[row] -= gradient * stepSize(&l.swapSquares[row], gradient)
			}
		}
	}
}

func (l *learner) learnJoin(text sentence, i, j, kind int) {
	l.rows = text.joinFeatures(l.rows[:0], i, j)
	gradients := l.joinProbabilities(l.rows)
	gradients[kind]--
	for _, row := range l.rows {
		size := stepSize(&l.joinSquares[row], gradients[kind])
		for k, gradient := range gradients[:len(l.joins)] {
			l.join[int(row)*joinClasses+k] -= gradient * size
		}
	}
}

func stepSize(squares *float32, gradient float32) float32 {
	*squares += gradient * gradient
	return learningRate / float32(math.Sqrt(float64(*squares)+initialSquares))
}
