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

// heldOut says that one document in so many is left out of the corpus while the
// indicators are fitted, to be text that is new to it.
const heldOut = 5

// fitIndicators returns the published decision, learned from variants of the
// corpus's own documents, and the profiles of those.
func fitIndicators(ctx context.Context, cfg *Config, whole *library) (decider, []Profile, error) {
	f := forger{Rand: rand.New(rand.NewPCG(cfg.Seed, 0))}
	var rest []corpus.Document
	for _, d := range f.Perm(len(whole.documents)) {
		switch v := &whole.volumes[d]; {
		case len(v.sentences) == 0:
		case (len(f.inside)+len(f.outside))%heldOut == 1:
			f.outside = append(f.outside, v)
		default:
			f.inside, rest = append(f.inside, v), append(rest, whole.documents[d])
		}
	}
	if len(f.outside) == 0 {
		return nil, nil, cfg.Errorf("triage.decide", "fitting the indicators needs at least two corpus documents with text")
	}
	l, err := newLibrary(ctx, "indexing for variants", whole.method, rest)
	if err != nil {
		return nil, nil, err
	}
	variants := func(yield func(corpus.Document, error) bool) {
		for i := range cfg.Triage.Variants * len(Classes) {
			if class := Classes[i%len(Classes)]; !yield(corpus.Document{ID: string(class), Text: f.variant(class)}, nil) {
				return
			}
		}
	}
	var examples []Verdict
	err = l.judgeAll(ctx, "judging variants", variants, func(*comparison) Class { return Unrelated }, func(_ corpus.Document, v Verdict) {
		examples = append(examples, Verdict{Class: Class(v.ID), Indicators: v.Indicators})
	})
	if err != nil {
		return nil, nil, err
	}
	return learnClasses(examples, cfg.Seed), profiles(examples), nil
}

// learnClasses trains a judge for each class against the others. The surest decides.
func learnClasses(examples []Verdict, seed uint64) decider {
	signals := func(in Indicators) []float32 {
		values := in.figures()
		return append([]float32{0}, values[:]...) // a judge starts from a guess, here even odds
	}
	var judges [len(Classes)]network.Residual
	for i, class := range Classes {
		cases := network.Samples{Width: 1 + len(figures{})}
		for _, example := range examples {
			cases.Add(signals(example.Indicators), example.Class == class, 1)
		}
		judges[i] = network.TrainResidual(&cases, seed)
	}
	return func(c *comparison) Class {
		var odds [len(Classes)]float32
		for i := range judges {
			odds[i] = judges[i].LogOdds(signals(c.indicators))
		}
		return Classes[slices.Index(odds[:], slices.Max(odds[:]))]
	}
}

// forger makes documents of a known class.
type forger struct {
	*rand.Rand
	inside, outside []*volume // of the corpus that is fitted on
}

func (f forger) variant(class Class) string {
	sentences, foreign := f.pick(f.inside), f.pick(f.outside)
	borrow := func() string { return foreign[f.IntN(len(foreign))] }
	alter := func(low, high, replaced float64) {
		for _, i := range f.Perm(len(sentences))[:f.some(sentences, low, high)] {
			if f.Float64() < replaced {
				sentences[i] = borrow()
			} else {
				sentences[i] = f.edit(sentences[i], borrow())
			}
		}
	}
	switch class {
	case Known: // untouched, or touched here and there
		if f.IntN(2) == 0 {
			alter(0, 0.05, 0.1)
		}
	case Extended: // a passage put in
		passage := make([]string, f.some(sentences, 0.15, 0.5))
		for i := range passage {
			passage[i] = borrow()
		}
		sentences = slices.Insert(sentences, f.IntN(len(sentences)+1), passage...)
	case Revised: // sentences edited or replaced throughout
		alter(0.3, 0.8, 0.3+0.6*f.Float64())
	case Unrelated:
		sentences = foreign
	}
	return strings.Join(sentences, "\n\n")
}

// pick returns the sentences of one of the volumes.
func (f forger) pick(volumes []*volume) []string {
	v := volumes[f.IntN(len(volumes))]
	sentences := make([]string, len(v.sentences))
	for i, s := range v.sentences {
		sentences[i] = s.Of(v.Text)
	}
	return sentences
}

// some returns a share between low and high of the sentences' number, and at least 1.
func (f forger) some(sentences []string, low, high float64) int {
	return max(1, int(math.Ceil(float64(len(sentences))*(low+(high-low)*f.Float64()))))
}

// edit swaps about a fifth of a sentence's words for words of another.
func (f forger) edit(sentence, other string) string {
	words, others := strings.Fields(sentence), strings.Fields(other)
	for range len(words)/5 + 1 {
		words[f.IntN(len(words))] = strings.TrimRight(others[f.IntN(len(others))], ".?!")
	}
	return strings.Join(words, " ")
}
