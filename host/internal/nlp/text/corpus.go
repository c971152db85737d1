package text

import (
	"context"
	"iter"
	"slices"

	"github.com/postil/postil/host/internal/platform/work"
)

// Corpus is a set of analysed texts. Forms and terms are numbered in the order
// in which they first occur. The zero value is empty and ready.
type Corpus struct {
	Tokens [][]Token // of each text, stop words included
	Forms  []Form    // by Token.Form
	Terms  []string  // by Form.Term
	// Affixes are split from their words by Scan.
	Affixes Affixes

	spellings Vocabulary
}

// Form is one distinct spelling.
type Form struct {
	Spelling string
	Term     uint32
	Stop     bool
}

// Analyse analyses the texts on all threads.
func (a *Analyzer) Analyse(ctx context.Context, texts []string) (*Corpus, error) {
	c := &Corpus{}
	if err := c.Scan(ctx, work.Items(texts)); err != nil {
		return nil, err
	}
	return c, c.Reduce(ctx, a)
}

// Scan adds the tokens of some texts, on all threads, while the texts are still
// coming. It needs no language, so that can be detected in them afterwards. If the
// context ends, texts may still be running when it returns.
func (c *Corpus) Scan(ctx context.Context, texts iter.Seq2[string, error]) error {
	type reader struct {
		*Scanner[string]
		buffer  []Token
		numbers []uint32 // in the corpus, of each of the scanner's forms
	}
	type scanned struct {
		by     *reader
		tokens [][]Token
		fresh  []string // the spellings that were new to the reader
	}
	readers := make([]reader, work.Threads(ctx))
	for i := range readers {
		readers[i].Scanner = NewScanner(func(spelling string) string { return spelling })
		readers[i].Affixes = c.Affixes
	}
	for batch, err := range work.Map(ctx, batches(texts), func(worker int, texts []string) (scanned, error) {
		r := &readers[worker]
		known, tokens := len(r.Forms), make([][]Token, len(texts))
		for i, text := range texts {
			r.buffer = r.Scan(r.buffer[:0], text)
			tokens[i] = slices.Clone(r.buffer)
		}
		return scanned{r, tokens, r.Forms[known:]}, nil
	}) {
		if err != nil {
			return err
		}
		// Batches come in order, so the numbers do not depend on which thread read which.
		numbers := batch.by.numbers
		for _, spelling := range batch.fresh {
			numbers = append(numbers, c.spellings.Add(spelling))
		}
		for _, tokens := range batch.tokens {
			for i := range tokens {
				tokens[i].Form = numbers[tokens[i].Form]
			}
		}
		batch.by.numbers, c.Tokens = numbers, append(c.Tokens, batch.tokens...)
	}
	return nil
}

// Add is Scan for one text that is cut already. It takes the tokens over, and gives them their forms.
func (c *Corpus) Add(text string, tokens []Token) {
	for i, token := range tokens {
		tokens[i].Form = c.spellings.Add(text[token.Start:token.End])
	}
	c.Tokens = append(c.Tokens, tokens)
}

// batches groups texts into jobs that are worth handing to another thread.
func batches(texts iter.Seq2[string, error]) iter.Seq2[[]string, error] {
	const enough = 128 << 10 // bytes
	return func(yield func([]string, error) bool) {
		var batch []string
		size := 0
		for text, err := range texts {
			if err != nil {
				yield(nil, err)
				return
			}
			batch = append(batch, text)
			size += len(text) + 1
			if size >= enough {
				if !yield(batch, nil) {
					return
				}
				batch, size = nil, 0
			}
		}
		yield(batch, nil)
	}
}

// Reduce fills in the forms and terms of all that has been scanned. No Scan may follow.
func (c *Corpus) Reduce(ctx context.Context, a *Analyzer) error {
	spellings := c.spellings.Words
	c.Forms, c.spellings = make([]Form, len(spellings)), Vocabulary{}
	terms := make([]string, len(spellings))
	err := work.Each(ctx, len(spellings), 1024, func(i int) {
		word := a.Word(spellings[i])
		terms[i], c.Forms[i] = word.Term, Form{Spelling: spellings[i], Stop: word.Stop}
	})
	var vocabulary Vocabulary
	for i, term := range terms {
		c.Forms[i].Term = vocabulary.Add(term)
	}
	c.Terms = vocabulary.Words
	return err
}
