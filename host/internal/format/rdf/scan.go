package rdf

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// scanner reads the terminals that Turtle and N-Triples share. Its first failure
// moves it to the end of the text, so callers need not check each step.
type scanner struct {
	text     string
	at       int
	failure  string
	failedAt int
	pending  []string // comments that no statement has taken yet
	// commented is where the last comment ended. The parser may go back, and pass one twice.
	commented int
}

func (s *scanner) fail(format string, args ...any) {
	if s.failure == "" {
		s.failure, s.failedAt = fmt.Sprintf(format, args...), s.at
	}
	s.at = len(s.text)
}

// expected fails, saying what was found instead.
func (s *scanner) expected(what string) {
	if s.done() {
		s.fail("expected %s, but the file ends", what)
		return
	}
	line, _ := cutBefore(s.rest(), "\r\n")
	s.fail("expected %s, found %.30q", what, line)
}

func (s *scanner) done() bool   { return s.at >= len(s.text) }
func (s *scanner) rest() string { return s.text[s.at:] }

// peek returns the next character, or -1 at the end.
func (s *scanner) peek() rune {
	if s.done() {
		return -1
	}
	r, _ := utf8.DecodeRuneInString(s.rest())
	return r
}

func (s *scanner) accept(mark string) bool {
	found := strings.HasPrefix(s.rest(), mark)
	if found {
		s.at += len(mark)
	}
	return found
}

func (s *scanner) while(is func(rune) bool) string {
	run := s.rest()
	for i, r := range run {
		if !is(r) {
			run = run[:i]
			break
		}
	}
	s.at += len(run)
	return run
}

// skipInLine passes spaces and a comment.
func (s *scanner) skipInLine() {
	s.while(func(r rune) bool { return r == ' ' || r == '\t' })
	if s.accept("#") {
		comment := s.while(func(r rune) bool { return r != '\n' && r != '\r' })
		if s.at > s.commented {
			s.pending, s.commented = append(s.pending, comment), s.at
		}
	}
}

// skip passes spaces, comments and line ends.
func (s *scanner) skip() {
	for s.skipInLine(); s.accept("\n") || s.accept("\r"); {
		s.skipInLine()
	}
}

// reference reads an IRI in angle brackets, which may be relative.
func (s *scanner) reference() string {
	if !s.accept("<") {
		s.expected("an IRI in angle brackets")
	}
	allowed := func(r rune) bool { return !bannedInIRI(r) }
	plain := s.while(allowed)
	if s.accept(">") {
		return plain
	}
	value := []byte(plain)
	for s.accept(`\`) {
		r := s.codePoint()
		if bannedInIRI(r) {
			s.fail("an IRI may not hold %q", r)
		}
		value = append(utf8.AppendRune(value, r), s.while(allowed)...)
	}
	if !s.accept(">") {
		s.expected(`">" to end the IRI`)
	}
	return string(value)
}

// codePoint reads what follows the backslash of \uXXXX or \UXXXXXXXX.
func (s *scanner) codePoint() rune {
	digits := 4
	if s.accept("U") {
		digits = 8
	} else if !s.accept("u") {
		s.expected("an escape after the backslash")
	}
	hex := s.rest()[:min(digits, len(s.rest()))]
	code, err := strconv.ParseUint(hex, 16, 31)
	if err != nil || len(hex) < digits || !utf8.ValidRune(rune(code)) {
		s.expected("the hexadecimal digits of a character")
		return utf8.RuneError
	}
	s.at += digits
	return rune(code)
}

// quoted reads a string whose opening quote, of one or three marks, has been read.
func (s *scanner) quoted(quote string) string {
	opened := s.at
	plain := func(r rune) bool {
		return r != rune(quote[0]) && r != '\\' && (len(quote) == 3 || r != '\n' && r != '\r')
	}
	var value []byte
	for {
		run := s.while(plain)
		if s.accept(quote) {
			if value == nil {
				return run
			}
			return string(value) + run
		}
		value = append(value, run...)
		switch {
		case s.accept(`\`):
			value = utf8.AppendRune(value, s.escape())
		case s.accept(quote[:1]):
			value = append(value, quote[0])
		default:
			s.at = opened
			s.fail("the string has no closing %s", quote)
			return ""
		}
	}
}

func (s *scanner) escape() rune {
	if i := strings.IndexRune(`tbnrf"'\`, s.peek()); i >= 0 {
		s.at++
		return rune("\t\b\n\r\f\"'\\"[i])
	}
	return s.codePoint()
}

// language reads what follows the @ of a language tag.
func (s *scanner) language() string {
	tag := s.while(func(r rune) bool { return isLetter(r) || isDigit(r) || r == '-' })
	if !IsLanguageTag(tag) {
		s.fail("%q is not a language tag", tag)
	}
	return tag
}

// dotted reads name characters and the dots between them.
func (s *scanner) dotted() string {
	run := s.while(func(r rune) bool { return isNamePart(r) || r == '.' })
	name := strings.TrimRight(run, ".")
	s.at -= len(run) - len(name)
	return name
}

// blankLabel reads what follows the _: of a blank node.
func (s *scanner) blankLabel() string {
	if !startsLocal(s.peek()) {
		s.expected("a blank node's label")
	}
	return s.dotted()
}

func startsLocal(r rune) bool { return isNameStart(r) || isDigit(r) || r == '_' }

// local reads what follows the colon of a prefixed name.
func (s *scanner) local() string {
	var name []byte
	dots := 0 // unescaped, at the end of name
	for {
		r := s.peek()
		switch {
		case r == '\\':
			s.at++
			r = s.peek()
			if !strings.ContainsRune(`_~.-!$&'()*+,;=/?#@%`, r) {
				s.expected("punctuation after the backslash")
				return ""
			}
			dots = 0
		case r == '%':
			hex := s.rest()[1:min(3, len(s.rest()))]
			if _, err := strconv.ParseUint(hex, 16, 8); err != nil || len(hex) < 2 {
				s.expected("two hexadecimal digits after %")
				return ""
			}
			dots = 0
		case r == '.' && name != nil:
			dots++
		case r == ':' || startsLocal(r) || name != nil && isNamePart(r):
			dots = 0
		default:
			s.at -= dots
			return string(name[:len(name)-dots])
		}
		_, size := utf8.DecodeRuneInString(s.rest())
		name = utf8.AppendRune(name, r)
		s.at += size
	}
}

// number reads an integer, a decimal or a double.
func (s *scanner) number() Term {
	start, datatype := s.at, "integer"
	_ = s.accept("+") || s.accept("-")
	digits := len(s.while(isDigit))
	if point := s.at; s.accept(".") {
		fraction := len(s.while(isDigit))
		digits += fraction
		end := s.at
		if fraction > 0 || s.exponent() {
			datatype, s.at = "decimal", end
		} else {
			s.at = point
		}
	}
	if s.exponent() {
		datatype = "double"
	}
	if digits == 0 {
		s.at = start
		s.expected("an object")
	}
	return Term{Kind: Literal, Value: s.text[start:s.at], Datatype: xsd + datatype}
}

func (s *scanner) exponent() bool {
	start := s.at
	if s.accept("e") || s.accept("E") {
		_ = s.accept("+") || s.accept("-")
		if s.while(isDigit) != "" {
			return true
		}
	}
	s.at = start
	return false
}
