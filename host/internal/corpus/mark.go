package corpus

import (
	"strconv"
	"strings"
)

const markPrefix = "Postil suggests "

// mark returns the note that marks a suggestion in tools that have no field for it:
//
//	Postil suggests "D005334" = "Fever" (0.91) at 2-7; else "D003371" (0.05); for "fever", "high"
//
// It names the label and the place, so a span that a person has relabelled or
// moved no longer matches its mark, and is theirs.
func mark(s Span) string {
	note := appendChoice([]byte(markPrefix), Alternative{s.Label, s.Name, s.Score})
	note = strconv.AppendInt(append(note, " at "...), int64(s.Start), 10)
	note = strconv.AppendInt(append(note, '-'), int64(s.End), 10)
	if len(s.Alternatives) > 0 {
		note = appendChoices(append(note, "; else "...), s.Alternatives)
	}
	if s.Explanation != nil {
		lead := "; for "
		for _, word := range s.Explanation.Words {
			note, lead = strconv.AppendQuote(append(note, lead...), word), ", "
		}
	}
	return string(note)
}

func appendChoices(note []byte, choices []Alternative) []byte {
	for i, choice := range choices {
		if i > 0 {
			note = append(note, ", "...)
		}
		note = appendChoice(note, choice)
	}
	return note
}

func appendChoice(note []byte, choice Alternative) []byte {
	if note = strconv.AppendQuote(note, choice.Label); choice.Name != "" {
		note = strconv.AppendQuote(append(note, " = "...), choice.Name)
	}
	return append(strconv.AppendFloat(append(note, " ("...), float64(choice.Score), 'g', -1, 32), ')')
}

// parseMark returns the suggestion that a note describes, if the note is a mark and no more.
func parseMark(note string) (Span, bool) {
	c := cursor{rest: strings.TrimSpace(note)}
	if !c.skip(markPrefix) {
		return Span{}, false
	}
	best := c.choice()
	span := Span{Label: best.Label, Name: best.Name, Score: best.Score, Suggested: true}
	span.Start, span.End = int(c.number(" at ", "-")), int(c.number("-", ";"))
	if c.skip("; else ") {
		span.Alternatives = c.choices()
	}
	if c.skip("; for ") {
		span.Explanation = &Explanation{}
		for more := true; more; more = c.skip(", ") {
			span.Explanation.Words = append(span.Explanation.Words, c.quoted())
		}
	}
	return span, !c.failed && c.rest == ""
}

// adopt makes the span a suggestion if it is the one that a mark describes.
func (s *Span) adopt(marked Span) {
	if marked.Start == s.Start && marked.End == s.End && marked.Label == s.Label {
		marked.Fragments = s.Fragments
		*s = marked
	}
}

// applyMark is adopt for a note, and reports whether that is a mark at all.
func (s *Span) applyMark(note string) bool {
	marked, ok := parseMark(note)
	if ok {
		s.adopt(marked)
	}
	return ok
}

// cursor reads a mark from left to right.
type cursor struct {
	rest   string
	failed bool
}

func (c *cursor) skip(prefix string) (found bool) {
	c.rest, found = strings.CutPrefix(c.rest, prefix)
	return found
}

func (c *cursor) quoted() string {
	literal, err := strconv.QuotedPrefix(c.rest)
	c.rest, c.failed = c.rest[len(literal):], c.failed || err != nil
	value, _ := strconv.Unquote(literal)
	return value
}

// number reads a prefix, and what stands from there to the next stop or the end.
func (c *cursor) number(prefix, stop string) float64 {
	found := c.skip(prefix)
	digits, _, _ := strings.Cut(c.rest, stop)
	value, err := strconv.ParseFloat(digits, 64)
	c.rest, c.failed = c.rest[len(digits):], c.failed || !found || err != nil
	return value
}

func (c *cursor) choice() Alternative {
	choice := Alternative{Label: c.quoted()}
	if c.skip(" = ") {
		choice.Name = c.quoted()
	}
	choice.Score = float32(c.number(" (", ")"))
	c.failed = !c.skip(")") || c.failed
	return choice
}

func (c *cursor) choices() (choices []Alternative) {
	for more := true; more; more = c.skip(", ") {
		choices = append(choices, c.choice())
	}
	return choices
}
