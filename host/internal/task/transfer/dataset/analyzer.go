package dataset

import (
	"context"
	"strings"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/nlp/wordvec"
)

// Analyzer analyses a text as the dataset's documents were analysed. A model keeps it.
type Analyzer struct {
	Text     *text.Analyzer
	Features window.Settings
	// Affixes are the parts of words that the source's spans leave out. They count as words of their own.
	Affixes text.Affixes
	// Substitutes holds, for a term that only the target has, the source term that stands in for it.
	Substitutes map[string]Substitute
}

// Substitute is the source term whose word vector is nearest to a target term's.
type Substitute struct {
	Term   string  `json:"term"`
	Cosine float32 `json:"cosine"`
}

func (a Analyzer) form(spelling string, word text.Word) window.Form {
	form := window.NewForm(spelling, word)
	if substitute, ok := a.Substitutes[word.Term]; ok {
		form.Substitute, form.Cosine = window.NewAtom(substitute.Term), substitute.Cosine
	}
	return form
}

func (a Analyzer) describe(spelling string) window.Form {
	return a.form(spelling, a.Text.Word(spelling))
}

// Scanner analyses one text after another, and remembers the spellings that it has met. It serves one goroutine.
type Scanner struct {
	features window.Settings
	words    *text.Scanner[window.Form]
	tokens   []text.Token
}

// NewScanner returns a new Scanner.
func (a Analyzer) NewScanner() *Scanner {
	words := text.NewScanner(a.describe)
	words.Affixes = a.Affixes
	return &Scanner{features: a.Features, words: words}
}

// Analyse returns the document of a text. It is valid until the next call.
func (s *Scanner) Analyse(content string) *window.Document {
	s.words.Trim()
	s.tokens = s.words.Scan(s.tokens[:0], content)
	return window.NewDocument(content, s.tokens, s.words.Forms, s.features)
}

// findSubstitutes looks up, in the word vectors if there are any, the nearest source
// word of each target word that the source lacks.
func (d *Dataset) findSubstitutes(ctx context.Context) (map[string]Substitute, error) {
	settings := d.Analyzer.Features.Columns
	if settings.Vectors == "" {
		return nil, nil
	}
	space, err := wordvec.Read(ctx, string(settings.Vectors), wordvec.Options{})
	if err != nil {
		return nil, err
	}
	// The training documents come first, so their terms have the lowest numbers.
	var sourceTerms uint32
	for _, tokens := range d.Words.Tokens[:len(d.Training)] {
		for _, token := range tokens {
			sourceTerms = max(sourceTerms, d.Words.Forms[token.Form].Term+1)
		}
	}
	var known, lacking text.Vocabulary
	for _, form := range d.Words.Forms {
		word := form.Spelling
		if space.Vector(word) == nil {
			word = strings.ToLower(word)
		}
		if form.Term >= sourceTerms && !form.Stop {
			lacking.Add(word)
		} else if !form.Stop {
			known.Add(word)
		}
	}
	nearest, err := space.NeighboursIn(ctx, space.Among(known.Words), lacking.Words, 1)
	substitutes := map[string]Substitute{}
	for i, found := range nearest {
		term := d.Analyzer.Text.Word(lacking.Words[i]).Term
		if len(found) > 0 && found[0].Cosine >= max(float32(settings.Likeness), substitutes[term].Cosine) {
			substitutes[term] = Substitute{d.Analyzer.Text.Word(found[0].Word).Term, found[0].Cosine}
		}
	}
	return substitutes, err
}
