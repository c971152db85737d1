package transfer

import (
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/phrase"
)

// kind says how a head chooses its places.
type kind string

const (
	givenPlaces kind = "given"     // the offsets of the target's spans
	runs        kind = "runs"      // every run of words that windows.find cuts, as if it were given
	phrases     kind = "phrases"   // what a phrase.Finder proposes, of which few are right
	sentences   kind = "sentences" // every sentence, of which few have labels
)

// holdsBack reports whether the head has learned what a place without a label looks like.
func (k kind) holdsBack() bool { return k == phrases || k == sentences }

// plan is a head to fit.
type plan struct {
	kind kind
	// takes says which labels the head learns. If it is nil, that is all.
	takes []bool
}

func (p plan) marksOf(l *lesson) []mark {
	if p.takes == nil && p.kind != phrases {
		return l.marks
	}
	return slices.DeleteFunc(slices.Clone(l.marks), func(m mark) bool {
		return p.takes != nil && !p.takes[m.label] || p.kind == phrases && (m.Len() == 0 || m.Len() > phrase.MaxWords)
	})
}

func (f *fitter) plans(in Inputs) []plan {
	var plans []plan
	if in.Given {
		plans = append(plans, plan{kind: givenPlaces})
	}
	switch find := f.cfg.Windows.Find; {
	case !in.Find:
	case find == window.FindPhrases:
		plans = append(plans, plan{kind: phrases})
	case find == window.FindSentences && f.cfg.Suggest.Calibrate:
		plans = append(plans, plan{kind: sentences})
	case find != window.FindAuto:
		plans = append(plans, plan{kind: runs})
	default:
		onPhrases := f.phraseLabels()
		onPassages := make([]bool, len(onPhrases))
		for label, yes := range onPhrases {
			onPassages[label] = !yes
		}
		for _, p := range []plan{{phrases, onPhrases}, {sentences, onPassages}} {
			if slices.Contains(p.takes, true) {
				plans = append(plans, p)
			}
		}
	}
	return plans
}

const (
	phraseWords  = 4    // a span of at most this many words is a phrase, unless it is a sentence
	passageWords = 12   // a span of at least this many is a passage
	phraseShare  = 0.75 // a label sits on phrases if this share of its spans are phrases
)

// spanShape is what a span's length says of its label.
type spanShape int

const (
	likePhrase spanShape = iota
	likeEither
	likePassage
)

// phraseLabels says of each label whether it sits on words and phrases, rather
// than on passages. A span that could be either counts as the corpus's spans do
// on the whole.
func (f *fitter) phraseLabels() []bool {
	counts := make([][likePassage + 1]float64, len(f.labels))
	short, all := 0.5, 0.5 // with nothing but names to go by, they are phrases
	for i := range f.source {
		if l := &f.source[i]; l.origin != fromLabels {
			for _, m := range l.marks {
				shape := shapeOf(l.Document, m.Span)
				counts[m.label][shape]++
				if all++; shape == likePhrase {
					short++
				}
			}
		}
	}
	onPhrases := make([]bool, len(f.labels))
	for label, n := range counts {
		if n == [len(n)]float64{} { // only a table names it
			onPhrases[label] = 2*short >= all
			continue
		}
		onPhrases[label] = n[likePhrase]+n[likeEither]*short/all >= phraseShare*(n[likePhrase]+n[likeEither]+n[likePassage])
	}
	return onPhrases
}

func shapeOf(doc *window.Document, place window.Span) spanShape {
	stops := func(i int) bool { return slices.Contains([]string{".", "!", "?", "؟", "\n"}, doc.Gap(i)) }
	isSentence := place.Len() > 1 && (place.Lo == 0 || stops(place.Lo)) && stops(place.Hi)
	switch {
	case place.Len() >= passageWords || isSentence && place.End > int(doc.Words[place.Hi-1].End):
		return likePassage
	case place.Len() > phraseWords || isSentence:
		return likeEither
	default:
		return likePhrase
	}
}
