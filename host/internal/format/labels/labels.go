// Package labels reads sets of labels: tables, codebooks, and vocabularies in SKOS, OWL
// and OBO. It also reads the table that renames, merges and drops labels.
package labels

import (
	"cmp"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/files"
)

// vocabularyReader returns the reader for a file that is no table, or nil.
func vocabularyReader(path string) func(files.Input) ([]corpus.Label, error) {
	switch files.Ext(path) {
	case ".obo":
		return readOBO
	case ".ttl", ".nt", ".n3", ".rdf", ".rdfs", ".skos", ".owl", ".owx", ".ofn", ".omn", ".xml":
		return readOntology
	case ".qdc":
		return readQDC
	}
	return nil
}

// Read returns the labels of a file, in its order. The extension tells its format.
func Read(in files.Input) ([]corpus.Label, error) {
	read := vocabularyReader(in.Path)
	if read == nil {
		return readTable(in)
	}
	labels, err := read(in)
	if err == nil && len(labels) == 0 {
		err = files.Errorf(in.Path, 0, "holds no label: expected SKOS concepts, OWL classes, OBO terms or REFI-QDA codes")
	}
	return labels, err
}

// Recognise reports whether a file looks like a set of labels.
func Recognise(in files.Input) bool {
	switch files.Ext(in.Path) {
	case ".csv", ".tsv", ".xlsx":
		return isCodebook(in)
	case ".xml": // corpora end so too
		_, err := Read(in)
		return err == nil
	}
	return vocabularyReader(in.Path) != nil
}

// set collects labels in the order in which they first appear, and merges those with one id.
type set struct {
	labels   []corpus.Label
	position map[string]int
}

// add merges a label into the set. A second name becomes a synonym, and a second
// definition is appended to the first.
func (s *set) add(label corpus.Label) {
	at, ok := s.position[label.ID]
	if !ok {
		if s.position == nil {
			s.position = map[string]int{}
		}
		at = len(s.labels)
		s.position[label.ID] = at
		s.labels = append(s.labels, corpus.Label{ID: label.ID})
	}
	merged := &s.labels[at]
	merged.Name = cmp.Or(merged.Name, label.Name)
	merged.Synonyms = append(append(merged.Synonyms, label.Name), label.Synonyms...)
	merged.Examples = append(merged.Examples, label.Examples...)
	if !strings.Contains(merged.Definition, label.Definition) {
		merged.Definition = strings.TrimSpace(merged.Definition + "\n" + label.Definition)
	}
}

// list returns the labels, without empty or repeated synonyms and examples.
func (s *set) list() []corpus.Label {
	for i := range s.labels {
		label := &s.labels[i]
		label.Synonyms = distinct(label.Synonyms, label.Name)
		label.Examples = distinct(label.Examples, "")
	}
	return s.labels
}

func distinct(values []string, except string) []string {
	seen := map[string]bool{"": true, except: true}
	values = slices.DeleteFunc(values, func(value string) bool {
		repeated := seen[value]
		seen[value] = true
		return repeated
	})
	if len(values) == 0 {
		return nil
	}
	return values
}

// Merge joins lists of labels. Labels with one id become one.
func Merge(lists ...[]corpus.Label) []corpus.Label {
	var all set
	for _, label := range slices.Concat(lists...) {
		all.add(label)
	}
	return all.list()
}
