package dataset

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
)

// maxUncoded is the share of a source's text that may lie outside its spans, if it is to count as segments alone.
const maxUncoded = 0.03

// onlySegments reports whether a source is coded segments without the text around them, and so has no negative examples.
func onlySegments(source []corpus.Document) bool {
	size := 0
	for _, document := range source {
		size += len(document.Text)
	}
	allowed := int(maxUncoded * float64(size))
	for _, document := range source {
		allowed -= uncodedLetters(document)
		if allowed < 0 {
			return false
		}
	}
	return size > 0
}

// uncodedLetters returns how many bytes the letters outside a document's spans take.
func uncodedLetters(document corpus.Document) (size int) {
	offsets := text.NewOffsets(document.Text)
	coded := make([]text.Range, 0, len(document.Spans)+1)
	for i := range document.Spans {
		span := &document.Spans[i]
		coded = append(coded, text.Range{Start: offsets.Byte(span.Start), End: offsets.Byte(span.End)})
	}
	slices.SortFunc(coded, func(a, b text.Range) int { return a.Start - b.Start })
	codedUntil := 0
	for _, next := range append(coded, text.Range{Start: len(document.Text)}) {
		for _, r := range document.Text[codedUntil:max(codedUntil, next.Start)] {
			if unicode.IsLetter(r) {
				size += utf8.RuneLen(r)
			}
		}
		codedUntil = max(codedUntil, next.End)
	}
	return size
}
