package phrase

import (
	"math"
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
)

// Evidence is what speaks for a candidate phrase, whatever its label. The calibrator takes it as features.
type Evidence struct {
	// Prior is a first estimate of the log-odds that the phrase is annotated.
	Prior float32
	// Terms and Spelling are the lexicon's entries for the phrase's stems, and for its exact spelling.
	Terms, Spelling Entry

	// These are the tagger's log-odds: that a phrase begins at the first word, that one
	// ends at the last, and that the least likely word and the two neighbours are inside one.
	Begins, Ends, Inside, InsideBefore, InsideAfter float32

	// These are 1 or 0: whether the phrase is an abbreviation that its document defines,
	// and whether its first word is in lower case.
	Abbreviation, LowerCase float32

	// These are the lexicon's log-odds for the prefix of the least likely word, of the last word and of the two neighbours.
	LeastPrefix, LastPrefix, PrefixBefore, PrefixAfter float32

	// These are the best Prior of a longer candidate that overlaps this one, and of a shorter one.
	BestLonger, BestShorter float32

	// Tagged is the evidence of the tagger on an encoder's vectors, if the model has one.
	Tagged *Tagged
	// Proposed says whether a plugin proposed the phrase. It is nil if the model has no such plugin.
	Proposed *bool

	// MinLogOdds is no feature but a lower bound. It is high for a name from a table of
	// labels, which need not look like anything that was annotated.
	MinLogOdds float32
}

// Tagged holds log-odds: that exactly this phrase is annotated, that one starts where it does, and that one ends where it does.
type Tagged struct{ Span, Start, End float32 }

// Entry is what the lexicon knows of a phrase.
type Entry struct {
	Annotated float32 // How often it was annotated, up to 1.
	LogOdds   float32 // That an occurrence is annotated.
	LogSeen   float32 // ln(1 + occurrences)
}

// AppendFeatures appends the evidence in the order that stored calibrators expect.
func (e *Evidence) AppendFeatures(features []float32) []float32 {
	features = append(features, e.Prior,
		e.Terms.Annotated, e.Terms.LogOdds, e.Terms.LogSeen, e.Spelling.Annotated, e.Spelling.LogOdds, e.Spelling.LogSeen,
		e.Begins, e.Ends, e.Inside, e.InsideBefore, e.InsideAfter, e.Abbreviation, e.LowerCase,
		e.LeastPrefix, e.LastPrefix, e.PrefixBefore, e.PrefixAfter, e.BestLonger, e.BestShorter)
	if e.Tagged != nil {
		features = append(features, e.Tagged.Span, e.Tagged.Start, e.Tagged.End)
	}
	switch {
	case e.Proposed == nil:
		return features
	case *e.Proposed:
		return append(features, 1)
	default:
		return append(features, 0)
	}
}

// Known reports whether the phrase's stems were annotated in training.
func (e *Evidence) Known() bool { return e.Terms.Annotated > 0 }

// absent is the log-odds of a neighbour or an overlapping candidate that does not exist.
const absent = -6

func (f *Finder) evidence(doc taggedDocument, run window.Run) Evidence {
	e := Evidence{
		Spelling:     f.lexicon.record(chainOf(doc.Document, run).spelling).entry(),
		InsideBefore: absent, InsideAfter: absent, BestLonger: absent, BestShorter: absent,
		PrefixBefore: doc.prefixes[run.Lo], PrefixAfter: doc.prefixes[run.Hi+1],
	}
	if run.Lo > 0 && doc.Gap(run.Lo) != "." {
		e.InsideBefore = doc.tags[run.Lo-1][inside]
	}
	if run.Hi < len(doc.tags) && doc.Gap(run.Hi) != "." {
		e.InsideAfter = doc.tags[run.Hi][inside]
	}
	// An abbreviation is as good as its long form.
	if long, ok := doc.Expansions[doc.Words[run.Lo].Form]; ok && run.Len() == 1 {
		run = long
		e.Abbreviation = 1
	}
	keys := chainOf(doc.Document, run)
	e.Terms = f.lexicon.record(keys.terms).entry()
	e.MinLogOdds = f.listedLogOdds(keys, run.Len())
	e.Begins, e.Ends, e.Inside = doc.tags[run.Lo][begins], doc.tags[run.Hi-1][ends], doc.tags[run.Lo][inside]
	for _, word := range doc.tags[run.Lo:run.Hi] {
		e.Inside = min(e.Inside, word[inside])
	}
	e.Prior = min(e.Begins, e.Ends, e.Inside) - 1
	if e.Known() {
		e.Prior = e.Terms.LogOdds
	}
	if form := doc.Form(run.Lo); form.Exact.Hash == form.Lower.Hash {
		e.LowerCase = 1
	}
	e.LeastPrefix, e.LastPrefix = slices.Min(doc.prefixes[run.Lo+1:run.Hi+1]), doc.prefixes[run.Hi]
	return e
}

// listedLogOdds returns, for a name from a table of labels, the log-odds that it is
// annotated where it was seen, counting the table as one such occurrence.
func (f *Finder) listedLogOdds(keys chain, words int) float32 {
	bonus := listedWordBonus * float32(words-1)
	if spelling := f.lexicon.record(keys.spelling); spelling.listed {
		return spelling.logOdds() + bonus
	}
	if terms := f.lexicon.record(keys.terms); terms.listed {
		return terms.logOdds() + bonus - otherSpellingPenalty
	}
	return -math.MaxFloat32
}

// compareOverlapping sets BestLonger and BestShorter.
func compareOverlapping(runs []window.Run, evidence []Evidence) {
	for i := range runs {
		for j := i + 1; j < len(runs) && runs[j].Lo < runs[i].Hi; j++ {
			long, short := &evidence[i], &evidence[j]
			if runs[i].Len() < runs[j].Len() {
				long, short = short, long
			}
			short.BestLonger = max(short.BestLonger, long.Prior)
			long.BestShorter = max(long.BestShorter, short.Prior)
		}
	}
}
