package rdf

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

const xmlNS = "http://www.w3.org/XML/1998/namespace"

// name is an XML name, with the prefix that an XML literal must keep.
type name struct{ prefix, space, local string }

func (n name) iri() string { return n.space + n.local }

func (n name) String() string { return strings.TrimPrefix(n.prefix+":"+n.local, ":") }

type attribute struct {
	name
	value string
}

// element is an XML element or, if it has no name, a run of text.
type element struct {
	name
	attributes []attribute // without namespace declarations
	children   []*element
	text       string
	line       int
	declared   []string // the prefixes that it declares
}

func (e *element) isText() bool { return e.local == "" }

// scopes holds the namespaces of each prefix, the innermost last.
type scopes map[string][]string

func (s scopes) current(prefix string) (space string, ok bool) {
	if stack := s[prefix]; len(stack) > 0 {
		return stack[len(stack)-1], true
	}
	return "", false
}

func (s scopes) leave(prefixes []string) {
	for _, prefix := range prefixes {
		s[prefix] = s[prefix][:len(s[prefix])-1]
	}
}

// readTree returns a document's root, and adds the prefixes that it declares to prefixes.
func readTree(r io.Reader, path string, prefixes map[string]string) (*element, error) {
	decoder, spaces := files.NewXML(r, path), scopes{"xml": {xmlNS}}
	open := []*element{{}}
	for {
		token, err := decoder.RawToken()
		parent := open[len(open)-1]
		switch {
		case errors.Is(err, io.EOF) && len(open) > 1:
			return nil, files.Errorf(path, parent.line, "<%s> is never closed", parent.name)
		case errors.Is(err, io.EOF) && len(parent.children) != 1:
			return nil, files.Errorf(path, decoder.Line(), "an XML document has one root element, and this has %d", len(parent.children))
		case errors.Is(err, io.EOF):
			return parent.children[0], nil
		case err != nil:
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			child, err := spaces.enter(token, prefixes)
			if err != nil {
				return nil, files.At(path, decoder.Line(), err)
			}
			child.line = decoder.Line()
			parent.children, open = append(parent.children, child), append(open, child)
		case xml.EndElement:
			if len(open) == 1 || token.Name.Space != parent.prefix || token.Name.Local != parent.local {
				return nil, files.Errorf(path, decoder.Line(), "the end tag of %s does not match the open element", token.Name.Local)
			}
			spaces.leave(parent.declared)
			open = open[:len(open)-1]
		case xml.CharData:
			if len(open) > 1 {
				parent.children = append(parent.children, &element{text: string(token), line: decoder.Line()})
			}
		}
	}
}

// enter takes in the declarations of a start tag and resolves its names.
func (s scopes) enter(tag xml.StartElement, prefixes map[string]string) (*element, error) {
	e := &element{name: name{prefix: tag.Name.Space, local: tag.Name.Local}}
	for _, a := range tag.Attr {
		prefix := a.Name.Local
		if a.Name == (xml.Name{Local: "xmlns"}) {
			prefix = ""
		} else if a.Name.Space != "xmlns" {
			e.attributes = append(e.attributes, attribute{name{prefix: a.Name.Space, local: a.Name.Local}, a.Value})
			continue
		}
		if len(a.Value) > MaxIRI {
			return nil, errLongIRI
		}
		s[prefix], e.declared, prefixes[prefix] = append(s[prefix], a.Value), append(e.declared, prefix), a.Value
	}
	for _, n := range e.names() {
		var ok bool
		if n.space, ok = s.current(n.prefix); !ok && n.prefix != "" {
			return nil, errors.New("the prefix of " + n.String() + " is not declared")
		}
	}
	return e, nil
}

// names returns the names in e's start tag that can be in a namespace.
func (e *element) names() []*name {
	names := []*name{&e.name}
	for i := range e.attributes {
		if a := &e.attributes[i]; a.prefix != "" {
			names = append(names, &a.name)
		}
	}
	return names
}

// canonical writes XML as an XML literal holds it, in exclusive canonical form
// without comments. written holds the declarations of its ancestors in the literal.
func (e *element) canonical(out *strings.Builder, written scopes) {
	if e.isText() {
		escape(out, e.text, "&<>\r")
		return
	}
	var declared []string
	for _, n := range e.names() {
		if space, _ := written.current(n.prefix); space != n.space && n.prefix != "xml" {
			written[n.prefix], declared = append(written[n.prefix], n.space), append(declared, n.prefix)
		}
	}
	slices.Sort(declared)
	pair := func(key, value string) {
		out.WriteString(" " + key + `="`)
		escape(out, value, "&<\"\t\n\r")
		out.WriteByte('"')
	}
	out.WriteString("<" + e.String())
	for _, prefix := range declared {
		space, _ := written.current(prefix)
		pair(strings.TrimSuffix("xmlns:"+prefix, ":"), space)
	}
	slices.SortFunc(e.attributes, func(a, b attribute) int {
		return cmp.Or(cmp.Compare(a.space, b.space), cmp.Compare(a.local, b.local))
	})
	for _, a := range e.attributes {
		pair(a.String(), a.value)
	}
	out.WriteByte('>')
	for _, child := range e.children {
		child.canonical(out, written)
	}
	out.WriteString("</" + e.String() + ">")
	written.leave(declared)
}

// escape writes text, with references in the place of the special characters.
func escape(out *strings.Builder, text, special string) {
	references := [...]string{'&': "&amp;", '<': "&lt;", '>': "&gt;", '"': "&quot;", '\t': "&#x9;", '\n': "&#xA;", '\r': "&#xD;"}
	for _, r := range text {
		if strings.ContainsRune(special, r) {
			out.WriteString(references[r])
		} else {
			out.WriteRune(r)
		}
	}
}
