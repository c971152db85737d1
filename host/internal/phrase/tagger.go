package phrase

import (
	"math"
	"math/bits"
	"math/rand/v2"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/learn"
	"github.com/postil/postil/host/internal/window"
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
	cluesPerWord = 17
	ownClues     = 4 // the first so many name the word itself
	taggerPasses = 3
	taggerRate   = 0.15
	wordDropout  = 0.3 // the share of steps that hide those, so that the others are learned
)

// tagger tells where annotated phrases begin, lie and end, whatever their label,
// by logistic regression on hashed clues. It holds a weight for each question,
// for a power of two of clues.
type tagger []float32

// clues returns the hashes of what can be seen at word i.
func clues(doc *window.Document, i int) [cluesPerWord]uint64 {
	var edge window.Form
	at := func(i int) *window.Form {
		if i < 0 || i >= len(doc.Words) {
			return &edge
		}
		return doc.Form(i)
	}
	this, before, after := at(i), at(i-1), at(i+1)
	left, right := window.NewPiece(doc.Gap(i)).Hash, window.NewPiece(doc.Gap(i+1)).Hash
	found := [cluesPerWord]uint64{
		this.Term.Hash, this.Exact.Hash, window.Mix(before.Term.Hash, this.Term.Hash), window.Mix(this.Term.Hash, after.Term.Hash),
		window.Mix(before.Term.Hash, left), window.Mix(after.Term.Hash, right), at(i - 2).Term.Hash, at(i + 2).Term.Hash,
		window.Mix(this.Shape.Hash, left), window.Mix(this.Shape.Hash, right),
		window.Mix(window.Mix(before.Shape.Hash, this.Shape.Hash), after.Shape.Hash),
		ending(this, 2), ending(this, 3), ending(this, 5), beginning(this.Lower.Text, 4),
		window.Mix(ending(before, 3), left), window.Mix(ending(after, 3), right),
	}
	for kind, hash := range found {
		found[kind] = window.Mix(hash, uint64(kind))
	}
	return found
}

func ending(form *window.Form, letters int) uint64 {
	word := form.Lower.Text
	at := len(word)
	for range letters {
		_, size := utf8.DecodeLastRuneInString(word[:at])
		at -= size
	}
	return window.NewPiece(word[at:]).Hash
}

func beginning(word string, letters int) uint64 {
	at := 0
	for range letters {
		_, size := utf8.DecodeRuneInString(word[at:])
		at += size
	}
	return window.NewPiece(word[:at]).Hash
}

func (t tagger) slot(clue uint64) int { return questions * int(clue&uint64(len(t)/questions-1)) }

func (t tagger) sum(found []uint64) (sum tags) {
	for _, clue := range found {
		weights := (*tags)(t[t.slot(clue):])
		sum[begins], sum[inside], sum[ends] = sum[begins]+weights[begins], sum[inside]+weights[inside], sum[ends]+weights[ends]
	}
	return sum
}

func (t tagger) tag(doc *window.Document) []tags {
	all := make([]tags, len(doc.Words))
	for i := range all {
		found := clues(doc, i)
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
	const settled = 0.02
	truth := text.tags()
	for i := range truth {
		all := clues(text.Doc, i)
		found := all[:]
		if random.Float64() < wordDropout {
			found = found[ownClues:]
		}
		for question, logOdds := range t.sum(found) {
			miss := (learn.Sigmoid(logOdds) - truth[i][question]) * text.Weight
			if max(miss, -miss) < settled {
				continue
			}
			for _, clue := range found {
				at := t.slot(clue) + question
				squares[at] += miss * miss
				t[at] -= taggerRate * miss / float32(math.Sqrt(float64(squares[at]+0.1)))
			}
		}
	}
}
