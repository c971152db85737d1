package wordvec

import (
	"fmt"
	"iter"
)

// MaxTermWords is the most words in a key term, without its stop words.
const MaxTermWords = 64

// Dictionary finds key terms in the texts of one Domain, by their stems.
type Dictionary struct {
	domain *Domain
	// The terms form a trie whose root is node 0. A term's ID is its last node.
	next map[edge]uint32
	ends []bool
}

type edge struct{ node, term uint32 }

// Match is a key term at the words [Start, End) of a text.
type Match struct {
	Start, End int
	ID         uint32 // below Dictionary.Size
}

// NewDictionary returns an empty dictionary for the texts of a domain.
func NewDictionary(domain *Domain) *Dictionary {
	return &Dictionary{domain: domain, next: map[edge]uint32{}, ends: []bool{false}}
}

// Add adds a key term. One with a word that the domain lacks is left out, since it cannot occur.
func (d *Dictionary) Add(keyTerm string) error {
	stems := d.domain.Analyzer.Terms(keyTerm)
	if len(stems) > MaxTermWords {
		return fmt.Errorf("the term has more than the limit of %d words", MaxTermWords)
	}
	var node uint32
	for _, stem := range stems {
		term, ok := d.domain.Terms.Find(stem)
		if !ok {
			return nil
		}
		at := edge{node, term}
		if d.next[at] == 0 {
			d.next[at] = uint32(len(d.ends))
			d.ends = append(d.ends, false)
		}
		node = d.next[at]
	}
	d.ends[node] = true
	return nil
}

// Size returns a bound on the IDs of matches.
func (d *Dictionary) Size() int { return len(d.ends) }

// Matches yields every key term in a text of the domain, by start and then by
// length. They may overlap.
func (d *Dictionary) Matches(words []uint32) iter.Seq[Match] {
	return func(yield func(Match) bool) {
		for start := range words {
			var node uint32
			for end := start; end < len(words); end++ {
				node = d.next[edge{node, d.domain.Words[words[end]].Term}]
				if node == 0 {
					break
				}
				if d.ends[node] && !yield(Match{start, end + 1, node}) {
					return
				}
			}
		}
	}
}

// Segments returns the longest key terms in a text, from left to right and without overlaps.
func (d *Dictionary) Segments(words []uint32) []Match {
	var segments []Match
	for match := range d.Matches(words) {
		switch last := len(segments) - 1; {
		case last < 0 || match.Start >= segments[last].End:
			segments = append(segments, match)
		case match.Start == segments[last].Start:
			segments[last] = match
		}
	}
	return segments
}
