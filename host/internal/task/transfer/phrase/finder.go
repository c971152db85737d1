// Package phrase proposes the runs of words in a document that may deserve a
// label, and says what speaks for each.
package phrase

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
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
	// Vouched is the least log-odds that the run deserves. It is high for a name from
	// a table of labels, which need not look like anything that was annotated.
	Vouched float32
}

// Known reports whether the run's terms were annotated before.
func (p *Proposal) Known() bool { return p.Signals[1] > 0 }

// Rate returns the log-odds that a known run was annotated where it was seen.
func (p *Proposal) Rate() float32 { return p.Signals[2] }

// What is proposed. The limits are log-odds.
const (
	leastSeen   = -4.5 // a known phrase that is annotated this often
	leastTag    = -1.8 // a run for which all the tagger's answers reach this,
	maxTagged   = 8    // of at most this many words
	leastRoot   = -1.2 // a run of words whose roots are annotated this often,
	maxRooted   = 3    // of at most this many words
	unknownRoot = -3   // what stands for a root that was never annotated
)

// reading is a document with what a finder knows of each word.
type reading struct {
	*window.Document
	tagged []tags
	roots  []float32 // the log-odds of each word's root, with one more at each edge
}

func (f *Finder) read(doc *window.Document) reading {
	r := reading{doc, f.tagger.tag(doc), slices.Repeat([]float32{unknownRoot}, len(doc.Words)+2)}
	for i := range doc.Words {
		if known := f.lexicon.record(root(doc.Form(i))); known.annotated > 0 {
			r.roots[i+1] = known.logOdds()
		}
	}
	return r
}

// Propose returns the proposals for a document, in order.
func (f *Finder) Propose(doc *window.Document) []Proposal {
	r := f.read(doc)
	var runs []window.Run
	f.lexicon.matches(doc, func(run window.Run, keys chain) {
		if f.lexicon.record(keys.terms).logOdds() > leastSeen || f.lexicon.record(keys.spelling).annotated > 0 {
			runs = append(runs, run)
		}
	})
	runs = r.addAbbreviations(r.addLikely(runs))
	slices.SortFunc(runs, func(a, b window.Run) int { return cmp.Or(a.Lo-b.Lo, a.Hi-b.Hi) })
	runs = slices.Compact(runs)
	proposals := make([]Proposal, len(runs))
	for i, run := range runs {
		proposals[i] = Proposal{run, f.signals(r, run), f.vouched(doc, run)}
	}
	compare(proposals)
	return proposals
}

// addLikely appends the runs that the tagger or their roots speak for.
func (r reading) addLikely(runs []window.Run) []window.Run {
	for lo := range r.Words {
		tagged, rooted := r.tagged[lo][begins] > leastTag, true
		for last := lo; last < len(r.Words); last++ {
			tagged = tagged && last < lo+maxTagged && r.tagged[last][inside] > leastTag
			rooted = rooted && last < lo+maxRooted && r.roots[last+1] > leastRoot
			if !tagged && !rooted || last > lo && parted(r.Document, last) {
				break
			}
			if rooted || r.tagged[last][ends] > leastTag {
				runs = append(runs, window.Run{Lo: lo, Hi: last + 1})
			}
		}
	}
	return runs
}

// addAbbreviations appends each abbreviation whose long form ends where a run does.
func (r reading) addAbbreviations(runs []window.Run) []window.Run {
	if len(r.Expansions) == 0 {
		return runs
	}
	ends := make([]bool, len(r.Words)+1)
	for _, run := range runs {
		ends[run.Hi] = true
	}
	for i, word := range r.Words {
		if long, ok := r.Expansions[word.Form]; ok && ends[long.Hi] {
			runs = append(runs, window.Run{Lo: i, Hi: i + 1})
		}
	}
	return runs
}

// vouched returns, for a listed name, the log-odds that it is annotated where it
// was seen, counting the table as one such place. Of nested names the longer wins.
func (f *Finder) vouched(doc *window.Document, run window.Run) float32 {
	const perWord, otherSpelling = 0.3, -0.5
	if long, ok := doc.Expansions[doc.Words[run.Lo].Form]; ok && run.Len() == 1 {
		run = long
	}
	keys, bonus := chainOf(doc, run), perWord*float32(run.Len()-1)
	if spelling := f.lexicon.record(keys.spelling); spelling.listed {
		return spelling.logOdds() + bonus
	}
	if terms := f.lexicon.record(keys.terms); terms.listed {
		return terms.logOdds() + bonus + otherSpelling
	}
	return -math.MaxFloat32
}

// The signals that compare sets.
const bestAround, bestWithin = SignalCount - 2, SignalCount - 1

func (f *Finder) signals(r reading, run window.Run) [SignalCount]float32 {
	doc, tagged, roots := r.Document, r.tagged, r.roots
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
		slices.Min(roots[run.Lo+1 : run.Hi+1]), roots[run.Hi], rootBefore, rootAfter,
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
	f.lexicon.table = window.LoadTable(file, name+"/keys", len(f.lexicon.counts)/countsEach)
	if bits.OnesCount(uint(len(f.tagger)/questions)) != 1 {
		file.Damaged("the tagger has a wrong size")
	}
	return f
}
