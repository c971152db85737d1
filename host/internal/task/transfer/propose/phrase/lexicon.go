package phrase

import (
	"math"

	"github.com/postil/postil/host/internal/nlp/window"
)

// lexicon knows how often each annotated phrase occurs and how often it is
// annotated, both by its terms and by its very spelling. It knows the same of the
// prefixes of their words.
type lexicon struct {
	table  window.Table // the phrases, and the beginnings of those by terms
	counts []float32    // these three for each
}

const (
	timesAnnotated = iota
	timesSeen
	isListed // 1 for a name from a table of labels; one like "AIDS" only by its spelling
	countsEach
)

// manyNames is the number of listed names from which their stop words do not count as annotated
// prefixes. They would outnumber those of the running text, and make a candidate of each "of the".
const manyNames = 10_000

// chain is the pair of keys of a growing phrase.
type chain struct{ terms, spelling uint64 }

var emptyChain = chain{1, 2}

func (c chain) with(form *window.Form) chain {
	return chain{window.Mix(c.terms, form.Term.Hash), window.Mix(c.spelling, form.Exact.Hash)}
}

func chainOf(doc *window.Document, run window.Run) chain {
	keys := emptyChain
	for i := run.Lo; i < run.Hi; i++ {
		keys = keys.with(doc.Form(i))
	}
	return keys
}

func newLexicon(texts []Text) lexicon {
	var l lexicon
	listed := 0
	for _, t := range texts {
		if t.Listed {
			listed++
		}
	}
	countsPrefix := func(t Text, word int) bool { return !t.Listed || listed < manyNames || !t.Doc.Form(word).Stop }
	add := func(key uint64) []float32 {
		number, added := l.table.Add(key)
		if added {
			l.counts = append(l.counts, make([]float32, countsEach)...)
		}
		return l.counts[countsEach*number:]
	}
	for _, t := range texts {
		for _, run := range t.Phrases {
			keys := emptyChain
			for i := run.Lo; i < run.Hi; i++ {
				keys = keys.with(t.Doc.Form(i))
				add(keys.terms)
			}
			for _, key := range [...]uint64{keys.terms, keys.spelling} {
				counts := add(key)
				counts[timesAnnotated] += t.Weight
				if t.Listed && (key == keys.spelling || !isAcronym(t.Doc, run)) {
					counts[isListed] = 1
				}
			}
		}
		for i, truth := range t.tags() {
			if truth[inside] > 0 && countsPrefix(t, i) {
				add(prefixKey(t.Doc.Form(i)))[timesAnnotated] += t.Weight
			}
		}
	}
	for _, t := range texts {
		l.countOccurrences(t, add, countsPrefix)
	}
	return l
}

// countOccurrences adds those of a text to timesSeen. add returns the counts of a key.
func (l *lexicon) countOccurrences(t Text, add func(key uint64) []float32, countsPrefix func(Text, int) bool) {
	gold := t.tags()
	l.matches(t.Doc, func(run window.Run, keys chain) {
		first, last := gold[run.Lo], gold[run.Hi-1]
		weight := t.Weight
		switch {
		case first[inside] == 0 || last[inside] == 0:
			weight = t.negativeWeight(run)
		case first[begins] > 0 && last[ends] > 0:
		case t.Listed || l.record(keys.terms).listed:
			return // A listed name is no weaker for being part of longer ones.
		}
		add(keys.terms)[timesSeen] += weight
		add(keys.spelling)[timesSeen] += weight
	})
	for i := range t.Doc.Words {
		if number, ok := l.table.Find(prefixKey(t.Doc.Form(i))); ok && countsPrefix(t, i) {
			weight := t.Weight
			if gold[i][inside] == 0 {
				weight = t.negativeWeight(window.Run{Lo: i, Hi: i + 1})
			}
			l.counts[countsEach*number+timesSeen] += weight
		}
	}
}

func isAcronym(doc *window.Document, run window.Run) bool {
	return run.Len() == 1 && doc.Form(run.Lo).Shape.Text == "X"
}

const prefixLetters = 7

// prefixKey returns a key that the words of one family share, such as "nephropathy" and "nephropathic".
func prefixKey(form *window.Form) uint64 {
	return window.Mix(3, beginning(form.Term.Text, prefixLetters))
}

// matches calls found for each run of words whose terms were ever annotated.
func (l *lexicon) matches(doc *window.Document, found func(window.Run, chain)) {
	for lo := range doc.Words {
		keys := emptyChain
		for hi := lo + 1; hi <= min(len(doc.Words), lo+MaxWords); hi++ {
			if hi > lo+1 && startsParagraph(doc, hi-1) {
				break
			}
			keys = keys.with(doc.Form(hi - 1))
			number, ok := l.table.Find(keys.terms)
			if !ok {
				break
			}
			if l.counts[countsEach*number+timesAnnotated] > 0 {
				found(window.Run{Lo: lo, Hi: hi}, keys)
			}
		}
	}
}

// startsParagraph reports whether a paragraph ends before word i.
func startsParagraph(doc *window.Document, i int) bool { return doc.Gap(i) == "\n" }

// record is what the lexicon knows of a phrase.
type record struct {
	annotated, seen float32
	listed          bool
}

func (l *lexicon) record(key uint64) record {
	number, ok := l.table.Find(key)
	if !ok {
		return record{}
	}
	counts := l.counts[countsEach*number:]
	return record{counts[timesAnnotated], max(counts[timesAnnotated], counts[timesSeen]), counts[isListed] > 0}
}

// logOdds returns the smoothed log-odds that an occurrence is annotated.
func (r record) logOdds() float32 { return log((r.annotated + 0.3) / (r.seen - r.annotated + 0.3)) }

func (r record) entry() Entry { return Entry{min(1, r.annotated), r.logOdds(), log(1 + r.seen)} }

func log(x float32) float32 { return float32(math.Log(float64(x))) }
