package labels

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/rdf"
	"github.com/postil/postil/host/internal/format/xmltree"
	"github.com/postil/postil/host/internal/platform/files"
)

// readOntology reads SKOS or OWL. Its content tells the syntax, since .owl stands for several.
func readOntology(in files.Input) ([]corpus.Label, error) {
	data, err := in.ReadBinary()
	if err != nil {
		return nil, err
	}
	syntax := rdf.Turtle // which includes N-Triples
	switch root := rootElement(data, in.Path); {
	case root == "Ontology":
		tree, err := xmltree.Parse(data, in.Path, xmltree.MaxElements)
		if err != nil {
			return nil, err
		}
		return concepts(owlTriples(tree)), nil
	case root != "", files.Ext(in.Path) == ".xml":
		syntax = rdf.XML
	case bytes.Contains(data, []byte("\nOntology(")), bytes.Contains(data, []byte("\nOntology:")):
		return nil, files.Errorf(in.Path, 0, "OWL's functional and Manchester syntaxes are not read: save it as RDF/XML, OWL/XML or Turtle")
	}
	graph, err := rdf.Read(in.Path, syntax, in.Encoding)
	if err != nil {
		return nil, err
	}
	return concepts(graph.Triples), nil
}

// rootElement returns the name of an XML document's root, or "" for other text. A Turtle
// file may start with what looks like a tag, but that declares no namespace.
func rootElement(data []byte, path string) string {
	decoder := files.NewXML(bytes.NewReader(data), path)
	for {
		token, err := decoder.Token()
		if err != nil {
			return ""
		}
		switch token := token.(type) {
		case xml.StartElement:
			if len(token.Attr) == 0 {
				return ""
			}
			return token.Name.Local
		case xml.CharData:
			if len(bytes.TrimSpace(token)) > 0 {
				return ""
			}
		}
	}
}

// owlTriples returns the declarations and the annotations of an ontology in OWL/XML.
func owlTriples(root *xmltree.Node) (triples []rdf.Triple) {
	prefixes := map[string]string{"rdfs": rdfs, "owl": owl}
	for _, prefix := range root.All("Prefix") {
		prefixes[prefix.Attr("name")] = prefix.Attr("IRI")
	}
	resolve := func(full, abbreviated string) rdf.Term {
		if prefix, name, ok := strings.Cut(abbreviated, ":"); ok {
			return rdf.Term{Value: prefixes[prefix] + name}
		}
		if !strings.Contains(full, ":") {
			full = cmp.Or(root.Attr("base"), root.Attr("ontologyIRI")) + full
		}
		return rdf.Term{Value: full}
	}
	entity := func(n *xmltree.Node) rdf.Term { return resolve(n.Attr("IRI"), n.Attr("abbreviatedIRI")) }
	for _, declaration := range root.All("Declaration") {
		for _, declared := range declaration.Children {
			if !declared.IsText() {
				triples = append(triples, rdf.Triple{Subject: entity(declared), Predicate: rdf.NS + "type", Object: rdf.Term{Value: owl + declared.Name.Local}})
			}
		}
	}
	for _, assertion := range root.All("AnnotationAssertion") {
		property, literal := assertion.First("AnnotationProperty"), assertion.First("Literal")
		if property != nil && literal != nil {
			triples = append(triples, rdf.Triple{
				Subject:   resolve(assertion.First("IRI").Content(), assertion.First("AbbreviatedIRI").Content()),
				Predicate: entity(property).Value,
				Object:    rdf.Term{Kind: rdf.Literal, Value: literal.Content(), Language: literal.Attr("lang")},
			})
		}
	}
	return triples
}
