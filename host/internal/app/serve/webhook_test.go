package serve

import (
	"io"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/postil/postil/host/internal/format/project"
)

// storing is a learner that only has a project.
type storing struct {
	finder
	project *project.Project
}

func (s storing) Project() *project.Project { return s.project }

func (storing) Version() string { return "1" }

func newStoring(t *testing.T) (*handler, *project.Project) {
	t.Helper()
	p, err := project.Open(filepath.Join(t.TempDir(), "test.postil"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = p.Close() })
	return newHandler(logging(t, io.Discard), storing{project: p}, "", ""), p
}

func send(t *testing.T, h *handler, event string) {
	t.Helper()
	if status, body := call(h, "POST", "/webhook", event); status != http.StatusOK {
		t.Fatalf("got %d %s", status, body)
	}
}

const submitted = `{"action": "ANNOTATION_CREATED", "project": {"id": 1}, "task": {"id": 7, "data": {"text": "Fever"}}, "annotation": {"id": 2, "result": []}}`

func TestAnAnnotationIsStoredWhilePredictionsTakeAllThreads(t *testing.T) {
	h, p := newStoring(t)
	h.timeout = time.Second
	h.drain()
	send(t, h, submitted)
	if documents := p.Snapshot().Targets; len(documents) != 1 || !documents[0].Checked {
		t.Errorf("the project has %v", documents)
	}
}

func TestADeletedTaskLeavesAlsoAfterItsAnnotation(t *testing.T) {
	h, p := newStoring(t)
	send(t, h, submitted)
	send(t, h, `{"action": "ANNOTATIONS_DELETED", "project": {"id": 1}, "annotations": [{"id": 2}]}`)
	if p.Snapshot().Targets[0].Checked {
		t.Error("the annotation still counts")
	}
	send(t, h, `{"action": "TASKS_DELETED", "project": {"id": 1}, "tasks": [{"id": 7}]}`)
	if documents := p.Snapshot().Targets; len(documents) > 0 {
		t.Errorf("the project still has %q", documents[0].Text)
	}
}
