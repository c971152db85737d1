package review

import (
	"fmt"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"
)

const (
	// pollTime is how long a request waits for news.
	pollTime = 20 * time.Second
	// newsPause keeps a page from asking after each batch of suggestions.
	newsPause = 100 * time.Millisecond
)

type stateView struct {
	Revision  int          `json:"revision"`
	Project   string       `json:"project"`
	Documents int          `json:"documents"`
	Checked   int          `json:"checked"`
	Sources   int          `json:"sources"`
	Labels    int          `json:"labels"`
	Model     int          `json:"model"`
	Edits     int          `json:"edits"`
	Learning  status       `json:"learning"`
	Formats   []formatView `json:"formats"`
}

// state answers at once or, if the request names the present revision, when there is news.
func (s *server) state(q *query) (stateView, error) {
	after, timeout := q.number("after", -1), time.After(pollTime)
	for {
		snapshot := s.project.Snapshot()
		learning, changed := s.learner.watch()
		view := stateView{
			Revision: int(xxhash.Sum64String(fmt.Sprint(snapshot.Edits, learning)) >> 33), Project: filepath.Base(s.project.Path()),
			Documents: len(snapshot.Targets), Sources: len(snapshot.Sources), Labels: len(snapshot.Labels),
			Model: learning.model, Edits: snapshot.Edits, Learning: learning, Formats: exportFormats(),
		}
		for _, d := range snapshot.Targets {
			if d.Checked {
				view.Checked++
			}
		}
		if view.Revision != after {
			return view, nil
		}
		select {
		case <-snapshot.Replaced():
		case <-changed:
		case <-timeout:
			return view, nil
		case <-s.stopping:
			return view, nil
		case <-q.request.Context().Done():
			return view, nil
		}
		if learning.State == suggesting {
			time.Sleep(newsPause)
		}
	}
}
