package project

import (
	"cmp"
	"maps"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
)

// AddLabel adds a label that the project lacks.
func (e *Edit) AddLabel(id, name, definition string) error {
	if e.label(id) != nil {
		return Errorf(ErrConflict, "there is a label %q already", id)
	}
	if err := checkLabel(id); err != nil {
		return err
	}
	e.ensureLabel(id)
	return e.DefineLabel(id, name, definition)
}

func (e *Edit) existingLabel(id string) (Label, error) {
	if label := e.label(id); label != nil {
		return *label, nil
	}
	return Label{}, Errorf(ErrNotFound, "there is no label %q", id)
}

// DefineLabel sets a label's name and definition.
func (e *Edit) DefineLabel(id, name, definition string) error {
	label, err := e.existingLabel(id)
	if err == nil {
		label.Name, label.Definition = name, definition
		e.setLabel(id, &label)
	}
	return err
}

// describe adds what a row of a table of labels says, and keeps what the project says already.
func (e *Edit) describe(id string, row Label) {
	e.ensureLabel(id)
	label := *e.label(id)
	label.Name, label.Definition = cmp.Or(label.Name, row.Name), cmp.Or(label.Definition, row.Definition)
	label.Synonyms, label.Examples = union(label.Synonyms, row.Synonyms), union(label.Examples, row.Examples)
	e.setLabel(id, &label)
}

func union(first, second []string) []string {
	all := slices.Clone(first)
	for _, s := range second {
		if !slices.Contains(all, s) {
			all = append(all, s)
		}
	}
	return all
}

// RenameLabel moves a label's decisions to another id, which may exist only if merge is set.
func (e *Edit) RenameLabel(id, to string, merge bool) error {
	label, err := e.existingLabel(id)
	if err := cmp.Or(err, checkLabel(to)); err != nil || id == to {
		return err
	}
	merging := e.label(to) != nil
	switch {
	case merging && !merge:
		return Errorf(ErrConflict, "there is a label %q already: merge the two, or choose another name", to)
	case merging:
		e.describe(to, Label{Definition: label.Definition, Synonyms: label.Synonyms, Examples: label.Examples})
	default:
		e.setLabel(to, &label)
	}
	e.eachDecision(id, func(d *Document, a corpus.Annotation, decision Decision) {
		e.set(d, a, Decision{})
		a.Label = to
		// To have rejected one of two labels is not to have rejected both, and a mark outweighs a rejection.
		if merging && decision.State == Rejected || e.State(d, a) == Accepted {
			return
		}
		e.set(d, a, decision)
	})
	e.setLabel(id, nil)
	return nil
}

// DeleteLabel removes a label with its decisions.
func (e *Edit) DeleteLabel(id string) error {
	if _, err := e.existingLabel(id); err != nil {
		return err
	}
	e.eachDecision(id, func(d *Document, a corpus.Annotation, _ Decision) { e.set(d, a, Decision{}) })
	e.setLabel(id, nil)
	return nil
}

// eachDecision calls do for each decision on a label, in the sources too.
func (e *Edit) eachDecision(id string, do func(d *Document, a corpus.Annotation, decision Decision)) {
	for _, d := range e.base.all() {
		decisions := e.decisionsOf(d)
		for _, a := range slices.SortedFunc(maps.Keys(decisions), corpus.Annotation.Compare) {
			if a.Label == id {
				do(d, a, decisions[a])
			}
		}
	}
}
