package files

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/cespare/xxhash/v2"
	"github.com/hashicorp/go-hclog"
)

// Job describes one run of a command that writes.
type Job struct {
	// Command is the command's name, such as "vectors adapt".
	Command string
	// Inputs are the paths of all that the job reads. Empty ones are skipped.
	Inputs []string
	// Outputs are all that the job writes. Those with an empty path are skipped.
	Outputs []Output
	// Decisions are those in the inputs, beyond what the outputs hold.
	Decisions []Decisions
}

// Output is a file or a folder that a job writes.
type Output struct {
	Path string
	// Holds are the decisions that pass from the inputs into this output.
	Holds []Decisions
	// Files yields the names of the files that a folder will get. It is nil for a file.
	Files iter.Seq2[string, error]
	// Common names more files of a folder, which hold no decisions, such as its configuration.
	Common []string
	// Beside are the paths of files that go with the output, and may hold some of its decisions.
	Beside []string
}

// Outputs returns outputs that are single files and hold no decisions.
func Outputs(paths ...string) []Output {
	outputs := make([]Output, len(paths))
	for i, path := range paths {
		outputs[i].Path = path
	}
	return outputs
}

// Names returns names in the form of Output.Files.
func Names(names []string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for _, name := range names {
			if !yield(name, nil) {
				return
			}
		}
	}
}

type (
	forceKey struct{}
	claimKey struct{}
)

// WithForce returns a context under which a job replaces any file but its inputs.
func WithForce(ctx context.Context) context.Context { return context.WithValue(ctx, forceKey{}, true) }

// Forced reports whether ctx comes from WithForce.
func Forced(ctx context.Context) bool { return ctx.Value(forceKey{}) != nil }

// Claim starts a job under the one rule on outputs: an existing file is replaced only if
// it is empty, or if the same command wrote exactly these bytes and every person's
// decision in it is also in this job's inputs. An input is never replaced.
//
// Claim refuses before any work is done. Under the context that it returns, every write of
// this package applies the rule again at the last moment, since a person or another run may
// have saved the file meanwhile, and enters the new file in the record. A job that another
// job starts is a part of that one.
func Claim(ctx context.Context, job Job) (context.Context, error) {
	paths := make([]string, len(job.Outputs))
	for i, output := range job.Outputs {
		paths[i] = output.Path
	}
	if err := allDistinct(paths, job.Inputs...); err != nil || claimOf(ctx) != nil {
		return ctx, err
	}
	c := &claim{Job: job, forced: Forced(ctx), record: openRecord(), log: hclog.FromContext(ctx), allowed: map[Fingerprint]bool{}, own: map[Fingerprint]bool{}}
	for _, output := range job.Outputs {
		if err := c.checkEarly(output); err != nil {
			return ctx, err
		}
	}
	return context.WithValue(ctx, claimKey{}, c), nil
}

// Unclaimed returns a context for files that are Postil's own and no output, such as a
// cache's. They are replaced without question, and not recorded.
func Unclaimed(ctx context.Context) context.Context {
	return context.WithValue(ctx, claimKey{}, (*claim)(nil))
}

// ReadsOnlyFiles reports whether ctx is that of a job whose inputs all lie on disk, and are no pipes.
func ReadsOnlyFiles(ctx context.Context) bool {
	c := claimOf(ctx)
	return c != nil && !slices.ContainsFunc(c.Inputs, IsStream)
}

func claimOf(ctx context.Context) *claim {
	c, _ := ctx.Value(claimKey{}).(*claim)
	return c
}

// claim is a job under way.
type claim struct {
	Job
	forced bool
	record record
	log    hclog.Logger
	warned sync.Once

	mutex sync.Mutex
	// allowed says of a recorded set of decisions whether the inputs have them all.
	allowed map[Fingerprint]bool
	// own holds the keys of what this job has written, which count even if the record cannot be kept.
	own map[Fingerprint]bool
}

// change is a file that is about to be written.
type change struct {
	path string
	// content is the fingerprint of the new bytes, or 0 while those are unknown.
	content Fingerprint
}

// checkEarly refuses an output for whatever would refuse it after the work.
func (c *claim) checkEarly(output Output) error {
	if output.Path == "" || IsStream(output.Path) {
		return nil
	}
	if err := c.checkMain(output); err != nil || c.forced {
		return err
	}
	for _, path := range output.Beside {
		if err := c.check([]change{{path: path}}); err != nil {
			return err
		}
	}
	return nil
}

// checkMain is checkEarly for the output's own file or folder.
func (c *claim) checkMain(output Output) error {
	info, err := os.Stat(output.Path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return At(output.Path, 0, err)
	case info.IsDir() != (output.Files != nil):
		return wrongKind(output.Path, info)
	case c.forced:
		return nil
	case output.Files == nil:
		return c.check([]change{{path: output.Path}})
	}
	var changes []change
	for name, err := range output.Files {
		if err != nil {
			return err
		}
		changes = append(changes, change{path: filepath.Join(output.Path, name)})
	}
	for _, name := range output.Common {
		changes = append(changes, change{path: filepath.Join(output.Path, name)})
	}
	return c.check(changes)
}

func wrongKind(path string, info fs.FileInfo) error {
	if info.IsDir() {
		return Errorf(path, 0, "is a folder, and the output is one file")
	}
	return Errorf(path, 0, "is a file, and the output is a folder")
}

