package review

import (
	"slices"
	"strings"
	"sync"

	"github.com/cespare/xxhash/v2"

	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/text"
)

// index keeps what searches and the queue need of each document's text, from its first use on.
type index struct {
	entries sync.Map // of *entry, by the document's number
}

type entry struct {
	// lower is the text in lower case. It has as many code points as the text, so offsets hold in both.
	lower string
	words int
	terms []uint32

	analyse sync.Once
	content []uint32
}

// contentTerms returns the hashes of the distinct stems of the words that are no stop words.
func (e *entry) contentTerms(analyzer *text.Analyzer) []uint32 {
	e.analyse.Do(func() {
		for _, term := range analyzer.Terms(e.lower) {
			e.content = append(e.content, uint32(xxhash.Sum64String(term)))
		}
		slices.Sort(e.content)
		e.content = slices.Clone(slices.Compact(e.content))
	})
	return e.content
}

func (x *index) of(d *project.Document) *entry {
	if known, ok := x.entries.Load(d.Number); ok {
		return known.(*entry)
	}
	e := &entry{lower: strings.ToLower(d.Text)}
	e.terms, e.words = termsOf(e.lower)
	x.entries.Store(d.Number, e)
	return e
}

// termsOf returns the sorted hashes of a text's distinct words, and the number of all of its words.
func termsOf(lower string) (terms []uint32, words int) {
	for word := range text.Words(lower) {
		terms = append(terms, uint32(xxhash.Sum64String(word.Of(lower))))
	}
	slices.Sort(terms)
	return slices.Clone(slices.Compact(terms)), len(terms)
}
