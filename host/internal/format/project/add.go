package project

import (
	"slices"
	"strconv"

	"github.com/postil/postil/host/internal/corpus"
)

const (
	// MaxDocuments is the most documents in a project, its sources included.
	MaxDocuments = 1_000_000
	// MaxText is the most bytes in all of their texts, which an open project holds in memory.
	MaxText = 1 << 30
)

// Size counts documents against a project's limits.
type Size struct{ documents, bytes int }

// Add counts a document, and fails once there is more than a project can hold.
func (s *Size) Add(text string) error {
	s.documents++
	s.bytes += len(text)
	if s.documents > MaxDocuments || s.bytes > MaxText {
		return Errorf(ErrInvalid, "the project would pass its limit of %d documents or %d MiB of text", MaxDocuments, MaxText>>20)
	}
	return nil
}

// Additions are documents and labels for a project.
type Additions struct {
	Targets, Sources []corpus.Document
	Labels           []corpus.Label
}

// Added counts the documents that were added, those that were there already, and the new labels.
type Added struct {
	Documents int `json:"added"`
	Skipped   int `json:"skipped"`
	Labels    int `json:"labels"`
}

// Add stores all of the additions or none. A document is skipped if the project has its text
// under its id, so that the same files can be given again. If only its id is taken, it gets another.
func (p *Project) Add(more Additions) (added Added, err error) {
	p.writing.Lock()
	defer p.writing.Unlock()
	e := newEdit(p.Snapshot())
	for _, row := range more.Labels {
		e.describe(row.ID, Label{Name: row.Name, Definition: row.Definition, Synonyms: row.Synonyms, Examples: row.Examples})
	}
	documents := slices.Concat(e.admit(more.Sources, true), e.admit(more.Targets, false))
	added = Added{Documents: len(documents), Skipped: len(more.Sources) + len(more.Targets) - len(documents)}
	for id := range e.labels {
		if e.base.Labels[id] == nil {
			added.Labels++
		}
	}
	if len(documents)+e.count() == 0 {
		return added, nil
	}
	err = p.transact(func(t *transaction) {
		e.insert(t, documents)
		e.write(t)
	})
	if err == nil {
		p.show(func(next *Snapshot) { e.applyWith(next, documents) })
	}
	return added, err
}

// admit returns the documents that the project lacks, and adds their labels.
func (e *Edit) admit(read []corpus.Document, source bool) (documents []*Document) {
	present := e.base.Targets
	if source {
		present = e.base.Sources
	}
	texts := make(map[string]string, len(present))
	for _, d := range present {
		texts[d.ID] = d.Text
	}
	for _, document := range read {
		id := document.ID
		text, taken := texts[id]
		for n := 2; taken && text != document.Text; n++ {
			id = document.ID + "-" + strconv.Itoa(n)
			text, taken = texts[id]
		}
		if taken {
			continue
		}
		texts[id] = document.Text
		document.ID, document.Origin.NumericID = id, document.Origin.NumericID && id == document.ID
		documents = append(documents, newDocument(document, source, e.now))
		for annotation := range document.Annotations {
			e.ensureLabel(annotation.Label)
		}
		for _, rejection := range document.Rejected {
			e.ensureLabel(rejection.Label)
		}
	}
	return documents
}

// insert stores new documents, and gives them their numbers.
func (e *Edit) insert(t *transaction, documents []*Document) {
	var size Size
	for _, d := range slices.Concat(e.base.all(), documents) {
		if err := size.Add(d.Text); err != nil {
			t.fail(err)
			return
		}
	}
	for _, d := range documents {
		d.Number = t.exec(`INSERT INTO documents (source, id, text, details) VALUES (?, ?, ?, ?)`, d.Source, d.ID, d.Text, t.encode(d.details))
		for annotation, decision := range d.Decisions {
			writeDecision(t, d.Number, annotation, decision)
		}
		if len(d.suggestions) > 0 {
			writeSuggestions(t, d)
		}
	}
}

// applyWith is apply for an edit that has inserted documents.
func (e *Edit) applyWith(next *Snapshot, documents []*Document) {
	for _, d := range documents {
		next.append(d)
	}
	e.apply(next)
	next.Milestones++
	for _, d := range documents {
		next.update(d.Number, func(*Document) {})
	}
}

// Remove deletes a document for good, with its decisions, its vectors and the titles of its actions, which may quote it.
func (p *Project) Remove(number int) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	if _, err := p.Snapshot().Document(number); err != nil {
		return err
	}
	if err := p.transact(func(t *transaction) { deleteDocument(t, number) }); err != nil {
		return err
	}
	p.show(func(next *Snapshot) { next.remove(number) })
	_ = p.DropOldVectors() // Close reports any that stay.
	return nil
}

func deleteDocument(t *transaction, number int) {
	t.exec(`UPDATE actions SET title = 'A decision in a removed document' WHERE number IN (SELECT action FROM action_documents WHERE document = ?)`, number)
	t.exec(`DELETE FROM documents WHERE number = ?`, number)
}
