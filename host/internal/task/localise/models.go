package localise

import (
	"slices"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/ngram"
	"github.com/postil/postil/host/internal/task/localise/spelling"
)

const (
	// The class-based models have few symbols, about endingClasses in a language. So they
	// afford a higher order than the word models, and a sample of sentences is enough.
	endingOrder, endingClasses, endingSentences = 4, 1000, 40_000
	// minCognates is how many cognate pairs it takes to learn rules that beat copying a word.
	minCognates = 300
)

// endingClassMap maps target words to the classes of a class-based language model: their last two
// letters, where many languages mark gender, number and case. A function word is its own class.
type endingClassMap struct {
	names text.Vocabulary
	of    []uint32 // by word
}

// extend classifies the words that the vocabulary has gained.
func (c *endingClassMap) extend(side *bitext.Side) {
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
func (a *adaptedSystem) wordModel(pairs []int, weights []float32) *ngram.Model {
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
func (a *adaptedSystem) endingModel(pairs []int) *ngram.Model {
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
	return counter.Model(endingClasses)
}

// trainGeneral learns the general language model, unless one is given. weights is by pair.
func (a *adaptedSystem) trainGeneral(weights []float32) {
	a.general = a.arpaModel
	if a.general == nil {
		a.general = a.wordModel(a.pairs(bitext.Sentence, bitext.Term), weights)
	}
}

// trainEndings trains the general class-based language model.
func (a *adaptedSystem) trainEndings() {
	a.classes.extend(&a.corpus.Target)
	a.endings = a.endingModel(slices.Concat(bitext.Sample(a.pairs(bitext.Sentence), endingSentences), a.pairs(bitext.Term)))
}

// trainWordGenerators trains the transliteration model and the suffix rules.
func (a *adaptedSystem) trainWordGenerators() {
	a.wordPairs = spelling.AlignedWords(a.corpus, a.pairs(bitext.Sentence, bitext.Term))
	a.cognates = a.learnCognates(a.pairs(bitext.Known))
	if a.settings.Inflections {
		a.inflections = spelling.LearnEndings(a.wordPairs)
	}
}
