//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

// A writer is a command that writes files into the current folder. In its line,
// @ stands for a folder made by `postil init`.
type writer struct {
	name, line string
	// resumes is set for a run, which does not appear at once, but is finished by repeating the command.
	resumes bool
	// bundle is set where the bytes are known in advance, so that a file which has them needs no record.
	bundle bool
}

const corpora = " @/examples/transfer/source.jsonl @/examples/transfer/target.jsonl"

var writers = []writer{
	{name: "transfer", line: "transfer" + corpora + " --explain -o out.jsonl"},
	{name: "transfer to brat", line: "transfer" + corpora + " -c @/configs/paper-baseline.toml --set pruner=threshold -o out/"},
	{name: "train", line: "train @/examples/transfer/source.jsonl --target @/examples/transfer/target.jsonl -o out.model"},
	{name: "annotate", line: "annotate @/model @/examples/transfer/target.jsonl -o out.jsonl.zst"},
	{name: "convert to xlsx", line: "convert @/examples/transfer/source.jsonl out.xlsx"},
	{name: "convert to qdpx", line: "convert @/examples/transfer/source.jsonl out.qdpx"},
	{name: "triage", line: "triage @/examples/triage/corpus.jsonl @/examples/triage/candidates.jsonl -o out.jsonl --accept grown.jsonl"},
	{name: "vectors adapt", line: "vectors adapt @/examples/vectors/general.vec --corpus @/examples/vectors/corpus.jsonl " +
		"--terms @/examples/vectors/terms.csv -o out.vec --write-pairs pairs.tsv"},
	{name: "vectors train", line: "vectors train @/examples/vectors/corpus.jsonl -o out.vec --write-context context.vec --set vectors.train.dimensions=20"},
	{name: "vectors convert", line: "vectors convert @/examples/vectors/general.vec out.bin.gz"},
	{name: "rerank", line: "rerank @/examples/rerank/threads.jsonl --language en -o out.trec"},
	{name: "localise", line: "localise @/examples/localise/anatomy.ttl --from en --to es --parallel @/examples/localise/parallel.en-es.tsv " +
		"--lexicon @/examples/localise/lexicon.en-es.tsv -o out.ttl --review review.csv --save system"},
	{name: "embed", line: "embed @/examples/transfer/target.jsonl --encoder @/encoder -o out.jsonl"},
	{name: "init", line: "init out", bundle: true},
	{name: "plugin new", line: "plugin new pruner out", bundle: true},
	{name: "run", line: "run @/quickstart.toml -o out", resumes: true},
}

// TestWriters holds each command that writes to the same output at any number of
// threads, and to leaving its old output or its new one, whole, however it ends.
func TestWriters(t *testing.T) {
	inputs := writerInputs(t)
	for i, w := range writers {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			c := trial{T: t, writer: w, inputs: inputs, record: t.TempDir(), random: rand.New(rand.NewPCG(1, uint64(i)))}
			start := time.Now()
			c.want = c.finish(t.TempDir(), "--threads 1")
			took := time.Since(start)
			for _, threads := range []string{"--threads 2", "--threads 8"} {
				if name := c.want.differs(c.finish(t.TempDir(), threads)); name != "" {
					t.Errorf("%s differs under %s", name, threads)
				}
			}
			for _, signal := range []syscall.Signal{syscall.SIGKILL, syscall.SIGINT} {
				c.stop(signal, false, took)
				c.stop(signal, true, took/100)
				c.stop(signal, true, 1)
			}
			c.killAndRepeat(false, time.Millisecond)
			c.killAndRepeat(true, took/100)
			c.fillDisk()
		})
	}
}

// A snapshot holds the content of files by their paths.
type snapshot map[string]string

// differs returns a path at which two snapshots differ, or "".
func (s snapshot) differs(other snapshot) string {
	for _, name := range slices.Concat(slices.Sorted(maps.Keys(s)), slices.Sorted(maps.Keys(other))) {
		ours, weHave := s[name]
		if theirs, theyHave := other[name]; ours != theirs || weHave != theyHave {
			return name
		}
	}
	return ""
}

// output returns the part that is the named file or folder.
func (s snapshot) output(name string) snapshot {
	part := maps.Clone(s)
	maps.DeleteFunc(part, func(path, _ string) bool { return path != name && !strings.HasPrefix(path, name+"/") })
	return part
}

const unfinished = ".postil-unfinished-"

type trial struct {
	*testing.T
	writer
	inputs string
	record string // the folder of the record of writes
	random *rand.Rand
	want   snapshot
}

// command runs the writer in dir, with a cache of its own, after a line of shell.
func (c trial) command(dir, before, flags string) *exec.Cmd {
	args := []string{"-c", before + "\nexec postil \"$@\"", "sh"}
	for arg := range strings.FieldsSeq(c.line + " " + flags) {
		args = append(args, strings.Replace(arg, "@", c.inputs, 1))
	}
	cmd := exec.CommandContext(c.Context(), "sh", args...)
	cmd.Dir, cmd.Stderr, cmd.Env = dir, new(bytes.Buffer), c.environment()
	return cmd
}

