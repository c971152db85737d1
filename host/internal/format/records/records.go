// Package records streams the objects of a JSON file, and words its faults for users.
package records

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// MaxRecord is the most bytes of JSON in one record.
const MaxRecord = 128 << 20

// Each decodes the objects of a JSON file one by one, whether they stand
// one to a line, indented, or in arrays, and passes each with its first line.
// All are decoded into next, which take must empty. The options add to rawjson.Lenient's.
func Each[T any](in files.Input, next *T, take func(line int) error, options ...json.Options) error {
	file, err := in.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	lines := &lineCounter{from: file}
	decoder := jsontext.NewDecoder(lines, rawjson.Lenient(), json.JoinOptions(options...))
	for {
		kind, unread := decoder.PeekKind(), decoder.UnreadBuffer()
		line := lines.advance(decoder.InputOffset() + int64(len(unread)-len(bytes.TrimLeft(unread, " \t\r\n,"))))
		switch {
		case kind == '{':
			err = json.UnmarshalDecode(decoder, next)
			if err == nil {
				if err := take(line); err != nil {
					return files.At(in.Path, line, err)
				}
			}
		case kind == 0 || kind == ']' || kind == '[' && decoder.StackDepth() == 0:
			_, err = decoder.ReadToken()
			if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
				return nil
			}
		default:
			err = errors.New(`expected a JSON object, such as {"id": "1", …}`)
		}
		if err != nil {
			if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok && lines.advance(syntax.ByteOffset) > line+1 {
				line = lines.passed + 1 // the next line is where a record that lacks its end is noticed
			}
			return files.At(in.Path, line, Explain(err))
		}
	}
}

// Explain rewords a JSON error for someone who has not seen the Go types.
func Explain(err error) error {
	if placed, ok := errors.AsType[*files.Error](err); ok {
		return placed
	}
	if errors.Is(err, errLongRecord) {
		return errLongRecord
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("bad JSON: it is cut short")
	}
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		for _, hint := range [][2]string{
			{"'N' at start", "it has no NaN or Infinity, so write null instead"},
			{"'I' at start", "it has no NaN or Infinity, so write null instead"},
			{"'<' at start", "this looks like XML, so give the file its own extension or name its format"},
			{"'`' at start", "remove the lines of Markdown's fence (```)"},
			{"'/' at start", "it has no comments, so remove this one"},
			{"'#' at start", "it has no comments, so remove this one"},
			{"',' at start", "a comma has no value after it, or none before it"},
		} {
			if strings.Contains(fmt.Sprint(syntax.Err), hint[0]) {
				return errors.New("bad JSON: " + hint[1])
			}
		}
		return fmt.Errorf("bad JSON: %w", syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		field := cmp.Or(strings.TrimPrefix(string(semantic.JSONPointer), "/"), "the record")
		if semantic.Err != nil {
			return fmt.Errorf("bad value for %s: %w", field, semantic.Err)
		}
		kinds := map[jsontext.Kind]string{'"': "a string", '0': "a number", '{': "an object", '[': "a list", 't': "true", 'f': "false"}
		return fmt.Errorf("bad value for %s: it cannot be %s", field, kinds[semantic.JSONKind])
	}
	return err
}

var errLongRecord = fmt.Errorf("the record is larger than the limit of %d MiB", MaxRecord>>20)

// lineCounter tells the lines of offsets in what is read through it.
type lineCounter struct {
	from   io.Reader
	read   int64
	mark   int64   // the last offset asked for
	passed int     // line ends before mark
	ahead  []int64 // line ends from mark on
}

func (c *lineCounter) Read(p []byte) (int, error) {
	if c.read-c.mark > MaxRecord {
		return 0, errLongRecord
	}
	n, err := c.from.Read(p[:min(len(p), 256<<10)])
	for at := 0; ; at++ {
		next := bytes.IndexByte(p[at:n], '\n')
		if next < 0 {
			break
		}
		at += next
		c.ahead = append(c.ahead, c.read+int64(at))
	}
	c.read += int64(n)
	return n, err
}

// advance returns the line of an offset, which is not before the last one.
func (c *lineCounter) advance(offset int64) int {
	for c.mark = offset; len(c.ahead) > 0 && c.ahead[0] < offset; c.ahead = c.ahead[1:] {
		c.passed++
	}
	return c.passed + 1
}

// Decode reads the members into a struct.
func Decode[T any](m rawjson.Object) (value T, err error) {
	if len(m) > 0 {
		err = Explain(json.Unmarshal(m, &value, rawjson.Lenient()))
	}
	return value, err
}
