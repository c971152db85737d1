// Package ontology finds the labels of an ontology or a label list, with their neighbours
// and the translations that they have, and writes it back with new translations.
package ontology

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/rdf"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/localise/bitext"
)

const (
	// MaxNeighbours is how many neighbours of a label count.
	MaxNeighbours = 24
	// adjacentLabels is how many labels on each side stand in as the neighbours of one that has no relations.
	adjacentLabels = 4
)

// Label is a text in the source language that names a concept.
type Label struct {
	Concept  rdf.Term
	Property string
	Text     string
	// Existing is the translation that the label has already, or "".
	Existing string
	// Ambiguous is set if its concept has several labels, so that Existing may translate another.
	Ambiguous  bool
	Neighbours []int // in Ontology.Labels

	position int // of its triple or row
}

// Options say how to read or write an ontology.
type Options struct {
	From, To string
	// Format is one of Formats, or empty to go by the file's extension.
	Format   string
	Encoding string
}

// Ontology is a graph or a label list.
type Ontology struct {
	Labels []Label

	from, to string
	graph    *rdf.Graph
	list     *list // nil for a graph
}

// Formats returns the names of the formats that can be read. All but rdfxml can be written.
func Formats() []string {
	return []string{string(rdf.Turtle), string(rdf.NTriples), string(rdf.XML), "csv", "tsv", "xlsx"}
}

func formatOf(path, format string) (string, error) {
	format = cmp.Or(format, map[string]string{
		".ttl": "turtle", ".n3": "turtle", ".nt": "ntriples", ".rdf": "rdfxml", ".rdfs": "rdfxml", ".owl": "rdfxml", ".xml": "rdfxml",
		".csv": "csv", ".tsv": "tsv", ".txt": "tsv", ".xlsx": "xlsx",
	}[files.Ext(path)])
	if !slices.Contains(Formats(), format) {
		return "", files.Errorf(path, 0, "cannot tell the format: end the name in .ttl, .nt, .rdf, .owl, .csv, .tsv or .xlsx, or name one of %v", Formats())
	}
	return format, nil
}

func isTable(format string) bool { return format == "csv" || format == "tsv" || format == "xlsx" }

// Read reads an ontology. One without a label in the source language is an error.
func Read(path string, options Options) (*Ontology, error) {
	format, err := formatOf(path, options.Format)
	if err != nil {
		return nil, err
	}
	o := &Ontology{from: options.From, to: options.To}
	if isTable(format) {
		err = o.readList(path, format, options.Encoding)
	} else {
		err = o.readGraph(path, rdf.Syntax(format), options.Encoding)
	}
	if err != nil {
		return nil, err
	}
	for i := range o.Labels {
		if len(o.Labels[i].Neighbours) > 0 {
			continue
		}
		for j := max(0, i-adjacentLabels); j <= min(len(o.Labels)-1, i+adjacentLabels); j++ {
			o.link(i, j)
		}
	}
	return o, nil
}

// Decisions returns a fingerprint of each translation that the ontology came with, in any
// language. It implements files.Decisions.
func (o *Ontology) Decisions() ([]files.Fingerprint, error) {
	var all []files.Fingerprint
	note := func(concept rdf.Term, language, text string) {
		if concept.Kind == rdf.Blank {
			concept.Value = "" // Its name changes from one reading to the next.
		}
		all = append(all, files.Fingerprint(0).With(concept.Value, strings.ToLower(language), text))
	}
	if o.list != nil {
		for _, label := range o.Labels {
			if label.Existing != "" {
				note(label.Concept, o.to, label.Existing)
			}
		}
		return all, nil
	}
	for _, t := range o.graph.Triples {
		if tag := t.Object.Language; tag != "" && (bitext.MatchesLanguage(tag, o.to) || bitext.Primary(tag) != bitext.Primary(o.from)) {
			note(t.Subject, tag, t.Object.Value)
		}
	}
	return all, nil
}

// link makes label j a neighbour of label i.
func (o *Ontology) link(i, j int) {
	if label := &o.Labels[i]; i != j && len(label.Neighbours) < MaxNeighbours && !slices.Contains(label.Neighbours, j) {
		label.Neighbours = append(label.Neighbours, j)
	}
}

// OutputFormat returns the format in which Write would write to path.
func OutputFormat(path, format string) (string, error) {
	if path == files.Standard {
		format = cmp.Or(format, string(rdf.Turtle))
	}
	format, err := formatOf(path, format)
	if format == string(rdf.XML) {
		return "", fmt.Errorf("%s: RDF/XML is not written: use Turtle (.ttl) or N-Triples (.nt)", path)
	}
	return format, err
}

// CheckOutput returns the error that Write would give for what was read, so that a job can fail before it starts.
func (o *Ontology) CheckOutput(path, format string) error {
	format, err := OutputFormat(path, format)
	if err == nil && format == string(rdf.NTriples) && o.graph != nil {
		return o.graph.CheckAbsolute()
	}
	return err
}

// Write writes all that was read, with a translation added for each label that has none.
// translations holds one for each label; those that are empty are left out.
func (o *Ontology) Write(ctx context.Context, path, format string, translations []string) error {
	format, err := OutputFormat(path, format)
	switch {
	case err != nil:
		return err
	case isTable(format):
		return o.writeList(ctx, path, format, translations)
	case format == string(rdf.Turtle):
		return files.Write(ctx, path, o.translated(translations).WriteTurtle)
	}
	return files.Write(ctx, path, o.translated(translations).WriteNTriples)
}
