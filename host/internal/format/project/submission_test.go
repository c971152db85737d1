package project

import (
	"os"
	"slices"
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
	expect := func(want ...string) {
		t.Helper()
		stored, err := load(p.db)
		must(t, err)
		for _, s := range []*Snapshot{p.Snapshot(), stored} {
			var got []string
			for _, d := range s.Targets {
				got = append(got, d.ID+": "+d.Text)
			}
			if !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	}
	expect("task-task: Ann took aspirin.", "task: She took aspirin.")
	must(t, p.RemoveTasks(1, []int{7}))
	expect("task-task: Ann took aspirin.")
}

func TestVectorsGoWithTheirDocument(t *testing.T) {
	for name, remove := range map[string]func(p *Project){
		"deleted": func(p *Project) { must(t, p.RemoveTasks(1, []int{7})) },
		"edited":  func(p *Project) { submit(t, p, 7, "She took aspirin.") },
		"killed": func(p *Project) {
			must(t, p.transact(func(t *transaction) { deleteDocument(t, 1) }))
			must(t, p.release())
			must(t, open(t, p.path).release())
			p.lock = nil
		},
	} {
		p := open(t, newPath(t))
		submit(t, p, 7, "Ann took aspirin.")
		vectors := p.VectorsDir(p.Snapshot())
		must(t, os.MkdirAll(vectors, 0o700))
		must(t, p.Close())
		p = open(t, p.path)
		_, err := os.Stat(vectors)
		must(t, err)
		remove(p)
		if _, err := os.Stat(vectors); err == nil {
			t.Errorf("%s: the vectors are still there", name)
		}
		must(t, p.release())
	}
}
