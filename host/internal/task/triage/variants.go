package triage

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/network"
)

// The shapes of the synthetic variants imitate real revisions. Shares are of a document's sentences.
const (
	// One document in holdOutEvery is kept out of the index, as a source of text that is new to it.
	holdOutEvery = 5
	// Half of the known variants have up to knownAltered altered. knownReplaced of those are replaced, and the rest edited.
	knownAltered, knownReplaced = 0.05, 0.1
	// An extended variant gains a passage whose length lies between these shares.
	minInserted, maxInserted = 0.15, 0.5
	// A revised variant has between these shares altered.
	minAltered, maxAltered = 0.3, 0.8
	// Of its altered sentences, from minReplaced to minReplaced + replacedRange are replaced.
	minReplaced, replacedRange = 0.3, 0.6
	// An edit replaces one word in editEvery, which leaves a sentence similar enough to count as reworded.
	editEvery = 5
)

// fitIndicators trains the published decision by self-supervision, on synthetic variants of
// the corpus's own documents. It also returns the variants' profiles.
func fitIndicators(ctx context.Context, cfg *Config, whole *corpusIndex) (decider, []Profile, error) {
	g := variantGenerator{Rand: rand.New(rand.NewPCG(cfg.Seed, 0))}
	var rest []corpus.Document
	for _, d := range g.Perm(len(whole.documents)) {
		switch doc := &whole.indexed[d]; {
		case len(doc.sentences) == 0:
		case (len(g.inside)+len(g.outside))%holdOutEvery == 1:
			g.outside = append(g.outside, doc)
		default:
			g.inside, rest = append(g.inside, doc), append(rest, whole.documents[d])
		}
	}
	if len(g.outside) == 0 {
		return nil, nil, cfg.Errorf("triage.decide", "fitting the indicators needs at least two corpus documents with text")
	}
	ix, err := newCorpusIndex(ctx, "indexing for variants", whole.strategies, rest)
	if err != nil {
		return nil, nil, err
	}
	variants := func(yield func(corpus.Document, error) bool) {
		for i := range cfg.Triage.Variants * len(Classes) {
			if class := Classes[i%len(Classes)]; !yield(corpus.Document{ID: string(class), Text: g.variant(class)}, nil) {
				return
			}
		}
	}
	var examples []Verdict
	err = ix.classifyAll(ctx, "classifying variants", variants, func(*comparison) Class { return Unrelated }, func(_ corpus.Document, doc Verdict) {
		examples = append(examples, Verdict{Class: Class(doc.ID), Indicators: doc.Indicators})
	})
	if err != nil {
		return nil, nil, err
	}
	return trainClassifiers(examples, cfg.Seed), profiles(examples), nil
}

// trainClassifiers trains a one-vs-rest classifier for each class. The highest log odds decide.
func trainClassifiers(examples []Verdict, seed uint64) decider {
	features := func(in Indicators) []float32 {
		values := in.values()
		return append([]float32{0}, values[:]...) // The first feature is the prior log odds, here even.
	}
	var classifiers [len(Classes)]network.Residual
	for i, class := range Classes {
		samples := network.Samples{Width: 1 + len(indicatorValues{})}
		for _, example := range examples {
			samples.Add(features(example.Indicators), example.Class == class, 1)
		}
		classifiers[i] = network.TrainResidual(&samples, seed)
	}
	return func(c *comparison) Class {
		var odds [len(Classes)]float32
		for i := range classifiers {
			odds[i] = classifiers[i].LogOdds(features(c.indicators))
		}
		return Classes[slices.Index(odds[:], slices.Max(odds[:]))]
	}
}

// variantGenerator generates synthetic documents of a given class.
type variantGenerator struct {
	*rand.Rand
	inside, outside []*indexedDocument // the documents in the index, and those held out
}

func (g variantGenerator) variant(class Class) string {
	sentences, foreign := g.pick(g.inside), g.pick(g.outside)
	borrow := func() string { return foreign[g.IntN(len(foreign))] }
	alter := func(low, high, replaced float64) {
		for _, i := range g.Perm(len(sentences))[:g.some(sentences, low, high)] {
			if g.Float64() < replaced {
				sentences[i] = borrow()
			} else {
				sentences[i] = g.edit(sentences[i], borrow())
			}
		}
	}
	switch class {
	case Known: // unchanged, or changed slightly
		if g.IntN(2) == 0 {
			alter(0, knownAltered, knownReplaced)
		}
	case Extended: // with a passage inserted
		passage := make([]string, g.some(sentences, minInserted, maxInserted))
		for i := range passage {
			passage[i] = borrow()
		}
		sentences = slices.Insert(sentences, g.IntN(len(sentences)+1), passage...)
	case Revised: // sentences edited or replaced throughout
		alter(minAltered, maxAltered, minReplaced+replacedRange*g.Float64())
	case Unrelated:
		sentences = foreign
	}
	return strings.Join(sentences, "\n\n")
}

// pick returns the sentences of a random document.
func (g variantGenerator) pick(documents []*indexedDocument) []string {
	doc := documents[g.IntN(len(documents))]
	sentences := make([]string, len(doc.sentences))
	for i, s := range doc.sentences {
		sentences[i] = s.Of(doc.Text)
	}
	return sentences
}

// some returns a share between low and high of the sentences' number, and at least 1.
func (g variantGenerator) some(sentences []string, low, high float64) int {
	return max(1, int(math.Ceil(float64(len(sentences))*(low+(high-low)*g.Float64()))))
}

// edit swaps about a fifth of a sentence's words for words of another.
func (g variantGenerator) edit(sentence, other string) string {
	words, others := strings.Fields(sentence), strings.Fields(other)
	for range len(words)/editEvery + 1 {
		words[g.IntN(len(words))] = strings.TrimRight(others[g.IntN(len(others))], ".?!")
	}
	return strings.Join(words, " ")
}
