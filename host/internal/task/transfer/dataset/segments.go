package dataset

import (
	"slices"
	"unicode"

	"github.com/postil/postil/host/internal/corpus"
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
		spans := slices.SortedFunc(slices.Values(document.Spans), func(a, b corpus.Span) int { return a.Start - b.Start })
		point, codedUntil := 0, 0
		for _, r := range document.Text {
			for ; len(spans) > 0 && spans[0].Start <= point; spans = spans[1:] {
				codedUntil = max(codedUntil, spans[0].End)
			}
			if point >= codedUntil && unicode.IsLetter(r) {
				allowed -= len(string(r))
			}
			if allowed < 0 {
				return false
			}
			point++
		}
	}
	return size > 0
}
