// Package phrase finds candidate phrases by a lexicon of the annotated ones and a
// linear boundary tagger, and gathers the evidence for each.
package phrase

import (
	"math/bits"
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
)

// What is proposed. The bounds are log-odds, and are low since the calibrator
// can reject a candidate but cannot add one.
const (
	// MaxWords is the most words in a phrase that can be found.
	MaxWords = 16

	minKnown       = -4.5 // A known phrase is proposed if it is annotated at one occurrence in 90.
	minTagged      = -1.8 // A run is proposed if the tagger's log-odds all reach this,
	maxTaggedWords = 8    // and it has at most this many words.
	minPrefix      = -1.2 // A run is proposed if each word's prefix is annotated this often,
	maxPrefixWords = 3    // and it has at most this many words.
	unknownPrefix  = -3   // This stands for a prefix that was never annotated.

	listedWordBonus      = 0.3 // Of nested names from a table of labels, the longer should win.
	otherSpellingPenalty = 0.5 // A match by stems alone is less sure than one by spelling.
)

// Text is a document to learn from.
type Text struct {
	Doc     *window.Document
	Phrases []window.Run // All that is annotated in it, each of 1 to MaxWords words.
	Weight  float32
	Listed  bool // It is a name from a table of labels, and shows nothing of running text.
	// NegativeWeight says how much words outside Phrases count against being a phrase. If it is nil, they count fully.
	NegativeWeight func(window.Run) float32
}

// negativeWeight returns the weight of words that are not annotated.
func (t Text) negativeWeight(run window.Run) float32 {
	if t.NegativeWeight == nil {
		return t.Weight
	}
	return t.Weight * t.NegativeWeight(run)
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

// taggedDocument is a document with what a finder knows of each word.
type taggedDocument struct {
	*window.Document
	tags     []tags
	prefixes []float32 // The log-odds of each word's prefix, with one more at each edge.
}

// Find returns the candidates of a document in order, and the evidence for each. It takes over
// runs, which another proposer has found.
func (f *Finder) Find(doc *window.Document, runs []window.Run) ([]window.Run, []Evidence) {
	tagged := taggedDocument{doc, f.tagger.tag(doc), slices.Repeat([]float32{unknownPrefix}, len(doc.Words)+2)}
	for i := range doc.Words {
		if known := f.lexicon.record(prefixKey(doc.Form(i))); known.annotated > 0 {
			tagged.prefixes[i+1] = known.logOdds()
		}
	}
	f.lexicon.matches(doc, func(run window.Run, keys chain) {
		if f.lexicon.record(keys.terms).logOdds() > minKnown || f.lexicon.record(keys.spelling).annotated > 0 {
			runs = append(runs, run)
		}
	})
	runs = tagged.appendAbbreviations(tagged.appendLikely(runs))
	slices.SortFunc(runs, window.Run.Compare)
	runs = slices.Compact(runs)
	evidence := make([]Evidence, len(runs))
	for i, run := range runs {
		evidence[i] = f.evidence(tagged, run)
	}
	compareOverlapping(runs, evidence)
	return runs, evidence
}

// appendLikely appends the runs that the tagger or their words' prefixes speak for.
func (d taggedDocument) appendLikely(runs []window.Run) []window.Run {
	for lo := range d.Words {
		byTagger, byPrefix := d.tags[lo][begins] > minTagged, true
		for last := lo; last < len(d.Words); last++ {
			byTagger = byTagger && last < lo+maxTaggedWords && d.tags[last][inside] > minTagged
			byPrefix = byPrefix && last < lo+maxPrefixWords && d.prefixes[last+1] > minPrefix
			if !byTagger && !byPrefix || last > lo && startsParagraph(d.Document, last) {
				break
			}
			if byPrefix || d.tags[last][ends] > minTagged {
				runs = append(runs, window.Run{Lo: lo, Hi: last + 1})
			}
		}
	}
	return runs
}

// appendAbbreviations appends each abbreviation whose long form ends where a run does.
func (d taggedDocument) appendAbbreviations(runs []window.Run) []window.Run {
	if len(d.Expansions) == 0 {
		return runs
	}
	ends := make([]bool, len(d.Words)+1)
	for _, run := range runs {
		ends[run.Hi] = true
	}
	for i, word := range d.Words {
		if long, ok := d.Expansions[word.Form]; ok && ends[long.Hi] {
			runs = append(runs, window.Run{Lo: i, Hi: i + 1})
		}
	}
	return runs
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
	if bits.OnesCount(uint(len(f.tagger)/tagCount)) != 1 {
		file.Damaged("the tagger has a wrong size")
	}
	return f
}
