// Package offsetmap converts the character offsets in annotation files, which may count
// code points or UTF-16 units, and aligns them with the text.
package offsetmap

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/nlp/text"
)

// Map is an offset map of one text: it finds substrings by their offsets in code points.
type Map struct {
	Text    string
	Length  int
	offsets text.Offsets
	units   []Unit  // made on first use
	folded  *folded // likewise
}

// New returns the offset map of s.
func New(s string) *Map {
	return &Map{Text: s, Length: utf8.RuneCountInString(s), offsets: text.NewOffsets(s)}
}

// Slice returns the text between two offsets, which must lie within it.
func (m *Map) Slice(start, end int) string { return m.Text[m.offsets.Byte(start):m.offsets.Byte(end)] }

// Quote returns the pieces' text, joined by spaces.
func (m *Map) Quote(pieces []corpus.Fragment) string {
	parts := make([]string, len(pieces))
	for i, piece := range pieces {
		parts[i] = m.Slice(piece.Start, piece.End)
	}
	return strings.Join(parts, " ")
}

// Align checks a span against the text that its file quotes for it. If the offsets fit
// the quote only when counted in UTF-16, with CRLF as one character, or with a byte order
// mark as one, it converts them.
func (m *Map) Align(span *corpus.Span, quote string) error {
	if m.matches(*span, quote) {
		return nil
	}
	if m.units == nil {
		m.units = []Unit{UTF16(m.Text), lfUnit(m.Text), {Steps: []int{1}, step: -1}}
	}
	for _, other := range m.units {
		moved := *span
		moved.Start, moved.End, moved.Fragments = other.ToPoints(span.Start), other.ToPoints(span.End), nil
		for _, f := range span.Fragments {
			moved.Fragments = append(moved.Fragments, corpus.Fragment{Start: other.ToPoints(f.Start), End: other.ToPoints(f.End)})
		}
		if m.matches(moved, quote) {
			*span = moved
			return nil
		}
	}
	if err := span.Check(m.Length); err != nil {
		return err
	}
	// Spaces at the end of an earlier line shift the text to the right.
	if found := m.Quote(span.Pieces()); len(span.Fragments) == 0 {
		moved, spaces := *span, len(found)-len(strings.TrimLeft(found, " "))
		moved.Start, moved.End = span.Start+spaces, span.End+spaces
		if m.matches(moved, quote) {
			*span = moved
			return nil
		}
	}
	// Published corpora blank out punctuation in their quotes.
	if found := m.Quote(span.Pieces()); strings.TrimSpace(quote) != "" && letters(found) != letters(quote) {
		return fmt.Errorf("the span %d..%d is %.60q in the text, but the annotation says %.60q: has the text been changed?", span.Start, span.End, found, quote)
	}
	return nil
}

func (m *Map) matches(span corpus.Span, quote string) bool {
	if span.Check(m.Length) != nil {
		return false
	}
	found := m.Quote(span.Pieces())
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
func (m *Map) splitsWord(point int) bool {
	before, _ := utf8.DecodeLastRuneInString(m.Text[:m.offsets.Byte(point)])
	after, _ := utf8.DecodeRuneInString(m.Text[m.offsets.Byte(point):])
	return codec.IsAlphanumeric(before) && codec.IsAlphanumeric(after)
}

// Find returns the offsets of a passage that occurs once in the text, or once as whole words.
func (m *Map) Find(passage string) (start, end int, err error) {
	var all, whole []corpus.Fragment
	for from := 0; len(whole) < 2 && passage != ""; {
		i := strings.Index(m.Text[from:], passage)
		if i < 0 {
			break
		}
		found := corpus.Fragment{Start: m.offsets.Point(from + i), End: m.offsets.Point(from + i + len(passage))}
		all, from = append(all, found), from+i+len(passage)
		if !m.splitsWord(found.Start) && !m.splitsWord(found.End) {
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

// Misfits counts the edges of spans that lie outside the text, in a word, or on a space.
func (m *Map) Misfits(spans []corpus.Span) (count int) {
	for _, span := range spans {
		if span.Check(m.Length) != nil {
			count += 4 * len(spans)
			continue
		}
		quote := m.Slice(span.Start, span.End)
		for _, bad := range []bool{m.splitsWord(span.Start), m.splitsWord(span.End), strings.TrimSpace(quote) != quote} {
			if bad {
				count++
			}
		}
	}
	return count
}
