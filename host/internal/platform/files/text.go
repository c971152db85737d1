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

// Decode returns the text of r as Open does. It comes from the input, or from an
// entry in it, and errors call it path.
func (in Input) Decode(r io.Reader, path string) (io.Reader, error) {
	encoding, named, err := Choose(in.Encoding, in.Path)
	if err != nil {
		return nil, err
	}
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
	case isUTF16(mark) || decoder != transform.Nop && named:
		return transform.NewReader(buffer, unicode.BOMOverride(decoder)), nil
	case decoder != transform.Nop:
		refusal := Errorf(path, 0, "this is UTF-8, which %s would garble: name the input that is not, as in --encoding FILE=%[1]s", encoding)
		return transform.NewReader(&notUTF8{from: buffer, refusal: refusal}, decoder), nil
	}
	return &validator{from: buffer, path: path, input: in.Path, line: 1}, nil
}

// notUTF8 passes bytes on, but fails at the first that is not ASCII if a whole
// buffer from there on is UTF-8. Text in another encoding next to never is.
type notUTF8 struct {
	from    *bufio.Reader
	refusal error // nil once the text has proved not to be UTF-8
}

func (g *notUTF8) Read(p []byte) (int, error) {
	if g.refusal == nil {
		return g.from.Read(p)
	}
	ahead, err := g.from.Peek(g.from.Size())
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	switch ascii := slices.IndexFunc(ahead, func(b byte) bool { return b >= utf8.RuneSelf }); {
	case len(ahead) == 0:
		return 0, io.EOF
	case ascii < 0:
		p = p[:min(len(p), len(ahead))]
	case ascii > 0:
		p = p[:min(len(p), ascii)]
	case utf8.Valid(ahead) || err == nil && utf8.Valid(ahead[:lastCharacter(ahead)]):
		return 0, g.refusal
	default:
		g.refusal = nil
	}
	return g.from.Read(p)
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

// ErrNotUTF8 is matched by the error for a text in another encoding that was not named.
var ErrNotUTF8 = errors.New("is not UTF-8")

// validator passes UTF-8 on, and fails at the first byte that is not.
type validator struct {
	from    *bufio.Reader
	path    string
	input   string // the path that --encoding takes
	line    int
	checked int // bytes to come of a character that has been checked
	err     error
}

func (v *validator) Read(p []byte) (int, error) {
	if v.err != nil {
		return 0, v.err
	}
	n, err := v.from.Read(p)
	good := min(v.checked, n)
	v.checked -= good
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
				"byte 0x%02X %w: name the file's encoding, as in --encoding %s=windows-1252", rest[0], ErrNotUTF8, v.input)
			return good, v.err
		}
		good += size
		v.checked = max(0, good-n)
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
