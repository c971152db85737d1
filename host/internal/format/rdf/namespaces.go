package rdf

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
)

const xmlNS = "http://www.w3.org/XML/1998/namespace"

// iriOf returns the IRI that a name stands for, once its namespace is resolved.
func iriOf(n xmltree.Name) string { return n.Space + n.Local }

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
func readTree(decoder *files.XML, path string, prefixes map[string]string) (*xmltree.Node, error) {
	var roots []*xmltree.Node
	for {
		root, err := xmltree.Next(decoder, path, math.MaxInt)
		switch {
		case err != nil:
			return nil, err
		case root != nil:
			roots = append(roots, root)
		case len(roots) != 1:
			return nil, files.Errorf(path, decoder.Line(), "an XML document has one root element, and this has %d", len(roots))
		default:
			return roots[0], scopes{"xml": {xmlNS}}.resolve(roots[0], path, prefixes)
		}
	}
}

// resolve sets the namespace of each name in e and below it, and removes the declarations.
func (s scopes) resolve(e *xmltree.Node, path string, prefixes map[string]string) error {
	var declared []string
	attrs := e.Attrs[:0]
	for _, a := range e.Attrs {
		prefix := a.Name.Local
		if a.Name == (xmltree.Name{Local: "xmlns"}) {
			prefix = ""
		} else if a.Name.Prefix != "xmlns" {
			attrs = append(attrs, a)
			continue
		}
		if len(a.Value) > MaxIRI {
			return files.At(path, e.Line, errLongIRI)
		}
		s[prefix], declared, prefixes[prefix] = append(s[prefix], a.Value), append(declared, prefix), a.Value
	}
	defer s.leave(declared)
	e.Attrs = attrs
	for _, n := range namesIn(e) {
		space, ok := s.current(n.Prefix)
		if !ok && n.Prefix != "" {
			return files.Errorf(path, e.Line, "the prefix of %s is not declared", n)
		}
		n.Space = space
	}
	for _, child := range e.Children {
		if !child.IsText() {
			if err := s.resolve(child, path, prefixes); err != nil {
				return err
			}
		}
	}
	return nil
}

// namesIn returns the names in e's start tag that can be in a namespace.
func namesIn(e *xmltree.Node) []*xmltree.Name {
	names := []*xmltree.Name{&e.Name}
	for i := range e.Attrs {
		if a := &e.Attrs[i]; a.Name.Prefix != "" {
			names = append(names, &a.Name)
		}
	}
	return names
}

// canonical writes XML as an XML literal holds it, in exclusive canonical form
// without comments. written holds the declarations of its ancestors in the literal.
func canonical(e *xmltree.Node, out *strings.Builder, written scopes) {
	if e.IsText() {
		escape(out, e.Text, "&<>\r")
		return
	}
	var declared []string
	for _, n := range namesIn(e) {
		if space, _ := written.current(n.Prefix); space != n.Space && n.Prefix != "xml" {
			written[n.Prefix], declared = append(written[n.Prefix], n.Space), append(declared, n.Prefix)
		}
	}
	slices.Sort(declared)
	pair := func(key, value string) {
		out.WriteString(" " + key + `="`)
		escape(out, value, "&<\"\t\n\r")
		out.WriteByte('"')
	}
	out.WriteString("<" + e.Name.String())
	for _, prefix := range declared {
		space, _ := written.current(prefix)
		pair(strings.TrimSuffix("xmlns:"+prefix, ":"), space)
	}
	slices.SortFunc(e.Attrs, func(a, b xmltree.Attr) int {
		return cmp.Or(cmp.Compare(a.Name.Space, b.Name.Space), cmp.Compare(a.Name.Local, b.Name.Local))
	})
	for _, a := range e.Attrs {
		pair(a.Name.String(), a.Value)
	}
	out.WriteByte('>')
	for _, child := range e.Children {
		canonical(child, out, written)
	}
	out.WriteString("</" + e.Name.String() + ">")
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
