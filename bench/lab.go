package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/jedib0t/go-pretty/v6/table"

	"github.com/postil/postil/host"
)

// longCase is the time past which a case is run only once.
const longCase = 8 * time.Second

// lab is the harness: it runs and times the cases of a suite, and collects their results.
type lab struct {
	postil, python, corpora, peers, dir string
	runs                                int
	results                             table.Writer
	before                              func() // see prepared
}

// timing is one measurement. The zero value stands for a peer that is missing.
type timing struct {
	wall, cpu time.Duration
	memory    int64 // peak resident bytes, 0 if unknown
}

// corpus returns the path of a file in the folder of corpora, which must be there.
func (l *lab) corpus(name string) string {
	path := filepath.Join(l.corpora, name)
	if _, err := os.Stat(path); err != nil {
		check(fmt.Errorf("%w: name the folder that docs/reference/corpora.md describes, with -corpora or make's CORPORA", err))
	}
	return path
}

// peerScript returns the path of a peer's script, which may be missing.
func (l *lab) peerScript(name string) string { return filepath.Join(l.peers, name) }

// scratch returns a path for a generated file.
func (l *lab) scratch(name string) string { return filepath.Join(l.dir, name) }

// generated returns the scratch path of that name, after calling create if nothing is there.
func (l *lab) generated(name string, create func(path string)) string {
	if _, err := os.Stat(l.scratch(name)); errors.Is(err, os.ErrNotExist) {
		create(l.scratch(name))
	}
	return l.scratch(name)
}

// command times the postil binary, whole process.
func (l *lab) command(args ...string) timing {
	return must(l.median(func() (timing, error) { return execute(l.postil, args...) }))
}

func apiContext() context.Context {
	return host.WithForce(host.Runtime{}.Context(context.Background()))
}

// api times a call of the Go API in this process, whose memory includes the harness's own.
func (l *lab) api(call func(ctx context.Context) error) timing {
	return must(l.median(func() (timing, error) {
		forgetPeak()
		before := ownUsage()
		wall := stopwatch(func() { check(call(apiContext())) }).wall
		after := ownUsage()
		return timing{wall, after.cpu - before.cpu, after.memory}, nil
	}))
}

// elapsed times work that another process does, such as a request.
func (l *lab) elapsed(call func()) timing {
	return must(l.median(func() (timing, error) { return stopwatch(call), nil }))
}

func stopwatch(call func()) timing {
	start := time.Now()
	call()
	return timing{wall: time.Since(start)}
}

// peer times another program, whole process. If it fails, that is logged and its timing is zero.
func (l *lab) peer(program string, args ...string) timing {
	t, err := l.median(func() (timing, error) { return execute(program, args...) })
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench: no peer:", err)
		return timing{}
	}
	return t
}

// script times peer.py with the given method, mode, source and target.
func (l *lab) script(method, mode, source, target string) timing {
	return l.peer(l.python, "-B", l.peerScript("peer.py"), method, mode, source, target, l.scratch("peer.jsonl"))
}

// begin starts the table of results anew, with these headings.
func (l *lab) begin(headings ...string) {
	l.results = table.NewWriter()
	l.results.AppendHeader(row(headings))
}

func row(cells []string) (r table.Row) {
	for _, cell := range cells {
		r = append(r, cell)
	}
	return r
}

// pair returns the source and the target of a pair of corpora.
func (l *lab) pair(name string) (source, target string) {
	return l.corpus("transfer/" + name + "/source.jsonl.gz"), l.corpus("transfer/" + name + "/target.jsonl.gz")
}

// report adds a row. The ratio is how many times faster than the peer Postil was.
func (l *lab) report(name, via string, ours timing, peerName string, peer timing) {
	ratio := ""
	if peer.wall > 0 && ours.wall > 0 {
		ratio = fmt.Sprintf("%.2f×", peer.wall.Seconds()/ours.wall.Seconds())
	}
	l.results.AppendRow(table.Row{name, via, seconds(ours.wall), seconds(ours.cpu), mebibytes(ours.memory),
		peerName, seconds(peer.wall), mebibytes(peer.memory), ratio})
}

// prepared calls before ahead of each run of the cases, untimed, to undo what the last one left behind.
func (l *lab) prepared(before, cases func()) {
	l.before = before
	cases()
	l.before = nil
}

func (l *lab) median(measure func() (timing, error)) (timing, error) {
	var all []timing
	for len(all) == 0 || len(all) < l.runs && all[0].wall < longCase {
		if l.before != nil {
			l.before()
		}
		t, err := measure()
		if err != nil {
			return timing{}, err
		}
		all = append(all, t)
	}
	return middle(all), nil
}

// middle returns the run of median time.
func middle(runs []timing) timing {
	slices.SortFunc(runs, func(a, b timing) int { return cmp.Compare(a.wall, b.wall) })
	return runs[len(runs)/2]
}

func execute(program string, args ...string) (timing, error) {
	cmd := exec.Command(program, args...)
	forgetPeak()
	start := time.Now()
	if output, err := cmd.CombinedOutput(); err != nil {
		return timing{}, fmt.Errorf("%s: %w\n%s", cmd, err, output)
	}
	state := cmd.ProcessState
	return timing{time.Since(start), state.UserTime() + state.SystemTime(), peakMemory(state)}, nil
}

func seconds(d time.Duration) string {
	if d == 0 {
		return ""
	}
	return fmt.Sprintf("%.3f s", d.Seconds())
}

func mebibytes(n int64) string {
	if n == 0 {
		return ""
	}
	return fmt.Sprintf("%d MiB", n>>20)
}
