package bitext

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/postil/postil/host/internal/nlp/text"
)

// joiners stand between two words without spaces. One that has a space on each
// side keeps them, and is another token.
const joiners = "-/–'"

// Tokenise splits s into words and punctuation marks, and keeps their case.
func Tokenise(s string) []string { return appendTokens(nil, s) }

func appendTokens(tokens []string, s string) []string {
	s = norm.NFC.String(strings.ReplaceAll(s, "’", "'"))
	end := 0
	for word := range text.Words(s) {
		tokens = append(splitPunctuation(tokens, s[end:word.Start]), word.Of(s))
		end = word.End
	}
	return splitPunctuation(tokens, s[end:])
}

func splitPunctuation(tokens []string, gap string) []string {
	for i, r := range gap {
		if r == ' ' || unicode.In(r, unicode.Z, unicode.C) {
			continue
		}
		start, end := i, i+utf8.RuneLen(r)
		if start > 0 && end < len(gap) && gap[start-1] == ' ' && gap[end] == ' ' && strings.ContainsRune(joiners, r) {
			start, end = start-1, end+1
		}
		tokens = append(tokens, gap[start:end])
	}
	return tokens
}

// Detokenise is the inverse of Tokenise for text that is spaced in the usual way.
func Detokenise(tokens []string) string {
	var out strings.Builder
	bound := true // bound: the last token takes no space after it
	for i, partner := range partners(tokens) {
		token := tokens[i]
		first, _ := utf8.DecodeRuneInString(token)
		both := first == ' ' || strings.ContainsRune(joiners, first) || isUnspaced(first)
		closes := strings.ContainsRune(".,;:!?%", first) || unicode.In(first, unicode.Pe, unicode.Pf)
		opens := strings.ContainsRune("¿¡#", first) || unicode.In(first, unicode.Ps, unicode.Pi)
		if partner >= 0 {
			opens, closes, both = partner > i, partner < i, false
		} else if first == '"' {
			closes = true // On its own it stands for inches or seconds.
		}
		if !bound && !both && !closes {
			out.WriteByte(' ')
		}
		out.WriteString(token)
		bound = both || opens
	}
	return strings.TrimSpace(out.String())
}

// isUnspaced reports whether r is of a script that puts no spaces between words.
func isUnspaced(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer)
}

// IsPunctuation reports whether a token is punctuation or a symbol.
func IsPunctuation(token string) bool {
	return !strings.ContainsFunc(token, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) })
}

// IsJoiner reports whether a token is a mark that stands between two words without spaces.
func IsJoiner(token string) bool {
	return utf8.RuneCountInString(token) == 1 && strings.Contains(joiners, token)
}

// IsCapitalised reports whether a token starts with a capital.
func IsCapitalised(token string) bool {
	first, _ := utf8.DecodeRuneInString(token)
	return unicode.IsUpper(first)
}

// HasInnerCapital reports whether a token has a capital after its first character.
func HasInnerCapital(token string) bool {
	_, size := utf8.DecodeRuneInString(token)
	return strings.ContainsFunc(token[size:], unicode.IsUpper)
}

// Ending returns the last n characters of word.
func Ending(word string, n int) string {
	start := len(word)
	for ; n > 0 && start > 0; n-- {
		_, size := utf8.DecodeLastRuneInString(word[:start])
		start -= size
	}
	return word[start:]
}

// StripAccents returns the characters of word without their accents.
func StripAccents(word string) []rune {
	return slices.DeleteFunc([]rune(norm.NFD.String(word)), func(r rune) bool { return unicode.Is(unicode.Mn, r) })
}
