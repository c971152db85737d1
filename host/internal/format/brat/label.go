package brat

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/format/codec"
)

// ownResource starts a normalisation whose label names no resource.
const ownResource = "Postil:"

// noType stands for the empty label.
const noType = "_x_"

// escapeType spells a label as brat's types must be, with ASCII letters, digits, "_"
// and "-" alone: any other character becomes _xHEX_, which unescapeType undoes.
func escapeType(label string) string {
	return escapeRunes(label, func(r rune) bool { return isASCIIAlphanumeric(r) || r == '_' || r == '-' })
}

func isASCIIAlphanumeric(r rune) bool { return r < utf8.RuneSelf && codec.IsAlphanumeric(r) }

// isLineBreak reports whether brat ends a line at r. It reads files with Python's splitlines.
func isLineBreak(r rune) bool {
	return strings.ContainsRune("\n\r\v\f\x1c\x1d\x1e\u0085\u2028\u2029", r)
}

// oneLine turns each tab and line break into a space.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if r == '\t' || isLineBreak(r) {
			return ' '
		}
		return r
	}, s)
}

// captionOf spells a label for visual.conf, where "|" parts captions and "<…>" is a macro.
// An undefined macro makes brat drop the whole file.
func captionOf(label string) string {
	return strings.NewReplacer("|", "/", "<", "＜", ">", "＞").Replace(oneLine(label))
}

// reference spells a label as the resource:id of a normalisation.
func reference(label string) string {
	escaped := escapeRunes(label, func(r rune) bool { return !unicode.IsSpace(r) && !isLineBreak(r) })
	if resource, id, _ := strings.Cut(escaped, ":"); resource == "" || id == "" || resource+":" == ownResource {
		return ownResource + escaped
	}
	return escaped
}

func escapeRunes(label string, allowed func(rune) bool) string {
	var name strings.Builder
	for i, r := range label {
		// An underscore before an x could start an escape, and brat takes a leading "-" for a rule.
		if !allowed(r) || r == '_' && startsEscape(label[i:]) || r == '-' && i == 0 {
			fmt.Fprintf(&name, "_x%02X_", r)
		} else {
			name.WriteRune(r)
		}
	}
	return cmp.Or(name.String(), noType)
}

// startsEscape reports whether s starts with "_x", and only hex digits follow up
// to a character that is, or may be written with, an underscore.
func startsEscape(s string) bool {
	rest, ok := strings.CutPrefix(s, "_x")
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(rest, "0123456789ABCDEF"))
	return ok && !isASCIIAlphanumeric(next)
}

func unescapeType(name string) string {
	if name == noType {
		return ""
	}
	var label strings.Builder
	for {
		before, rest, found := strings.Cut(name, "_x")
		label.WriteString(before)
		if !found {
			return label.String()
		}
		digits, after, closed := strings.Cut(rest, "_")
		if code, err := strconv.ParseUint(digits, 16, 21); closed && err == nil && fmt.Sprintf("%02X", code) == digits {
			label.WriteRune(rune(code))
			name = after
		} else {
			label.WriteString("_x")
			name = rest
		}
	}
}
