package review

import (
	"cmp"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/project"
)

const (
	// MaxChanges is the most changes in one action.
	MaxChanges = 100_000
	// maxTitle is the most bytes that are kept of an action's title.
	maxTitle = 300
	// answeredDocuments is the most documents in the answer to an action.
	answeredDocuments = 20
)

// change sets the state of an annotation. Since it names a state and no step, two tabs cannot double it.
type change struct {
	Document int `json:"doc"`
	corpus.Annotation
	State string `json:"state"`
	// IfUndecided leaves alone what somebody has decided since the page drew it.
	IfUndecided bool `json:"if_undecided"`
	// Suggested says that the page drew it as a suggestion, which a newer model may no longer make.
	Suggested bool `json:"suggested"`
}

type check struct {
	Document int  `json:"doc"`
	Checked  bool `json:"checked"`
}

type actionRequest struct {
	Key     string   `json:"key"`
	Title   string   `json:"title"`
	Changes []change `json:"changes"`
	Checks  []check  `json:"checks"`
	// Brief leaves the suggestions out of the answer, since a long document has thousands.
	Brief bool `json:"brief"`
}

type actionView struct {
	Action    int            `json:"action"`
	Changed   int            `json:"changed"`
	Edits     int            `json:"edits"`
	Documents []documentView `json:"documents"`
}

// undecided is the API's name for project.Undecided.
const undecided = "none"

var states = map[string]project.State{"accepted": project.Accepted, "rejected": project.Rejected, undecided: project.Undecided}

func (s *server) decide(request actionRequest) (actionView, error) {
	if len(request.Changes)+len(request.Checks) > MaxChanges {
		return actionView{}, project.Errorf(project.ErrInvalid, "there are more changes than the limit of %d", MaxChanges)
	}
	result, err := s.project.Do(request.Key, head(cmp.Or(request.Title, "Decide"), maxTitle), func(e *project.Edit) error {
		for _, c := range request.Changes {
			if err := c.apply(e); err != nil {
				return err
			}
		}
		for _, c := range request.Checks {
			if err := c.apply(e); err != nil {
				return err
			}
		}
		return nil
	})
	if request.Brief {
		return s.answer(result, decisionsOf), err
	}
	return s.answer(result, viewOf), err
}

func (c change) apply(e *project.Edit) error {
	d, err := e.Document(c.Document)
	state, known := states[c.State]
	switch {
	case err != nil:
		return err
	case !known || c.Label == "":
		return project.Errorf(project.ErrInvalid, "a change needs a label, and the state accepted, rejected or none")
	case c.IfUndecided && (d.Checked || e.State(d, c.Annotation) != project.Undecided):
		return nil
	}
	if c.Suggested {
		return e.DecideOn(project.Suggested, d, c.Annotation, state)
	}
	return e.Decide(d, c.Annotation, state)
}

func (c check) apply(e *project.Edit) error {
	d, err := e.Document(c.Document)
	switch {
	case err != nil:
		return err
	case c.Checked:
		return e.Decide(d, project.CheckedMark, project.Accepted)
	}
	return e.Decide(d, project.CheckedMark, project.Undecided)
}

func (s *server) do(key, title string, build func(e *project.Edit) error) (actionView, error) {
	result, err := s.project.Do(key, head(title, maxTitle), build)
	return s.answer(result, viewOf), err
}

func (s *server) answer(result project.Result, show func(*project.Snapshot, *project.Document) documentView) actionView {
	snapshot := s.project.Snapshot()
	view := actionView{Action: result.Action, Changed: result.Changed, Edits: snapshot.Edits}
	for _, number := range result.Documents {
		if d, err := snapshot.Document(number); err == nil && !d.Source && len(view.Documents) < answeredDocuments {
			document := show(snapshot, d)
			document.Text = nil
			view.Documents = append(view.Documents, document)
		}
	}
	return view
}

func (s *server) setUndone(undone bool) func(q *query) (actionView, error) {
	return func(q *query) (actionView, error) {
		result, err := s.project.SetUndone(q.number("action", 0), undone)
		return s.answer(result, viewOf), err
	}
}

type historyView struct {
	Actions []project.Action `json:"actions"`
}

func (s *server) history(q *query) (historyView, error) {
	_, limit := q.window()
	actions, err := s.project.History(limit)
	return historyView{pageOf(q, actions)}, err
}
