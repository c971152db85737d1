// Package decode is a phrase-based stack decoder. Given the translation options of a
// source text, it searches for the n best translations under a log-linear model.
package decode

import (
	"math/bits"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/ngram"
	"github.com/postil/postil/host/internal/task/localise/order"
)

// MaxTokens is the length of the longest text that can be decoded.
const MaxTokens = 64

// Option is one translation of a phrase.
type Option struct {
	Target   []bitext.Word
	Features feature.Vector
	// Isolated holds the language models' scores of Target without context, for the future-score estimate.
	Isolated [feature.Models]float32
	// Origin says where the option comes from. The search does not read it.
	Origin string
}

// Estimate returns the option's weighted score, with the language models applied out of context.
func (o *Option) Estimate(weights *feature.Vector) float32 {
	return o.Features.Dot(weights) + weighModels(&o.Isolated, weights)
}

func weighModels(scores *[feature.Models]float32, weights *feature.Vector) (sum float32) {
	for i, score := range scores {
		sum += score * weights[feature.LanguageModel+feature.Feature(i)]
	}
	return sum
}

// Span is the source words [Start, End) with their options, of which there is at least one.
type Span struct {
	Start, End int
	Options    []Option
}

func (s *Span) mask() uint64 { return (1<<(s.End-s.Start) - 1) << s.Start }

// Reordering scores the order of a text's phrases, and the function words inserted between them.
type Reordering interface {
	// Penalty is the log-odds penalty, at most 0, for translating word i before word j.
	Penalty(i, j int) float32
	// Joins returns what may stand between the translations of words i and j. It is never empty.
	Joins(i, j int) []order.Join
}

// Problem is a text of 1 to MaxTokens words, each of which is a span of its own.
type Problem struct {
	Length     int
	Spans      []Span
	Reordering Reordering
}

// orderPenalty sums the reordering penalties for translating a span before all other uncovered words.
func (p *Problem) orderPenalty(span *Span, covered uint64) (sum float32) {
	for left := ^(covered | span.mask()) & (1<<p.Length - 1); left != 0; left &= left - 1 {
		for i, j := span.Start, bits.TrailingZeros64(left); i < span.End; i++ {
			sum += p.Reordering.Penalty(i, j)
		}
	}
	return sum
}

// joins returns what may stand between two spans, predicted from their words that are
// nearest each other. An empty last span is the start of the text.
func (p *Problem) joins(last, next *Span) []order.Join {
	switch {
	case last.End == 0:
		return order.NoJoin
	case next.Start >= last.End:
		return p.Reordering.Joins(last.End-1, next.Start)
	}
	return p.Reordering.Joins(last.Start, next.End-1)
}

func distortion(last, next *Span) int { return max(next.Start-last.End, last.End-next.Start) }

// Scorer scores a text symbol by symbol, as an n-gram model does.
type Scorer interface {
	Start() ngram.State
	Score(state ngram.State, symbol uint32) (score float32, next ngram.State)
}

// Model is a language model over words or, if it has Classes, over the class of each word.
// One without a Scorer scores nothing.
type Model struct {
	Scorer
	Classes []uint32
}

// NGrams returns the Model of an n-gram model, which may be nil.
func NGrams(model *ngram.Model, classes []uint32) Model {
	if model == nil {
		return Model{}
	}
	return Model{model, classes}
}

// Models holds a language model for each feature from feature.LanguageModel on.
type Models [feature.Models]Model

type states [feature.Models]ngram.State

func (models *Models) start() (at states) {
	for i, m := range models {
		if m.Scorer != nil {
			at[i] = m.Start()
		}
	}
	return at
}

// advance moves the states over words, and adds each model's score to scores.
func (models *Models) advance(at *states, words []bitext.Word, scores *[feature.Models]float32) {
	for i := range models {
		m := &models[i]
		if m.Scorer == nil {
			continue
		}
		for _, symbol := range words {
			if m.Classes != nil && symbol != ngram.End {
				symbol = m.Classes[symbol]
			}
			var score float32
			score, at[i] = m.Score(at[i], symbol)
			scores[i] += score
		}
	}
}

// Isolated returns each model's log probability of words, given no history.
func (models *Models) Isolated(words []bitext.Word) (scores [feature.Models]float32) {
	models.advance(&states{}, words, &scores)
	return scores
}

// Step is one phrase of a translation, with the words that are inserted before it.
type Step struct {
	Span   *Span
	Option *Option
	Join   []bitext.Word
}

// Translation is one way to translate the whole text.
type Translation struct {
	Target   []bitext.Word
	Steps    []Step
	Features feature.Vector
	Score    float32
}