// check applies the rule to the files that the changes would replace.
func (c *claim) check(changes []change) error {
	var paths []string
	var keys []Fingerprint
	for _, change := range changes {
		info, err := os.Stat(change.path)
		if err != nil || !info.Mode().IsRegular() || info.Size() == 0 && !c.emptyCounts(change.path) {
			continue
		}
		old, err := fingerprintFile(change.path)
		if err != nil {
			return refusal(change.path, fmt.Sprintf("this file cannot be read (%v)", cause(err)))
		}
		if key := c.key(change.path, old); old != change.content && !c.own[key] {
			paths, keys = append(paths, change.path), append(keys, key)
		}
	}
	recorded := c.record.find(keys)
	for i, key := range keys {
		if len(recorded[key]) == 0 {
			return refusal(paths[i], fmt.Sprintf("this file has been edited, or `postil %s` has no record of writing it", c.Command))
		}
		kept, err := c.keepsAny(recorded[key])
		if err != nil {
			return err
		}
		if !kept {
			return refusal(paths[i], "this file holds a person's decisions that are in none of the inputs")
		}
	}
	return nil
}

func refusal(path, reason string) error {
	return Errorf(path, 0, "%s: write elsewhere, or replace it with --force", reason)
}

// emptyCounts reports whether path is a part of a folder that holds decisions. That output
// is not empty because one file is: a person may have deleted all of a document's suggestions.
func (c *claim) emptyCounts(path string) bool {
	return slices.ContainsFunc(c.Outputs, func(o Output) bool { return o.Files != nil && o.Holds != nil && within(path, o.Path) })
}

// key is how the record knows a file: by the command and the bytes. The path has no part in it,
// so an output can be moved, and reached through any link. Only an empty file goes by its name.
func (c *claim) key(path string, content Fingerprint) Fingerprint {
	if content == Fingerprint(xxhash.Sum64(nil)) {
		return content.With(c.Command, filepath.Base(path))
	}
	return content.With(c.Command)
}

// keepsAny reports whether the inputs have all the decisions of one of the sets.
// Runs with different inputs may have written the same bytes, each with its own set.
func (c *claim) keepsAny(sets []Fingerprint) (bool, error) {
	for _, set := range sets {
		allowed, known := c.allowed[set]
		if !known {
			var err error
			allowed, err = c.keeps(set)
			if err != nil {
				return false, err
			}
			c.allowed[set] = allowed
		}
		if allowed {
			return true, nil
		}
	}
	return false, nil
}

// keeps reads no more of the inputs than it needs to find all of a set's decisions.
func (c *claim) keeps(set Fingerprint) (bool, error) {
	if set == noDecisions {
		return true, nil
	}
	missing, known := c.record.decisions(set)
	if !known {
		return false, nil
	}
	var inputs []Decisions
	for _, output := range c.Outputs {
		inputs = append(inputs, output.Holds...)
	}
	for _, input := range append(inputs, c.Decisions...) {
		have, err := union(input)
		if err != nil {
			return false, err
		}
		missing = slices.DeleteFunc(missing, func(decision Fingerprint) bool {
			_, found := slices.BinarySearch(have, decision)
			return found
		})
		if len(missing) == 0 {
			return true, nil
		}
	}
	return false, nil
}

// Remove deletes a file that an earlier write left beside an output, if it is there. Under a
// context from Claim, that is refused wherever replacing it would be.
func Remove(ctx context.Context, path string) error {
	if c := claimOf(ctx); c != nil && !c.forced {
		c.mutex.Lock()
		defer c.mutex.Unlock()
		if err := c.check([]change{{path: path}}); err != nil {
			return err
		}
	}
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return At(path, 0, err)
	}
	return nil
}

// commit applies the rule to the changes of the output at path, records them, and only then
// calls publish. A process that is killed at any point therefore leaves old bytes or new
// ones that the record knows. Without a claim, commit only publishes.
func (c *claim) commit(path string, changes []change, publish func() error) error {
	if c == nil {
		return publish()
	}
	var output Output
	if i := slices.IndexFunc(c.Outputs, func(o Output) bool { return o.Path == path || slices.Contains(o.Beside, path) }); i >= 0 {
		output = c.Outputs[i]
	}
	decisions, err := union(output.Holds...)
	if err != nil {
		return err
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	defer c.record.lock(resolve(path))()
	if !c.forced {
		if err := c.check(changes); err != nil {
			return err
		}
	}
	set, unrecorded := c.record.keep(decisions)
	var entries []entry
	for _, change := range changes {
		e := entry{c.key(change.path, change.content), set}
		if slices.ContainsFunc(output.Common, func(name string) bool { return filepath.Join(path, name) == change.path }) {
			e.decisions = noDecisions
		}
		entries, c.own[e.key] = append(entries, e), true
	}
	if unrecorded == nil {
		unrecorded = c.record.add(entries)
	}
	if err := publish(); err != nil {
		return err
	}
	if unrecorded != nil {
		c.warned.Do(func() {
			c.log.Warn("cannot keep the record of writes, so replacing this output will need --force", "error", unrecorded)
		})
	}
	c.record.trim(set)
	return nil
}
