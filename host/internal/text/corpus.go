package text

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/work"
)

// Corpus is a set of analysed texts. Forms and terms are numbered in the order
// in which they first occur.
type Corpus struct {
	Tokens [][]Token // of each text, stop words included
	Forms  []Form    // by Token.Form
	Terms  []string  // by Form.Term
}

// Form is one distinct spelling.
type Form struct {
	Spelling string
	Term     uint32
	Stop     bool
}

// Analyse analyses the texts on all threads.
func (a *Analyzer) Analyse(ctx context.Context, texts []string) (*Corpus, error) {
	c := &Corpus{Tokens: make([][]Token, len(texts))}
	scanners := make([]*Scanner[string], work.Threads(ctx))
	buffers := make([][]Token, len(scanners))
	for i := range scanners {
		scanners[i] = NewScanner(func(spelling string) string { return spelling })
	}
	scannedBy := make([]int, len(texts))
	err := work.For(ctx, len(texts), func(worker, i int) error {
		buffers[worker] = scanners[worker].Scan(buffers[worker][:0], texts[i])
		c.Tokens[i], scannedBy[i] = slices.Clone(buffers[worker]), worker
		return nil
	})
	if err != nil {
		return nil, err
	}
	c.renumber(scanners, scannedBy)

	terms := make([]string, len(c.Forms))
	err = work.Chunks(ctx, len(c.Forms), 1024, func(_, lo, hi int) error {
		for i := lo; i < hi; i++ {
			word := a.Word(c.Forms[i].Spelling)
			terms[i], c.Forms[i].Stop = word.Term, word.Stop
		}
		return nil
	})
	var vocabulary Vocabulary
	for i, term := range terms {
		c.Forms[i].Term = vocabulary.Add(term)
	}
	c.Terms = vocabulary.Words
	return c, err
}

// renumber replaces each scanner's own numbers by ones that do not depend on
// which thread read which text.
func (c *Corpus) renumber(scanners []*Scanner[string], scannedBy []int) {
	var spelled spellings
	shared := make([][]uint32, len(scanners)) // the final number plus one, once it is known
	for i, scanner := range scanners {
		shared[i] = make([]uint32, len(scanner.Forms))
	}
	for i, tokens := range c.Tokens {
		numbers, forms := shared[scannedBy[i]], scanners[scannedBy[i]].Forms
		for j, token := range tokens {
			if numbers[token.Form] == 0 {
				spelling := forms[token.Form]
				number := spelled.number(spelling, Range{End: len(spelling)}, uint32(len(c.Forms)))
				if numbers[token.Form] = number + 1; int(number) == len(c.Forms) {
					c.Forms = append(c.Forms, Form{Spelling: spelling})
				}
			}
			tokens[j].Form = numbers[token.Form] - 1
		}
	}
}

// Vocabulary numbers strings in the order in which they are added. The zero
// value is empty and ready.
type Vocabulary struct {
	Words   []string
	numbers map[string]uint32
}

// Add returns the number of word, which it gets now if it is new.
func (v *Vocabulary) Add(word string) uint32 {
	number, ok := v.numbers[word]
	if !ok {
		if v.numbers == nil {
			v.numbers = map[string]uint32{}
		}
		number = uint32(len(v.Words))
		v.numbers[word] = number
		v.Words = append(v.Words, word)
	}
	return number
}

// Find returns the number of word, if it has one.
func (v *Vocabulary) Find(word string) (uint32, bool) {
	number, ok := v.numbers[word]
	return number, ok
}
