package transfer

import (
	"context"
	"strings"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/nlp/wordvec"
)

// like is the source term that stands in for a term that only the target has.
type like struct {
	Term   string  `json:"term"`
	Cosine float32 `json:"cosine"`
}

// likeness holds the like of each term that has one.
type likeness map[string]like

func (likes likeness) describe(spelling string, word text.Word) window.Form {
	form := window.NewForm(spelling, word)
	if l, ok := likes[word.Term]; ok {
		form.Substitute, form.Cosine = window.NewAtom(l.Term), l.Cosine
	}
	return form
}

// findLikes looks up, in the word vectors if there are any, the nearest source
// word of each target word that the source lacks.
func (s *study) findLikes(ctx context.Context, settings window.Columns) (likeness, error) {
	if settings.Vectors == "" {
		return nil, nil
	}
	space, err := wordvec.Read(ctx, string(settings.Vectors), wordvec.Options{})
	if err != nil {
		return nil, err
	}
	// The source comes first, so its terms have the lowest numbers.
	var sourceTerms uint32
	for _, tokens := range s.words.Tokens[:len(s.source)] {
		for _, token := range tokens {
			sourceTerms = max(sourceTerms, s.words.Forms[token.Form].Term+1)
		}
	}
	var known, lacking text.Vocabulary
	for _, form := range s.words.Forms {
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
	likes := likeness{}
	for i, found := range nearest {
		term := s.analyzer.Word(lacking.Words[i]).Term
		if len(found) > 0 && found[0].Cosine >= max(float32(settings.Likeness), likes[term].Cosine) {
			likes[term] = like{s.analyzer.Word(found[0].Word).Term, found[0].Cosine}
		}
	}
	return likes, err
}
