package corpus

import (
	"fmt"
	"slices"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/text"
)

// ruler finds the stretches of one text by their offsets in code points.
type ruler struct {
	text    string
	length  int
	offsets text.Offsets
	others  []unit // made on the first need
}

func newRuler(s string) *ruler {
	return &ruler{text: s, length: text.CountPoints(s), offsets: text.NewOffsets(s)}
}

// cut returns a stretch that lies within the text.
func (r *ruler) cut(start, end int) string { return r.text[r.offsets.Byte(start):r.offsets.Byte(end)] }

// quote returns the pieces' text, joined by spaces.
func (r *ruler) quote(pieces []Fragment) string {
	parts := make([]string, len(pieces))
	for i, piece := range pieces {
		parts[i] = r.cut(piece.Start, piece.End)
	}
	return strings.Join(parts, " ")
}

// unit converts offsets that were counted in another way. At each of its marks,
// which are in that way's terms, the difference from code points grows by step.
type unit struct {
	marks []int
	step  int
}

func (u unit) toPoints(offset int) int {
	before, _ := slices.BinarySearch(u.marks, offset+1)
	return offset + u.step*before
}

// utf16Unit is how JavaScript and Java count: an emoji is two.
func utf16Unit(s string) unit {
	u, at := unit{step: -1}, 0
	for _, r := range s {
		if at++; r > 0xFFFF {
			at++
			u.marks = append(u.marks, at)
		}
	}
	return u
}

// toUTF16 undoes toPoints for a utf16Unit.
func (u unit) toUTF16(point int) int {
	return point + sort.Search(len(u.marks), func(i int) bool { return u.marks[i]-(i+1) > point })
}

// lfUnit counts CRLF as one, as in a text whose line ends were changed after it was annotated.
func lfUnit(s string) unit {
	u, at, last := unit{step: 1}, 0, rune(0)
	for _, r := range s {
		if last == '\r' && r == '\n' {
			u.marks = append(u.marks, at)
		} else {
			at++
		}
		last = r
	}
	return u
}

// settle checks a span against the text that its file quotes for it. If the quote
// stands where the offsets point when counted in UTF-16, with CRLF as one, or with a
// byte order mark as one, it moves the span there.
func (r *ruler) settle(span *Span, quote string) error {
	if r.shows(*span, quote) {
		return nil
	}
	if r.others == nil {
		r.others = []unit{utf16Unit(r.text), lfUnit(r.text), {marks: []int{1}, step: -1}}
	}
	for _, other := range r.others {
		moved := *span
		moved.Start, moved.End, moved.Fragments = other.toPoints(span.Start), other.toPoints(span.End), nil
		for _, f := range span.Fragments {
			moved.Fragments = append(moved.Fragments, Fragment{other.toPoints(f.Start), other.toPoints(f.End)})
		}
		if r.shows(moved, quote) {
			*span = moved
			return nil
		}
	}
	if err := span.check(r.length); err != nil {
		return err
	}
	// Spaces at the end of an earlier line push the text on.
	if found := r.quote(span.pieces()); len(span.Fragments) == 0 {
		moved, spaces := *span, len(found)-len(strings.TrimLeft(found, " "))
		if moved.Start, moved.End = span.Start+spaces, span.End+spaces; r.shows(moved, quote) {
			*span = moved
			return nil
		}
	}
	// Published corpora blank out punctuation in their quotes.
	if found := r.quote(span.pieces()); strings.TrimSpace(quote) != "" && letters(found) != letters(quote) {
		return fmt.Errorf("the span %d..%d is %.60q in the text, but the annotation says %.60q: has the text been changed?", span.Start, span.End, found, quote)
	}
	return nil
}

func (r *ruler) shows(span Span, quote string) bool {
	if span.check(r.length) != nil {
		return false
	}
	found := r.quote(span.pieces())
	return found == quote || oneLine(strings.ReplaceAll(found, "\r\n", "\n")) == oneLine(quote)
}

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if isWordly(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

func isWordly(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// splitsWord reports whether an offset within the text lies between two letters.
func (r *ruler) splitsWord(point int) bool {
	before, _ := utf8.DecodeLastRuneInString(r.text[:r.offsets.Byte(point)])
	after, _ := utf8.DecodeRuneInString(r.text[r.offsets.Byte(point):])
	return isWordly(before) && isWordly(after)
}

// oneLine turns each tab and each character of a line end into a space.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' || r == '\r' || r == '\n' {
			return ' '
		}
		return r
	}, s)
}

// startsWithAny reports whether s starts with one of the given ASCII characters.
func startsWithAny(s, characters string) bool {
	return s != "" && strings.IndexByte(characters, s[0]) >= 0
}
