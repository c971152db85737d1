package text

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

// Sentences returns the sentences of s, without the space around them. They are
// Unicode's (UAX #29), except that none ends at a title such as "Dr.", at an
// initial, or where a line was wrapped, and that one can begin in lower case where most do.
func Sentences(s string) []Range {
	var found []Range
	open := false // the last sentence goes on
	for segments := sentences.FromBytes(breakRuns(capitalise(unwrap(s)))); segments.Next(); {
		segment := s[segments.Start():segments.End()]
		body := strings.TrimSpace(segment)
		if body == "" {
			open = false
			continue
		}
		start := segments.End() - len(strings.TrimLeftFunc(segment, unicode.IsSpace))
		if open {
			found[len(found)-1].End = start + len(body)
		} else {
			found = append(found, Range{start, start + len(body)})
		}
		unwrapped := segments.Value()
		open = unwrapped[len(unwrapped)-1] != '\n' && endsInAbbreviation(body)
	}
	return found
}

func endsInAbbreviation(sentence string) bool {
	sentence, dotted := strings.CutSuffix(sentence, ".")
	if !dotted {
		return false
	}
	head := strings.TrimRightFunc(sentence, isWordRune)
	word := sentence[len(head):]
	if first, size := utf8.DecodeRuneInString(word); size == len(word) && unicode.IsLetter(first) {
		// "U.S." and "e.g.", or an initial after a name. "Vitamin D." looks alike, and is lost.
		before := strings.TrimSpace(head)
		name, _ := utf8.DecodeRuneInString(before[len(strings.TrimRightFunc(before, isWordRune)):])
		return strings.HasSuffix(head, ".") || unicode.IsUpper(first) && !unicode.IsLower(name)
	}
	switch word {
	case "Mr", "Mrs", "Ms", "Dr", "Prof", "St", "Mt", "Gen", "Col", "Lt", "Capt", "Rev", "Sen", "Gov",
		"No", "Nos", "Fig", "Figs", "Eq", "Sec", "Art", "Vol", "vs", "cf", "approx", "al",
		"Hr", "Fr", "Nr", "Abs", "bzw", "ca", "vgl", "ggf", "Sr", "Sra", "Dra", "Mme", "Mlle":
		return true
	}
	return false
}

// maxRun is the most code points in a row, with no letter among them, within a
// sentence. The segmenter's time grows with the square of such a run.
const maxRun = 256

// lineEnds holds one line end of each length in bytes.
var lineEnds = [...]string{1: "\n", 2: "\u0085", 3: "\u2028", 4: " \u2028"}

// breakRuns overwrites a code point with a line end wherever a run has grown too long.
func breakRuns(s []byte) []byte {
	for i, run := 0, 0; i < len(s); {
		if (s[i]|0x20)-'a' < 26 { // most are ASCII letters
			i, run = i+1, 0
			continue
		}
		r, size := utf8.DecodeRune(s[i:])
		run++
		if unicode.IsLetter(r) {
			run = 0
		} else if run > maxRun && !unicode.IsNumber(r) {
			run = 0
			copy(s[i:i+size], lineEnds[size])
		}
		i += size
	}
	return s
}

// Text is taken to be wrapped only at a width between these, in code points.
const minWrap, maxWrap = 30, 160

// noWrap is the width of a paragraph that has a sentence on each line.
const noWrap = -1

// unwrap returns s with spaces for the line ends that only wrap a paragraph.
func unwrap(s string) []byte {
	out := []byte(s)
	var paragraph []Range
	width, at := 0, 0
	fewLines := 3 // In prose, so few without a stop are a heading, or what a page break has left.
	if !strings.Contains(s, ". ") {
		fewLines = 1
	}
	flush := func() {
		if len(paragraph) > fewLines && hasSentencePerLine(s, paragraph, width) {
			width = noWrap
		}
		for i := 1; i < len(paragraph); i++ {
			if wraps(paragraph[i-1].Of(s), paragraph[i].Of(s), width) {
				for j := paragraph[i-1].End; j < paragraph[i].Start; j++ {
					out[j] = ' '
				}
			}
		}
		paragraph, width = paragraph[:0], 0
	}
	for line := range strings.Lines(s) {
		if body := strings.TrimRight(line, " \t\r\n"); body == "" {
			flush()
		} else {
			paragraph = append(paragraph, Range{at, at + len(body)})
			width = max(width, utf8.RuneCountInString(body))
		}
		at += len(line)
	}
	flush()
	return out
}

// wraps reports whether next goes on from line, in a paragraph of the given width.
func wraps(line, next string, width int) bool {
	word, _, _ := strings.Cut(strings.TrimSpace(next), " ")
	first, _ := utf8.DecodeRuneInString(word)
	switch {
	case isListMark(word) || strings.HasPrefix(line, "#"):
		return false
	case unicode.IsLower(first) && width != noWrap || strings.HasSuffix(line, ","):
		return true
	default: // the next word had no room
		return width >= minWrap && width <= maxWrap &&
			5*(utf8.RuneCountInString(line)+1+utf8.RuneCountInString(word)) > 4*width
	}
}

func isListMark(word string) bool {
	return strings.Trim(word, "-–*•#>|") == "" ||
		len(word) <= 4 && strings.HasSuffix(word, ")") ||
		len(word) <= 3 && strings.HasSuffix(word, ".") && unicode.IsDigit(rune(word[0]))
}
