package corpus

import (
	"slices"
	"sort"
	"unicode"
)

// Visible is a text without its white space and control characters. Tools change line
// ends and spacing, so offsets that count only the other characters hold in all of them.
type Visible struct {
	Runes []rune
	// blanks has, for each character that was left out, its offset in the text.
	blanks []int32
}

// NewVisible returns the visible characters of a text.
func NewVisible(text string) (v Visible) {
	v.Reset(text)
	return v
}

// Reset makes v the visible characters of another text, in the same memory.
func (v *Visible) Reset(text string) {
	runes, blanks := slices.Grow(v.Runes[:0], len(text))[:len(text)], slices.Grow(v.blanks[:0], len(text)/4+1)
	blanks = blanks[:cap(blanks)]
	shown, hidden := 0, 0
	// Each character is written to both lists and counted in one, since no processor can guess where a word ends.
	for _, r := range text {
		if hidden == len(blanks) {
			blanks = append(blanks, make([]int32, hidden)...)
		}
		runes[shown], blanks[hidden] = r, int32(shown+hidden)
		blank := 0
		if r <= ' ' {
			blank = 1
		}
		if r > '~' && isBlank(r) {
			blank = 1
		}
		shown, hidden = shown+1-blank, hidden+blank
	}
	v.Runes, v.blanks = runes[:shown], blanks[:hidden]
}

func isBlank(r rune) bool {
	return r <= ' ' || r > '~' && (unicode.IsSpace(r) || r == '\ufeff' || r == 0xFFFE || r == 0xFFFF)
}

// Offset returns how many visible characters stand before an offset of the text.
func (v Visible) Offset(point int) int {
	before, _ := slices.BinarySearch(v.blanks, int32(point))
	return point - before
}

// Points returns the offsets in the text of a range of visible characters, which must not be empty.
func (v Visible) Points(start, end int) (int, int) { return v.point(start), v.point(end-1) + 1 }

func (v Visible) point(offset int) int {
	return offset + sort.Search(len(v.blanks), func(i int) bool { return int(v.blanks[i])-i > offset })
}

// String returns the visible characters.
func (v Visible) String() string { return string(v.Runes) }
