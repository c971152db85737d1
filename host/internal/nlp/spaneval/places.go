package spaneval

import (
	"cmp"
	"slices"
	"sort"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
)

// Protocol says how gold and predicted annotations are matched. It groups them
// into places, which are the units that are scored.
type Protocol string

// The protocols.
const (
	// Given has a place for each distinct pair of offsets in the gold.
	Given Protocol = "given"
	// Windows has one for each predicted span that holds the middle of a gold span.
	Windows Protocol = "windows"
	// Sentence has one for each sentence, which holds the spans that share with it
	// at least half of the shorter of the two.
	Sentence Protocol = "sentence"
	// Exact has one for each distinct pair of offsets in either.
	Exact Protocol = "exact"
	// Documents has one for each document, which holds the labels that it has as a whole.
	Documents Protocol = "documents"
)

// Ranked reports whether a place gets one prediction with ranked alternatives,
// which PPV measures, and not a set of labels, which F1 measures.
func (p Protocol) Ranked() bool { return p == Given || p == Windows }

// Place holds the gold and the predicted spans that are compared with each other,
// by their positions in their documents.
type Place struct {
	Gold, Predicted []int
	interval
}

// interval is a range of code points, end exclusive.
type interval struct{ start, end int }

// Places returns the places of gold document i, given its predicted spans. Labels
// that do not count are left out, except among ranked predictions, where they are wrong.
func (g *Gold) Places(protocol Protocol, i int, predicted []corpus.Span) []Place {
	var places []Place
	position := map[interval]int{}
	at := func(s interval) *Place {
		if _, ok := position[s]; !ok {
			position[s] = len(places)
			places = append(places, Place{interval: s})
		}
		return &places[position[s]]
	}
	intervalsOf := func(span corpus.Span) []interval { return []interval{{span.Start, span.End}} }
	if protocol == Sentence {
		sentences := g.sentences[i]()
		intervalsOf = func(span corpus.Span) []interval { return covered(sentences, span) }
	}
	for j, span := range predicted {
		if !protocol.Ranked() && !g.Counts(span.Label) {
			continue
		}
		for _, s := range intervalsOf(span) {
			if place := at(s); !protocol.Ranked() || place.Predicted == nil {
				place.Predicted = append(place.Predicted, j)
			}
		}
	}
	gold := g.Documents[i].Spans
	var counted []int
	for j, span := range gold {
		if g.Counts(span.Label) {
			counted = append(counted, j)
		}
	}
	if protocol == Windows {
		middle := func(j int) int { return (gold[j].Start + gold[j].End) / 2 }
		slices.SortStableFunc(counted, func(a, b int) int { return cmp.Compare(middle(a), middle(b)) })
		from := func(offset int) int {
			return sort.Search(len(counted), func(k int) bool { return middle(counted[k]) >= offset })
		}
		for s, p := range position {
			places[p].Gold = counted[from(s.start):from(s.end)]
		}
	} else {
		for _, j := range counted {
			for _, s := range intervalsOf(gold[j]) {
				place := at(s)
				place.Gold = append(place.Gold, j)
			}
		}
	}
	return slices.DeleteFunc(places, func(p Place) bool { return protocol.Ranked() && len(p.Gold) == 0 })
}

func sentencesOf(s string) []interval {
	offsets := text.NewOffsets(s)
	var sentences []interval
	for _, r := range text.Sentences(s) {
		sentences = append(sentences, interval{offsets.Point(r.Start), offsets.Point(r.End)})
	}
	return sentences
}

// covered returns the sentences that share with span at least half of the shorter of the two.
func covered(sentences []interval, span corpus.Span) (found []interval) {
	first := sort.Search(len(sentences), func(i int) bool { return sentences[i].end > span.Start })
	for _, s := range sentences[first:] {
		if s.start >= span.End {
			break
		}
		if 2*(min(s.end, span.End)-max(s.start, span.Start)) >= min(s.end-s.start, span.End-span.Start) {
			found = append(found, s)
		}
	}
	return found
}
