package codec

import (
	"strings"
	"unicode"
)

// Untyped is the type of a mention whose label is a concept id, in brat and PubTator.
const Untyped = "Concept"

// ParagraphBreak parts the paragraphs of a text that comes from a document with a layout.
const ParagraphBreak = "\n\n"

// IsAlphanumeric reports whether r is a letter or a number.
func IsAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// OneLine turns each tab and each character of a line end into a space.
func OneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' || r == '\r' || r == '\n' {
			return ' '
		}
		return r
	}, s)
}

// StartsWithAny reports whether s starts with one of the given ASCII characters.
func StartsWithAny(s, characters string) bool {
	return s != "" && strings.IndexByte(characters, s[0]) >= 0
}

// ProtectBOM doubles a U+FEFF that starts a text, since a reader drops the first.
func ProtectBOM(text string) string {
	if strings.HasPrefix(text, "\ufeff") {
		return "\ufeff" + text
	}
	return text
}
