package files

import (
	"bufio"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/transform"
)

const (
	// MaxXMLDepth is how deep elements may nest.
	MaxXMLDepth = 256
	// MaxXMLEntity is the most bytes that one declared entity may stand for.
	MaxXMLEntity = 1024
	// MaxXMLToken is the most bytes in one tag or run of text, with its entities expanded.
	MaxXMLToken = 128 << 20
	// MaxXMLGrowth is how many times longer entities may make a document, beyond a first MiB.
	MaxXMLGrowth = 32
)

// XML reads the tokens of a document in the encoding that it declares. It
// expands the entities that the document declares, and never fetches one.
type XML struct {
	// OnComment, unless it is nil, is given each comment that is read.
	OnComment func(text string)

	decoder *xml.Decoder
	path    string
	depth   int
	pending *tokenMeter
	text    int64 // bytes in all attributes and runs of text so far
}

// tokenMeter stops the decoder before one token fills the memory.
type tokenMeter struct {
	from   io.Reader
	entity int // bytes in the longest entity, which each & may stand for
	size   int // bytes that may have come of what was read since the last token
}

func (m *tokenMeter) Read(p []byte) (int, error) {
	if m.size > MaxXMLToken {
		return 0, fmt.Errorf("a tag or text is longer than the limit of %d MiB", MaxXMLToken>>20)
	}
	n, err := m.from.Read(p)
	m.size += n + m.entity*bytes.Count(p[:n], []byte{'&'})
	return n, err
}

// NewXML returns a decoder of r, which errors call path. Give it bytes from
// OpenBinary, since XML names its own encoding.
func NewXML(r io.Reader, path string) *XML {
	buffer := bufio.NewReaderSize(r, textBufferSize)
	mark, _ := buffer.Peek(3) // Token meets the error again
	marked := string(mark) == "\ufeff" || isUTF16(mark)
	r = buffer
	if marked {
		r, _ = Input{Path: path}.Decode(buffer, path) // cannot fail: the encoding is known and the mark was read
	}
	pending := &tokenMeter{from: r}
	decoder := xml.NewDecoder(pending)
	decoder.Entity = map[string]string{}
	decoder.CharsetReader = func(name string, rest io.Reader) (io.Reader, error) {
		if marked || strings.EqualFold(name, "utf-16") { // UTF-16 could not have been read this far
			return rest, nil
		}
		declared, err := decoderFor(name)
		return transform.NewReader(rest, declared), err
	}
	return &XML{decoder: decoder, path: path, pending: pending}
}

// Line returns the line on which the last token ended.
func (x *XML) Line() int {
	line, _ := x.decoder.InputPos()
	return line
}

// Token is xml.Decoder.Token within the limits. Errors other than io.EOF name file and line.
func (x *XML) Token() (xml.Token, error) { return x.check(x.decoder.Token()) }

// RawToken is Token with name space prefixes left as they are, and without the
// check that tags match.
func (x *XML) RawToken() (xml.Token, error) { return x.check(x.decoder.RawToken()) }

func (x *XML) check(token xml.Token, err error) (xml.Token, error) {
	if syntax, ok := errors.AsType[*xml.SyntaxError](err); ok {
		return nil, Errorf(x.path, syntax.Line, "bad XML: %s", syntax.Msg)
	} else if errors.Is(err, io.EOF) {
		return nil, io.EOF
	}
	x.pending.size = 0
	switch token := token.(type) {
	case xml.CharData:
		x.text += int64(len(token))
	case xml.StartElement:
		for _, attribute := range token.Attr {
			x.text += int64(len(attribute.Value))
		}
		x.depth++
		if x.depth > MaxXMLDepth {
			err = Errorf(x.path, x.Line(), "elements nest deeper than the limit of %d", MaxXMLDepth)
		}
	case xml.EndElement:
		x.depth--
	case xml.Comment:
		if x.OnComment != nil {
			x.OnComment(string(token))
		}
	case xml.Directive:
		err = x.declare(string(token))
	}
	if err == nil && x.text > 1<<20+MaxXMLGrowth*x.decoder.InputOffset() {
		err = fmt.Errorf("entities make the document longer than the limit of %d times its size", MaxXMLGrowth)
	}
	if err != nil {
		return nil, At(x.path, x.Line(), err)
	}
	return token, nil
}

// declare learns each <!ENTITY name "value"> of a DOCTYPE.
func (x *XML) declare(doctype string) error {
	for _, declaration := range strings.Split(doctype, "<!ENTITY")[1:] {
		quote := strings.IndexAny(declaration, `"'`)
		if quote < 0 {
			continue
		}
		name := strings.Fields(declaration[:quote])
		if len(name) != 1 { // a parameter entity, or an external one
			continue
		}
		literal, _, _ := strings.Cut(declaration[quote+1:], declaration[quote:quote+1])
		value := literal
		if len(literal) <= MaxXMLEntity {
			inner := xml.NewDecoder(strings.NewReader("<a>" + literal + "</a>"))
			inner.Entity = x.decoder.Entity
			if err := inner.Decode(&value); err != nil {
				return Errorf(x.path, x.Line(), "bad XML in the entity %s: %w", name[0], err)
			}
		}
		if len(value) > MaxXMLEntity {
			return Errorf(x.path, x.Line(), "the entity %s is longer than the limit of %d bytes", name[0], MaxXMLEntity)
		}
		x.decoder.Entity[name[0]] = value
		x.pending.entity = max(x.pending.entity, len(value))
	}
	return nil
}
