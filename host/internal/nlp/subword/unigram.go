package subword

import (
	"slices"
	"unicode/utf8"
)

// unknownPenalty is how far SentencePiece scores an unknown character below its rarest piece.
const unknownPenalty = 10

// cutUnigram finds the most probable pieces by Viterbi's algorithm (Kudo, 2018).
// Unknown characters that follow each other become one token.
func (t *Tokenizer) cutUnigram(tokens []Token, word aligned) []Token {
	type path struct {
		score  float64
		id     uint32
		length int32 // of its last piece; 0 while no path ends here
	}
	model, text := &t.spec.Model, string(word.text)
	best := make([]path, len(text)+1)
	extend := func(start, end int, id uint32, score float64) {
		score += best[start].score
		if best[end].length == 0 || score > best[end].score {
			best[end] = path{score, id, int32(end - start)}
		}
	}
	for start, r := range text {
		next, known := start+utf8.RuneLen(r), false
		for end := next; end <= min(len(text), start+model.LongestPiece); end++ {
			if end < len(text) && !utf8.RuneStart(text[end]) {
				continue
			}
			if id, ok := t.tables.vocabulary.Find(text[start:end]); ok {
				extend(start, end, id, t.tables.scores[id])
				known = known || end == next
			}
		}
		if !known {
			extend(start, next, model.Unknown, model.LowestScore-unknownPenalty)
		}
	}
	first := len(tokens)
	for end := len(text); end > 0; end -= int(best[end].length) {
		token := word.token(best[end].id, end-int(best[end].length), end)
		if last := len(tokens) - 1; last >= first && token.ID == model.Unknown && tokens[last].ID == model.Unknown {
			tokens[last].Start = token.Start
		} else {
			tokens = append(tokens, token)
		}
	}
	slices.Reverse(tokens[first:])
	return tokens
}
