package rdf

import (
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// xmlParser follows the grammar of section 7 of RDF 1.1 XML Syntax, and keeps its first failure.
type xmlParser struct {
	builder
	path    string
	ids     map[string]bool
	failure error
}

// inherited is what an element hands down to its children.
type inherited struct{ base, language string }

// tag is an element with its attributes sorted by their part in the grammar.
type tag struct {
	*element
	inherited
	syntax     map[string]string // rdf:about, rdf:ID and their like, by local name
	properties []attribute
}

func parseXML(path string, r io.Reader, base string) (*Graph, error) {
	p := &xmlParser{builder: newBuilder(), path: path, ids: map[string]bool{}}
	root, err := readTree(r, path, p.Prefixes)
	if err != nil {
		return nil, err
	}
	switch from := (inherited{base: base}); {
	case root.iri() == NS+"RDF":
		p.nodes(p.open(root, from))
	case slices.ContainsFunc(root.attributes, func(a attribute) bool { return a.name == name{local: "ontologyIRI"} }):
		p.fail(root, "this is OWL/XML: save the ontology as RDF/XML or Turtle")
	default:
		p.node(root, from)
	}
	if p.failure != nil {
		return nil, p.failure
	}
	return &p.Graph, nil
}

func (p *xmlParser) fail(e *element, format string, args ...any) {
	if p.failure == nil {
		p.failure = files.Errorf(p.path, e.line, format, args...)
	}
}

// reserved reports whether the syntax keeps a name for itself.
func reserved(n name) bool {
	local, ok := strings.CutPrefix(n.iri(), NS)
	return ok && slices.Contains([]string{"RDF", "ID", "about", "parseType", "resource", "nodeID", "datatype",
		"li", "Description", "aboutEach", "aboutEachPrefix", "bagID"}, local)
}

func (p *xmlParser) open(e *element, from inherited) tag {
	t := tag{element: e, inherited: from, syntax: map[string]string{}}
	for _, a := range e.attributes {
		if a.space == "" && slices.Contains([]string{"ID", "about", "resource", "parseType", "type"}, a.local) {
			a.space = NS
		}
		switch {
		case a.iri() == xmlNS+"base":
			if t.base = p.resolve(t, a.value); len(t.base) > MaxIRI {
				p.fail(e, "%w", errLongIRI)
				t.base = from.base
			}
		case a.iri() == xmlNS+"lang":
			if t.language = strings.ReplaceAll(a.value, "_", "-"); a.value != "" && !IsLanguageTag(t.language) {
				p.fail(e, "%q is not a language tag", a.value)
			}
		case strings.HasPrefix(strings.ToLower(a.String()), "xml"):
		case reserved(a.name):
			t.syntax[a.local] = a.value
		default:
			t.properties = append(t.properties, a)
		}
	}
	return t
}

// allow fails if t has other syntax attributes than those named.
func (p *xmlParser) allow(t tag, allowed ...string) {
	for _, a := range t.attributes {
		if _, ok := t.syntax[a.local]; ok && (a.space == NS || a.space == "") && !slices.Contains(allowed, a.local) {
			p.fail(t.element, "%s is not allowed on this <%s>", a.name, t.name)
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
func (p *xmlParser) named(e *element, n name) string {
	if n.space == "" || !IsIRI(n.iri()) {
		p.fail(e, "%s is in no namespace that makes it an IRI", n)
	}
	return n.iri()
}

// identified returns the nodes that the syntax attributes of the given names stand for.
func (p *xmlParser) identified(t tag, names ...string) (nodes []Term) {
	for _, attribute := range names {
		value, ok := t.syntax[attribute]
		if !ok {
			continue
		}
		if (attribute == "ID" || attribute == "nodeID") && !isName(value) {
			p.fail(t.element, "the rdf:%s %q is not an XML name", attribute, value)
		}
		switch attribute {
		case "nodeID":
			nodes = append(nodes, p.namedBlank(value))
		case "ID":
			id := p.resolve(t, "#"+value)
			if p.ids[id] {
				p.fail(t.element, "the rdf:ID %q is used twice", value)
			}
			p.ids[id], nodes = true, append(nodes, iri(id))
		default:
			nodes = append(nodes, iri(p.resolve(t, value)))
		}
	}
	if len(nodes) > 1 {
		p.fail(t.element, "<%s> may have only one of rdf:%s", t.name, strings.Join(names, ", rdf:"))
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
	for _, a := range t.properties {
		if a.iri() == NS+"type" {
			p.add(node, a.iri(), iri(p.resolve(t, a.value)))
		} else {
			p.add(node, p.named(t.element, a.name), Term{Kind: Literal, Value: a.value, Language: t.language})
		}
	}
	return node
}

// elements returns the children of t, between which only white space may stand.
func (p *xmlParser) elements(t tag) (children []*element) {
	for _, child := range t.children {
		if !child.isText() {
			children = append(children, child)
		} else if text := strings.TrimSpace(child.text); text != "" {
			p.fail(child, "<%s> may not hold the text %.30q", t.name, text)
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

func (p *xmlParser) node(e *element, from inherited) Term {
	t := p.open(e, from)
	p.allow(t, "ID", "about", "nodeID")
	subject := p.described(t, "ID", "about", "nodeID")
	if e.iri() != NS+"Description" {
		if reserved(e.name) {
			p.fail(e, "<%s> cannot be a node", e.name)
		}
		p.add(subject, NS+"type", iri(p.named(e, e.name)))
	}
	p.properties(t, subject)
	return subject
}

func (p *xmlParser) properties(parent tag, subject Term) {
	items := 0
	for _, e := range p.elements(parent) {
		t, predicate := p.open(e, parent.inherited), p.named(e, e.name)
		if predicate == NS+"li" {
			items++
			predicate = NS + "_" + strconv.Itoa(items)
		} else if reserved(e.name) {
			p.fail(e, "<%s> cannot be a property", e.name)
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
	nested := slices.ContainsFunc(t.children, func(e *element) bool { return !e.isText() })
	if (typed || nested) && len(t.properties) > 0 {
		p.fail(t.element, "%s is not allowed on this <%s>", t.properties[0].name, t.name)
	}
	if typed {
		p.allow(t, "ID", "parseType")
		return p.parsed(t, parseType)
	}
	if nested {
		p.allow(t, "ID")
		nodes := p.nodes(t)
		if len(nodes) > 1 {
			p.fail(t.element, "<%s> holds more than one node", t.name)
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
	var text strings.Builder
	for _, child := range t.children {
		text.WriteString(child.text)
	}
	if datatype, ok := t.syntax["datatype"]; ok {
		return Term{Kind: Literal, Value: text.String(), Datatype: p.resolve(t, datatype)}
	}
	return Term{Kind: Literal, Value: text.String(), Language: t.language}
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
	for _, child := range t.children {
		child.canonical(&markup, scopes{})
	}
	return Term{Kind: Literal, Value: markup.String(), Datatype: NS + "XMLLiteral"}
}
