package rdf

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
)

// xmlParser follows the grammar of section 7 of RDF 1.1 XML Syntax, and keeps its first failure.
type xmlParser struct {
	builder
	pending []xmlComment // comments that no node has taken yet
	path    string
	ids     map[string]bool
	failure error
}

// inherited is what an element hands down to its children.
type inherited struct{ base, language string }

// tag is an element with its attributes sorted by their part in the grammar.
type tag struct {
	*xmltree.Node
	inherited
	syntax     map[string]string // rdf:about, rdf:ID and their like, by local name
	properties []xmltree.Attr
}

func parseXML(path string, r io.Reader, base string) (*Graph, error) {
	p := &xmlParser{builder: newBuilder(), path: path, ids: map[string]bool{}}
	decoder := files.NewXML(r, path)
	decoder.OnComment = func(text string) { p.pending = append(p.pending, xmlComment{text, decoder.Line()}) }
	root, err := readTree(decoder, path, p.Prefixes)
	if err != nil {
		return nil, err
	}
	p.Comments.Header = p.takeComments(root.Line)
	switch from := (inherited{base: base}); {
	case iriOf(root.Name) == NS+"RDF":
		p.nodes(p.open(root, from))
	case slices.ContainsFunc(root.Attrs, func(a xmltree.Attr) bool { return a.Name == xmltree.Name{Local: "ontologyIRI"} }):
		p.fail(root, "this is OWL/XML: save the ontology as RDF/XML or Turtle")
	default:
		p.node(root, from)
	}
	if p.failure != nil {
		return nil, p.failure
	}
	p.Comments.Footer = p.takeComments(decoder.Line())
	return &p.Graph, nil
}

func (p *xmlParser) fail(e *xmltree.Node, format string, args ...any) {
	if p.failure == nil {
		p.failure = files.Errorf(p.path, e.Line, format, args...)
	}
}

// reserved reports whether the syntax keeps a name for itself.
func reserved(n xmltree.Name) bool {
	local, ok := strings.CutPrefix(iriOf(n), NS)
	return ok && slices.Contains([]string{"RDF", "ID", "about", "parseType", "resource", "nodeID", "datatype",
		"li", "Description", "aboutEach", "aboutEachPrefix", "bagID"}, local)
}

func (p *xmlParser) open(e *xmltree.Node, from inherited) tag {
	t := tag{Node: e, inherited: from, syntax: map[string]string{}}
	for _, a := range e.Attrs {
		if a.Name.Space == "" && slices.Contains([]string{"ID", "about", "resource", "parseType", "type"}, a.Name.Local) {
			a.Name.Space = NS
		}
		switch {
		case iriOf(a.Name) == xmlNS+"base":
			t.base = p.resolve(t, a.Value)
			if len(t.base) > MaxIRI {
				p.fail(e, "%w", errLongIRI)
				t.base = from.base
			}
		case iriOf(a.Name) == xmlNS+"lang":
			t.language = strings.ReplaceAll(a.Value, "_", "-")
			if a.Value != "" && !IsLanguageTag(t.language) {
				p.fail(e, "%q is not a language tag", a.Value)
			}
		case strings.HasPrefix(strings.ToLower(a.Name.String()), "xml"):
		case reserved(a.Name):
			t.syntax[a.Name.Local] = a.Value
		default:
			t.properties = append(t.properties, a)
		}
	}
	return t
}

// allow fails if t has other syntax attributes than those named.
func (p *xmlParser) allow(t tag, allowed ...string) {
	for _, a := range t.Attrs {
		if _, ok := t.syntax[a.Name.Local]; ok && (a.Name.Space == NS || a.Name.Space == "") && !slices.Contains(allowed, a.Name.Local) {
			p.fail(t.Node, "%s is not allowed on this <%s>", a.Name, t.Name)
		}
	}
}

// resolve percent-encodes what no IRI may hold, since XML lets it through.
func (p *xmlParser) resolve(t tag, reference string) string {
	var clean strings.Builder
	for _, r := range strings.TrimSpace(reference) {
		if bannedInIRI(r) {
			fmt.Fprintf(&clean, "%%%02X", r)
		} else {
			clean.WriteRune(r)
		}
	}
	return resolve(t.base, clean.String())
}

// named returns the IRI of the name of an element or attribute.
func (p *xmlParser) named(e *xmltree.Node, n xmltree.Name) string {
	if n.Space == "" || !IsIRI(iriOf(n)) {
		p.fail(e, "%s is in no namespace that makes it an IRI", n)
	}
	return iriOf(n)
}

