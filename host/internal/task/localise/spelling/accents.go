package spelling

import (
	"slices"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/ngram"
)

// The place of an accent is predicted from the last accentContext letters, and told apart up to maxAccentDistance letters from the end.
const accentContext, maxAccentDistance = 4, 8

// accentText returns a word's last letters without accents, and then a symbol for how far from the
// end its first accent is. Where accents mark stress, the ending decides on that, and a
// joint-sequence model sees too little to keep "génico" from giving "génicidad".
func accentText(word string) (symbols []uint32) {
	letters, plain := []rune(word), bitext.StripAccents(word)
	distance := 0
	for i := range slices.Backward(plain) {
		if len(plain) == len(letters) && plain[i] != letters[i] {
			distance = min(len(plain)-i, maxAccentDistance)
		}
	}
	for _, letter := range plain[max(0, len(plain)-accentContext):] {
		symbols = append(symbols, uint32(letter))
	}
	return append(symbols, uint32(utf8.MaxRune+1+distance))
}

// learnAccents returns an n-gram model of the accent texts of the pairs' targets.
func learnAccents(pairs []Pair) *ngram.Model {
	counter, seen := ngram.NewCounter(accentContext+1, len(pairs)), map[string]bool{}
	for _, pair := range pairs {
		if !seen[pair.Target] {
			seen[pair.Target] = true
			counter.Add(accentText(pair.Target), 1)
		}
	}
	return counter.Model(maxAccentDistance)
}

// accentScore returns the log probability of the place of a word's first accent, or of its having none.
func accentScore(model *ngram.Model, word string) (score float32) {
	var state ngram.State
	for _, symbol := range accentText(word) {
		score, state = model.Score(state, symbol)
	}
	return score
}
