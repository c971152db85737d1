// Package rdf reads RDF 1.1 graphs from Turtle, N-Triples and RDF/XML, and
// writes them as Turtle and N-Triples.
package rdf

import (
	"fmt"
	"strconv"
)

// MaxNesting is how deep blank nodes and collections may nest in Turtle.
const MaxNesting = 1000

// MaxIRI is the length in bytes of the longest base or namespace. Without it, a
// small file that uses a long prefix often would fill the memory.
const MaxIRI = 1024

var errLongIRI = fmt.Errorf("a base or namespace is longer than the limit of %d bytes", MaxIRI)

// Namespaces of the vocabularies that the syntaxes themselves use.
const (
	NS  = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	xsd = "http://www.w3.org/2001/XMLSchema#"
)

// Kind tells the three sorts of term apart.
type Kind uint8

// The kinds of term.
const (
	IRI Kind = iota
	Blank
	Literal
)

// Term is a node of a graph. Value is an IRI, a blank node's label or a literal's text.
// An IRI is relative only if its document sets no base. A literal has a Language, a Datatype or neither.
type Term struct {
	Kind     Kind
	Value    string
	Language string
	Datatype string
}

// Triple is one statement. Its predicate is an IRI.
type Triple struct {
	Subject   Term
	Predicate string
	Object    Term
}

// Graph is the statements of a document, in its order.
type Graph struct {
	Triples []Triple
	// Prefixes maps the document's prefixes to their namespaces.
	Prefixes map[string]string
	Comments Comments
}

func iri(value string) Term { return Term{Kind: IRI, Value: value} }

// builder collects a graph. It numbers blank nodes itself, so that those that a
// document names cannot clash with those that it leaves unnamed.
type builder struct {
	Graph
	named  map[string]Term
	blanks int
}

func newBuilder() builder {
	return builder{Graph: Graph{Prefixes: map[string]string{}}, named: map[string]Term{}}
}

func (b *builder) add(subject Term, predicate string, object Term) {
	b.Triples = append(b.Triples, Triple{subject, predicate, object})
}

func (b *builder) blank() Term {
	b.blanks++
	return Term{Kind: Blank, Value: "b" + strconv.Itoa(b.blanks)}
}

func (b *builder) namedBlank(label string) Term {
	node, ok := b.named[label]
	if !ok {
		node = b.blank()
		b.named[label] = node
	}
	return node
}

// list adds the cells of a collection and returns its head.
func (b *builder) list(items []Term) Term {
	cells := make([]Term, len(items), len(items)+1)
	for i := range items {
		cells[i] = b.blank()
	}
	cells = append(cells, iri(NS+"nil"))
	for i, item := range items {
		b.add(cells[i], NS+"first", item)
		b.add(cells[i], NS+"rest", cells[i+1])
	}
	return cells[0]
}
