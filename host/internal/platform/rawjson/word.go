package rawjson

import (
	"errors"

	"github.com/go-json-experiment/json/jsontext"
)

// Word is a string that may be written as a number, as ids and labels often are.
type Word string

// UnmarshalJSON takes a string, a number or null.
func (w *Word) UnmarshalJSON(data []byte) error {
	switch jsontext.Value(data).Kind() {
	case '"':
		var scratch [64]byte
		text, _ := jsontext.AppendUnquote(scratch[:0], data) // the decoder has checked it
		*w = Word(text)
	case '0':
		*w = Word(data)
	case 'n':
	default:
		return errors.New("expected a string or a number")
	}
	return nil
}
