package files

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"unicode/utf8"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const textBufferSize = 64 << 10

// Decode returns the text of r, which errors call path, as Input.Open does.
func Decode(r io.Reader, path, encoding string) (io.Reader, error) {
	decoder, err := decoderFor(encoding)
	if err != nil {
		return nil, err
	}
	buffer := bufio.NewReader(r)
	mark, err := buffer.Peek(3)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, At(path, 0, err)
	}
	switch {
	case string(mark) == "\ufeff":
		_, _ = buffer.Discard(len(mark)) // cannot fail after Peek
	case decoder != transform.Nop || isUTF16(mark):
		return transform.NewReader(buffer, unicode.BOMOverride(decoder)), nil
	}
	return &validator{from: buffer, path: path, line: 1}, nil
}

func isUTF16(start []byte) bool {
	return bytes.HasPrefix(start, []byte{0xff, 0xfe}) || bytes.HasPrefix(start, []byte{0xfe, 0xff})
}

// decoderFor returns transform.Nop for UTF-8, whose decoder would hide bad bytes.
func decoderFor(name string) (transform.Transformer, error) {
	if name == "" {
		return transform.Nop, nil
	}
	encoding, err := htmlindex.Get(name)
	switch {
	case err != nil:
		return nil, Errorf("", 0, "unknown encoding %q: use a name such as utf-8, utf-16le, windows-1252, macintosh or shift_jis", name)
	case encoding == unicode.UTF8:
		return transform.Nop, nil
	}
	return encoding.NewDecoder(), nil
}

// validator passes UTF-8 on, and fails at the first byte that is not.
type validator struct {
	from *bufio.Reader
	path string
	line int
	owed int // bytes to come of a character that has been checked
	err  error
}

func (v *validator) Read(p []byte) (int, error) {
	if v.err != nil {
		return 0, v.err
	}
	n, err := v.from.Read(p)
	good := min(v.owed, n)
	v.owed -= good
	if whole := lastCharacter(p[good:n]) + good; utf8.Valid(p[good:whole]) {
		good = whole
	}
	for good < n {
		rest := p[good:n]
		for more := 1; !utf8.FullRune(rest) && more < utf8.UTFMax; more++ {
			ahead, _ := v.from.Peek(more) // a character that stays short is reported below
			rest = slices.Concat(p[good:n], ahead)
		}
		character, size := utf8.DecodeRune(rest)
		if character == utf8.RuneError && size == 1 {
			v.err = Errorf(v.path, v.line+bytes.Count(p[:good], []byte{'\n'}),
				"byte 0x%02X is not UTF-8: name the file's encoding, as in --encoding windows-1252", rest[0])
			return good, v.err
		}
		good += size
		v.owed = max(0, good-n)
	}
	v.line += bytes.Count(p[:n], []byte{'\n'})
	return n, err
}

// lastCharacter returns where the last character of text, whole or not, starts.
func lastCharacter(text []byte) int {
	i := max(0, len(text)-1)
	for i > 0 && !utf8.RuneStart(text[i]) {
		i--
	}
	return i
}
