package review

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/task/transfer"
)

const (
	// snippetBytes is about the length of a document's excerpt in a list.
	snippetBytes = 200
	// explainedContext is how many code points on each side of a suggestion are annotated again to explain it.
	explainedContext = 2000
	// A suggestion shows its first minAlternatives, and any more that reach likelyScore. The rest would double a long document's size.
	minAlternatives, likelyScore = 3, 0.01
)

type markView struct {
	corpus.Annotation
	Name string `json:"name,omitempty"`
}

type suggestionView struct {
	markView
	Score        float32              `json:"score"`
	Alternatives []corpus.Alternative `json:"alternatives,omitempty"`
}

type documentView struct {
	Number      int              `json:"doc"`
	ID          string           `json:"id"`
	Text        *string          `json:"text,omitzero"`
	Checked     bool             `json:"checked"`
	Prior       int              `json:"prior"`
	Marks       []markView       `json:"marks"`
	Rejected    []markView       `json:"rejected"`
	Suggestions []suggestionView `json:"suggestions"`
	Model       int              `json:"model"`
	// Edits tells the page which of two answers is the newer.
	Edits int `json:"edits"`
}

func nameOf(s *project.Snapshot, label string) string {
	if known := s.Labels[label]; known != nil {
		return known.Name
	}
	return ""
}

// decisionsOf returns a view without suggestions.
func decisionsOf(s *project.Snapshot, d *project.Document) documentView {
	view := documentView{Number: d.Number, ID: d.ID, Text: &d.Text, Checked: d.Checked, Prior: d.PriorMarks(), Model: d.Model, Edits: s.Edits}
	for a, suggested := range d.Annotations {
		if !suggested {
			view.Marks = append(view.Marks, markView{a, nameOf(s, a.Label)})
		}
	}
	for _, a := range d.Rejected {
		view.Rejected = append(view.Rejected, markView{a, nameOf(s, a.Label)})
	}
	return view
}

func viewOf(s *project.Snapshot, d *project.Document) documentView {
	view := decisionsOf(s, d)
	for _, span := range d.Suggestions() {
		suggestion := suggestionView{markView: markView{span.Annotation(), nameOf(s, span.Label)}, Score: span.Score}
		for _, other := range span.Alternatives {
			if s.Labels[other.Label] != nil && (len(suggestion.Alternatives) < minAlternatives || other.Score >= likelyScore) {
				other.Name = nameOf(s, other.Label)
				suggestion.Alternatives = append(suggestion.Alternatives, other)
			}
		}
		view.Suggestions = append(view.Suggestions, suggestion)
	}
	return view
}

func (s *server) document(q *query) (documentView, error) {
	snapshot := s.project.Snapshot()
	d, err := snapshot.Document(q.number("doc", 0))
	if err != nil {
		return documentView{}, err
	}
	show := viewOf
	if q.choice("brief", "0", "1") == "1" {
		show = decisionsOf
	}
	view := show(snapshot, d)
	if q.choice("text", "1", "0") == "0" {
		view.Text = nil
	}
	return view, nil
}

type nextView struct {
	Document *documentView `json:"document"`
}

func (s *server) next(q *query) (nextView, error) {
	snapshot, skipped := s.project.Snapshot(), strings.Split(q.Get("skip"), ",")
	for d := range s.learner.ordered(snapshot) {
		if !d.Checked && !slices.Contains(skipped, strconv.Itoa(d.Number)) {
			return nextView{new(viewOf(snapshot, d))}, nil
		}
	}
	return nextView{}, nil
}

func (s *server) remove(q *query) (struct{}, error) {
	number := q.number("doc", 0)
	if err := s.project.Remove(number); err != nil {
		return struct{}{}, err
	}
	s.learner.index.entries.Delete(number)
	return struct{}{}, nil
}

type rowView struct {
	Number      int    `json:"doc"`
	ID          string `json:"id"`
	Snippet     string `json:"snippet"`
	Words       int    `json:"words"`
	Checked     bool   `json:"checked"`
	Marks       int    `json:"marks"`
	Suggestions int    `json:"suggestions"`
}

type rowsView struct {
	Total     int       `json:"total"`
	Documents []rowView `json:"documents"`
}

func (s *server) documents(q *query) (rowsView, error) {
	snapshot := s.project.Snapshot()
	documents := slices.Clone(snapshot.Targets)
	if q.choice("order", "queue", "added") == "queue" {
		documents = slices.Collect(s.learner.ordered(snapshot))
	}
	status, label, wanted := q.choice("status", "all", "unchecked", "checked"), q.Get("label"), strings.ToLower(q.Get("q"))
	documents = slices.DeleteFunc(documents, func(d *project.Document) bool {
		return status != "all" && d.Checked != (status == "checked") ||
			label != "" && !hasLabel(d, label) ||
			wanted != "" && !strings.Contains(s.learner.index.of(d).lower, wanted) && !strings.Contains(strings.ToLower(d.ID), wanted)
	})
	view := rowsView{Total: len(documents)}
	for _, d := range pageOf(q, documents) {
		entry := s.learner.index.of(d)
		match := utf8.RuneCountInString(entry.lower[:max(0, strings.Index(entry.lower, wanted))])
		at := text.NewOffsets(d.Text).Byte(match)
		suggestions := len(d.Suggestions())
		view.Documents = append(view.Documents, rowView{
			Number: d.Number, ID: d.ID, Snippet: lastWords(d.Text[:at], snippetBytes/4) + firstWords(d.Text[at:], snippetBytes),
			Words: entry.words, Checked: d.Checked, Marks: len(d.Spans) + len(d.Labels) - suggestions, Suggestions: suggestions,
		})
	}
	return view, nil
}

func hasLabel(d *project.Document, label string) bool {
	for a := range d.Annotations {
		if a.Label == label {
			return true
		}
	}
	return false
}

// why explains a suggestion with the current model. It is empty if that model no longer makes it.
func (s *server) why(q *query) (corpus.Explanation, error) {
	d, err := s.project.Snapshot().Document(q.number("doc", 0))
	if err != nil {
		return corpus.Explanation{}, err
	}
	a, points := q.annotation(), []rune(d.Text)
	if a.Start >= a.End || a.End > len(points) {
		return corpus.Explanation{}, nil
	}
	start := max(0, a.Start-explainedContext)
	excerpt := corpus.Document{Text: string(points[start:min(len(points), a.End+explainedContext)]), Origin: corpus.Origin{Annotated: true}}
	excerpt, err = s.learner.AnnotateOne(q.request.Context(), excerpt, transfer.Options{Explain: true})
	for _, span := range excerpt.Spans {
		if span.Explanation != nil && span.Label == a.Label && start+span.Start < a.End && start+span.End > a.Start {
			return *span.Explanation, nil
		}
	}
	return corpus.Explanation{}, err
}
