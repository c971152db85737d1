package review

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/project"
)

type labelCounts struct {
	Marks       int `json:"marks"`
	Suggestions int `json:"suggestions"`
	Rejected    int `json:"rejected"`
	Source      int `json:"source"`
}

type labelView struct {
	Label      string `json:"label"`
	Name       string `json:"name"`
	Definition string `json:"definition"`
	labelCounts

	match, position int
}

type labelsView struct {
	Total  int          `json:"total"`
	Labels []*labelView `json:"labels"`
}

// How well a label matches a search, from best to worst.
const (
	exactMatch = iota
	prefixMatch
	innerMatch
	noMatch
)

func matchOf(wanted string, names ...string) int {
	best := noMatch
	for _, name := range names {
		switch lower := strings.ToLower(name); {
		case wanted == "" || lower == wanted:
			return exactMatch
		case strings.HasPrefix(lower, wanted):
			best = prefixMatch
		case strings.Contains(lower, wanted):
			best = min(best, innerMatch)
		}
	}
	return best
}

func (s *server) labels(q *query) (labelsView, error) {
	snapshot, wanted := s.project.Snapshot(), strings.ToLower(strings.TrimSpace(q.Get("q")))
	var found []*labelView
	counts := map[string]*labelCounts{}
	for id, label := range snapshot.Labels {
		if match := min(matchOf(wanted, id, label.Name), matchOf(wanted, label.Synonyms...)); match != noMatch {
			view := &labelView{Label: id, Name: label.Name, Definition: label.Definition, match: match, position: label.Position}
			found, counts[id] = append(found, view), &view.labelCounts
		}
	}
	countLabels(snapshot, counts)
	byUse := q.choice("order", "used", "added") == "used"
	slices.SortFunc(found, func(a, b *labelView) int {
		if byUse {
			if order := cmp.Or(a.match-b.match, b.Marks-a.Marks, b.Source-a.Source); order != 0 {
				return order
			}
		}
		return cmp.Or(a.position-b.position, strings.Compare(a.Label, b.Label))
	})
	return labelsView{len(found), pageOf(q, found)}, nil
}

// countLabels counts the uses of the labels that counts has.
func countLabels(s *project.Snapshot, counts map[string]*labelCounts) {
	for _, d := range slices.Concat(s.Targets, s.Sources) {
		for a, suggested := range d.Annotations {
			switch n := counts[a.Label]; {
			case n == nil:
			case d.Source:
				n.Source++
			case suggested:
				n.Suggestions++
			default:
				n.Marks++
			}
		}
		for _, a := range d.Rejected {
			if n := counts[a.Label]; n != nil && !d.Source {
				n.Rejected++
			}
		}
	}
}

type labelRequest struct {
	Key        string `json:"key"`
	Label      string `json:"label"`
	Name       string `json:"name"`
	Definition string `json:"definition"`
	To         string `json:"to"`
	Merge      bool   `json:"merge"`
}

func (s *server) addLabel(r labelRequest) (actionView, error) {
	return s.do(r.Key, fmt.Sprintf("Add the label “%s”", r.Label), func(e *project.Edit) error {
		return e.AddLabel(strings.TrimSpace(r.Label), r.Name, r.Definition)
	})
}

func (s *server) defineLabel(r labelRequest) (actionView, error) {
	return s.do(r.Key, fmt.Sprintf("Define the label “%s”", r.Label), func(e *project.Edit) error {
		return e.DefineLabel(r.Label, r.Name, r.Definition)
	})
}

func (s *server) renameLabel(r labelRequest) (actionView, error) {
	title := fmt.Sprintf("Rename “%s” to “%s”", r.Label, r.To)
	if r.Merge {
		title = fmt.Sprintf("Merge “%s” into “%s”", r.Label, r.To)
	}
	return s.do(r.Key, title, func(e *project.Edit) error { return e.RenameLabel(r.Label, strings.TrimSpace(r.To), r.Merge) })
}

func (s *server) deleteLabel(r labelRequest) (actionView, error) {
	return s.do(r.Key, fmt.Sprintf("Delete the label “%s”", r.Label), func(e *project.Edit) error { return e.DeleteLabel(r.Label) })
}
