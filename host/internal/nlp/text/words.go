// Package text splits text into words and sentences, with offsets into the
// untouched text, and reduces words to terms by the rules of their language.
package text

import (
	"iter"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/words"
)

// Range is a stretch of text in bytes, End exclusive.
type Range struct{ Start, End int }

// Of returns the stretch of s that r covers.
func (r Range) Of(s string) string { return s[r.Start:r.End] }

// Words yields the Unicode words (UAX #29) of s that hold a letter or a number.
func Words(s string) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		for word := nextWord(s, 0); word.Start < len(s) && yield(word); {
			word = nextWord(s, word.End)
		}
	}
}

// nextWord returns the first word at or after the boundary i, or an empty range
// at the end of s. Plain ASCII words, which are most, need no segmenter.
func nextWord(s string, i int) Range {
	for i < len(s) {
		if !mayJoin(s[i]) {
			i++
			continue
		}
		end := i + alphanumericRun(s[i:])
		if end > i && endsWord(s[end:]) {
			return Range{i, end}
		}
		segment := words.FromString(s[i:]).First()
		if strings.ContainsFunc(segment, isWordRune) {
			return Range{i, i + len(segment)}
		}
		i += len(segment)
	}
	return Range{len(s), len(s)}
}

// alphanumericRun counts the ASCII letters and digits that s starts with. It tests
// eight bytes in one integer (SWAR), which avoids a mispredicted branch at each word's end.
func alphanumericRun(s string) (n int) {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	for ; n+8 <= len(s); n += 8 {
		// Adding 0x80 - c to a byte below 0x80 sets its top bit if it is at least c.
		eight := load(s[n:])
		low := eight &^ tops
		lower := low | 0x20*ones
		letters := (lower + (0x80-'a')*ones) &^ (lower + (0x80-'z'-1)*ones)
		digits := (low + (0x80-'0')*ones) &^ (low + (0x80-'9'-1)*ones)
		if others := (eight | ^(letters | digits)) & tops; others != 0 {
			return n + bits.TrailingZeros64(others)/8
		}
	}
	for n < len(s) && alphanumeric[s[n]] {
		n++
	}
	return n
}

// endsWord reports whether rest surely adds nothing to the ASCII word before it.
func endsWord(rest string) bool {
	switch {
	case rest == "" || rest[0] <= ' ':
		return true
	case mayJoin(rest[0]):
		return false
	default: // a mark between two letters or digits can join them
		return len(rest) == 1 || !mayJoin(rest[1])
	}
}

func mayJoin(b byte) bool { return alphanumeric[b] || b == '_' || b >= utf8.RuneSelf }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

var alphanumeric = func() (table [256]bool) {
	for b := range rune(utf8.RuneSelf) {
		table[b] = isWordRune(b)
	}
	return table
}()
