package localise

import (
	"context"
	"maps"
	"slices"

	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/ngram"
	"github.com/postil/postil/host/internal/task/localise/phrasetable"
	"github.com/postil/postil/host/internal/task/localise/spelling"
	"github.com/postil/postil/host/internal/task/localise/wordclass"
)

const (
	// The class-based models have few symbols, about classSymbols in a language. So they
	// afford a higher order than the word models, and a sample of sentences is enough.
	classOrder, classSymbols, classSentences = 4, 1000, 40_000
	// minCognates is how many cognate pairs it takes to learn rules that beat copying a word.
	minCognates = 300
)

// modelSettings holds the settings that shape the general models.
type modelSettings struct {
	DomainLexicon     bool `json:"domain_lexicon"`
	LearnFromOntology bool `json:"learn_from_ontology"`
	ModelOrder        int  `json:"model_order"`
}

func (s *Settings) forModels() modelSettings {
	return modelSettings{s.DomainLexicon, s.LearnFromOntology, s.ModelOrder}
}

// pairs returns the pairs of the given kinds that the settings allow training on.
func (s modelSettings) pairs(c *bitext.Corpus, kinds ...bitext.Kind) []int {
	return c.Pairs(slices.DeleteFunc(kinds, func(kind bitext.Kind) bool {
		return !s.DomainLexicon && (kind == bitext.Term || kind == bitext.Name) || !s.LearnFromOntology && kind == bitext.Known
	})...)
}

// generalModels holds what an aligned corpus gives for any ontology. It is saved with the corpus.
type generalModels struct {
	modelSettings
	words, endings, classes, termClasses *ngram.Model
	endingMap                            *wordclass.Map
	agreement                            *wordclass.Agreement
	classTranslations                    *wordclass.Translations
	marginals                            *phrasetable.Marginals
	sourceCounts                         []float32          // of the words, names aside
	cognates                             *spelling.Cognates // nil if there are too few
	inflections, analogies               spelling.Endings
	compounding                          [2]bool // whether the source language writes compounds as one word, and the target language
}

// trainModels trains the general models, unless the system has them for these settings.
func (s *system) trainModels(ctx context.Context, settings modelSettings) error {
	if s.general != nil && s.general.modelSettings == settings {
		return nil
	}
	progress := work.Start(ctx, "training language models", 0)
	defer progress.Done()
	c, g := s.corpus, &generalModels{modelSettings: settings, words: s.arpaModel}
	s.general = g
	all := g.pairs(c, bitext.Sentence, bitext.Term)
	sample := slices.Concat(bitext.Sample(c.Pairs(bitext.Sentence), classSentences), g.pairs(c, bitext.Term))
	g.sourceCounts = c.Source.Counts(g.pairs(c, bitext.Sentence, bitext.Term, bitext.Known))
	return work.All(ctx,
		func() error {
			if g.words == nil {
				g.words = wordModel(&c.Target, all, nil, g.ModelOrder)
			}
			return nil
		},
		func() error {
			wordPairs := spelling.AlignedWords(c, all)
			describe := func(source string) (uint32, float32) {
				word, _ := c.Source.Find(source)
				return s.sourceClasses.Of[word], g.sourceCounts[word]
			}
			g.cognates = learnCognates(c, wordPairs, g.pairs(c, bitext.Known))
			g.inflections, g.analogies = spelling.LearnEndings(wordPairs, describe), spelling.LearnAnalogies(wordPairs, describe)
			return nil
		},
		func() error {
			g.endingMap = wordclass.ByEnding(&c.Target)
			g.endings, g.classes = classModel(&c.Target, sample, g.endingMap, classOrder), classModel(&c.Target, sample, s.targetClasses, classOrder)
			g.agreement = wordclass.LearnAgreement(&c.Target, all, s.targetClasses, g.endingMap)
			phrases := slices.DeleteFunc(g.pairs(c, bitext.Term), func(p int) bool { return len(c.Target.Text(p)) == 1 })
			g.termClasses = classModel(&c.Target, phrases, s.targetClasses, 1)
			return nil
		},
		func() error {
			g.classTranslations = wordclass.LearnTranslations(c, s.sourceClasses, s.targetClasses, all, nil)
			g.marginals = phrasetable.CountWords(c, g.pairs(c, bitext.Sentence, bitext.Term, bitext.Name))
			g.compounding = [2]bool{g.learnCompounds(c, &c.Source) != nil, g.learnCompounds(c, &c.Target) != nil}
			return nil
		},
	)
}

