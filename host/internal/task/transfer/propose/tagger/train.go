package tagger

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/crf"
	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
)

// How a tagger is trained.
const (
	hiddenUnits = 128
	// More epochs fit the source better and another domain worse. A small source needs minSteps, which may be many more.
	epochs, minSteps, batchWords = 2, 300, 192
	// The inputs far outnumber the examples of a small source, so both they and the hidden units are dropped out.
	learningRate, weightDecay, dropout = 1e-3, 0.1, 0.3
	// An update takes few steps at a lower rate, since it starts from trained weights.
	updateSteps, updateRate = 24, learningRate / 2
	// A batch has several sequences of this length, from different documents.
	minWords, maxWords = 16, 64
)

// Text is a document to learn from, which has its word vectors.
type Text struct {
	Doc *dataset.Document
	// Phrases is all that is annotated in it, in order. Of those that overlap, the first and longest is learned.
	Phrases []window.Run
	Weight  float32
}

// sequence is a stretch of a text that is learned in one piece.
type sequence struct {
	*Text
	window.Run
	gold []crf.Span // They count from the start of the sequence.
}

// sequences cuts a text, never within a phrase, at the first sentence end after minWords words.
func (t *Text) sequences() (all []sequence) {
	phrases := slices.SortedFunc(slices.Values(t.Phrases), func(a, b window.Run) int { return cmp.Or(a.Lo-b.Lo, b.Hi-a.Hi) })
	s := sequence{Text: t}
	for s.Hi < len(t.Doc.Words) {
		for len(phrases) > 0 && phrases[0].Lo < s.Hi {
			phrases = phrases[1:]
		}
		if len(phrases) > 0 && phrases[0].Lo == s.Hi {
			s.Hi = phrases[0].Hi
			s.gold = append(s.gold, crf.Span{Lo: phrases[0].Lo - s.Lo, Hi: s.Hi - s.Lo})
		} else {
			s.Hi++
		}
		if s.Hi == len(t.Doc.Words) || s.Len() >= maxWords || s.Len() >= minWords && isStop(t.Doc.Gap(s.Hi)) {
			all = append(all, s)
			s = sequence{Text: t, Run: window.Run{Lo: s.Hi, Hi: s.Hi}}
		}
	}
	return all
}

// weigh scales each word's gradient by the text's weight and, outside the phrases, by how far the word is a known negative.
func (s sequence) weigh(gradient []float32) {
	gold := s.gold
	for i := range s.Len() {
		if len(gold) > 0 && gold[0].Hi <= i {
			gold = gold[1:]
		}
		weight := s.Weight
		if len(gold) == 0 || i < gold[0].Lo {
			weight *= s.Doc.NegativeWeight(window.Run{Lo: s.Lo + i, Hi: s.Lo + i + 1})
		}
		word := gradient[i*crf.Tags:][:crf.Tags]
		f32.Scale(word, word, weight)
	}
}

// Fit trains a tagger by maximum likelihood. It returns nil if the texts have no words.
func Fit(ctx context.Context, embedder *embed.Embedder, texts []Text, seed uint64) (*Tagger, error) {
	words := 0
	for i := range texts {
		words += len(texts[i].Doc.Words)
	}
	t := untrained(embedder)
	return t, t.train(ctx, texts, max(minSteps, epochs*words/batchWords), learningRate, seed)
}

func untrained(embedder *embed.Embedder) *Tagger {
	return &Tagger{embedder: embedder, network: &network.Perceptron{Inputs: embedder.WordWidth() + flags, Hidden: hiddenUnits, Outputs: crf.Tags, Radius: 1}}
}

// Updated returns a copy of the tagger that is trained a little further on the texts.
func (t Tagger) Updated(ctx context.Context, texts []Text, seed uint64) (*Tagger, error) {
	t.network = t.network.Clone()
	return &t, t.train(ctx, texts, updateSteps, updateRate, seed)
}

func (t Tagger) train(ctx context.Context, texts []Text, steps int, rate float32, seed uint64) error {
	var sequences []sequence
	for i := range texts {
		sequences = append(sequences, texts[i].sequences()...)
	}
	training := network.Training{Steps: steps, Rate: rate, Decay: weightDecay, InputDropout: dropout, HiddenDropout: dropout}
	if len(sequences) == 0 {
		training.Steps = 0
	}
	random := rand.New(rand.NewPCG(seed, 3))
	var (
		order   []int
		x       dense.Matrix
		lattice crf.Lattice
	)
	return t.network.Train(ctx, training, random, func() (dense.Matrix, network.Loss) {
		// The sequences of a batch follow each other, as the sentences of a document do.
		var batch []sequence
		rows := 0
		for rows < batchWords {
			if len(order) == 0 {
				order = random.Perm(len(sequences))
			}
			batch = append(batch, sequences[order[0]])
			rows += sequences[order[0]].Len()
			order = order[1:]
		}
		x.Resize(rows, t.network.Inputs)
		row := 0
		for _, s := range batch {
			t.inputs(x.Slice(row, row+s.Len()), s.Doc, s.Lo)
			row += s.Len()
		}
		return x, func(outputs dense.Matrix) {
			rest := outputs.Data
			for _, s := range batch {
				scores := rest[:s.Len()*crf.Tags]
				rest = rest[len(scores):]
				lattice.Solve(slices.Clone(scores))
				lattice.Gradient(scores, s.gold)
				s.weigh(scores)
			}
		}
	})
}
