package project

import (
	"iter"
	"maps"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
)

// Snapshot is a project at one moment. Neither it nor anything in it ever changes.
type Snapshot struct {
	// Targets are under review, and Sources are only learned from. Both are in the order of their numbers.
	Targets, Sources []*Document
	Labels           map[string]*Label
	// Edits counts the changes since the project was opened, new suggestions aside. Milestones
	// counts those of them that were more than single decisions.
	Edits, Milestones int
	// Removals counts the documents that were ever removed.
	Removals int

	replaced chan struct{}
}

// Label is a label with what describes it.
type Label struct {
	// Position rises in the order in which labels were added.
	Position   int      `json:"position"`
	Name       string   `json:"name,omitempty"`
	Definition string   `json:"definition,omitempty"`
	Synonyms   []string `json:"synonyms,omitempty"`
	Examples   []string `json:"examples,omitempty"`
}

// equal reports whether two labels, each of which may be nil, say the same.
func (l *Label) equal(other *Label) bool {
	if l == nil || other == nil {
		return l == other
	}
	return l.Name == other.Name && l.Definition == other.Definition && slices.Equal(l.Synonyms, other.Synonyms) && slices.Equal(l.Examples, other.Examples)
}

// Replaced is closed once there is a newer snapshot.
func (s *Snapshot) Replaced() <-chan struct{} { return s.replaced }

func (s *Snapshot) clone() *Snapshot {
	next := *s
	next.Targets, next.Sources, next.replaced = slices.Clone(s.Targets), slices.Clone(s.Sources), make(chan struct{})
	return &next
}

// slot returns where the snapshot holds a document, or nil.
func (s *Snapshot) slot(number int) **Document {
	for _, documents := range [][]*Document{s.Targets, s.Sources} {
		if i, ok := slices.BinarySearchFunc(documents, number, func(d *Document, n int) int { return d.Number - n }); ok {
			return &documents[i]
		}
	}
	return nil
}

// Document returns a document by its number.
func (s *Snapshot) Document(number int) (*Document, error) {
	if slot := s.slot(number); slot != nil {
		return *slot, nil
	}
	return nil, Errorf(ErrNotFound, "the project has no document %d: it may have been removed", number)
}

// update replaces a document, if it is there, by a changed copy. Only a snapshot that is not yet shown may call it.
func (s *Snapshot) update(number int, change func(d *Document)) {
	if slot := s.slot(number); slot != nil {
		d := **slot
		change(&d)
		d.refresh(s.Labels)
		*slot = &d
	}
}

// remove takes out a document. Only a snapshot that is not yet shown may call it.
func (s *Snapshot) remove(number int) {
	removed := func(d *Document) bool { return d.Number == number }
	s.Targets, s.Sources = slices.DeleteFunc(s.Targets, removed), slices.DeleteFunc(s.Sources, removed)
	s.Edits++
	s.Milestones++
	s.Removals++
}

func (s *Snapshot) all() []*Document { return slices.Concat(s.Targets, s.Sources) }

// LabelOrder returns the labels in the order in which they were added.
func (s *Snapshot) LabelOrder() []string {
	order := slices.Sorted(maps.Keys(s.Labels))
	slices.SortStableFunc(order, func(a, b string) int { return s.Labels[a].Position - s.Labels[b].Position })
	return order
}

// Table returns the labels that have more than an id, as a table of labels.
func (s *Snapshot) Table() (table []corpus.Label) {
	for _, id := range s.LabelOrder() {
		if l := s.Labels[id]; !l.equal(&Label{}) {
			table = append(table, corpus.Label{ID: id, Name: l.Name, Synonyms: l.Synonyms, Definition: l.Definition, Examples: l.Examples})
		}
	}
	return table
}

// Corpus returns the documents with their decisions and suggestions.
func Corpus(documents []*Document) corpus.Stream {
	return func(yield func(corpus.Document, error) bool) {
		for _, d := range documents {
			document := d.Document
			document.Spans, document.Labels, document.Rejected = slices.Clone(d.Spans), slices.Clone(d.Labels), slices.Clone(d.Rejected)
			if !yield(document, nil) {
				return
			}
		}
	}
}

// Export returns the documents under review as they are written out, with the project's table of labels.
func (s *Snapshot) Export() iter.Seq[corpus.Document] {
	return func(yield func(corpus.Document) bool) {
		codebook := s.Table()
		for document := range Corpus(s.Targets) {
			document.Origin.Codebook = codebook
			if !yield(document) {
				return
			}
		}
	}
}
