package text

import "strings"

// Token is one word of a text. Offsets count bytes.
type Token struct {
	Start, End uint32
	Form       uint32 // numbers the word's spelling
}

// Scanner cuts texts into tokens, and works out a T once for each distinct
// spelling. It serves one goroutine.
type Scanner[T any] struct {
	// Forms holds the T of each Token.Form.
	Forms []T

	describe func(spelling string) T
	numbers  spellings
}

// NewScanner returns a scanner that describes spellings with the given function.
func NewScanner[T any](describe func(spelling string) T) *Scanner[T] {
	return &Scanner[T]{describe: describe}
}

// Scan appends the words of s to tokens.
func (sc *Scanner[T]) Scan(tokens []Token, s string) []Token {
	for at := nextWord(s, 0); at.Start < len(s); at = nextWord(s, at.End) {
		form := sc.numbers.number(s, at, uint32(len(sc.Forms)))
		if int(form) == len(sc.Forms) {
			sc.Forms = append(sc.Forms, sc.describe(strings.Clone(at.Of(s))))
		}
		tokens = append(tokens, Token{uint32(at.Start), uint32(at.End), form})
	}
	return tokens
}

// Trim forgets all spellings if there are many, which voids earlier tokens.
// Call it between the texts of a stream to keep memory flat.
func (sc *Scanner[T]) Trim() {
	if len(sc.Forms) > maxRemembered {
		sc.numbers, sc.Forms = spellings{}, sc.Forms[:0]
	}
}
