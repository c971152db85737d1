package phrase

import (
	"math"
	"math/bits"
	"math/rand/v2"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/nlp/window"
)

// The three tags, of which a word can have any.
const (
	begins = iota
	inside
	ends
	tagCount
)

// tags holds the log-odds of each tag.
type tags [tagCount]float32

const (
	taggerPasses = 3
	taggerRate   = 0.15
	wordDropout  = 0.3 // the share of steps that hide a word's own features, so that the others are learned
)

// tagger tells where annotated phrases begin, lie and end, whatever their label. It is
// three logistic regressions on hashed features, trained by AdaGrad. It holds a weight
// for each tag, for a number of features that is a power of two.
type tagger []float32

func (t tagger) sum(found []uint32) tags {
	var first, within, last float32
	for _, at := range found {
		weights := (*tags)(t[at:])
		first += weights[begins]
		within += weights[inside]
		last += weights[ends]
	}
	return tags{first, within, last}
}

func (t tagger) tag(doc *window.Document) []tags {
	all := make([]tags, len(doc.Words))
	for i, found := range t.features(doc) {
		all[i] = t.sum(found[:])
	}
	return all
}

func newTagger(texts []Text, seed uint64) tagger {
	words := 0
	for _, t := range texts {
		words += len(t.Doc.Words)
	}
	t := make(tagger, tagCount<<min(20, max(12, bits.Len(uint(2*words)))))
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

// tags returns the gold tags for each word, as 0 or 1.
func (t Text) tags() []tags {
	gold := make([]tags, len(t.Doc.Words))
	for _, run := range t.Phrases {
		gold[run.Lo][begins], gold[run.Hi-1][ends] = 1, 1
		for i := run.Lo; i < run.Hi; i++ {
			gold[i][inside] = 1
		}
	}
	return gold
}

// learn takes an AdaGrad step for each word of a text that it gets wrong.
func (t tagger) learn(example Text, squares []float32, random *rand.Rand) {
	const (
		settled   = 0.02
		surelyNot = -4 // log-odds whose probability is below that
	)
	gold := example.tags()
	for i, all := range t.features(example.Doc) {
		found := all[:]
		if random.Float64() < wordDropout {
			found = found[lexicalFeatures:]
		}
		weight := example.Weight
		if gold[i][inside] == 0 {
			weight = example.negativeWeight(window.Run{Lo: i, Hi: i + 1})
		}
		for tag, logOdds := range t.sum(found) {
			if logOdds < surelyNot && gold[i][tag] == 0 && weight <= 1 {
				continue
			}
			gradient := (network.Sigmoid(logOdds) - gold[i][tag]) * weight
			if max(gradient, -gradient) < settled {
				continue
			}
			for _, first := range found {
				at := int(first) + tag
				squares[at] += gradient * gradient
				t[at] -= taggerRate * gradient / float32(math.Sqrt(float64(squares[at]+0.1)))
			}
		}
	}
}
