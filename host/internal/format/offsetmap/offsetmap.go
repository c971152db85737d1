// Package offsetmap converts the character offsets in annotation files, which may count
// code points or UTF-16 units, and aligns them with the text.
package offsetmap

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"sort"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/nlp/text"
)

// Misfits counts the edges of spans that lie outside the text, in a word, or on a space.
func (r *Map) Misfits(spans []corpus.Span) (count int) {
	for _, span := range spans {
		if span.Check(r.Length) != nil {
			count += 4 * len(spans)
			continue
		}
		quote := r.Slice(span.Start, span.End)
		for _, bad := range []bool{r.splitsWord(span.Start), r.splitsWord(span.End), strings.TrimSpace(quote) != quote} {
			if bad {
				count++
			}
		}
	}
	return count
}

// JSON is a whole number that may be missing, or written 3.0 or "3".
type JSON struct {
	Value int
	Given bool
}

func (o *JSON) UnmarshalJSON(data []byte) (err error) {
	if n, err := strconv.ParseInt(string(data), 10, 32); err == nil {
		*o = JSON{int(n), true}
		return nil
	}
	o.Given = string(data) != "null"
	if o.Given {
		o.Value, err = Parse(string(bytes.Trim(data, `"`)))
	}
	return err
}

func Parse(text string) (int, error) {
	n, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || n != math.Trunc(n) || math.Abs(n) > math.MaxInt32 {
		return 0, fmt.Errorf("%.40q is not a whole number of characters", text)
	}
	return int(n), nil
}

// Map finds the stretches of one text by their offsets in code points.
type Map struct {
	Text    string
	Length  int
	offsets text.Offsets
	units   []Unit // made on the first need
}

func New(s string) *Map {
	return &Map{Text: s, Length: text.CountPoints(s), offsets: text.NewOffsets(s)}
}

// Slice returns a stretch that lies within the text.
func (r *Map) Slice(start, end int) string { return r.Text[r.offsets.Byte(start):r.offsets.Byte(end)] }

// Quote returns the pieces' text, joined by spaces.
func (r *Map) Quote(pieces []corpus.Fragment) string {
	parts := make([]string, len(pieces))
	for i, piece := range pieces {
		parts[i] = r.Slice(piece.Start, piece.End)
	}
	return strings.Join(parts, " ")
}

// Unit converts offsets that were counted in another way. At each of its marks,
// which are in that way's terms, the difference from code points grows by step.
type Unit struct {
	Steps []int
	step  int
}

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

// ToUTF16 undoes toPoints for a utf16Unit.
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

// Align checks a span against the text that its file quotes for it. If the quote
// stands where the offsets point when counted in UTF-16, with CRLF as one, or with a
// byte order mark as one, it moves the span there.
func (r *Map) Align(span *corpus.Span, quote string) error {
	if r.matches(*span, quote) {
		return nil
	}
	if r.units == nil {
		r.units = []Unit{UTF16(r.Text), lfUnit(r.Text), {Steps: []int{1}, step: -1}}
	}
	for _, other := range r.units {
		moved := *span
		moved.Start, moved.End, moved.Fragments = other.ToPoints(span.Start), other.ToPoints(span.End), nil
		for _, f := range span.Fragments {
			moved.Fragments = append(moved.Fragments, corpus.Fragment{Start: other.ToPoints(f.Start), End: other.ToPoints(f.End)})
		}
		if r.matches(moved, quote) {
			*span = moved
			return nil
		}
	}
	if err := span.Check(r.Length); err != nil {
		return err
	}
	// Spaces at the end of an earlier line push the text on.
	if found := r.Quote(span.Pieces()); len(span.Fragments) == 0 {
		moved, spaces := *span, len(found)-len(strings.TrimLeft(found, " "))
		moved.Start, moved.End = span.Start+spaces, span.End+spaces
		if r.matches(moved, quote) {
			*span = moved
			return nil
		}
	}
	// Published corpora blank out punctuation in their quotes.
	if found := r.Quote(span.Pieces()); strings.TrimSpace(quote) != "" && letters(found) != letters(quote) {
		return fmt.Errorf("the span %d..%d is %.60q in the text, but the annotation says %.60q: has the text been changed?", span.Start, span.End, found, quote)
	}
	return nil
}

func (r *Map) matches(span corpus.Span, quote string) bool {
	if span.Check(r.Length) != nil {
		return false
	}
	found := r.Quote(span.Pieces())
	return found == quote || codec.OneLine(strings.ReplaceAll(found, "\r\n", "\n")) == codec.OneLine(quote)
}

func letters(s string) string {
	return strings.Map(func(r rune) rune {
		if codec.IsAlphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, s)
}

// splitsWord reports whether an offset within the text lies between two letters.
func (r *Map) splitsWord(point int) bool {
	before, _ := utf8.DecodeLastRuneInString(r.Text[:r.offsets.Byte(point)])
	after, _ := utf8.DecodeRuneInString(r.Text[r.offsets.Byte(point):])
	return codec.IsAlphanumeric(before) && codec.IsAlphanumeric(after)
}

// Find returns the one place of a passage, which is a place between words if there are several.
func (r *Map) Find(passage string) (start, end int, err error) {
	var all, whole []corpus.Fragment
	for from := 0; len(whole) < 2 && passage != ""; {
		i := strings.Index(r.Text[from:], passage)
		if i < 0 {
			break
		}
		found := corpus.Fragment{Start: r.offsets.Point(from + i), End: r.offsets.Point(from + i + len(passage))}
		all, from = append(all, found), from+i+len(passage)
		if !r.splitsWord(found.Start) && !r.splitsWord(found.End) {
			whole = append(whole, found)
		}
	}
	if len(whole) > 0 {
		all = whole
	}
	switch len(all) {
	case 0:
		return 0, 0, fmt.Errorf("the passage %.60q is not in the text", passage)
	case 1:
		return all[0].Start, all[0].End, nil
	}
	return 0, 0, fmt.Errorf(`the passage %.60q is in the text more than once: give its "start" and "end"`, passage)
}
