package vectors

import (
	"iter"
	"regexp"
	"strings"
	"sync"

	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
)

// MaxTermWords is the most words in a key term, without its stop words.
const MaxTermWords = 64

// Dictionary finds key terms in the texts of one Domain, by their stems.
type Dictionary struct {
	domain *Domain
	// The terms form a tree whose root is node 0. A node that ends one numbers it.
	next map[edge]uint32
	ends []bool
}

type edge struct{ node, term uint32 }

// Match is a key term at the words [Start, End) of a text.
type Match struct {
	Start, End int
	ID         uint32 // below Dictionary.Size
}

var remark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\([^()]*\)|\[[^\[\]]*\]`) })

// ReadDictionary reads a list with a term on each line, or a table. The terms of
// a table are in the column headed by the domain's language or by "term", or else
// in the first. Remarks in brackets are left out, and | ; ؛ and ، part synonyms.
func ReadDictionary(path, encoding string, domain *Domain) (*Dictionary, error) {
	language := domain.Analyzer.Settings().Language
	column := table.Column{Name: language, Aliases: []string{"term", "terms", "key term", "name", "label"}}
	if name, ok := map[string]string{"en": "english", "ar": "arabic"}[language]; ok {
		column.Aliases = append([]string{name}, column.Aliases...)
	}
	d := &Dictionary{domain: domain, next: map[edge]uint32{}, ends: []bool{false}}
	empty := true
	for row, err := range table.Read(path, table.Options{Columns: []table.Column{column}, Encoding: encoding, Plain: true}) {
		if err != nil {
			return nil, err
		}
		cell := remark().ReplaceAllString(row.Get(language), " ")
		for term := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune("|;؛،\r\n", r) }) {
			stems := domain.Analyzer.Terms(term)
			if len(stems) > MaxTermWords {
				return nil, files.Errorf(path, row.Line, "the term has more than the limit of %d words", MaxTermWords)
			}
			d.add(stems)
			empty = false
		}
	}
	if empty {
		return nil, files.Errorf(path, 0, "the dictionary has no terms")
	}
	return d, nil
}

// add leaves out a term with a word that the domain lacks, since it cannot occur.
func (d *Dictionary) add(stems []string) {
	var node uint32
	for _, stem := range stems {
		term, ok := d.domain.Terms.Find(stem)
		if !ok {
			return
		}
		at := edge{node, term}
		if node, ok = d.next[at]; !ok {
			node = uint32(len(d.ends))
			d.next[at], d.ends = node, append(d.ends, false)
		}
	}
	d.ends[node] = true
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
				if node = d.next[edge{node, d.domain.Words[words[end]].Term}]; node == 0 {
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
