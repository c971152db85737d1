package wordvec

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/blevesearch/bleve/v2/analysis"
	"github.com/blevesearch/bleve/v2/analysis/lang/ar"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/work"
)

// Domain is analysed text without its stop words. Its words are normalised but
// not stemmed, since that is what files of vectors hold.
type Domain struct {
	Texts    [][]uint32 // indexes into Words
	Words    []Word
	Terms    text.Vocabulary
	Analyzer *text.Analyzer
}

// Word is a distinct normalised word.
type Word struct {
	Plain string
	Term  uint32 // its stem, in Domain.Terms
	Count int
	// spellings are the ways in which the text writes it, the commonest first.
	spellings []string
}

// NewDomain analyses the texts.
func NewDomain(ctx context.Context, settings text.Settings, texts []string) (*Domain, error) {
	stemming, err := text.New(settings, texts...)
	if err != nil {
		return nil, err
	}
	settings = stemming.Settings()
	settings.Stem = false
	plain, err := text.New(settings)
	if err != nil {
		return nil, err
	}
	analysed, err := plain.Analyse(ctx, texts)
	if err != nil {
		return nil, err
	}
	if settings.Language == "ar" {
		foldArabic(analysed)
	}
	d := &Domain{Texts: make([][]uint32, len(texts)), Words: make([]Word, len(analysed.Terms)), Analyzer: stemming}
	counts := make([]int, len(analysed.Forms))
	for i, tokens := range analysed.Tokens {
		d.Texts[i] = make([]uint32, 0, len(tokens))
		for _, token := range tokens {
			if form := &analysed.Forms[token.Form]; !form.Stop {
				d.Texts[i] = append(d.Texts[i], form.Term)
				counts[token.Form]++
			}
		}
	}
	order := make([]int, len(counts))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return counts[b] - counts[a] })
	for _, i := range order {
		form := analysed.Forms[i]
		word := &d.Words[form.Term]
		word.Plain = analysed.Terms[form.Term]
		word.Count += counts[i]
		word.spellings = append(word.spellings, form.Spelling)
	}
	stems := make([]string, len(d.Words))
	err = work.Each(ctx, len(stems), 1024, func(i int) { stems[i] = stemming.Word(d.Words[i].spellings[0]).Term })
	for i, stem := range stems {
		d.Words[i].Term = d.Terms.Add(stem)
	}
	return d, err
}

// foldArabic merges the terms that differ only by vowel marks or by the form of a
// letter, which an Analyzer does only as it stems.
func foldArabic(c *text.Corpus) {
	var folded text.Vocabulary
	filter := ar.NewArabicNormalizeFilter()
	for i, form := range c.Forms {
		stream := filter.Filter(analysis.TokenStream{{Term: []byte(c.Terms[form.Term])}})
		c.Forms[i].Term = folded.Add(string(stream[0].Term))
	}
	c.Terms = folded.Words
}

// NewSentences is NewDomain with each sentence as a text of its own.
func NewSentences(ctx context.Context, settings text.Settings, texts []string) (*Domain, error) {
	sentences := make([][]string, len(texts))
	err := work.Each(ctx, len(texts), 1, func(i int) {
		for _, at := range text.Sentences(texts[i]) {
			sentences[i] = append(sentences[i], at.Of(texts[i]))
		}
	})
	if err != nil {
		return nil, err
	}
	return NewDomain(ctx, settings, slices.Concat(sentences...))
}

// Name returns how a word is written in vectors that are trained on the domain.
func (d *Domain) Name(word uint32) string {
	if d.Analyzer.Settings().Lowercase {
		return strings.ToLower(d.Words[word].spellings[0])
	}
	return d.Words[word].spellings[0]
}

// Key returns the word's commonest spelling that s has, or else its Name.
func (d *Domain) Key(word uint32, s *Space) string {
	for _, spelling := range d.Words[word].spellings {
		if key, ok := s.Find(spelling); ok {
			return key
		}
	}
	if key, ok := s.Find(d.Words[word].Plain); ok {
		return key
	}
	return d.Name(word)
}

// hasLetter tells words from numbers.
func (w Word) hasLetter() bool { return strings.ContainsFunc(w.Plain, unicode.IsLetter) }
