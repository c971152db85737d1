// Package iob turns the tags of tokens into spans, and back. It reads the IOB scheme (Ramshaw and
// Marcus, 1995) and its relatives: IOB2, IO, IOE, BIOES, BILOU, BMES and BMEOW.
package iob

import (
	"strings"

	"github.com/postil/postil/host/internal/corpus"
)

// Role is a token's place in a span.
type Role uint8

// The roles. Other schemes' letters are mapped to these five.
const (
	Outside Role = iota
	Begin
	Inside
	End
	Single
)

// Tag is a token's role in a span, and the span's label.
type Tag struct {
	Role  Role
	Label string
}

// Untyped is the label of a span whose tags are a bare B and I.
const Untyped = "Entity"

// Parse reads a tag such as O, B-LOC, b_LOC, LOC-B or a bare B.
func Parse(tag string) (Tag, bool) {
	const separators = "-_:."
	last := len(tag) - 1
	switch {
	case tag == "O" || tag == "o":
		return Tag{}, true
	case last == 0 && isUpper(tag[0]) && roleOf(tag[0]) != Outside:
		return Tag{roleOf(tag[0]), Untyped}, true
	case last < 2:
	case roleOf(tag[0]) != Outside && strings.IndexByte(separators, tag[1]) >= 0:
		return Tag{roleOf(tag[0]), tag[2:]}, true
	case strings.Contains(tag, "="): // an attribute, such as NE=B-LOC
	case isUpper(tag[last]) && roleOf(tag[last]) != Outside && strings.IndexByte("-_", tag[last-1]) >= 0:
		return Tag{roleOf(tag[last]), tag[:last-1]}, true
	}
	return Tag{}, false
}

func isUpper(letter byte) bool { return 'A' <= letter && letter <= 'Z' }

func roleOf(letter byte) Role {
	switch letter {
	case 'B', 'b':
		return Begin
	case 'I', 'i', 'M', 'm':
		return Inside
	case 'E', 'e', 'L', 'l':
		return End
	case 'S', 's', 'U', 'u', 'W', 'w':
		return Single
	}
	return Outside
}

// Decoder joins tagged tokens into spans. As in the conlleval script, a tag that cannot
// continue the last span starts a new one.
type Decoder struct {
	Spans []corpus.Span
	open  bool // the last span may go on
}

// Add takes the next token.
func (d *Decoder) Add(token corpus.Fragment, tag Tag) {
	last := len(d.Spans) - 1
	switch {
	case tag.Role == Outside:
	case d.open && (tag.Role == Inside || tag.Role == End) && (d.Spans[last].Label == tag.Label || tag.Label == Untyped):
		d.Spans[last].End = token.End
	default:
		d.Spans = append(d.Spans, corpus.Span{Start: token.Start, End: token.End, Label: tag.Label})
	}
	d.open = tag.Role == Begin || tag.Role == Inside
}

// EndSentence keeps the last span from going on.
func (d *Decoder) EndSentence() { d.open = false }
