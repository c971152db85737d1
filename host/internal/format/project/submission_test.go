package project

import (
	"testing"

	"github.com/postil/postil/host/internal/corpus"
)

func submit(t *testing.T, p *Project, task int, text string) {
	t.Helper()
	must(t, p.Submit(Submission{Project: 1, Task: task, Annotation: task, Document: corpus.Document{ID: "task", Text: text, Checked: true}}))
}

func TestAnEditedTaskReplacesItsDocument(t *testing.T) {
	p := open(t, newPath(t))
	defer p.Close()
	submit(t, p, 7, "Ann took aspirin.")
	submit(t, p, 8, "Ann took aspirin.")
	submit(t, p, 7, "She took aspirin.")
	expect := func(want string) {
		t.Helper()
		stored, err := load(p.db)
		must(t, err)
		for _, s := range []*Snapshot{p.Snapshot(), stored} {
			got := ""
			for _, d := range s.Targets {
				got += d.ID + ": " + d.Text
			}
			if got != want {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
	expect("task-task: Ann took aspirin.task: She took aspirin.")
	must(t, p.RemoveTasks(1, []int{7}))
	expect("task-task: Ann took aspirin.")
}
