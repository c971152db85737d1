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
	view.Expected, view.Missed = int(math.Round(expected)), s.missed(snapshot, view.Words-view.WordsChecked)
	view.Labels = slices.SortedFunc(maps.Values(byLabel), func(a, b *labelProgress) int {
		return cmp.Or(b.Marks+b.Pending-a.Marks-a.Pending, strings.Compare(a.Label, b.Label))
	})
	view.Labels = view.Labels[:min(reportedLabels, len(view.Labels))]
	return view, nil
}

// missed estimates how many annotations of the unchecked words are not suggested, from how many a
// person had to add, for each word, in the documents that they checked last. It is nil if those are too few.
// A document that came with annotations tells nothing, since nobody had to add those.
func (s *server) missed(snapshot *project.Snapshot, uncheckedWords int) *int {
	checked := slices.DeleteFunc(slices.Clone(snapshot.Targets), func(d *project.Document) bool {
		return d.Decisions[project.CheckedMark].Basis != project.Manual || d.PriorMarks() > 0
	})
	if len(checked) < minChecked {
		return nil
	}
	slices.SortStableFunc(checked, func(a, b *project.Document) int {
		return cmp.Compare(b.Decisions[project.CheckedMark].Time, a.Decisions[project.CheckedMark].Time)
	})
	added, words := 0, 0
	for _, d := range checked[:min(recentDocuments, len(checked))] {
		words += s.learner.index.of(d).words
		for a, decision := range d.Decisions {
			if a != project.CheckedMark && isAdded(decision) {
				added++
			}
		}
	}
	return new(int(math.Round(ratio(float64(added), float64(words)) * float64(uncheckedWords))))
}