// identified returns the nodes that the syntax attributes of the given xmltree.Names stand for.
func (p *xmlParser) identified(t tag, names ...string) (nodes []Term) {
	for _, attribute := range names {
		value, ok := t.syntax[attribute]
		if !ok {
			continue
		}
		if (attribute == "ID" || attribute == "nodeID") && !isName(value) {
			p.fail(t.Node, "the rdf:%s %q is not an XML name", attribute, value)
		}
		switch attribute {
		case "nodeID":
			nodes = append(nodes, p.namedBlank(value))
		case "ID":
			id := p.resolve(t, "#"+value)
			if p.ids[id] {
				p.fail(t.Node, "the rdf:ID %q is used twice", value)
			}
			p.ids[id], nodes = true, append(nodes, iri(id))
		default:
			nodes = append(nodes, iri(p.resolve(t, value)))
		}
	}
	if len(nodes) > 1 {
		p.fail(t.Node, "<%s> may have only one of rdf:%s", t.Name, strings.Join(names, ", rdf:"))
	}
	return nodes
}

// described returns the node that t identifies, or a new one, with t's property attributes added.
func (p *xmlParser) described(t tag, names ...string) (node Term) {
	if nodes := p.identified(t, names...); len(nodes) > 0 {
		node = nodes[0]
	} else {
		node = p.blank()
	}
	p.Comments.attach(node, p.takeComments(t.Line))
	for _, a := range t.properties {
		if iriOf(a.Name) == NS+"type" {
			p.add(node, iriOf(a.Name), iri(p.resolve(t, a.Value)))
		} else {
			p.add(node, p.named(t.Node, a.Name), Term{Kind: Literal, Value: a.Value, Language: t.language})
		}
	}
	return node
}

// elements returns the children of t, between which only white space may stand.
func (p *xmlParser) elements(t tag) (children []*xmltree.Node) {
	for _, child := range t.Children {
		if !child.IsText() {
			children = append(children, child)
		} else if text := strings.TrimSpace(child.Text); text != "" {
			p.fail(child, "<%s> may not hold the text %.30q", t.Name, text)
		}
	}
	return children
}

func (p *xmlParser) nodes(t tag) (nodes []Term) {
	for _, child := range p.elements(t) {
		nodes = append(nodes, p.node(child, t.inherited))
	}
	return nodes
}

func (p *xmlParser) node(e *xmltree.Node, from inherited) Term {
	t := p.open(e, from)
	p.allow(t, "ID", "about", "nodeID")
	subject := p.described(t, "ID", "about", "nodeID")
	if iriOf(e.Name) != NS+"Description" {
		if reserved(e.Name) {
			p.fail(e, "<%s> cannot be a node", e.Name)
		}
		p.add(subject, NS+"type", iri(p.named(e, e.Name)))
	}
	p.properties(t, subject)
	return subject
}

func (p *xmlParser) properties(parent tag, subject Term) {
	items := 0
	for _, e := range p.elements(parent) {
		t, predicate := p.open(e, parent.inherited), p.named(e, e.Name)
		if predicate == NS+"li" {
			items++
			predicate = NS + "_" + strconv.Itoa(items)
		} else if reserved(e.Name) {
			p.fail(e, "<%s> cannot be a property", e.Name)
		}
		object := p.object(t)
		p.add(subject, predicate, object)
		for _, statement := range p.identified(t, "ID") {
			p.add(statement, NS+"type", iri(NS+"Statement"))
			p.add(statement, NS+"subject", subject)
			p.add(statement, NS+"predicate", iri(predicate))
			p.add(statement, NS+"object", object)
		}
	}
}

// object returns the value of a property element.
func (p *xmlParser) object(t tag) Term {
	parseType, typed := t.syntax["parseType"]
	nested := slices.ContainsFunc(t.Children, func(e *xmltree.Node) bool { return !e.IsText() })
	if (typed || nested) && len(t.properties) > 0 {
		p.fail(t.Node, "%s is not allowed on this <%s>", t.properties[0].Name, t.Name)
	}
	if typed {
		p.allow(t, "ID", "parseType")
		return p.parsed(t, parseType)
	}
	if nested {
		p.allow(t, "ID")
		nodes := p.nodes(t)
		if len(nodes) > 1 {
			p.fail(t.Node, "<%s> holds more than one node", t.Name)
		}
		return nodes[0]
	}
	_, hasResource := t.syntax["resource"]
	if _, hasNode := t.syntax["nodeID"]; hasResource || hasNode || len(t.properties) > 0 {
		p.allow(t, "ID", "resource", "nodeID")
		p.elements(t)
		return p.described(t, "resource", "nodeID")
	}
	p.allow(t, "ID", "datatype")
	if datatype, ok := t.syntax["datatype"]; ok {
		return Term{Kind: Literal, Value: t.Content(), Datatype: p.resolve(t, datatype)}
	}
	return Term{Kind: Literal, Value: t.Content(), Language: t.language}
}

// parsed returns the value of a property element that has an rdf:parseType.
func (p *xmlParser) parsed(t tag, parseType string) Term {
	switch parseType {
	case "Resource":
		node := p.blank()
		p.properties(t, node)
		return node
	case "Collection":
		return p.list(p.nodes(t))
	}
	var markup strings.Builder
	for _, child := range t.Children {
		canonical(child, &markup, scopes{})
	}
	return Term{Kind: Literal, Value: markup.String(), Datatype: NS + "XMLLiteral"}
}
