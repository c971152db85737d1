package marker

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
)

// recordPrefix starts a record, and names its version.
const recordPrefix = "postil1 "

// Record lists a document's annotations as Postil wrote them, so that a later reading shows
// what a person has changed. It also holds the decisions for which the format has no field.
// Its offsets count [corpus.Visible] characters.
type Record struct {
	// Text is a hash of the visible characters, and Length their number.
	Text   uint64
	Length int
	// Checked is set only if the file cannot say so.
	Checked bool
	// Converted says that Postil has only passed the document on, and has not annotated it.
	Converted  bool
	OutputSize int
	Entries    []Entry
}

// Entry is an annotation or a rejection in a record. One whose End is 0 is of the whole document.
type Entry struct {
	Kind       Kind
	Start, End int
	// Words is a short hash of the characters, by which they are found in an edited text.
	Words uint32
	Score float32
	Label string
}

// Kind says what an entry is. It is written as it is.
type Kind byte

// The kinds of what the file holds are in lower case. Only the record holds the others.
const (
	accepted Kind = 'a'
	prior    Kind = 'p' // a person's from before Postil first annotated the document
	marked   Kind = 's' // a suggestion that the file marks as one
	unmarked Kind = 'u' // a suggestion that the file cannot mark

	heldAccepted   Kind = 'A'
	heldPrior      Kind = 'P'
	heldSuggestion Kind = 'S'
	heldRejection  Kind = 'R'

	// These note that an annotation or a rejection has overruled the document's review.
	overrulingAnnotation Kind = 'O'
	overrulingRejection  Kind = 'X'
)

func (k Kind) inFile() bool { return k >= 'a' }

func (k Kind) overrules() bool { return k == overrulingAnnotation || k == overrulingRejection }

// String returns the record as one line of ASCII, with its entries as
// kind/start/length/words/score/label:
//
//	postil1 3f9k2m1x0qz7c/240 size=30 s/119/52/k3x9a//noise R/12/5/9zq0e//staff
func (r Record) String() string {
	line := make([]byte, 0, 40+32*len(r.Entries))
	line = strconv.AppendUint(append(line, recordPrefix...), r.Text, 36)
	line = strconv.AppendInt(append(line, '/'), int64(r.Length), 10)
	if r.Checked {
		line = append(line, " checked"...)
	}
	if r.Converted {
		line = append(line, " converted"...)
	}
	if r.OutputSize > 0 {
		line = strconv.AppendInt(append(line, " size="...), int64(r.OutputSize), 10)
	}
	for _, e := range r.Entries {
		line = strconv.AppendInt(append(line, ' ', byte(e.Kind), '/'), int64(e.Start), 10)
		line = strconv.AppendInt(append(line, '/'), int64(e.End-e.Start), 10)
		line = append(strconv.AppendUint(append(line, '/'), uint64(e.Words), 36), '/')
		if e.Score != 0 {
			line = strconv.AppendFloat(line, float64(e.Score), 'f', -1, 32)
		}
		line = append(append(line, '/'), url.QueryEscape(e.Label)...)
	}
	return string(line)
}

var errDamagedRecord = errors.New("the record of what Postil suggested is damaged or from a newer Postil: restore it, or delete it")

// IsRecord reports whether a text starts as a record does.
func IsRecord(text string) bool { return strings.HasPrefix(strings.TrimSpace(text), recordPrefix) }

// ParseRecord undoes Record.String.
func ParseRecord(line string) (r Record, err error) {
	fields := strings.Fields(line)
	if !IsRecord(line) {
		return r, errDamagedRecord
	}
	number := func(digits string, base, bits int) uint64 {
		value, bad := strconv.ParseUint(digits, base, bits)
		err = errors.Join(err, bad)
		return value
	}
	const offsetBits = 30
	hash, length, _ := strings.Cut(fields[1], "/")
	r.Text, r.Length = number(hash, 36, 64), int(number(length, 10, offsetBits))
	for _, field := range fields[2:] {
		parts := strings.Split(field, "/")
		size, isSize := strings.CutPrefix(field, "size=")
		switch {
		case field == "checked":
			r.Checked = true
		case field == "converted":
			r.Converted = true
		case isSize:
			r.OutputSize = int(number(size, 10, offsetBits))
		case len(parts) != 6 || len(parts[0]) != 1 || !strings.ContainsAny(parts[0], "apsuAPSROX"):
			err = errDamagedRecord
		default:
			e := Entry{Kind: Kind(parts[0][0]), Start: int(number(parts[1], 10, offsetBits)), Words: uint32(number(parts[3], 36, 32))}
			e.End = e.Start + int(number(parts[2], 10, offsetBits))
			score, _ := strconv.ParseFloat(parts[4], 32) // It may be empty.
			label, bad := url.QueryUnescape(parts[5])
			if bad != nil || e.End > r.Length || e.End == e.Start && e.End != 0 {
				err = errDamagedRecord
			}
			e.Score, e.Label = float32(score), label
			r.Entries = append(r.Entries, e)
		}
		if err != nil {
			break
		}
	}
	if err != nil {
		return Record{}, errDamagedRecord
	}
	return r, nil
}
