package text

import (
	"hash/fnv"
	"slices"
	"unicode/utf8"
)

// MaxAffix is the most code points in an affix.
const MaxAffix = 6

// Affixes are the beginnings and endings that count as words of their own, such as French "l'" or a
// Korean particle. They are held as sorted hashes, so that a model has no text. The zero value splits nothing.
type Affixes struct {
	Prefixes []uint64 `json:"prefixes,omitempty"`
	Suffixes []uint64 `json:"suffixes,omitempty"`
}

// AffixHash returns the hash by which Affixes holds one.
func AffixHash(affix string) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write([]byte(affix)) // It never fails.
	return hash.Sum64()
}

// IsZero reports whether there are none.
func (a Affixes) IsZero() bool { return len(a.Prefixes)+len(a.Suffixes) == 0 }

// appendParts appends a word of s, cut after its longest prefix and before its longest suffix.
func (a Affixes) appendParts(tokens []Token, s string, word Range) []Token {
	has := func(hashes []uint64, affix string) bool {
		_, found := slices.BinarySearch(hashes, AffixHash(affix))
		return found
	}
	stem := word
	for at, n := word.Start, 0; at < word.End && n <= MaxAffix; n++ {
		if has(a.Prefixes, s[word.Start:at]) {
			stem.Start = at
		}
		_, size := utf8.DecodeRuneInString(s[at:])
		at += size
	}
	for at, n := word.End, 0; at > stem.Start && n <= MaxAffix; n++ {
		if has(a.Suffixes, s[at:word.End]) {
			stem.End = at
		}
		_, size := utf8.DecodeLastRuneInString(s[:at])
		at -= size
	}
	for _, part := range [...]Range{{word.Start, stem.Start}, stem, {stem.End, word.End}} {
		if part.Start < part.End {
			tokens = append(tokens, Token{Start: uint32(part.Start), End: uint32(part.End)})
		}
	}
	return tokens
}
