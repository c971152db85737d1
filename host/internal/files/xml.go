package files

import (
	"bufio"
	"encoding/xml"
	"errors"
	"io"
	"strings"

	"golang.org/x/text/transform"
)

const (
	// MaxXMLDepth is how deep elements may nest.
	MaxXMLDepth = 256
	// MaxXMLEntity is the most bytes that one declared entity may stand for.
	MaxXMLEntity = 1024
)

// XML reads the tokens of a document in the encoding that it declares. It
// expands the entities that the document declares, and never fetches one.
type XML struct {
	decoder *xml.Decoder
	path    string
	depth   int
}

// NewXML returns a decoder of r, which errors call path. Give it bytes from
// OpenBinary, since XML names its own encoding.
func NewXML(r io.Reader, path string) *XML {
	buffer := bufio.NewReaderSize(r, textBufferSize)
	mark, _ := buffer.Peek(3) // Token meets the error again
	marked := string(mark) == "\ufeff" || isUTF16(mark)
	if r = buffer; marked {
		r, _ = Input{Path: path}.Decode(buffer, path) // cannot fail: the encoding is known and the mark was read
	}
	decoder := xml.NewDecoder(r)
	decoder.Entity = map[string]string{}
	decoder.CharsetReader = func(name string, rest io.Reader) (io.Reader, error) {
		if marked || strings.EqualFold(name, "utf-16") { // UTF-16 could not have been read this far
			return rest, nil
		}
		declared, err := decoderFor(name)
		return transform.NewReader(rest, declared), err
	}
	return &XML{decoder: decoder, path: path}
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
	switch token := token.(type) {
	case xml.StartElement:
		if x.depth++; x.depth > MaxXMLDepth {
			err = Errorf(x.path, x.Line(), "elements nest deeper than the limit of %d", MaxXMLDepth)
		}
	case xml.EndElement:
		x.depth--
	case xml.Directive:
		err = x.declare(string(token))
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
	}
	return nil
}
