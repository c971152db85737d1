package project

import (
	"bufio"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/files"
)

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t rapid.TB, path string, texts ...string) *Project {
	t.Helper()
	p, err := Open(path)
	must(t, err)
	var more Additions
	for i, text := range texts {
		more.Targets = append(more.Targets, corpus.Document{ID: fmt.Sprint(i), Text: text})
	}
	_, err = p.Add(more)
	must(t, err)
	return p
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "a b?#%.postil") }

// decide sets the state of an annotation of the first document.
func decide(p *Project, key string, a corpus.Annotation, state State) (Result, error) {
	return p.Do(key, "Mark the zebra", func(e *Edit) error {
		d, err := e.Document(1)
		if err != nil {
			return err
		}
		return e.Decide(d, a, state)
	})
}

// contents describes all decisions and labels of a snapshot.
func contents(s *Snapshot) string {
	var all []map[corpus.Annotation]Decision
	for _, d := range s.all() {
		all = append(all, d.Decisions)
	}
	return fmt.Sprint(all, slices.Sorted(maps.Keys(s.Labels)), s.Table())
}

func TestUndoAndRedoRetraceAnyActions(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		p := open(r, newPath(t), "one two", "三四五六")
		defer p.Close()
		_, err := p.db.Exec("PRAGMA synchronous = OFF")
		must(r, err)
		label := rapid.SampledFrom([]string{"A", "B", "C"})
		history, actions := []string{contents(p.Snapshot())}, []int{}
		for range rapid.IntRange(1, 10).Draw(r, "steps") {
			result, err := p.Do("", "", func(e *Edit) error {
				d := e.base.Targets[rapid.IntRange(0, 1).Draw(r, "document")]
				switch rapid.IntRange(0, 7).Draw(r, "kind") {
				case 0:
					return e.RenameLabel(label.Draw(r, "from"), label.Draw(r, "to"), true)
				case 1:
					return e.DeleteLabel(label.Draw(r, "label"))
				case 2:
					return e.DefineLabel(label.Draw(r, "label"), "", label.Draw(r, "definition"))
				case 3:
					return e.Decide(d, CheckedMark, Accepted)
				}
				a := corpus.Annotation{End: rapid.IntRange(0, 2).Draw(r, "end"), Label: label.Draw(r, "label")}
				return e.Decide(d, a, rapid.SampledFrom([]State{Accepted, Rejected, Undecided}).Draw(r, "state"))
			})
			if !errors.Is(err, ErrNotFound) {
				must(r, err)
			}
			if err == nil && result.Action != 0 {
				history, actions = append(history, contents(p.Snapshot())), append(actions, result.Action)
			}
		}
		expect := func(action int, undone bool, want string) {
			_, err := p.SetUndone(action, undone)
			must(r, err)
			stored, err := load(p.db)
			must(r, err)
			if contents(p.Snapshot()) != want || contents(stored) != want {
				r.Fatalf("shown %s, stored %s, want %s", contents(p.Snapshot()), contents(stored), want)
			}
		}
		for i, action := range slices.Backward(actions) {
			expect(action, true, history[i])
		}
		for i, action := range actions {
			expect(action, false, history[i+1])
		}
	})
}

func TestUndoLeavesALaterDecision(t *testing.T) {
	p := open(t, newPath(t), "one two")
	defer p.Close()
	a := corpus.Annotation{End: 3, Label: "A"}
	first, err := decide(p, "first", a, Accepted)
	must(t, err)
	_, err = decide(p, "second", a, Rejected)
	must(t, err)
	retried, err := decide(p, "first", a, Accepted)
	must(t, err)
	_, err = p.SetUndone(first.Action, true)
	must(t, err)
	if s := p.Snapshot(); retried.Action != first.Action || s.Targets[0].Decisions[a].State != Rejected || s.Labels["A"] == nil {
		t.Errorf("the retry is action %d, and the project has %s", retried.Action, contents(s))
	}
}

func TestFullDiskStoresAndShowsNothing(t *testing.T) {
	p := open(t, newPath(t), strings.Repeat("word ", 1000))
	defer p.Close()
	before := contents(p.Snapshot())
	bulk := func(e *Edit) (err error) {
		for i := range 4000 {
			err = errors.Join(err, e.Decide(e.base.Targets[0], corpus.Annotation{Start: i, End: i + 1, Label: "A"}, Accepted))
		}
		return err
	}
	_, err := p.db.Exec("PRAGMA max_page_count = 1") // SQLite then treats the file's present size as a full disk.
	must(t, err)
	if _, err := p.Do("key", "", bulk); !errors.Is(err, ErrDiskFull) {
		t.Fatalf("got %v", err)
	}
	stored, err := load(p.db)
	must(t, err)
	if contents(p.Snapshot()) != before || contents(stored) != before {
		t.Error("a failed action left a trace")
	}
	_, err = p.db.Exec("PRAGMA max_page_count = 100000")
	must(t, err)
	if result, err := p.Do("key", "", bulk); err != nil || len(p.Snapshot().Targets[0].Spans) != 4000 {
		t.Errorf("the retry gave %v, %v", result.Changed, err)
	}
}

