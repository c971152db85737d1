package pubtator

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/offsetmap"
)

const (
	// maxShift is how far from its offsets a mention is sought. Trailing spaces, and Greek
	// letters that a tagger spelled out, move the rest of an abstract by a few characters each.
	maxShift = 40
	// maxFolded is the longest quote that is compared with its folded text.
	maxFolded = 500
)

// align places a mention by its offsets and its quote. It returns a warning where the two
// disagree in a way whose meaning is plain.
func align(text *offsetmap.Map, at *corpus.Span, quote string) (warning string, err error) {
	given := *at
	err = text.Align(at, quote)
	if err == nil && text.Slice(at.Start, at.End) == quote {
		return "", nil
	}
	if err != nil && given.Check(text.Length) == nil && isFolded(text.Slice(given.Start, given.End), quote) {
		return "a mention's quote differs from the text in characters outside ASCII: its offsets count", nil
	}
	quote = strings.TrimSpace(quote)
	if err == nil && strings.TrimSpace(text.Slice(at.Start, at.End)) == quote || quote == "" {
		return "", err
	}
	reach := maxShift
	if err == nil { // only punctuation differs, which a small shift may have caused
		reach = 2
	}
	length := utf8.RuneCountInString(quote)
	for shift := range reach + 1 {
		var found []int
		for _, start := range []int{given.Start - shift, given.Start + shift} {
			if start >= 0 && start+length <= text.Length && text.Slice(start, start+length) == quote {
				found = append(found, start)
			}
		}
		if len(found) == 2 && shift > 0 {
			break
		}
		if len(found) > 0 {
			at.Start, at.End = found[0], found[0]+length
			return "a mention's offsets miss its quote: it is moved to the nearest place that has it", nil
		}
	}
	return "", err
}

// isFolded reports whether one of two strings is the other with ASCII in place of each
// other character, as IL-1b or IL-1beta is for IL-1β.
func isFolded(a, b string) bool {
	if len(a) > maxFolded || len(b) > maxFolded {
		return false
	}
	for _, pair := range [...][2]string{{a, b}, {b, a}} {
		var pattern strings.Builder
		for _, r := range pair[0] {
			if r < utf8.RuneSelf {
				pattern.WriteString(regexp.QuoteMeta(string(r)))
			} else {
				pattern.WriteString(".{0,8}")
			}
		}
		if matches, _ := regexp.MatchString("^"+pattern.String()+"$", pair[1]); matches {
			return true
		}
	}
	return false
}
