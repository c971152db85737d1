package project

import (
	"cmp"
	"maps"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
)

// Submission is an annotation of a task in a Label Studio project.
type Submission struct {
	Project, Task, Annotation int
	Document                  corpus.Document
}

// Submit stores a submission, and makes its decisions those of its task's document. A
// project takes the submissions of one Label Studio project only. If the task's text has
// been edited, the document with the old text is removed.
func (p *Project) Submit(s Submission) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	e := newEdit(p.Snapshot())
	var inserted []*Document
	var outdated []int
	err := p.transact(func(t *transaction) {
		checkOwner(t, s.Project)
		outdated = e.removeOutdated(t, s)
		d := e.documentOf(t, s)
		if d == nil {
			inserted = e.admitTask(s.Document.Fresh())
			e.insert(t, inserted)
			d = inserted[0]
		}
		decided := s.Document
		decided.Text = ""
		t.exec(`INSERT OR REPLACE INTO submissions (project, task, annotation, document, decisions) VALUES (?, ?, ?, ?, ?)`,
			s.Project, s.Task, s.Annotation, d.Number, t.encode(decided))
		e.replace(t, d, decided)
		e.record(t, "", "Submit in Label Studio")
	})
	if err == nil && len(outdated)+len(inserted)+e.count() > 0 {
		p.show(func(next *Snapshot) {
			for _, number := range outdated {
				next.remove(number)
			}
			e.applyWith(next, inserted)
		})
		_ = p.DropOldVectors() // Close reports any that stay.
	}
	return err
}

// removeOutdated deletes the task's documents that have another text than the submission, and returns
// their numbers. The rest of the edit does not see them, so that a new document can take their id.
func (e *Edit) removeOutdated(t *transaction, s Submission) (numbers []int) {
	var number int
	t.each([]any{&number}, func() {
		if (*e.base.slot(number)).Text != s.Document.Text {
			numbers = append(numbers, number)
		}
	}, `SELECT DISTINCT document FROM submissions WHERE task = ?`, s.Task)
	for _, number := range numbers {
		deleteDocument(t, number)
		e.base = e.base.clone()
		e.base.remove(number)
	}
	return numbers
}

func checkOwner(t *transaction, project int) {
	owner := project
	t.each([]any{&owner}, nil, `SELECT project FROM submissions LIMIT 1`)
	if owner != project {
		t.fail(Errorf(ErrConflict, "this server learns from Label Studio's project %d: start another, with a file of its own, for project %d", owner, project))
	}
}

// documentOf returns the document with the submission's text that is its task's, or else one that has
// neither a task nor a decision. It returns nil if there is none.
func (e *Edit) documentOf(t *transaction, s Submission) (free *Document) {
	for _, d := range e.base.Targets {
		if d.Text != s.Document.Text {
			continue
		}
		task := 0
		t.each([]any{&task}, nil, `SELECT task FROM submissions WHERE document = ? LIMIT 1`, d.Number)
		if task == s.Task {
			return d
		}
		if task == 0 && len(d.Decisions) == 0 {
			free = cmp.Or(free, d)
		}
	}
	return free
}

// admitTask is admit for a document that must not be skipped, since its twin is another task's.
func (e *Edit) admitTask(document corpus.Document) []*Document {
	for {
		if admitted := e.admit([]corpus.Document{document}, false); len(admitted) > 0 {
			return admitted
		}
		document.ID, document.Origin.NumericID = document.ID+"-task", false
	}
}

// replace gives a document the decisions of another, in place of its own.
func (e *Edit) replace(t *transaction, d *Document, decided corpus.Document) {
	wanted := states(decided)
	annotations := slices.Concat(slices.Collect(maps.Keys(d.Decisions)), slices.Collect(maps.Keys(wanted)))
	slices.SortFunc(annotations, corpus.Annotation.Compare)
	for _, a := range annotations {
		t.fail(e.Decide(d, a, wanted[a]))
	}
}

// withdrawn stands for the decisions of a submission that was taken back. Its row
// stays, since nothing else leads from a task that is deleted later to its document.
const withdrawn = "{}"

// Withdraw takes back submissions by their annotations' ids. Each of their documents gets the
// decisions of its last submission that is left, or none.
func (p *Project) Withdraw(project int, annotations []int) error {
	p.writing.Lock()
	defer p.writing.Unlock()
	e := newEdit(p.Snapshot())
	err := p.transact(func(t *transaction) {
		checkOwner(t, project)
		var numbers []int
		for _, annotation := range annotations {
			var number int
			t.each([]any{&number}, func() { numbers = append(numbers, number) },
				`UPDATE submissions SET decisions = ?1 WHERE annotation = ?2 AND decisions <> ?1 RETURNING document`, withdrawn, annotation)
		}
		for _, number := range numbers {
			stored := []byte(withdrawn)
			t.each([]any{&stored}, nil, `SELECT decisions FROM submissions WHERE document = ? AND decisions <> ? ORDER BY number DESC LIMIT 1`, number, withdrawn)
			var decided corpus.Document
			t.decode(stored, &decided)
			e.replace(t, *e.base.slot(number), decided)
		}
		e.record(t, "", "Delete in Label Studio")
	})
	return p.finish(e, err)
}

// RemoveTasks removes the documents of tasks that were deleted in Label Studio.
func (p *Project) RemoveTasks(project int, tasks []int) error {
	var numbers []int
	err := transact(p.db, func(t *transaction) {
		checkOwner(t, project)
		var number int
		t.each([]any{&number}, func() { numbers = append(numbers, number) },
			`SELECT DISTINCT document FROM submissions WHERE task IN (SELECT value FROM json_each(?))`, t.encode(tasks))
	})
	for i := 0; err == nil && i < len(numbers); i++ {
		err = p.Remove(numbers[i])
	}
	return err
}
