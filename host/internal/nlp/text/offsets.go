package text

import (
	"slices"
	"unicode/utf8"
)

// Offsets converts between the byte offsets of one text and its offsets in code points.
type Offsets struct {
	// Both hold the offset after each code point of several bytes.
	bytes, points []int
}

// NewOffsets indexes s.
func NewOffsets(s string) Offsets {
	var o Offsets
	for i, extra := skipASCII(s, 0), 0; i < len(s); i = skipASCII(s, i) {
		_, size := utf8.DecodeRuneInString(s[i:])
		i, extra = i+size, extra+size-1
		o.bytes, o.points = append(o.bytes, i), append(o.points, i-extra)
	}
	return o
}

// CountPoints is utf8.RuneCountInString, several times faster where most are ASCII.
func CountPoints(s string) int {
	count := len(s)
	for i := skipASCII(s, 0); i < len(s); i = skipASCII(s, i) {
		_, size := utf8.DecodeRuneInString(s[i:])
		i, count = i+size, count-size+1
	}
	return count
}

// skipASCII returns the offset of the first byte from i on that is not ASCII, or the length of s.
func skipASCII(s string, i int) int {
	for i+16 <= len(s) && (load(s[i:])|load(s[i+8:]))&0x8080808080808080 == 0 {
		i += 16
	}
	for i < len(s) && s[i] < utf8.RuneSelf {
		i++
	}
	return i
}

// Byte returns the byte offset of a code point offset.
func (o Offsets) Byte(point int) int { return convert(point, o.points, o.bytes) }

// Point returns the code point offset of a byte offset.
func (o Offsets) Point(offset int) int { return convert(offset, o.bytes, o.points) }

func convert(offset int, from, to []int) int {
	i, _ := slices.BinarySearch(from, offset+1)
	if i == 0 {
		return offset
	}
	return offset - from[i-1] + to[i-1]
}
