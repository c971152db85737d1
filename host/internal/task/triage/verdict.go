package triage

import (
	"context"
	"io"
	"math"

	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/files"
)

// Class is a candidate's relation to the corpus.
type Class string

// The classes.
const (
	Known     Class = "known"     // the corpus already says it
	Extended  Class = "extended"  // it adds to what the corpus says
	Revised   Class = "revised"   // it is another version of its base
	Unrelated Class = "unrelated" // it shares too little with any document, though it may be on the subject
)

// Classes lists the classes in the order of all tables.
var Classes = [...]Class{Known, Extended, Revised, Unrelated}

// Decision is what to do with a candidate.
type Decision string

// The decisions.
const (
	Out     Decision = "out"
	In      Decision = "in"
	Replace Decision = "replace" // in place of its base
)

func (c Class) decision() Decision {
	switch c {
	case Extended:
		return In
	case Revised:
		return Replace
	default:
		return Out
	}
}

// Verdict is all that triage says of one candidate. Offsets count Unicode code
// points, End exclusive.
type Verdict struct {
	ID       string   `json:"id"`
	Class    Class    `json:"class"`
	Decision Decision `json:"decision"`
	// Base is the id of the nearest corpus document, or nil if none shares a word.
	Base *string `json:"base"`
	// Relevance is how well it fits the corpus's subject, from 0 to 1.
	Relevance float32 `json:"relevance"`
	// Restated says that the encoder found it to be a paraphrase or a translation of its base.
	Restated bool `json:"restated,omitempty"`
	// Rank orders the accepted candidates, which are not Out, by what they add, from 1.
	Rank int `json:"rank,omitempty"`
	// Adds counts the words of the new passages that no better-ranked candidate has.
	Adds int `json:"adds"`
	// CopyOf names a better-ranked candidate that brings nearly the same.
	CopyOf     string     `json:"copy_of,omitempty"`
	Indicators Indicators `json:"indicators"`
	Coverage   Coverage   `json:"coverage"`
	// New holds the passages that no corpus document has, even in other words.
	New []Passage `json:"new"`
	// Spans are the corpus's annotations, projected onto the candidate's matching sentences.
	Spans []corpus.Span `json:"spans"`
	// Labels are suggested for the whole document.
	Labels []corpus.DocumentLabel `json:"document_labels,omitempty"`
	// Offers are spans of the corpus that fit the candidate's own annotations on new passages.
	Offers []Offer `json:"offers,omitempty"`
	// Curve has a step for each sentence.
	Curve []Step `json:"-"`

	base     int // the position of Base in the corpus
	overlap  overlap
	language string   // as text.Identify gives it
	changes  []change // empty unless the candidate is accepted
}

// Passage is a range of a candidate's text.
type Passage struct {
	Start int `json:"start"`
	End   int `json:"end"`
}

// Step is a sentence, with its similarity to the nearest sentence of the corpus
// and to the nearest label's centroid (Description). They differ only if the corpus has annotations.
type Step struct {
	Passage
	Sentence, Description float32
}

// Offer is an annotation for a corpus document.
type Offer struct {
	Document string `json:"document"`
	corpus.Span
}

// Write stores the verdicts as JSON Lines, whole or not at all.
func Write(ctx context.Context, path string, verdicts []Verdict) error {
	return files.Write(ctx, path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		for _, verdict := range verdicts {
			if err := encoder.Encode(verdict); err != nil {
				return err
			}
		}
		return nil
	})
}

// round keeps the four decimals that are written.
func round(x float32) float32 { return float32(math.Round(float64(x)*1e4) / 1e4) }
