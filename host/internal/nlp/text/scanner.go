package text

import (
	"slices"
	"strings"
)

// Token is one word of a text. Offsets count bytes.
type Token struct {
	Start, End uint32
	Form       uint32 // numbers the word's spelling
}

// Scanner tokenises texts, and computes a T once for each distinct
// spelling. It serves one goroutine.
type Scanner[T any] struct {
	// Forms holds the T of each Token.Form.
	Forms []T
	// Affixes are split from their words.
	Affixes Affixes

	describe func(spelling string) T
	seen     Vocabulary
}

// NewScanner returns a scanner that describes spellings with the given function.
func NewScanner[T any](describe func(spelling string) T) *Scanner[T] {
	return &Scanner[T]{describe: describe}
}

// Scan appends the words of s to tokens.
func (sc *Scanner[T]) Scan(tokens []Token, s string) []Token {
	first := len(tokens)
	tokens = sc.Cut(tokens, s)
	sc.Number(tokens[first:], s)
	return tokens
}

// Cut is Scan without the forms. It changes nothing in the scanner.
func (sc *Scanner[T]) Cut(tokens []Token, s string) []Token {
	whole := sc.Affixes.IsZero()
	for at := nextWord(s, 0); at.Start < len(s); at = nextWord(s, at.End) {
		if whole {
			tokens = append(tokens, Token{Start: uint32(at.Start), End: uint32(at.End)})
		} else {
			tokens = sc.Affixes.appendParts(tokens, s, at)
		}
	}
	return tokens
}

// Number gives the tokens of s their forms.
func (sc *Scanner[T]) Number(tokens []Token, s string) {
	for batch := range slices.Chunk(tokens, batchSize) {
		sc.seen.findBatch(batch, s)
		for i, token := range batch {
			if token.Form == unresolved {
				batch[i].Form = sc.number(s[token.Start:token.End])
			}
		}
	}
}

func (sc *Scanner[T]) number(spelling string) uint32 {
	if form, ok := sc.seen.Find(spelling); ok {
		return form
	}
	spelling = strings.Clone(spelling)
	if len(sc.Forms) == cap(sc.Forms) { // Append alone would copy a long list four times as often.
		sc.Forms = slices.Grow(sc.Forms, len(sc.Forms))
	}
	sc.Forms = append(sc.Forms, sc.describe(spelling))
	return sc.seen.Add(spelling)
}

// Trim forgets all spellings if there are many, which invalidates earlier tokens.
// Call it between the texts of a stream to keep memory flat.
func (sc *Scanner[T]) Trim() {
	if len(sc.Forms) > maxCached {
		sc.seen, sc.Forms = Vocabulary{}, sc.Forms[:0]
	}
}
