package triage

import (
	"context"
	"fmt"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/text"
)

const (
	// A candidate's language is told from its first languageOpening code points.
	languageOpening = 4000
	// languageSample is how many candidates are read together, since each may be too short to tell.
	languageSample = 200
)

func languageOf(s string) string { return text.Identify(text.Opening(s, languageOpening)) }

// languages gathers what the encoder auto is chosen by.
type languages struct {
	corpusTexts, sample []string
	corpus, other       string // as text.Identify gives them; other is that of the last foreign candidate
	candidates, foreign int
}

func newLanguages(documents []corpus.Document) *languages {
	texts := textsOf(documents)
	return &languages{corpusTexts: texts, corpus: text.Identify(texts...)}
}

// isForeign reports whether a language is known not to be the corpus's.
func (l *languages) isForeign(language string) bool {
	return language != "" && l.corpus != "" && language != l.corpus
}

func (l *languages) add(candidate, language string) {
	l.candidates++
	if l.isForeign(language) {
		l.foreign++
		l.other = language
	}
	if len(l.sample) < languageSample {
		l.sample = append(l.sample, text.Opening(candidate, languageOpening))
	}
}

// openEncoder returns the encoder that auto stands for, or nil if there is none to be had.
// Wording can then still judge an inbox with a few foreign candidates, but not one of little else.
func (l *languages) openEncoder(ctx context.Context) (*encoder.Encoder, error) {
	name := encoder.ForPassages(l.corpusTexts)
	if l.foreign > 0 || encoder.ForPassages(l.sample) != name {
		name = encoder.MultilingualMiniLM
	}
	var need string
	if 2*l.foreign > l.candidates {
		need = fmt.Sprintf("the corpus's language (%s) is not the candidates' (%s), which takes a multilingual encoder", l.corpus, l.other)
	}
	return encoder.OpenAuto(ctx, name, need)
}
