package subword

import "unicode/utf8"

// cutWordPiece takes the longest known piece again and again. A word that cannot
// be covered is unknown as a whole.
func (t *Tokenizer) cutWordPiece(tokens []Token, word aligned) []Token {
	model, first := &t.spec.Model, len(tokens)
	unknown := word.token(model.Unknown, 0, len(word.text))
	if len(word.text) > model.LongestWord && utf8.RuneCount(word.text) > model.LongestWord {
		return append(tokens, unknown)
	}
	prefix := ""
	for start := 0; start < len(word.text); prefix = model.Prefix {
		id, length := t.longestPiece(prefix, word.text[start:])
		if length == 0 {
			return append(tokens[:first], unknown)
		}
		tokens = append(tokens, word.token(id, start, start+length))
		start += length
	}
	return tokens
}

func (t *Tokenizer) longestPiece(prefix string, text []byte) (id uint32, length int) {
	longest := min(len(text), t.spec.Model.LongestPiece)
	key := prefix + string(text[:longest])
	for length = longest; length > 0; length-- {
		if id, ok := t.tables.vocabulary.Find(key[:len(prefix)+length]); ok {
			return id, length
		}
	}
	return 0, 0
}
