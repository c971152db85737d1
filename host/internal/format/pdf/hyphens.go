package pdf

import (
	"strings"
	"unicode"
)

const softHyphen = "\u00ad"

// enoughBreaks is how many lines must end in a compound's hyphen, and none within a word,
// to show that a file was set without hyphenation.
const enoughBreaks = 2

// lexicon tells a hyphen that only breaks a word at a line end from one that belongs to
// it, by how the file spells the word elsewhere.
type lexicon struct {
	words map[string]bool // in lower case, and not at a break
	// hyphenated is false if the file was seen to break lines only at real hyphens.
	hyphenated bool
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || r == '-' }

func newLexicon(pages []page) lexicon {
	x := lexicon{words: map[string]bool{}}
	var breaks [][2]string
	previous := ""
	for _, p := range pages {
		for _, l := range p.lines {
			words := strings.FieldsFunc(strings.ToLower(l.text), func(r rune) bool { return !isWordRune(r) })
			if head, tail := halves(previous, l.text); head != "" && tail != "" {
				breaks = append(breaks, [2]string{head, tail})
				words = words[min(1, len(words)):]
			}
			for _, word := range words {
				x.words[word] = true
			}
			previous = l.text
		}
	}
	solid, compound := 0, 0
	for _, b := range breaks {
		if x.words[b[0]+"-"+b[1]] {
			compound++
		} else if x.words[b[0]+b[1]] {
			solid++
		}
	}
	x.hyphenated = solid > 0 || compound < enoughBreaks
	return x
}

// halves returns the letters before a hyphen that ends one line, and those that start the next.
func halves(line, next string) (head, tail string) {
	line, broken := strings.CutSuffix(line, "-")
	if !broken {
		return "", ""
	}
	head = line[len(strings.TrimRightFunc(line, isWordRune)):]
	tail = next[:len(next)-len(strings.TrimLeftFunc(next, isWordRune))]
	return strings.ToLower(head), strings.ToLower(tail)
}

// join prepares a text that ends in line for the next line of its paragraph.
func (x lexicon) join(text []byte, line, next string) []byte {
	last := lastRune(line)
	switch head, tail := halves(line, next); {
	case head != "" && (tail == "and" || tail == "or" || tail == "und" || tail == "oder") && !x.words[head+tail]:
		return append(text, ' ') // as in "pre- and post-war"
	case head != "" && tail != "":
		if x.isSolid(head, tail, unicode.IsLower(firstRune(next))) {
			return text[:len(text)-len("-")]
		}
		return text
	case strings.HasSuffix(line, softHyphen), isUnspaced(last) && isUnspaced(firstRune(next)):
		return text
	case strings.ContainsRune("-–—/", last) && !strings.HasSuffix(line, " "+string(last)):
		return text
	}
	return append(text, ' ')
}

// isSolid reports whether two halves are one word without a hyphen.
func (x lexicon) isSolid(head, tail string, lower bool) bool {
	switch {
	case x.words[head+"-"+tail]:
		return false
	case x.words[head+tail]:
		return true
	}
	return x.hyphenated && lower && !strings.Contains(head+tail, "-") && (!x.words[head] || !x.words[tail])
}

// isUnspaced reports whether a character is of a script that has no spaces between words.
func isUnspaced(r rune) bool {
	return r >= 0xE00 && (unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai) || strings.ContainsRune("、。，！？「」（）ー", r))
}
