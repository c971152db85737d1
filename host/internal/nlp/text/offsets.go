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
	for i, extra := 0, 0; i < len(s); {
		if i+8 <= len(s) && load(s[i:])&0x8080808080808080 == 0 { // eight ASCII bytes
			i += 8
			continue
		}
		r, size := utf8.DecodeRuneInString(s[i:])
		i += size
		if r >= utf8.RuneSelf {
			extra += size - 1
			o.bytes, o.points = append(o.bytes, i), append(o.points, i-extra)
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
