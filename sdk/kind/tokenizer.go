package kind

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/postil/postil/sdk"
)

func init() {
	register(Descriptor{
		Optional: true, Unit: "words", Baseline: "whitespace",
		Example:   "joins words that no white space parts",
		Parameter: Parameter{"gap", 1, 100, "the most bytes between words that are joined"},
		Calls:     []Call{{Method: "Tokenize", Batched: true}},
	}, tryTokenizer, func(c checked[sdk.Tokenizer]) sdk.Tokenizer { return tokenizer(c) })
}

type tokenizer checked[sdk.Tokenizer]

func (c tokenizer) Tokenize(d sdk.Document) (sdk.Tokens, error) {
	tokens, err := c.inner.Tokenize(d)
	return tokens, c.blame(err, inOrder(d.Text, "word", tokens.Words), inOrder(d.Text, "sentence", tokens.Sentences))
}

func inOrder(text, what string, ranges []sdk.Range) error {
	for i, r := range ranges {
		err := inText(text, what, i, r.Start, r.End)
		if i > 0 && r.Start < ranges[i-1].End {
			err = cmp.Or(err, fmt.Errorf("%s %d starts at %d, before the one before it ends", what, i, r.Start))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func tryTokenizer(s sdk.Tokenizer, n int) Trial {
	return eachDocument(n, func(d sdk.Document, _ sampler) (results []float32, _ error) {
		tokens, err := s.Tokenize(d)
		for _, r := range slices.Concat(tokens.Words, tokens.Sentences) {
			results = append(results, float32(r.Start), float32(r.End))
		}
		return results, err
	})
}
