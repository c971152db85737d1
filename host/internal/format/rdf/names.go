package rdf

import (
	"strings"
	"unicode/utf8"
)

// isNameStart is Turtle's PN_CHARS_BASE.
func isNameStart(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(r)
	}
	for _, span := range [...][2]rune{
		{0xC0, 0xD6}, {0xD8, 0xF6}, {0xF8, 0x2FF}, {0x370, 0x37D}, {0x37F, 0x1FFF}, {0x200C, 0x200D},
		{0x2070, 0x218F}, {0x2C00, 0x2FEF}, {0x3001, 0xD7FF}, {0xF900, 0xFDCF}, {0xFDF0, 0xFFFD}, {0x10000, 0xEFFFF},
	} {
		if span[0] <= r && r <= span[1] {
			return true
		}
	}
	return false
}

// isNamePart is Turtle's PN_CHARS.
func isNamePart(r rune) bool {
	return isNameStart(r) || isDigit(r) || r == '_' || r == '-' || r == 0xB7 ||
		0x300 <= r && r <= 0x36F || r == 0x203F || r == 0x2040
}

func isLetter(r rune) bool { return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' }
func isDigit(r rune) bool  { return '0' <= r && r <= '9' }

// isName reports whether s is an XML name without a colon.
func isName(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return s != "" && (isNameStart(first) || first == '_') &&
		!strings.ContainsFunc(s, func(r rune) bool { return !isNamePart(r) && r != '.' })
}

// bannedInIRI reports whether an IRI may not hold r.
func bannedInIRI(r rune) bool {
	switch r {
	case '<', '>', '"', '{', '}', '|', '^', '`', '\\':
		return true
	}
	return r <= ' '
}

// IsLanguageTag reports whether tag has the shape of "es" or "pt-BR".
func IsLanguageTag(tag string) bool {
	for i, part := range strings.Split(tag, "-") {
		if part == "" || strings.ContainsFunc(part, func(r rune) bool { return !isLetter(r) && (i == 0 || !isDigit(r)) }) {
			return false
		}
	}
	return true
}

// IsIRI reports whether s is an absolute IRI that every syntax can hold.
func IsIRI(s string) bool { return schemeLength(s) > 0 && !strings.ContainsFunc(s, bannedInIRI) }

// schemeLength returns the length of the scheme with its colon, or 0 if the reference is relative.
func schemeLength(reference string) int {
	for i, r := range reference {
		switch {
		case r == ':' && i > 0:
			return i + 1
		case !isLetter(r) && (i == 0 || !isDigit(r) && r != '+' && r != '-' && r != '.'):
			return 0
		}
	}
	return 0
}

// resolve makes a reference absolute, as in section 5.2 of RFC 3986. net/url would
// also re-encode it, and two IRIs that are spelled differently are different nodes.
// Under a base that is empty or relative, the result is relative too.
func resolve(base, reference string) string {
	if schemeLength(reference) > 0 || base == "" {
		return reference
	}
	base, _ = cutBefore(base, "#")
	if reference == "" || reference[0] == '#' {
		return base + reference
	}
	base, _ = cutBefore(base, "?")
	path, tail := cutBefore(reference, "?#")
	scheme := schemeLength(base)
	authority, basePath := cutAuthority(base[scheme:])
	switch {
	case path == "":
		return base + tail
	case strings.HasPrefix(path, "//"):
		authority, path = cutAuthority(path)
	case path[0] == '/':
	case authority != "" && basePath == "":
		path = "/" + path
	default:
		path = basePath[:strings.LastIndexByte(basePath, '/')+1] + path
	}
	if scheme > 0 { // In a relative path, leading dots still have a meaning.
		path = removeDots(path)
	}
	return base[:scheme] + authority + path + tail
}

func cutBefore(s, marks string) (before, rest string) {
	if i := strings.IndexAny(s, marks); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

func cutAuthority(s string) (authority, path string) {
	if !strings.HasPrefix(s, "//") {
		return "", s
	}
	host, path := cutBefore(s[2:], "/")
	return "//" + host, path
}

func removeDots(path string) string {
	segments := strings.Split(path, "/")
	var kept []string
	for i, segment := range segments {
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
			continue
		}
		if segment == ".." && (len(kept) > 1 || len(kept) == 1 && kept[0] != "") {
			kept = kept[:len(kept)-1]
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return strings.Join(kept, "/")
}
