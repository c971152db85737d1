package offsetmap

import (
	"slices"
	"sort"
)

// Unit is another way to count offsets, such as UTF-16 units. Steps are offsets in that
// unit, and at each of them the difference from code points grows by step.
type Unit struct {
	Steps []int
	step  int
}

// ToPoints converts an offset in the unit to code points.
func (u Unit) ToPoints(offset int) int {
	before, _ := slices.BinarySearch(u.Steps, offset+1)
	return offset + u.step*before
}

// UTF16 is how JavaScript and Java count: an emoji is two.
func UTF16(s string) Unit {
	u, at := Unit{step: -1}, 0
	for _, r := range s {
		at++
		if r > 0xFFFF {
			at++
			u.Steps = append(u.Steps, at)
		}
	}
	return u
}

// ToUTF16 undoes ToPoints for the unit that UTF16 returns.
func (u Unit) ToUTF16(point int) int {
	return point + sort.Search(len(u.Steps), func(i int) bool { return u.Steps[i]-(i+1) > point })
}

// lfUnit counts CRLF as one, as in a text whose line ends were changed after it was annotated.
func lfUnit(s string) Unit {
	u, at, last := Unit{step: 1}, 0, rune(0)
	for _, r := range s {
		if last == '\r' && r == '\n' {
			u.Steps = append(u.Steps, at)
		} else {
			at++
		}
		last = r
	}
	return u
}
