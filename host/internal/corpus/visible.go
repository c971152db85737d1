package corpus

import (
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
func NewVisible(text string) Visible {
	v := Visible{Runes: make([]rune, 0, len(text)), blanks: make([]int32, 0, len(text)/4)}
	for _, r := range text {
		if isBlank(r) {
			v.blanks = append(v.blanks, int32(len(v.Runes)+len(v.blanks)))
		} else {
			v.Runes = append(v.Runes, r)
		}
	}
	return v
}

func isBlank(r rune) bool {
	return r <= ' ' || r > '~' && (unicode.IsSpace(r) || r == '\ufeff' || r == 0xFFFE || r == 0xFFFF)
}

// Offset returns how many visible characters stand before an offset of the text.
func (v Visible) Offset(point int) int {
	return point - sort.Search(len(v.blanks), func(i int) bool { return int(v.blanks[i]) >= point })
}

// Points returns the offsets in the text of a range of visible characters, which must not be empty.
func (v Visible) Points(start, end int) (int, int) { return v.point(start), v.point(end-1) + 1 }

func (v Visible) point(offset int) int {
	return offset + sort.Search(len(v.blanks), func(i int) bool { return int(v.blanks[i])-i > offset })
}

// String returns the visible characters.
func (v Visible) String() string { return string(v.Runes) }
