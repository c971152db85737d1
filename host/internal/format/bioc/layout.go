package bioc

import (
	"errors"
	"sort"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/offsetmap"
)

// maxGap is the most characters that are put between two passages to keep their offsets.
const maxGap = 16

// layout joins a document's parts into one text, and converts offsets between the two.
// They are equal if the file counts code points and leaves small gaps between its passages.
type layout struct {
	parts  []part
	starts []int // of the parts, in the text
	text   *offsetmap.Map
	// bytes says that the file counts bytes of UTF-8, as the first tools for BioC did.
	bytes bool
}

func newLayout(parts []part) *layout {
	l := &layout{parts: parts}
	var text strings.Builder
	length := 0
	for i, p := range parts {
		gap := p.offset - length
		if i > 0 {
			gap = p.offset - parts[i-1].offset - (length - l.starts[i-1])
			last, _ := utf8.DecodeLastRuneInString(parts[i-1].text)
			if gap < 0 || gap > maxGap || gap == 0 && !unicode.IsSpace(last) {
				gap = 1
			}
		} else if gap < 0 || gap > maxGap {
			gap = 0
		}
		text.WriteString(strings.Repeat("\n", gap) + p.text)
		l.starts = append(l.starts, length+gap)
		length += gap + utf8.RuneCountInString(p.text)
	}
	l.text = offsetmap.New(text.String())
	return l
}

// span returns where an annotation is. Home is the index of the part that holds it, or -1.
// The quoted text tells how its offsets count.
func (l *layout) span(a annotation, home int) (corpus.Span, error) {
	if len(l.parts) == 0 {
		return corpus.Span{}, errors.New("it is in a document without text")
	}
	if home < 0 {
		home = max(0, sort.Search(len(l.parts), func(i int) bool { return l.parts[i].offset > int(a.Locations[0].Offset) })-1)
	}
	p, start := l.parts[home], l.starts[home]
	inPoints := func(offset int) int { return start + offset - p.offset }
	inBytes := func(offset int) int {
		offset -= p.offset
		if offset < 0 || offset > len(p.text) {
			return -1
		}
		return start + utf8.RuneCountInString(p.text[:offset])
	}
	fromPassage := func(offset int) int { return start + offset }
	quote := strings.Join(strings.Fields(a.Text), "")
	for i, convert := range []func(int) int{inPoints, inBytes, fromPassage} {
		span := locate(a.Locations, convert)
		if span.Check(l.text.Length) == nil && strings.Join(strings.Fields(l.text.Quote(span.Pieces())), "") == quote {
			l.bytes = l.bytes || i == 1
			return span, nil
		}
	}
	span := locate(a.Locations, inPoints)
	if len(span.Fragments) > 0 { // Corpora quote a span with gaps in many ways.
		return span, span.Check(l.text.Length)
	}
	err := l.text.Align(&span, a.Text)
	return span, err
}

func locate(locations []location, convert func(int) int) (span corpus.Span) {
	for _, at := range locations {
		span.Fragments = append(span.Fragments, corpus.Fragment{Start: convert(int(at.Offset)), End: convert(int(at.Offset + at.Length))})
	}
	sort.Slice(span.Fragments, func(i, j int) bool { return span.Fragments[i].Start < span.Fragments[j].Start })
	span.Start, span.End = span.Fragments[0].Start, span.Fragments[len(span.Fragments)-1].End
	if len(span.Fragments) == 1 {
		span.Fragments = nil
	}
	return span
}

// locations undoes span. It also returns the part in which the span starts.
func (l *layout) locations(span corpus.Span) (locations []location, home part) {
	i := max(0, sort.SearchInts(l.starts, span.Start+1)-1)
	convert := func(point int) int {
		if l.bytes && point >= l.starts[i] {
			return l.parts[i].offset + len(l.text.Slice(l.starts[i], point))
		}
		return l.parts[i].offset + point - l.starts[i]
	}
	for _, piece := range span.Pieces() {
		locations = append(locations, location{count(convert(piece.Start)), count(convert(piece.End) - convert(piece.Start))})
	}
	return locations, l.parts[i]
}
