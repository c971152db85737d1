package text

import (
	"bytes"
	"strings"
	"unicode"
	"unicode/utf8"
)

// capitalise returns s with a capital at the start of each sentence, if most of them begin in
// lower case. Unicode's rules end no sentence before such a letter. Offsets stay as they are.
func capitalise(s []byte) []byte {
	var lower []int
	upper := 0
	for at := 0; at >= 0; at = afterStop(s, at) {
		rest := bytes.TrimLeftFunc(s[at:], func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(`"'“‘([`, r) })
		at = len(s) - len(rest)
		first, _ := utf8.DecodeRune(rest)
		if unicode.IsLower(first) {
			lower = append(lower, at)
		} else if unicode.IsUpper(first) {
			upper++
		}
		const plainlyCased = 8 // The lead of capitals at which the rest need not be read.
		if upper >= len(lower)+plainlyCased {
			break
		}
	}
	if len(lower) <= upper {
		return s
	}
	for _, at := range lower {
		_, size := utf8.DecodeRune(s[at:])
		copy(s[at:at+size], "AAAA")
	}
	return s
}

// afterStop returns the offset after the next full stop that ends a word and no abbreviation, or -1.
func afterStop(s []byte, at int) int {
	for {
		n := bytes.IndexByte(s[at:], '.')
		if n < 0 {
			return -1
		}
		stop := at + n
		rest := bytes.TrimLeft(s[stop+1:], `"'”’)]`)
		at = len(s) - len(rest)
		head := bytes.TrimRightFunc(s[:stop], isWordRune)
		word := s[len(head):stop]
		ellipsis := len(word) == 0 && bytes.HasSuffix(head, []byte("."))
		if len(rest) > 0 && rest[0] <= ' ' && !ellipsis && !isAbbreviation(word, head) {
			return at
		}
	}
}

// isAbbreviation reports whether a word that follows head is one by its letters alone, whatever their case.
func isAbbreviation(word, head []byte) bool {
	if first, size := utf8.DecodeRune(word); size == len(word) && unicode.IsLetter(first) {
		return !bytes.HasSuffix(head, []byte("'")) && !bytes.HasSuffix(head, []byte("’")) // As in "can't."
	}
	switch string(bytes.ToLower(word)) {
	case "mr", "mrs", "ms", "dr", "prof", "st", "mt", "lt", "capt", "vs", "cf", "approx", "al", "etc", "inc", "ltd", "corp", "co",
		"jr", "sr", "sra", "dra", "mme", "mlle", "hr", "fr", "nr", "bzw", "ca", "vgl", "ggf", "usw":
		return true
	}
	return false
}

// hasSentencePerLine reports whether the lines of a paragraph of s, the longest of that width, are sentences
// without full stops. Wrapped prose has stops, fills its lines, and mostly starts with a capital that they lack.
func hasSentencePerLine(s string, lines []Range, width int) bool {
	var stopped, full, lower int
	for i, line := range lines {
		body := strings.TrimSpace(line.Of(s))
		if strings.Contains(body, ". ") || strings.HasSuffix(body, ".") || strings.HasSuffix(body, ";") {
			stopped++
		}
		if first, _ := utf8.DecodeRuneInString(body); unicode.IsLower(first) {
			lower++
		}
		if i > 0 {
			word, _, _ := strings.Cut(body, " ")
			if utf8.RuneCountInString(lines[i-1].Of(s))+1+utf8.RuneCountInString(word) > width {
				full++
			}
		}
	}
	const rarely = 5 // One line in so many may hold an abbreviation.
	first, _ := utf8.DecodeRuneInString(strings.TrimSpace(lines[0].Of(s)))
	if rarely*stopped > len(lines) || !unicode.IsLower(first) && 2*lower >= len(lines) {
		return false
	}
	return stopped == 0 || 2*full < len(lines)-1 && !strings.HasSuffix(lines[len(lines)-1].Of(s), ".")
}
