package review

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/project"
)

const (
	// Recent means the last recentDecisions of all, the last recentOfLabel of one label, and the last recentDocuments that were checked.
	recentDecisions, recentOfLabel, recentDocuments = 200, 50, 20
	// minChecked documents must be checked before what is missed is estimated.
	minChecked = 3
	// reportedLabels is the most labels in the report.
	reportedLabels = 200
)

// outcomes counts suggestions that were accepted and rejected, and marks that Postil had not suggested.
type outcomes struct {
	Accepted int `json:"accepted"`
	Rejected int `json:"rejected"`
	Added    int `json:"added"`
}

// count adds a decision, unless there are as many as the limit already.
func (o *outcomes) count(d project.Decision, limit int) {
	switch {
	case o.Accepted+o.Rejected+o.Added >= limit:
	case isAdded(d):
		o.Added++
	case d.Basis != project.Suggested:
	case d.State == project.Accepted:
		o.Accepted++
	default:
		o.Rejected++
	}
}

func isAdded(d project.Decision) bool {
	return d.Basis == project.Manual && d.State == project.Accepted
}

type labelProgress struct {
	Label   string `json:"label"`
	Name    string `json:"name"`
	Marks   int    `json:"marks"`
	Pending int    `json:"pending"`
	outcomes
}

type progressView struct {
	Documents    int              `json:"documents"`
	Checked      int              `json:"checked"`
	Words        int              `json:"words"`
	WordsChecked int              `json:"words_checked"`
	Marks        int              `json:"marks"`
	Recent       outcomes         `json:"recent"`
	Pending      int              `json:"pending"`
	Expected     int              `json:"expected"`
	Missed       *int             `json:"missed"`
	Labels       []*labelProgress `json:"labels"`
}

func (s *server) progress(*query) (progressView, error) {
	type labelled struct {
		project.Decision
		label string
	}
	snapshot := s.project.Snapshot()
	view, byLabel := progressView{Documents: len(snapshot.Targets)}, map[string]*labelProgress{}
	of := func(label string) *labelProgress {
		if byLabel[label] == nil {
			byLabel[label] = &labelProgress{Label: label, Name: nameOf(snapshot, label)}
		}
		return byLabel[label]
	}
	var decisions []labelled
	var expected float64
	for _, d := range snapshot.Targets {
		words := s.learner.index.of(d).words
		view.Words += words
		if d.Checked {
			view.Checked++
			view.WordsChecked += words
		}
		for _, span := range d.Suggestions() {
			view.Pending++
			of(span.Label).Pending++
			expected += float64(min(1, span.Score))
		}
		for a, decision := range d.Decisions {
			if a == project.CheckedMark {
				continue
			}
			decisions = append(decisions, labelled{decision, a.Label})
			if decision.State != project.Rejected {
				view.Marks++
				of(a.Label).Marks++
			}
		}
	}
	slices.SortFunc(decisions, func(a, b labelled) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.State, b.State), cmp.Compare(a.Basis, b.Basis))
	})
	for _, decision := range decisions {
		view.Recent.count(decision.Decision, recentDecisions)
		of(decision.label).count(decision.Decision, recentOfLabel)
	}
	view.Expected, view.Missed = int(math.Round(expected)), s.missed(snapshot, view.Words-view.WordsChecked, view.Pending)
	view.Labels = slices.SortedFunc(maps.Values(byLabel), func(a, b *labelProgress) int {
		return cmp.Or(b.Marks+b.Pending-a.Marks-a.Pending, strings.Compare(a.Label, b.Label))
	})
	view.Labels = view.Labels[:min(reportedLabels, len(view.Labels))]
	return view, nil
}

// missed estimates how many annotations of the unchecked documents are not suggested, from those that a person
// had to add in the documents that they checked last. It is nil if those are too few. The queue puts first the
// documents that are densest in suggestions, so one rate for each word would be too high. This is the sum of two
// ratio estimates: corrections for each suggestion, and other added marks for each word.
// A document that came with annotations tells nothing, since nobody had to add those.
func (s *server) missed(snapshot *project.Snapshot, uncheckedWords, pending int) *int {
	checked := slices.DeleteFunc(slices.Clone(snapshot.Targets), func(d *project.Document) bool {
		return d.Decisions[project.CheckedMark].Basis != project.Manual || d.PriorMarks() > 0
	})
	if len(checked) < minChecked {
		return nil
	}
	slices.SortStableFunc(checked, func(a, b *project.Document) int {
		return cmp.Compare(b.Decisions[project.CheckedMark].Time, a.Decisions[project.CheckedMark].Time)
	})
	var sample additions
	words := 0
	for _, d := range checked[:min(recentDocuments, len(checked))] {
		words += s.learner.index.of(d).words
		sample.count(d)
	}
	corrections := ratio(float64(sample.corrections), float64(sample.suggestions)) * float64(pending)
	others := ratio(float64(sample.others), float64(words)) * float64(uncheckedWords)
	return new(int(math.Round(corrections + others)))
}

// additions counts the suggestions that were decided, and the marks that were added. A correction
// overlaps a suggestion, as when its label is changed or an edge is moved.
type additions struct{ suggestions, corrections, others int }

func (n *additions) count(d *project.Document) {
	suggested := make([]bool, len(d.Text)) // It is indexed by code point, and there are no more of those than bytes.
	for a, decision := range d.Decisions {
		if decision.Basis == project.Suggested {
			n.suggestions++
			for i := a.Start; i < a.End; i++ {
				suggested[i] = true
			}
		}
	}
	for a, decision := range d.Decisions {
		switch {
		case a == project.CheckedMark || !isAdded(decision):
		case slices.Contains(suggested[a.Start:a.End], true):
			n.corrections++
		default:
			n.others++
		}
	}
}
