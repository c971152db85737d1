package project

import (
	"database/sql"
	"fmt"
	"os"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes a project as a corpus of the documents under review. It can be read while it is open.
func Format() codec.Format {
	return codec.Format{Name: "project", Extensions: []string{Extension}, Read: read}
}

func read(in files.Input, _ codec.Options, emit codec.Emit) error {
	if _, err := os.Stat(in.Path); err != nil {
		return files.At(in.Path, 0, err)
	}
	db, err := connect(in.Path)
	if err != nil {
		return err
	}
	defer db.Close()
	s, err := load(db)
	if err != nil {
		return files.At(in.Path, 0, err)
	}
	for document := range s.Export() {
		document.Origin.Position.Path = in.Path
		if err := emit(document); err != nil {
			return err
		}
	}
	return nil
}

// load reads a whole project in one transaction, so that it sees no action in part.
func load(db *sql.DB) (*Snapshot, error) {
	s := &Snapshot{Labels: map[string]*Label{}, replaced: make(chan struct{})}
	err := transact(db, func(t *transaction) {
		checkVersion(t)
		s.loadLabels(t)
		s.loadDocuments(t)
		s.loadDecisions(t)
	})
	if err != nil {
		return nil, err
	}
	for _, d := range s.all() {
		d.refresh(s.Labels)
		if err := d.Check(); err != nil {
			return nil, fmt.Errorf("the project is damaged: %w", err)
		}
	}
	return s, nil
}

func checkVersion(t *transaction) {
	var application, version int
	t.each([]any{&application, &version}, nil, `SELECT * FROM pragma_application_id, pragma_user_version`)
	switch {
	case application != applicationID:
		t.fail(errNoProject)
	case version != Version:
		t.fail(fmt.Errorf("the project has version %d, and this Postil reads version %d: use a newer Postil", version, Version))
	}
}

func (s *Snapshot) loadLabels(t *transaction) {
	var id string
	var description []byte
	t.each([]any{&id, &description}, func() {
		s.Labels[id] = &Label{}
		t.decode(description, s.Labels[id])
	}, `SELECT label, description FROM labels`)
}

func (s *Snapshot) loadDocuments(t *transaction) {
	var row Document
	var details, suggestions []byte
	t.each([]any{&row.Number, &row.Source, &row.ID, &row.Text, &details, &suggestions}, func() {
		d := row
		d.Decisions = map[corpus.Annotation]Decision{}
		t.decode(details, &d.details)
		t.decode(suggestions, &d.suggestions)
		s.append(&d)
	}, `SELECT number, source, id, text, details, coalesce(spans, '[]') FROM documents LEFT JOIN suggestions ON document = number ORDER BY number`)
	// No number is given twice, so each one that is missing was a removed document's.
	t.each([]any{&s.Removals}, nil, `SELECT seq - ? FROM sqlite_sequence WHERE name = 'documents'`, len(s.Targets)+len(s.Sources))
}

func (s *Snapshot) append(d *Document) {
	if d.Source {
		s.Sources = append(s.Sources, d)
	} else {
		s.Targets = append(s.Targets, d)
	}
}

func (s *Snapshot) loadDecisions(t *transaction) {
	var number int
	var a corpus.Annotation
	var decision Decision
	t.each([]any{&number, &a.Start, &a.End, &a.Label, &decision.State, &decision.Basis, &decision.Time}, func() {
		if slot := s.slot(number); slot != nil {
			(*slot).Decisions[a] = decision
		}
	}, `SELECT document, start, end, label, state, basis, time FROM decisions`)
}