func (c trial) finish(dir, flags string) snapshot {
	cmd := c.command(dir, "", flags)
	if err := cmd.Run(); err != nil {
		c.Fatalf("%v\n%s", err, cmd.Stderr)
	}
	return c.read(dir, false)
}

// read returns the files in dir. Only a killed command may leave unfinished ones.
func (c trial) read(dir string, killed bool) snapshot {
	found := snapshot{}
	err := fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || killed && strings.Contains(name, unfinished):
			return err
		case strings.Contains(name, unfinished):
			return fmt.Errorf("%s is left behind", name)
		case entry.IsDir():
			return nil
		}
		content, err := os.ReadFile(filepath.Join(dir, name))
		found[name] = string(content)
		return err
	})
	if err != nil {
		c.Fatal(err)
	}
	return found
}

// prepare returns a folder that holds an old output, unless the writer would resume that.
func (c trial) prepare() (dir string, old snapshot) {
	dir, old = c.TempDir(), snapshot{}
	if c.resumes {
		return dir, old
	}
	for name := range c.want {
		old[name] = "# old\n"
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(old[name]), 0o666)); err != nil {
			c.Fatal(err)
		}
	}
	return dir, old
}

// stop signals the writer at a random moment within a time, counted from its start
// or from when it starts writing.
func (c trial) stop(signal syscall.Signal, whenWriting bool, within time.Duration) {
	dir, old := c.prepare()
	cmd := c.command(dir, "", "--force")
	err := c.signal(cmd, signal, whenWriting, within)
	if cmd.ProcessState.ExitCode() > 0 && cmd.ProcessState.ExitCode() != 130 {
		c.Errorf("%v: %v\n%s", signal, err, cmd.Stderr)
	}
	c.check(signal.String(), dir, old, c.read(dir, signal == syscall.SIGKILL), err == nil)
}

// killAndRepeat kills the writer while it replaces its own output, or writes a new one.
// The same command must then succeed without --force, from a record that starts empty.
func (c trial) killAndRepeat(overOld bool, within time.Duration) {
	dir := c.TempDir()
	c.record = c.TempDir()
	if overOld {
		c.finish(dir, "")
	}
	_ = c.signal(c.command(dir, "", ""), syscall.SIGKILL, true, within)
	cmd := c.command(dir, "", "")
	if err := cmd.Run(); err != nil {
		c.Fatalf("after a kill: %v\n%s", err, cmd.Stderr)
	}
	if name := c.want.differs(c.read(dir, true)); name != "" {
		c.Errorf("after a kill and a rerun, %s differs", name)
	}
}

// signal runs cmd, sends it the signal as stop describes, and returns how it ended.
func (c trial) signal(cmd *exec.Cmd, signal syscall.Signal, whenWriting bool, within time.Duration) error {
	if err := cmd.Start(); err != nil {
		c.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	for whenWriting && len(ended) == 0 && !isWriting(cmd.Dir) {
		time.Sleep(100 * time.Microsecond)
	}
	time.Sleep(time.Duration(c.random.Int64N(int64(within))))
	_ = cmd.Process.Signal(signal) // it may have ended
	return <-ended
}

func isWriting(dir string) bool {
	return slices.ContainsFunc([]string{"", "out"}, func(folder string) bool {
		entries, _ := os.ReadDir(filepath.Join(dir, folder))
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), unfinished) })
	})
}

// fillDisk lets no file grow as large as the writer's largest. Shells count the
// limit in blocks of 512 or 1024 bytes.
func (c trial) fillDisk() {
	largest := 0
	for _, content := range c.want {
		largest = max(largest, len(content))
	}
	for _, blocks := range []int{0, c.random.IntN((largest-1)/1024 + 1)} {
		dir, old := c.prepare()
		cmd := c.command(dir, fmt.Sprint("ulimit -f ", blocks), "--force")
		_ = cmd.Run() // judged by its exit code
		if message := fmt.Sprint(cmd.Stderr); cmd.ProcessState.ExitCode() != 1 ||
			!strings.Contains(message, syscall.EFBIG.Error()) || strings.Contains(message, unfinished) {
			c.Errorf("with room for %d blocks: %v\n%s", blocks, cmd.ProcessState, message)
		}
		c.check("a full disk", dir, old, c.read(dir, false), false)
	}
}

func (c trial) check(event, dir string, old, left snapshot, succeeded bool) {
	if c.resumes {
		for name, content := range left {
			if content != c.want[name] && name != "out/run.json" { // which says whether the run is finished
				c.Errorf("after %s, %s is not whole", event, name)
			}
		}
		left, succeeded = c.finish(dir, ""), true
	}
	outputs := map[string]bool{}
	for _, path := range slices.Concat(slices.Collect(maps.Keys(c.want)), slices.Collect(maps.Keys(left))) {
		name, _, _ := strings.Cut(path, "/")
		outputs[name] = true
	}
	for name := range outputs {
		got := left.output(name)
		if at := got.differs(c.want.output(name)); at != "" && (succeeded || got.differs(old.output(name)) != "") {
			c.Errorf("after %s, %s is neither old nor new: see %s", event, name, at)
		}
	}
}
