package phrase

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/nlp/window"
)

// The three questions that a tagger answers of each word.
const (
	begins = iota
	inside
	ends
	questions
)

// tags holds the log-odds of each answer.
type tags [questions]float32

const (
	taggerPasses = 3
	taggerRate   = 0.15
	wordDropout  = 0.3 // the share of steps that hide a word's own clues, so that the others are learned
)

// tagger tells where annotated phrases begin, lie and end, whatever their label,
// by logistic regression on hashed clues. It holds a weight for each question,
// for a power of two of clues.
type tagger []float32

func (t tagger) sum(found []uint32) tags {
	var first, within, last float32
	for _, at := range found {
		weights := (*tags)(t[at:])
		first, within, last = first+weights[begins], within+weights[inside], last+weights[ends]
	}
	return tags{first, within, last}
}

func (t tagger) tag(doc *window.Document) []tags {
	all := make([]tags, len(doc.Words))
	for i, found := range t.clues(doc) {
		all[i] = t.sum(found[:])
	}
	return all
}

func newTagger(texts []Text, seed uint64) tagger {
	words := 0
	for _, t := range texts {
		words += len(t.Doc.Words)
	}
	t := make(tagger, questions<<min(20, max(12, bits.Len(uint(2*words)))))
	squares := make([]float32, len(t))
	random := rand.New(rand.NewPCG(seed, 0))
	for range taggerPasses {
		for _, i := range random.Perm(len(texts)) {
			if !texts[i].Listed {
				t.learn(texts[i], squares, random)
			}
		}
	}
	return t
}

// tags returns the right answers for each word, as 0 or 1.
func (t Text) tags() []tags {
	truth := make([]tags, len(t.Doc.Words))
	for _, run := range t.Phrases {
		truth[run.Lo][begins], truth[run.Hi-1][ends] = 1, 1
		for i := run.Lo; i < run.Hi; i++ {
			truth[i][inside] = 1
		}
	}
	return truth
}

// learn takes an AdaGrad step for each word of a text that it gets wrong.
func (t tagger) learn(text Text, squares []float32, random *rand.Rand) {
	const (
		settled   = 0.02
		surelyNot = -4 // log-odds whose probability is below that
	)
	truth := text.tags()
	for i, all := range t.clues(text.Doc) {
		found := all[:]
		if random.Float64() < wordDropout {
			found = found[ownClues:]
		}
		for question, logOdds := range t.sum(found) {
			if logOdds < surelyNot && truth[i][question] == 0 && text.Weight <= 1 {
				continue
			}
			miss := (network.Sigmoid(logOdds) - truth[i][question]) * text.Weight
			if max(miss, -miss) < settled {
				continue
			}
			for _, first := range found {
				at := int(first) + question
				squares[at] += miss * miss
				t[at] -= taggerRate * miss / float32(math.Sqrt(float64(squares[at]+0.1)))
			}
		}
	}
}