// TestKilledProcessKeepsWhatItAcknowledged runs itself as a process that decides until it is killed.
func TestKilledProcessKeepsWhatItAcknowledged(t *testing.T) {
	if path := os.Getenv("POSTIL_TEST_PROJECT"); path != "" {
		p := open(t, path, strings.Repeat("x", 100_000))
		for n := len(p.Snapshot().Targets[0].Spans) + 1; ; n++ {
			_, err := decide(p, "", corpus.Annotation{End: n, Label: "A"}, Accepted)
			must(t, err)
			fmt.Println(n)
		}
	}
	path := newPath(t)
	for round := range 5 {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "POSTIL_TEST_PROJECT="+path)
		out, err := child.StdoutPipe()
		must(t, err)
		must(t, child.Start())
		lines := bufio.NewScanner(out)
		lines.Scan()
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), "another process") {
			t.Errorf("a second process got %v", err)
		}
		time.Sleep(time.Duration(round) * 7 * time.Millisecond)
		must(t, child.Process.Kill())
		acknowledged := 0
		for more := true; more; more = lines.Scan() {
			_, err := fmt.Sscan(lines.Text(), &acknowledged)
			must(t, err)
		}
		_ = child.Wait() // It was killed.
		p := open(t, path)
		if stored := len(p.Snapshot().Targets[0].Spans); stored < acknowledged {
			t.Errorf("%d decisions were acknowledged, and %d are stored", acknowledged, stored)
		}
		must(t, p.Close())
	}
}

func TestRemovedTextLeavesTheFile(t *testing.T) {
	path := newPath(t)
	p := open(t, path, "a zebra", "a horse")
	_, err := decide(p, "", corpus.Annotation{Start: 2, End: 7, Label: "A"}, Accepted)
	must(t, errors.Join(err, p.Remove(1), p.Close()))
	content, err := os.ReadFile(path)
	must(t, err)
	if strings.Contains(string(content), "zebra") || !strings.Contains(string(content), "horse") {
		t.Error("the file has the wrong texts")
	}
}

func TestTargetsOwnSpansAreLearnedOnlyOnceChecked(t *testing.T) {
	p := open(t, newPath(t))
	defer p.Close()
	gold := corpus.Document{ID: "d", Text: "one", Spans: []corpus.Span{{End: 3, Label: "A"}}}
	added, err := p.Add(Additions{Targets: []corpus.Document{gold, gold, {ID: "d", Text: "two"}}})
	must(t, err)
	if s := p.Snapshot(); added != (Added{2, 1, 1}) || s.Targets[1].ID != "d-2" || s.Targets[0].CountDecisions() != 0 || len(s.Targets[0].Spans) != 1 {
		t.Fatalf("added %v: %s", added, contents(s))
	}
	_, err = decide(p, "", CheckedMark, Accepted)
	must(t, err)
	if n := p.Snapshot().Targets[0].CountDecisions(); n != 1 {
		t.Errorf("%d decisions after the check", n)
	}
}

func TestOtherFilesAreRefusedUnchanged(t *testing.T) {
	text, newer := newPath(t), newPath(t)
	must(t, os.WriteFile(text, []byte(strings.Repeat("some notes\n", 100)), 0o600))
	p := open(t, newer)
	_, err := p.db.Exec("PRAGMA user_version = 99")
	must(t, errors.Join(err, p.Close()))
	for path, want := range map[string]string{text: "no review project", newer: "newer Postil"} {
		before, _ := files.Hash(path)
		_, err := Open(path)
		if after, _ := files.Hash(path); err == nil || !strings.Contains(err.Error(), want) || before != after {
			t.Errorf("got %v, want %q and the same bytes", err, want)
		}
	}
}

// TestVersion1Opens reads a project that version 1 wrote. The file is never made again.
func TestVersion1Opens(t *testing.T) {
	content, err := os.ReadFile("testdata/version1.postil")
	must(t, err)
	path := newPath(t)
	must(t, os.WriteFile(path, content, 0o600))
	p := open(t, path)
	defer p.Close()
	var got []string
	must(t, read(files.Input{Path: path}, codec.Options{}, func(d corpus.Document) error {
		got = append(got, fmt.Sprint(d.ID, " ", d.Checked, maps.Collect(d.Annotations), d.Rejected, string(d.Origin.Meta)))
		return nil
	}))
	want := []string{
		`a true map[{0 0 pets}:false {2 7 animal}:false] [{0 1 animal}]{"year":2001}`,
		"b false map[{2 7 animal}:true] []",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %q", got)
	}
	_, err = p.SetUndone(1, true)
	must(t, err)
	if s := p.Snapshot(); s.Targets[0].Checked || len(s.Sources) != 1 || s.Labels["animal"].Definition != "A living creature." {
		t.Errorf("after the undo: %s", contents(s))
	}
}

func TestDeletingATaskRemovesItsEarlierTexts(t *testing.T) {
	p := open(t, newPath(t))
	defer p.Close()
	for _, text := range []string{"Ask the zebra.", "Ask the zebra again.", "Ask NAME."} {
		must(t, p.Submit(Submission{Project: 1, Task: 7, Annotation: 3, Document: corpus.Document{ID: "7", Text: text}}))
	}
	must(t, p.RemoveTasks(1, []int{7}))
	stored, err := os.ReadFile(p.Path())
	must(t, err)
	if left := len(p.Snapshot().Targets); left > 0 || strings.Contains(string(stored), "zebra") {
		t.Errorf("%d documents are left, or the file holds their text", left)
	}
}
