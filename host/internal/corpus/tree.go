package corpus

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// node is an XML element, or character data if it has no name. Name space
// prefixes stay as they were written.
type node struct {
	name     xml.Name
	attrs    []xml.Attr
	children []*node
	text     string
	line     int
}

// MaxElements is the most elements in a project or a labelling config. An empty one
// takes 30 times its bytes in memory, so a limit on the size is not enough.
const MaxElements = 4_000_000

// parseTree returns the root of a document of at most limit elements, which errors call path.
func parseTree(data []byte, path string, limit int) (*node, error) {
	decoder, open, elements := files.NewXML(bytes.NewReader(data), path), []*node{{}}, 0
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return nil, files.Errorf(path, decoder.Line(), "bad XML: it is empty or cut short")
		} else if err != nil {
			return nil, err
		}
		parent := open[len(open)-1]
		switch token := token.(type) {
		case xml.StartElement:
			if elements++; elements > limit {
				return nil, files.Errorf(path, decoder.Line(), "holds more elements than the limit of %d", limit)
			}
			child := &node{name: token.Name, attrs: token.Attr, line: decoder.Line()}
			parent.children, open = append(parent.children, child), append(open, child)
		case xml.CharData:
			parent.children = append(parent.children, &node{text: string(token)})
		case xml.EndElement:
			if token.Name != parent.name {
				return nil, files.Errorf(path, decoder.Line(), "bad XML: </%s> does not close <%s>", token.Name.Local, parent.name.Local)
			}
			if open = open[:len(open)-1]; len(open) == 1 {
				return parent, nil
			}
		}
	}
}

// attr returns an attribute's value, whatever the case of its name, or "".
func (n *node) attr(name string) string {
	for _, attr := range n.attrs {
		if strings.EqualFold(attr.Name.Local, name) {
			return attr.Value
		}
	}
	return ""
}

// all returns the child elements of a name. n may be nil.
func (n *node) all(name string) (found []*node) {
	if n != nil {
		for _, child := range n.children {
			if child.name.Local == name {
				found = append(found, child)
			}
		}
	}
	return found
}

// first returns the first child element of a name, or nil. n may be nil.
func (n *node) first(name string) *node {
	if n != nil {
		if i := slices.IndexFunc(n.children, func(child *node) bool { return child.name.Local == name }); i >= 0 {
			return n.children[i]
		}
	}
	return nil
}

// content returns the element's own character data. n may be nil.
func (n *node) content() string {
	var content strings.Builder
	for _, child := range n.all("") {
		content.WriteString(child.text)
	}
	return content.String()
}

// walk yields n and all below it.
func (n *node) walk(yield func(*node) bool) { n.visit(yield) }

func (n *node) visit(yield func(*node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.children, func(child *node) bool { return !child.visit(yield) })
}

func (n *node) clone() *node {
	twin := *n
	twin.children = make([]*node, len(n.children))
	for i, child := range n.children {
		twin.children[i] = child.clone()
	}
	return &twin
}

// element makes an element in n's name space, from pairs of attribute name and value.
func (n *node) element(name string, pairs ...string) *node {
	child := &node{name: xml.Name{Space: n.name.Space, Local: name}}
	for pair := range slices.Chunk(pairs, 2) {
		child.attrs = append(child.attrs, xml.Attr{Name: xml.Name{Local: pair[0]}, Value: pair[1]})
	}
	return child
}

// insert adds children before the first element that has one of the later names, or at the end.
func (n *node) insert(later []string, children ...*node) {
	at := len(n.children)
	if len(later) > 0 {
		if i := slices.IndexFunc(n.children, func(c *node) bool { return slices.Contains(later, c.name.Local) }); i >= 0 {
			at = i
		}
	}
	n.children = slices.Insert(n.children, at, children...)
}

// need returns the first child element of a name, which it inserts if there is none.
func (n *node) need(name string, later ...string) *node {
	child := n.first(name)
	if child == nil {
		child = n.element(name)
		n.insert(later, child)
	}
	return child
}

func (n *node) remove(gone func(*node) bool) { n.children = slices.DeleteFunc(n.children, gone) }

func (n *node) write(to *bytes.Buffer) {
	if n.name.Local == "" {
		to.WriteString(strings.ReplaceAll(strings.ReplaceAll(escapeXML(n.text), "&#xA;", "\n"), "&#x9;", "\t"))
		return
	}
	to.WriteString("<" + qualified(n.name))
	for _, attr := range n.attrs {
		to.WriteString(" " + qualified(attr.Name) + `="` + escapeXML(attr.Value) + `"`)
	}
	if len(n.children) == 0 {
		to.WriteString("/>")
		return
	}
	to.WriteByte('>')
	for _, child := range n.children {
		child.write(to)
	}
	to.WriteString("</" + qualified(n.name) + ">")
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}
