package rdf

import (
	"bytes"

	"github.com/postil/postil/host/internal/platform/files"
)

// Syntax is a way to write a graph.
type Syntax string

// The syntaxes that Read knows.
const (
	Turtle   Syntax = "turtle"
	NTriples Syntax = "ntriples"
	XML      Syntax = "rdfxml"
)

// Read returns the graph in a file. Where the file sets no base, relative IRIs
// stay so: its own address would put the reader's folder into the graph.
// RDF/XML names its encoding itself.
func Read(path string, syntax Syntax, encoding string) (*Graph, error) {
	input := files.Input{Path: path, Encoding: encoding}
	read := input.ReadFile
	if syntax == XML {
		read = input.ReadBinary
	}
	data, err := read()
	if err != nil {
		return nil, err
	}
	return parse(path, data, syntax, "")
}

func parse(path string, data []byte, syntax Syntax, base string) (*Graph, error) {
	switch syntax {
	case XML:
		return parseXML(path, bytes.NewReader(data), base)
	case NTriples:
		return parseNTriples(path, string(data))
	}
	return parseTurtle(path, string(data), base)
}
