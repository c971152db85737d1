package subword

import (
	"bytes"
	"slices"
	"unicode"
	"unicode/utf8"
)

// addedToken is matched whole, wherever it stands in a text.
type addedToken struct {
	ID         uint32 `json:"id"`
	Content    string `json:"content"`
	SingleWord bool   `json:"single_word"`
	TakesLeft  bool   `json:"lstrip"` // the space before it
	TakesRight bool   `json:"rstrip"`
	Normalised bool   `json:"normalized"` // it is looked for after normalising
}

// addedTokens finds the leftmost, and then the longest, of its tokens.
type addedTokens struct {
	byContent map[string]addedToken
	lengths   [256][]int // of the tokens that begin with each byte, in ascending order
}

func (set *addedTokens) add(token addedToken) {
	if token.Content == "" {
		return
	}
	if set.byContent == nil {
		set.byContent = map[string]addedToken{}
	}
	set.byContent[token.Content] = token
	lengths := &set.lengths[token.Content[0]]
	if at, found := slices.BinarySearch(*lengths, len(token.Content)); !found {
		*lengths = slices.Insert(*lengths, at, len(token.Content))
	}
}

// split calls match for each added token in a, and between for the text around them.
func (set *addedTokens) split(a aligned, match func(id uint32, text aligned), between func(aligned)) {
	done := 0
	for at := 0; at < len(a.text); at++ {
		token, found := set.at(a.text, at)
		if !found {
			continue
		}
		start, end := at, at+len(token.Content)
		if token.TakesLeft {
			start = done + len(bytes.TrimRightFunc(a.text[done:start], unicode.IsSpace))
		}
		if token.TakesRight {
			end = len(a.text) - len(bytes.TrimLeftFunc(a.text[end:], unicode.IsSpace))
		}
		if start > done {
			between(a.slice(done, start))
		}
		match(token.ID, a.slice(start, end))
		done = end
		at = end - 1
	}
	if done < len(a.text) {
		between(a.slice(done, len(a.text)))
	}
}

func (set *addedTokens) at(text []byte, at int) (addedToken, bool) {
	for _, length := range slices.Backward(set.lengths[text[at]]) {
		if at+length > len(text) {
			continue
		}
		if token, ok := set.byContent[string(text[at:at+length])]; ok {
			before, _ := utf8.DecodeLastRune(text[:at])
			after, _ := utf8.DecodeRune(text[at+length:])
			return token, !token.SingleWord || !inWord(before) && !inWord(after)
		}
	}
	return addedToken{}, false
}

func inWord(r rune) bool { return unicode.In(r, unicode.L, unicode.M, unicode.Nd, unicode.Pc) }
