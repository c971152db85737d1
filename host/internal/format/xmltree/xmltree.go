// Package xmltree holds an XML document in memory, to be read, edited and written back.
package xmltree

import (
	"bytes"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

func Escape(s string) string {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(s)) // a buffer does not fail
	return escaped.String()
}

// Node is an XML element, or character data if it has no name. Name space
// prefixes stay as they were written.
type Node struct {
	Name     xml.Name
	Attrs    []xml.Attr
	Children []*Node
	Text     string
	Line     int
}

// MaxElements is the most elements in a project or a labelling config. An empty one
// takes 30 times its bytes in memory, so a limit on the size is not enough.
const MaxElements = 4_000_000

// Parse returns the root of a document of at most limit elements, which errors call path.
func Parse(data []byte, path string, limit int) (*Node, error) {
	decoder, open, elements := files.NewXML(bytes.NewReader(data), path), []*Node{{}}, 0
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
			elements++
			if elements > limit {
				return nil, files.Errorf(path, decoder.Line(), "holds more elements than the limit of %d", limit)
			}
			child := &Node{Name: token.Name, Attrs: token.Attr, Line: decoder.Line()}
			parent.Children, open = append(parent.Children, child), append(open, child)
		case xml.CharData:
			parent.Children = append(parent.Children, &Node{Text: string(token)})
		case xml.EndElement:
			if token.Name != parent.Name {
				return nil, files.Errorf(path, decoder.Line(), "bad XML: </%s> does not close <%s>", token.Name.Local, parent.Name.Local)
			}
			open = open[:len(open)-1]
			if len(open) == 1 {
				return parent, nil
			}
		}
	}
}

// Attr returns an attribute's value, whatever the case of its name, or "".
func (n *Node) Attr(name string) string {
	for _, attr := range n.Attrs {
		if strings.EqualFold(attr.Name.Local, name) {
			return attr.Value
		}
	}
	return ""
}

// All returns the child elements of a name. n may be nil.
func (n *Node) All(name string) (found []*Node) {
	if n != nil {
		for _, child := range n.Children {
			if child.Name.Local == name {
				found = append(found, child)
			}
		}
	}
	return found
}

// First returns the first child element of a name, or nil. n may be nil.
func (n *Node) First(name string) *Node {
	if n != nil {
		if i := slices.IndexFunc(n.Children, func(child *Node) bool { return child.Name.Local == name }); i >= 0 {
			return n.Children[i]
		}
	}
	return nil
}

// Content returns the element's own character data. n may be nil.
func (n *Node) Content() string {
	var content strings.Builder
	for _, child := range n.All("") {
		content.WriteString(child.Text)
	}
	return content.String()
}

// Walk yields n and all below it.
func (n *Node) Walk(yield func(*Node) bool) { n.visit(yield) }

func (n *Node) visit(yield func(*Node) bool) bool {
	return yield(n) && !slices.ContainsFunc(n.Children, func(child *Node) bool { return !child.visit(yield) })
}

func (n *Node) Clone() *Node {
	twin := *n
	twin.Children = make([]*Node, len(n.Children))
	for i, child := range n.Children {
		twin.Children[i] = child.Clone()
	}
	return &twin
}

// NewElement makes an element in n's name space, from pairs of attribute name and value.
func (n *Node) NewElement(name string, pairs ...string) *Node {
	child := &Node{Name: xml.Name{Space: n.Name.Space, Local: name}}
	for pair := range slices.Chunk(pairs, 2) {
		child.Attrs = append(child.Attrs, xml.Attr{Name: xml.Name{Local: pair[0]}, Value: pair[1]})
	}
	return child
}

// Insert adds children before the first element that has one of the later names, or at the end.
func (n *Node) Insert(later []string, children ...*Node) {
	at := len(n.Children)
	if len(later) > 0 {
		if i := slices.IndexFunc(n.Children, func(c *Node) bool { return slices.Contains(later, c.Name.Local) }); i >= 0 {
			at = i
		}
	}
	n.Children = slices.Insert(n.Children, at, children...)
}

// Ensure returns the first child element of a name, which it inserts if there is none.
func (n *Node) Ensure(name string, later ...string) *Node {
	child := n.First(name)
	if child == nil {
		child = n.NewElement(name)
		n.Insert(later, child)
	}
	return child
}

func (n *Node) Remove(gone func(*Node) bool) { n.Children = slices.DeleteFunc(n.Children, gone) }

func (n *Node) Write(to *bytes.Buffer) {
	if n.Name.Local == "" {
		to.WriteString(strings.ReplaceAll(strings.ReplaceAll(Escape(n.Text), "&#xA;", "\n"), "&#x9;", "\t"))
		return
	}
	to.WriteString("<" + qualified(n.Name))
	for _, attr := range n.Attrs {
		to.WriteString(" " + qualified(attr.Name) + `="` + Escape(attr.Value) + `"`)
	}
	if len(n.Children) == 0 {
		to.WriteString("/>")
		return
	}
	to.WriteByte('>')
	for _, child := range n.Children {
		child.Write(to)
	}
	to.WriteString("</" + qualified(n.Name) + ">")
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}
