package project

import (
	"database/sql"
	"slices"
	"time"

	"github.com/postil/postil/host/internal/corpus"
)

// Action is an entry of a project's history: what one undo takes back.
type Action struct {
	Number  int       `json:"action"`
	Title   string    `json:"title"`
	Time    time.Time `json:"time"`
	Undone  bool      `json:"undone"`
	Changes int       `json:"changes"`
	// Document is the first that the action touched, or 0.
	Document int `json:"doc,omitzero"`
}

// Result says what an action, an undo or a redo did.
type Result struct {
	// Action is 0 if there was nothing to change, and so nothing to undo.
	Action, Changed int
	Documents       []int
}

// Do stores the changes that build makes as one action. If an action has the key already,
// it changes nothing and returns that action's result. An empty key matches none.
func (p *Project) Do(key, title string, build func(e *Edit) error) (r Result, err error) {
	p.writing.Lock()
	defer p.writing.Unlock()
	e := newEdit(p.Snapshot())
	err = p.transact(func(t *transaction) {
		var stored []byte
		t.each([]any{&r.Action, &stored}, nil, `SELECT number, changes FROM actions WHERE key = ?`, key)
		if r.Action != 0 {
			var earlier changes
			t.decode(stored, &earlier)
			r = earlier.result(r.Action)
			return
		}
		t.fail(build(e))
		r = e.result(e.record(t, key, title))
	})
	return r, p.finish(e, err)
}

// record stores the changes, if there are any, and returns the number of their action.
func (e *Edit) record(t *transaction, key, title string) int {
	if e.count() == 0 {
		return 0
	}
	e.write(t)
	action := t.exec(`INSERT INTO actions (key, title, time, undone, changes) VALUES (?, ?, ?, 0, ?)`,
		sql.NullString{String: key, Valid: key != ""}, title, e.now, t.encode(e.changes))
	for _, document := range e.touched {
		t.exec(`INSERT INTO action_documents VALUES (?, ?)`, document, action)
	}
	return action
}

// finish shows an edit, unless storing it has failed.
func (p *Project) finish(e *Edit, err error) error {
	if err == nil && e.count() > 0 {
		p.show(e.apply)
	}
	return err
}

func (c changes) count() int { return len(c.Decisions) + len(c.Labels) }

func (c changes) result(action int) Result {
	r := Result{Action: action, Changed: c.count()}
	seen := map[int]bool{}
	for _, change := range c.Decisions {
		if !seen[change.Document] {
			seen[change.Document] = true
			r.Documents = append(r.Documents, change.Document)
		}
	}
	return r
}

// SetUndone undoes or redoes an action, unless it is so already. What a later action has changed again stays.
func (p *Project) SetUndone(action int, undone bool) (Result, error) {
	p.writing.Lock()
	defer p.writing.Unlock()
	e := newEdit(p.Snapshot())
	var c changes
	err := p.transact(func(t *transaction) {
		var stored []byte
		var already bool
		t.each([]any{&already, &stored}, nil, `SELECT undone = ?, changes FROM actions WHERE number = ?`, undone, action)
		if stored == nil {
			t.fail(Errorf(ErrNotFound, "there is no action %d", action))
		}
		t.decode(stored, &c)
		if already {
			return
		}
		if undone {
			c.invert()
		}
		e.replay(c)
		e.write(t)
		t.exec(`UPDATE actions SET undone = ? WHERE number = ?`, undone, action)
	})
	r := c.result(action)
	r.Changed = e.count()
	return r, p.finish(e, err)
}

func (c changes) invert() {
	slices.Reverse(c.Decisions)
	for i, change := range c.Decisions {
		c.Decisions[i].Before, c.Decisions[i].After = change.After, change.Before
	}
	slices.Reverse(c.Labels)
	for i, change := range c.Labels {
		c.Labels[i].Before, c.Labels[i].After = change.After, change.Before
	}
}

// replay makes each change that finds things as it expects them. A label is removed last, and only if no decision has it.
func (e *Edit) replay(c changes) {
	for _, change := range c.Labels {
		if change.After != nil && e.label(change.Label).equal(change.Before) {
			e.setLabel(change.Label, change.After)
		}
	}
	for _, change := range c.Decisions {
		if d, err := e.Document(change.Document); err == nil && e.decisionsOf(d)[change.Annotation] == change.Before {
			e.set(d, change.Annotation, change.After)
		}
	}
	for _, change := range c.Labels {
		if change.After != nil || !e.label(change.Label).equal(change.Before) {
			continue
		}
		used := false
		e.eachDecision(change.Label, func(*Document, corpus.Annotation, Decision) { used = true })
		if !used {
			e.setLabel(change.Label, nil)
		}
	}
}

// History returns the last actions, the newest first.
func (p *Project) History(limit int) (actions []Action, err error) {
	err = transact(p.db, func(t *transaction) {
		var a Action
		var milliseconds int64
		t.each([]any{&a.Number, &a.Title, &milliseconds, &a.Undone, &a.Changes, &a.Document}, func() {
			a.Time = time.UnixMilli(milliseconds).UTC()
			actions = append(actions, a)
		}, `SELECT number, title, time, undone,
			coalesce(json_array_length(changes, '$.decisions'), json_array_length(changes, '$.labels')),
			coalesce(changes ->> '$.decisions[0].document', 0)
			FROM actions ORDER BY number DESC LIMIT ?`, limit)
	})
	return actions, err
}
