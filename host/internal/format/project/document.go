package project

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// State is what a person has said of an annotation.
type State string

// The states. A Prior annotation was in a document's file before any review. It is shown
// and passed on, but is learned only once the document is checked.
const (
	Undecided State = ""
	Accepted  State = "accepted"
	Rejected  State = "rejected"
	Prior     State = "prior"
)

// Basis is how a decision came about.
type Basis string

// The bases: an answer to a suggestion, a person's own initiative, and a file.
const (
	Suggested Basis = "suggested"
	Manual    Basis = "manual"
	Imported  Basis = "imported"
)

// Decision is the state of an annotation. Its zero value is that of an undecided one.
type Decision struct {
	State State `json:"state"`
	Basis Basis `json:"basis"`
	Time  int64 `json:"time"` // in milliseconds since 1970
}

// CheckedMark is the annotation whose acceptance marks a document as checked.
var CheckedMark = corpus.Annotation{}

// Document is a document of a project.
type Document struct {
	// Document has people's annotations, and the suggestions that no decision has settled.
	corpus.Document
	Number    int
	Source    bool
	Decisions map[corpus.Annotation]Decision
	// Model is the number of the model that made the suggestions, or 0 if they are from an earlier run.
	Model int

	// suggestions has the settled ones too, so that an undo brings them back. One that ends at 0 is a document label.
	suggestions []corpus.Span
	details     details
}

// details is what a project keeps of a document beside its text and its decisions.
type details struct {
	Meta      jsontext.Value    `json:"meta,omitzero"`
	NumericID bool              `json:"numeric_id,omitzero"`
	Types     map[string]string `json:"types,omitempty"`
	// Gapped holds the spans that have fragments.
	Gapped []corpus.Span `json:"gapped,omitempty"`
}

// newDocument takes a document as it was read.
func newDocument(read corpus.Document, source bool, now int64) *Document {
	d := &Document{Source: source, Decisions: map[corpus.Annotation]Decision{}, suggestions: suggestionsOf(read)}
	d.ID, d.Text, d.details.NumericID = read.ID, read.Text, read.Origin.NumericID
	if len(read.Origin.Meta) > 0 {
		d.details.Meta = jsontext.Value(read.Origin.Meta).Clone()
	}
	inReview := read.InReview()
	for annotation, state := range states(read) {
		if !source && state == Accepted && (!inReview || read.Origin.Prior[annotation]) {
			state = Prior
		}
		d.Decisions[annotation] = Decision{state, Imported, now}
	}
	types := map[string]string{}
	for _, span := range read.Spans {
		if len(span.Fragments) > 0 {
			d.details.Gapped = append(d.details.Gapped, corpus.Span{Start: span.Start, End: span.End, Label: span.Label, Fragments: span.Fragments})
		}
		if kind, ok := read.Origin.Types[span.Label]; ok {
			types[span.Label] = kind
			d.details.Types = types
		}
	}
	return d
}

// states returns what people have decided in a document. A span without a label decides nothing.
func states(d corpus.Document) map[corpus.Annotation]State {
	all := map[corpus.Annotation]State{}
	for _, rejection := range d.Rejected {
		all[rejection] = Rejected
	}
	for annotation, suggested := range d.Annotations {
		if !suggested {
			all[annotation] = Accepted
		}
	}
	maps.DeleteFunc(all, func(a corpus.Annotation, _ State) bool { return a.Label == "" })
	if d.Checked {
		all[CheckedMark] = Accepted
	}
	return all
}

func suggestionsOf(d corpus.Document) (spans []corpus.Span) {
	for _, span := range d.Spans {
		if span.Suggested {
			span.Explanation, span.Origin = nil, nil
			spans = append(spans, span)
		}
	}
	for _, label := range d.Labels {
		if label.Suggested {
			spans = append(spans, corpus.Span{Label: label.Label, Score: label.Score, Suggested: true})
		}
	}
	return spans
}

// refresh makes the embedded document from the decisions and the suggestions.
func (d *Document) refresh(labels map[string]*Label) {
	view := corpus.Document{ID: d.ID, Text: d.Text}
	view.Origin = corpus.Origin{Meta: rawjson.Object(d.details.Meta), NumericID: d.details.NumericID, Types: d.details.Types}
	// A suggestion that overlaps a person's annotation of its label is as settled as a rejected one.
	settled := slices.SortedFunc(maps.Keys(d.Decisions), corpus.Annotation.Compare)
	prior := map[corpus.Annotation]bool{}
	for _, a := range settled {
		switch state := d.Decisions[a].State; {
		case a == CheckedMark:
			view.Checked = true
		case state == Rejected:
			view.Rejected = append(view.Rejected, a)
		default:
			add(&view, corpus.Span{Start: a.Start, End: a.End, Label: a.Label, Fragments: d.fragments(a)}, labels)
			if state == Prior {
				prior[a] = true
			}
		}
	}
	if !view.Checked {
		offered := corpus.Document{Spans: make([]corpus.Span, 0, len(d.suggestions))}
		for _, span := range d.suggestions {
			if labels[span.Label] != nil {
				add(&offered, span, labels)
			}
		}
		open := corpus.Document{Rejected: settled}.WithSuggestions(offered.Spans, offered.Labels)
		view.Spans, view.Labels = append(view.Spans, open.Spans...), append(view.Labels, open.Labels...)
	}
	if !d.Source {
		view.Origin.Annotated = true
		if !view.Checked {
			view.Origin.Review, view.Origin.Prior = corpus.Pending, prior
		}
	}
	d.Document = view
}

// add gives a document a span or, if that ends at 0, a label.
func add(d *corpus.Document, span corpus.Span, labels map[string]*Label) {
	if label := labels[span.Label]; label != nil {
		span.Name = label.Name
	}
	if span.End == 0 {
		d.Labels = append(d.Labels, corpus.DocumentLabel{Label: span.Label, Name: span.Name, Score: span.Score, Suggested: span.Suggested})
	} else {
		d.Spans = append(d.Spans, span)
	}
}

// fragments returns the pieces that a span had in its file, also under another label.
func (d *Document) fragments(a corpus.Annotation) []corpus.Fragment {
	for _, span := range d.details.Gapped {
		relabelled := d.Decisions[span.Annotation()].State == Undecided || d.Decisions[span.Annotation()].State == Rejected
		if span.Start == a.Start && span.End == a.End && (span.Label == a.Label || relabelled) {
			return span.Fragments
		}
	}
	return nil
}

// Suggestions returns the suggestions that no decision has settled. One that ends at 0 is a document label.
func (d *Document) Suggestions() []corpus.Span { return suggestionsOf(d.Document) }

// PriorMarks counts the annotations that were in the document's file before any review, and still stand.
func (d *Document) PriorMarks() (n int) {
	for _, decision := range d.Decisions {
		if decision.State == Prior {
			n++
		}
	}
	return n
}
