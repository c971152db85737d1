package rdf

import (
	"bytes"
	"net/url"
	"path/filepath"
	"strings"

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
// are resolved against its own address. RDF/XML names its encoding itself.
func Read(path string, syntax Syntax, encoding string) (*Graph, error) {
	absolute, err := filepath.Abs(files.Uncompressed(path))
	if err != nil {
		return nil, err
	}
	base := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(absolute), "/")}
	input := files.Input{Path: path, Encoding: encoding}
	read := input.ReadFile
	if syntax == XML {
		read = input.ReadBinary
	}
	data, err := read()
	if err != nil {
		return nil, err
	}
	return parse(path, data, syntax, base.String())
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
