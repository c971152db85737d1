package project

import (
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
)

// MaxLabel is the most bytes in a new label.
const MaxLabel = 1000

// changes lists decisions and labels, each as it was before and after. An action stores them.
type changes struct {
	Decisions []decisionChange `json:"decisions,omitempty"`
	Labels    []labelChange    `json:"labels,omitempty"`
}

type decisionChange struct {
	Document   int               `json:"document"`
	Annotation corpus.Annotation `json:"annotation"`
	Before     Decision          `json:"before,omitzero"`
	After      Decision          `json:"after,omitzero"`
}

// labelChange has nil for a label that does not exist.
type labelChange struct {
	Label  string `json:"label"`
	Before *Label `json:"before"`
	After  *Label `json:"after"`
}

// Edit gathers changes to a snapshot, which are then stored all or not at all.
type Edit struct {
	base *Snapshot
	now  int64
	changes
	// These hold what differs from base.
	decisions map[int]map[corpus.Annotation]Decision
	labels    map[string]*Label

	touched      []int // the keys of decisions, in order
	lengths      map[int]int
	suggested    map[int]map[corpus.Annotation]bool
	lastPosition int
}

func newEdit(base *Snapshot) *Edit {
	return &Edit{
		base: base, now: time.Now().UnixMilli(),
		decisions: map[int]map[corpus.Annotation]Decision{}, labels: map[string]*Label{}, lengths: map[int]int{},
		suggested: map[int]map[corpus.Annotation]bool{},
	}
}

func (e *Edit) decisionsOf(d *Document) map[corpus.Annotation]Decision {
	if changed, ok := e.decisions[d.Number]; ok {
		return changed
	}
	return d.Decisions
}

// State returns that of an annotation, with the changes so far.
func (e *Edit) State(d *Document, a corpus.Annotation) State { return e.decisionsOf(d)[a].State }

// Document returns a document as it was before the edit.
func (e *Edit) Document(number int) (*Document, error) { return e.base.Document(number) }

// Decide sets the state of an annotation, or of the [CheckedMark]. A label that is new is added.
func (e *Edit) Decide(d *Document, a corpus.Annotation, state State) error {
	if e.isSuggested(d, a) {
		return e.DecideOn(Suggested, d, a, state)
	}
	return e.DecideOn(Manual, d, a, state)
}

// DecideOn is [Edit.Decide] for a caller who knows the decision's basis.
func (e *Edit) DecideOn(basis Basis, d *Document, a corpus.Annotation, state State) error {
	if e.State(d, a) == state {
		return nil
	}
	if a.Start != 0 || a.End != 0 {
		if e.lengths[d.Number] == 0 {
			e.lengths[d.Number] = utf8.RuneCountInString(d.Text)
		}
		if err := (corpus.Span{Start: a.Start, End: a.End}).Check(e.lengths[d.Number]); err != nil {
			return Errorf(ErrInvalid, "%v", err)
		}
	}
	if state == Undecided {
		e.set(d, a, Decision{})
		return nil
	}
	if a != CheckedMark && e.label(a.Label) == nil {
		if err := checkLabel(a.Label); err != nil {
			return err
		}
	}
	e.set(d, a, Decision{state, basis, e.now})
	return nil
}

// isSuggested indexes a document's suggestions once, since one check can accept thousands.
func (e *Edit) isSuggested(d *Document, a corpus.Annotation) bool {
	if e.suggested[d.Number] == nil {
		e.suggested[d.Number] = make(map[corpus.Annotation]bool, len(d.suggestions))
		for _, span := range d.suggestions {
			e.suggested[d.Number][span.Annotation()] = true
		}
	}
	return e.suggested[d.Number][a]
}

func checkLabel(id string) error {
	switch {
	case strings.TrimSpace(id) == "":
		return Errorf(ErrInvalid, "a label needs a name")
	case len(id) > MaxLabel:
		return Errorf(ErrInvalid, "a label is longer than the limit of %d bytes", MaxLabel)
	case strings.EqualFold(id, corpus.CheckedLabel):
		return Errorf(ErrInvalid, "%s is the mark of a checked document, and cannot be a label", corpus.CheckedLabel)
	}
	return nil
}

func (e *Edit) set(d *Document, a corpus.Annotation, decision Decision) {
	if e.decisions[d.Number] == nil {
		e.decisions[d.Number] = maps.Clone(d.Decisions)
		e.touched = append(e.touched, d.Number)
	}
	decisions := e.decisions[d.Number]
	e.Decisions = append(e.Decisions, decisionChange{d.Number, a, decisions[a], decision})
	if decision.State == Undecided {
		delete(decisions, a)
		return
	}
	decisions[a] = decision
	e.ensureLabel(a.Label)
}

func (e *Edit) label(id string) *Label {
	if changed, ok := e.labels[id]; ok {
		return changed
	}
	return e.base.Labels[id]
}

func (e *Edit) setLabel(id string, label *Label) {
	if before := e.label(id); !before.equal(label) {
		e.Labels = append(e.Labels, labelChange{id, before, label})
		e.labels[id] = label
	}
}

// ensureLabel adds a label, unless it is there or its id is empty.
func (e *Edit) ensureLabel(id string) {
	if id == "" || e.label(id) != nil {
		return
	}
	if e.lastPosition == 0 {
		for _, label := range e.base.Labels {
			e.lastPosition = max(e.lastPosition, label.Position)
		}
	}
	e.lastPosition++
	e.setLabel(id, &Label{Position: e.lastPosition})
}

// write stores the changes.
func (e *Edit) write(t *transaction) {
	for _, c := range e.Decisions {
		writeDecision(t, c.Document, c.Annotation, c.After)
	}
	for _, c := range e.Labels {
		if c.After == nil {
			t.exec(`DELETE FROM labels WHERE label = ?`, c.Label)
		} else {
			t.exec(`INSERT OR REPLACE INTO labels VALUES (?, ?)`, c.Label, t.encode(c.After))
		}
	}
}

func writeDecision(t *transaction, document int, a corpus.Annotation, d Decision) {
	if d.State == Undecided {
		t.exec(`DELETE FROM decisions WHERE document = ? AND start = ? AND end = ? AND label = ?`, document, a.Start, a.End, a.Label)
	} else {
		t.exec(`INSERT OR REPLACE INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)`, document, a.Start, a.End, a.Label, string(d.State), string(d.Basis), d.Time)
	}
}

// apply puts the changes into a snapshot that is not yet shown.
func (e *Edit) apply(next *Snapshot) {
	next.Edits++
	// A label that is new and bare changes nothing in other documents.
	relabels := slices.ContainsFunc(e.Labels, func(c labelChange) bool { return c.Before != nil || !c.After.equal(&Label{}) })
	if relabels || len(e.touched) > 1 || slices.ContainsFunc(e.Decisions, func(c decisionChange) bool { return c.Annotation == CheckedMark }) {
		next.Milestones++
	}
	if len(e.labels) > 0 {
		next.Labels = maps.Clone(next.Labels)
		maps.Copy(next.Labels, e.labels)
		maps.DeleteFunc(next.Labels, func(_ string, label *Label) bool { return label == nil })
	}
	for number, decisions := range e.decisions {
		next.update(number, func(d *Document) { d.Decisions = decisions })
	}
	if relabels {
		for _, d := range next.all() {
			next.update(d.Number, func(*Document) {})
		}
	}
}
