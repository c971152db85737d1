package transfer

import (
	"slices"

	"github.com/postil/postil/host/internal/config"
	"github.com/postil/postil/host/internal/phrase"
	"github.com/postil/postil/host/internal/window"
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
	case find == config.FindPhrases:
		plans = append(plans, plan{kind: phrases})
	case find == config.FindSentences && f.cfg.Suggest.Calibrate:
		plans = append(plans, plan{kind: sentences})
	case find != config.FindAuto:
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

var (
	phraseWords = 4    // a span of at most this many words looks like a phrase
	phraseShare = 0.75 // a label sits on phrases if this share of its spans look so
	corpusPull  = 2.0  // the corpus's own share counts for this many of a label's spans
)

// phraseLabels says of each label whether it sits on words and phrases, rather than on passages.
func (f *fitter) phraseLabels() []bool {
	short, all := make([]float64, len(f.labels)), make([]float64, len(f.labels))
	allShort, total := 0.5, 0.5 // with nothing but names to go by, they are phrases
	for i := range f.source {
		l := &f.source[i]
		for _, m := range l.marks {
			if l.origin == fromLabels {
				continue
			}
			all[m.label], total = all[m.label]+1, total+1
			if looksLikePhrase(l.Document, m.Place) {
				short[m.label], allShort = short[m.label]+1, allShort+1
			}
		}
	}
	onPhrases := make([]bool, len(f.labels))
	for label := range onPhrases {
		pull := min(corpusPull, all[label]/4+0.01)
		if allShort/total > 0.9 {
			pull = 4 * corpusPull // a long name among short ones is still a name
		}
		onPhrases[label] = short[label]+pull*allShort/total >= phraseShare*(all[label]+pull)
	}
	return onPhrases
}

// looksLikePhrase reports whether a place is short, and no sentence of its own.
func looksLikePhrase(doc *window.Document, place window.Place) bool {
	if place.Len() > phraseWords {
		return false
	}
	ends := func(i int) bool {
		return slices.Contains([]string{".", "!", "?", "؟", "\n"}, doc.Gap(i))
	}
	opens, closes := place.Lo == 0 || ends(place.Lo), place.Hi == len(doc.Words) || ends(place.Hi)
	return place.Len() < 2 || !opens || !closes
}
