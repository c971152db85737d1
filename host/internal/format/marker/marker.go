// Package marker writes and parses what Postil leaves in a file in order to tell its
// suggestions from people's work: the note that marks one span, for tools that have no
// field for that, and the [Record] of a whole document.
package marker

import (
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
)

const prefix = "Postil suggests "

// Format returns the note that marks a suggestion in tools that have no field for it:
//
//	Postil suggests "D005334" = "Fever" (0.91) at 2-7; else "D003371" (0.05); for "fever", "high"
//
// It names the label and the offsets, so a span that a person has relabelled or
// moved no longer matches its mark, and is theirs.
func Format(s corpus.Span) string {
	note := appendChoice([]byte(prefix), corpus.Alternative{Label: s.Label, Name: s.Name, Score: s.Score})
	note = strconv.AppendInt(append(note, " at "...), int64(s.Start), 10)
	note = strconv.AppendInt(append(note, '-'), int64(s.End), 10)
	if len(s.Alternatives) > 0 {
		note = AppendAlternatives(append(note, "; else "...), s.Alternatives)
	}
	if s.Explanation != nil {
		lead := "; for "
		for _, word := range s.Explanation.Words {
			note, lead = strconv.AppendQuote(append(note, lead...), word), ", "
		}
	}
	return string(note)
}

// AppendAlternatives appends a list of labels with their names and scores, as a mark has it.
func AppendAlternatives(note []byte, choices []corpus.Alternative) []byte {
	for i, choice := range choices {
		if i > 0 {
			note = append(note, ", "...)
		}
		note = appendChoice(note, choice)
	}
	return note
}

func appendChoice(note []byte, choice corpus.Alternative) []byte {
	note = strconv.AppendQuote(note, choice.Label)
	if choice.Name != "" {
		note = strconv.AppendQuote(append(note, " = "...), choice.Name)
	}
	return append(strconv.AppendFloat(append(note, " ("...), float64(choice.Score), 'g', -1, 32), ')')
}

// Parse returns the suggestion that a note describes, if the note is a mark and no more.
func Parse(note string) (corpus.Span, bool) {
	c := parser{rest: strings.TrimSpace(note)}
	if !c.skip(prefix) {
		return corpus.Span{}, false
	}
	best := c.choice()
	span := corpus.Span{Label: best.Label, Name: best.Name, Score: best.Score, Suggested: true}
	span.Start, span.End = int(c.number(" at ", "-")), int(c.number("-", ";"))
	if c.skip("; else ") {
		span.Alternatives = c.choices()
	}
	if c.skip("; for ") {
		span.Explanation = &corpus.Explanation{}
		for more := true; more; more = c.skip(", ") {
			span.Explanation.Words = append(span.Explanation.Words, c.quoted())
		}
	}
	return span, !c.failed && c.rest == ""
}

// Adopt makes the span a suggestion if it is the one that a mark describes.
func Adopt(s *corpus.Span, marked corpus.Span) {
	if marked.Start == s.Start && marked.End == s.End && marked.Label == s.Label {
		marked.Fragments = s.Fragments
		*s = marked
	}
}

// Apply parses a note and calls Adopt. It reports whether the note is a mark, of any span.
func Apply(s *corpus.Span, note string) bool {
	marked, ok := Parse(note)
	if ok {
		Adopt(s, marked)
	}
	return ok
}

// parser reads a mark from left to right.
type parser struct {
	rest   string
	failed bool
}

func (c *parser) skip(prefix string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, prefix)
	return found
}

func (c *parser) quoted() string {
	literal, err := strconv.QuotedPrefix(c.rest)
	c.rest, c.failed = c.rest[len(literal):], c.failed || err != nil
	value, _ := strconv.Unquote(literal)
	return value
}

// number reads a prefix, and the number from there to the next stop or the end.
func (c *parser) number(prefix, stop string) float64 {
	found := c.skip(prefix)
	digits, _, _ := strings.Cut(c.rest, stop)
	value, err := strconv.ParseFloat(digits, 64)
	c.rest, c.failed = c.rest[len(digits):], c.failed || !found || err != nil
	return value
}

func (c *parser) choice() corpus.Alternative {
	choice := corpus.Alternative{Label: c.quoted()}
	if c.skip(" = ") {
		choice.Name = c.quoted()
	}
	choice.Score = float32(c.number(" (", ")"))
	c.failed = !c.skip(")") || c.failed
	return choice
}

func (c *parser) choices() (choices []corpus.Alternative) {
	for more := true; more; more = c.skip(", ") {
		choices = append(choices, c.choice())
	}
	return choices
}

// ParseAlternatives undoes AppendAlternatives. It returns nil if the list is malformed.
func ParseAlternatives(list string) []corpus.Alternative {
	p := parser{rest: list}
	if choices := p.choices(); !p.failed {
		return choices
	}
	return nil
}
