package localise

import (
	"slices"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/ngram"
	"github.com/postil/postil/host/internal/task/localise/spelling"
)

const (
	endingOrder = 4
	// endingSentences is the most sentences that the model of endings learns from: it has few symbols.
	endingSentences = 40_000
)

// classes sorts target words by their last two letters, where many languages mark gender,
// number and case. A function word is a class of its own.
type classes struct {
	names text.Vocabulary
	of    []uint32 // by word
}

// extend sorts the words that the side has gained.
func (c *classes) extend(side *bitext.Side) {
	for word := len(c.of); word < len(side.Words); word++ {
		name := side.Words[word]
		if !side.IsFunction(bitext.Word(word)) {
			name = "-" + bitext.Ending(name, 2)
		}
		c.of = append(c.of, c.names.Add(name))
	}
}

// wordModel returns the language model of the pairs' translations, or nil if there are none.
// weights is by pair, and may be nil.
func (a *adapted) wordModel(pairs []int, weights []float32) *ngram.Model {
	if len(pairs) == 0 {
		return nil
	}
	side, tokens := &a.corpus.Target, 0
	for _, p := range pairs {
		tokens += len(side.Text(p))
	}
	counter := ngram.NewCounter(a.settings.ModelOrder, tokens)
	for _, p := range pairs {
		weight := float32(1)
		if weights != nil {
			weight = weights[p]
		}
		counter.Add(side.Text(p), weight)
	}
	return counter.Model(len(side.Function))
}

// endingModel is wordModel over the classes of the words.
func (a *adapted) endingModel(pairs []int) *ngram.Model {
	const symbols = 1000 // about as many as a language has classes
	if len(pairs) == 0 {
		return nil
	}
	counter := ngram.NewCounter(endingOrder, 3*len(pairs))
	var text []uint32
	for _, p := range pairs {
		text = text[:0]
		for _, word := range a.corpus.Target.Text(p) {
			text = append(text, a.classes.of[word])
		}
		counter.Add(text, 1)
	}
	return counter.Model(symbols)
}

// trainGeneral learns the general language model, unless one is given. weights is by pair.
func (a *adapted) trainGeneral(weights []float32) {
	if a.general = a.given; a.general == nil {
		a.general = a.wordModel(a.pairs(bitext.Sentence, bitext.Term), weights)
	}
}

func (a *adapted) trainEndings() {
	a.classes.extend(&a.corpus.Target)
	a.endings = a.endingModel(slices.Concat(bitext.Sample(a.pairs(bitext.Sentence), endingSentences), a.pairs(bitext.Term)))
}

func (a *adapted) learnSpelling() {
	a.linked = spelling.AlignedWords(a.corpus, a.pairs(bitext.Sentence, bitext.Term))
	if a.speller = a.learnCognates(a.pairs(bitext.Known)); a.settings.Inflections {
		a.inflections = spelling.LearnEndings(a.linked)
	}
}
