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
	extra := 0
	for i, r := range s {
		if r >= utf8.RuneSelf {
			_, size := utf8.DecodeRuneInString(s[i:])
			extra += size - 1
			o.bytes, o.points = append(o.bytes, i+size), append(o.points, i+size-extra)
		}
	}
	return o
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