// learnCognates returns the transliteration model of the general data's word pairs and of the
// given existing translations, which count twice. It returns nil if there are too few cognates.
func learnCognates(c *bitext.Corpus, wordPairs []spelling.Pair, known []int) *spelling.Cognates {
	own := spelling.AlignedWords(c, known)
	return spelling.LearnCognates(slices.Concat(wordPairs, own, own), minCognates)
}

// wordModel returns the language model of the pairs' texts, or nil if there are none.
// weights is by pair, and may be nil.
func wordModel(side *bitext.Side, pairs []int, weights []float32, order int) *ngram.Model {
	if len(pairs) == 0 {
		return nil
	}
	tokens := 0
	for _, p := range pairs {
		tokens += len(side.Text(p))
	}
	counter := ngram.NewCounter(order, tokens)
	for _, p := range pairs {
		weight := float32(1)
		if weights != nil {
			weight = weights[p]
		}
		counter.Add(side.Text(p), weight)
	}
	return counter.Model(len(side.Function))
}

// classModel is wordModel over the classes of the words.
func classModel(side *bitext.Side, pairs []int, classes *wordclass.Map, order int) *ngram.Model {
	if len(pairs) == 0 {
		return nil
	}
	counter := ngram.NewCounter(order, 3*len(pairs))
	var text []uint32
	for _, p := range pairs {
		text = text[:0]
		for _, word := range side.Text(p) {
			text = append(text, classes.Of[word])
		}
		counter.Add(text, 1)
	}
	return counter.Model(classSymbols)
}

// languageModels returns the language models with the names of their sections in a saved system.
func (g *generalModels) languageModels() map[string]**ngram.Model {
	return map[string]**ngram.Model{"word-model": &g.words, "ending-model": &g.endings, "class-model": &g.classes, "term-class-model": &g.termClasses}
}

// modelManifest is the part of the saved general models that is JSON.
type modelManifest struct {
	Settings    modelSettings `json:"settings"`
	Compounding [2]bool       `json:"compounding"`
}

func (g *generalModels) save(w *store.Writer, c *bitext.Corpus) {
	w.JSON("models", modelManifest{g.modelSettings, g.compounding})
	g.inflections.Save(w, "inflections")
	g.analogies.Save(w, "analogies")
	models := g.languageModels()
	for _, name := range slices.Sorted(maps.Keys(models)) {
		if model := *models[name]; model != nil {
			model.Save(w, name)
		}
	}
	g.endingMap.Save(w, "endings", &c.Target)
	g.classTranslations.Save(w)
	g.agreement.Save(w)
	g.marginals.Save(w)
	w.Float32s("source-counts", g.sourceCounts)
	if g.cognates != nil {
		g.cognates.Save(w)
	}
}

// loadModels returns saved models, which use f's memory. Check f.Err before using them.
func loadModels(ctx context.Context, f *store.File, c *bitext.Corpus, classes *wordclass.Map) *generalModels {
	var m modelManifest
	f.JSON("models", &m)
	g := &generalModels{
		modelSettings: m.Settings, compounding: m.Compounding,
		inflections: spelling.LoadEndings(f, "inflections"), analogies: spelling.LoadEndings(f, "analogies"),
		endingMap: wordclass.Load(f, "endings", &c.Target), classTranslations: wordclass.LoadTranslations(f),
		marginals: phrasetable.LoadMarginals(f), sourceCounts: f.Float32s("source-counts"),
	}
	g.agreement = wordclass.LoadAgreement(f, classes, g.endingMap)
	loads := []func(){func() { g.cognates = spelling.LoadCognates(f) }}
	for name, model := range g.languageModels() {
		if f.Has(name + "/grams") {
			loads = append(loads, func() { *model = ngram.Load(f, name) })
		}
	}
	// Checking them is too quick to be worth cancelling, and so cannot fail.
	_ = work.Each(context.WithoutCancel(ctx), len(loads), 1, func(i int) { loads[i]() })
	if len(g.sourceCounts) != len(c.Source.Function) {
		f.Damaged("its counts do not fit its words")
	}
	return g
}
