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

// Name is the name of an element or an attribute, with its prefix as it was written.
type Name struct {
	Prefix string
	Space  string // the namespace, which parsing leaves empty
	Local  string
}

func (n Name) String() string { return strings.TrimPrefix(n.Prefix+":"+n.Local, ":") }

// Attr is an attribute, which may be a namespace declaration.
type Attr struct {
	Name  Name
	Value string
}

// Node is an XML element, or character data if it has no name.
type Node struct {
	Name     Name
	Attrs    []Attr
	Children []*Node
	Text     string
	Line     int
}

// IsText reports whether n is character data.
func (n *Node) IsText() bool { return n.Name.Local == "" }

// MaxElements is the most elements in a project or a labelling config. An empty one
// takes 30 times its bytes in memory, so a limit on the size is not enough.
const MaxElements = 4_000_000

// Parse returns the root of a document of at most limit elements, which errors call path.
func Parse(data []byte, path string, limit int) (*Node, error) {
	decoder := files.NewXML(bytes.NewReader(data), path)
	root, err := Next(decoder, path, limit)
	if root == nil && err == nil {
		err = files.Errorf(path, decoder.Line(), "bad XML: it is empty or cut short")
	}
	return root, err
}

// Next reads the next element with all below it, or returns nil at the end of the input.
func Next(decoder *files.XML, path string, limit int) (*Node, error) {
	open, elements := []*Node{{}}, 0
	for {
		token, err := decoder.RawToken()
		parent := open[len(open)-1]
		switch {
		case errors.Is(err, io.EOF) && len(open) > 1:
			return nil, files.Errorf(path, parent.Line, "bad XML: <%s> is never closed", parent.Name)
		case errors.Is(err, io.EOF):
			return nil, nil
		case err != nil:
			return nil, err
		}
		switch token := token.(type) {
		case xml.StartElement:
			elements++
			if elements > limit {
				return nil, files.Errorf(path, decoder.Line(), "holds more elements than the limit of %d", limit)
			}
			child := &Node{Name: nameOf(token.Name), Attrs: make([]Attr, len(token.Attr)), Line: decoder.Line()}
			for i, attr := range token.Attr {
				child.Attrs[i] = Attr{nameOf(attr.Name), attr.Value}
			}
			parent.Children = append(parent.Children, child)
			open = append(open, child)
		case xml.CharData:
			parent.Children = append(parent.Children, &Node{Text: string(token), Line: decoder.Line()})
		case xml.EndElement:
			if nameOf(token.Name) != parent.Name {
				return nil, files.Errorf(path, decoder.Line(), "the end tag of %s does not match the open element", token.Name.Local)
			}
			open = open[:len(open)-1]
			if len(open) == 1 {
				return parent, nil
			}
		}
	}
}

func nameOf(raw xml.Name) Name { return Name{Prefix: raw.Space, Local: raw.Local} }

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

// Clone returns a copy whose children can be changed at any depth.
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
	child := &Node{Name: Name{Prefix: n.Name.Prefix, Local: name}}
	for pair := range slices.Chunk(pairs, 2) {
		child.Attrs = append(child.Attrs, Attr{Name: Name{Local: pair[0]}, Value: pair[1]})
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

// Remove deletes the children for which gone is true.
func (n *Node) Remove(gone func(*Node) bool) { n.Children = slices.DeleteFunc(n.Children, gone) }

// Write serialises n and all below it.
func (n *Node) Write(to *bytes.Buffer) {
	if n.IsText() {
		to.WriteString(strings.ReplaceAll(strings.ReplaceAll(Escape(n.Text), "&#xA;", "\n"), "&#x9;", "\t"))
		return
	}
	to.WriteString("<" + n.Name.String())
	for _, attr := range n.Attrs {
		to.WriteString(" " + attr.Name.String() + `="` + Escape(attr.Value) + `"`)
	}
	if len(n.Children) == 0 {
		to.WriteString("/>")
		return
	}
	to.WriteByte('>')
	for _, child := range n.Children {
		child.Write(to)
	}
	to.WriteString("</" + n.Name.String() + ">")
}

// Escape returns text as it is written in an attribute.
func Escape(s string) string {
	var escaped bytes.Buffer
	_ = xml.EscapeText(&escaped, []byte(s)) // a buffer does not fail
	return escaped.String()
}
