// Package phrase proposes the runs of words in a document that may deserve a
// label, and says what speaks for each.
package phrase

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/postil/postil/host/internal/store"
	"github.com/postil/postil/host/internal/window"
)

// Text is a document to learn from.
type Text struct {
	Doc     *window.Document
	Phrases []window.Run // all that is annotated in it, each of 1 to MaxWords words
	Weight  float32
	Listed  bool // a name from a table of labels, which shows nothing of running text
}

// Finder proposes phrases: those that were annotated before, those that look
// like them, and abbreviations of either.
type Finder struct {
	lexicon lexicon
	tagger  tagger
}

// NewFinder learns from texts.
func NewFinder(texts []Text, seed uint64) *Finder {
	return &Finder{newLexicon(texts), newTagger(texts, seed)}
}

// SignalCount is the number of a proposal's signals.
const SignalCount = 20

// Proposal is a run of words that may deserve a label.
type Proposal struct {
	window.Run
	// Signals do not depend on any label. The first guesses the log-odds that the run is annotated.
	Signals [SignalCount]float32
}

var (
	leastTag  float32 = -1.8 // the tagger proposes runs whose answers all have these log-odds
	leastRoot float32 = -1.2 // runs of words whose roots have these log-odds are proposed,
	leastEdge float32 = -20 // unless the tagger puts their edges below these
	unknownRoot float32 = -3
	maxRooted = 3
	leastSeen float32 = -4.5 // the lexicon proposes phrases with these log-odds
)

const maxTagged = 8 // words in a run that only the tagger proposes

// Propose returns the proposals for a document, in order.
func (f *Finder) Propose(doc *window.Document) []Proposal {
	tagged := f.tagger.tag(doc)
	var runs []window.Run
	f.lexicon.matches(doc, func(run window.Run, keys chain) {
		if f.lexicon.record(keys.terms).logOdds() > leastSeen || f.lexicon.record(keys.spelling).annotated > 0 {
			runs = append(runs, run)
		}
	})
	for lo := range tagged {
		for hi := lo + 1; tagged[lo][begins] > leastTag && hi <= min(len(tagged), lo+maxTagged); hi++ {
			if tagged[hi-1][inside] <= leastTag || hi > lo+1 && parted(doc, hi-1) {
				break
			}
			if tagged[hi-1][ends] > leastTag {
				runs = append(runs, window.Run{Lo: lo, Hi: hi})
			}
		}
	}
	roots := make([]float32, len(doc.Words)+2) // the log-odds of each word's root, between two edges
	roots[0], roots[len(roots)-1] = unknownRoot, unknownRoot
	for i := range doc.Words {
		roots[i+1] = unknownRoot
		if known := f.lexicon.record(root(doc.Form(i))); known.annotated > 0 {
			roots[i+1] = known.logOdds()
		}
		for lo := i; lo >= 0 && lo > i-maxRooted && roots[lo+1] > leastRoot && (lo == i || !parted(doc, lo+1)); lo-- {
			if tagged[i][ends] > leastEdge && tagged[lo][begins] > leastEdge {
				runs = append(runs, window.Run{Lo: lo, Hi: i + 1})
			}
		}
	}
	if len(doc.Expansions) > 0 {
		likely := map[int]bool{}
		for _, run := range runs {
			likely[run.Hi] = true
		}
		for i, word := range doc.Words {
			if long, ok := doc.Expansions[word.Form]; ok && likely[long.Hi] {
				runs = append(runs, window.Run{Lo: i, Hi: i + 1})
			}
		}
	}
	slices.SortFunc(runs, func(a, b window.Run) int { return cmp.Or(a.Lo-b.Lo, a.Hi-b.Hi) })
	proposals := make([]Proposal, 0, len(runs))
	for _, run := range slices.Compact(runs) {
		proposals = append(proposals, Proposal{run, f.signals(doc, tagged, roots, run)})
	}
	compare(proposals)
	return proposals
}

// The signals that compare sets.
const bestAround, bestWithin = SignalCount - 2, SignalCount - 1

func (f *Finder) signals(doc *window.Document, tagged []tags, roots []float32, run window.Run) [SignalCount]float32 {
	const outside = -6
	var before, after, abbreviated float32 = outside, outside, 0
	if run.Lo > 0 && doc.Gap(run.Lo) != "." {
		before = tagged[run.Lo-1][inside]
	}
	if run.Hi < len(tagged) && doc.Gap(run.Hi) != "." {
		after = tagged[run.Hi][inside]
	}
	rootBefore, rootAfter := roots[run.Lo], roots[run.Hi+1]
	spelling := f.lexicon.record(chainOf(doc, run).spelling)
	// An abbreviation is as good as its long form.
	if long, ok := doc.Expansions[doc.Words[run.Lo].Form]; ok && run.Len() == 1 {
		run, abbreviated = long, 1
	}
	terms := f.lexicon.record(chainOf(doc, run).terms)
	first, last, least := tagged[run.Lo][begins], tagged[run.Hi-1][ends], tagged[run.Lo][inside]
	for _, word := range tagged[run.Lo:run.Hi] {
		least = min(least, word[inside])
	}
	guess := min(first, last, least) - 1
	if terms.annotated > 0 {
		guess = terms.logOdds()
	}
	var plain float32
	if form := doc.Form(run.Lo); form.Exact.Hash == form.Lower.Hash {
		plain = 1
	}
	return [SignalCount]float32{
		guess, min(1, terms.annotated), terms.logOdds(), log(1 + terms.seen),
		min(1, spelling.annotated), spelling.logOdds(), log(1 + spelling.seen),
		first, last, least, before, after, abbreviated, plain,
		slices.Min(roots[run.Lo+1:run.Hi+1]), roots[run.Hi], rootBefore, rootAfter,
		outside, outside,
	}
}

// compare tells each proposal the best guess for a longer one that overlaps it, and for a shorter one.
func compare(proposals []Proposal) {
	for i := range proposals {
		for j := i + 1; j < len(proposals) && proposals[j].Lo < proposals[i].Hi; j++ {
			long, short := &proposals[i], &proposals[j]
			if long.Len() < short.Len() {
				long, short = short, long
			}
			short.Signals[bestAround] = max(short.Signals[bestAround], long.Signals[0])
			long.Signals[bestWithin] = max(long.Signals[bestWithin], short.Signals[0])
		}
	}
}

// Save adds the finder to a model file.
func (f *Finder) Save(w *store.Writer, name string) {
	f.lexicon.table.Save(w, name+"/keys")
	w.Float32s(name+"/counts", f.lexicon.counts)
	w.Float32s(name+"/tagger", f.tagger)
}

// LoadFinder returns a saved finder.
func LoadFinder(file *store.File, name string) *Finder {
	f := &Finder{lexicon{counts: file.Float32s(name + "/counts")}, file.Float32s(name + "/tagger")}
	f.lexicon.table = window.LoadTable(file, name+"/keys", len(f.lexicon.counts)/2)
	if bits.OnesCount(uint(len(f.tagger)/questions)) != 1 {
		file.Damaged("the tagger has a wrong size")
	}
	return f
}
