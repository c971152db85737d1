package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task"
)

// Submission says what Submit did. host.Submission describes its fields.
type Submission struct {
	Dir, Merge        string
	Submitted, Queued int
	Results           *Results
}

// Submit is Run on a Slurm cluster. It submits, as job arrays, the steps that are
// neither done nor in the queue, and a job to merge them, and does not wait. The
// jobs call the running program, which must be the postil command. It, the inputs
// and the run folder must have the same paths on every node.
func (tasks Tasks) Submit(ctx context.Context, cfg config.Config, options Options) (*Submission, error) {
	p, err := tasks.newPlan(ctx, cfg, options.Dir)
	if err != nil {
		return nil, err
	}
	if _, ok := p.task.(task.Sharded); !ok && p.settings().Slurm.Shards > 1 {
		return nil, cfg.Errorf("experiment.slurm.shards", "the work of %s cannot be split into shards", p.settings().Task)
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return nil, fmt.Errorf("--slurm needs Slurm's commands: %w", err)
	}
	ctx, err = p.claim(ctx, options)
	if err != nil {
		return nil, err
	}
	submission := &Submission{Dir: p.dir}
	if p.complete() {
		submission.Results, err = p.readResults(ctx)
		return submission, err
	}
	q, err := p.openQueue(ctx)
	if err != nil {
		return nil, err
	}
	var first, second []step
	for i := range p.Trials {
		// If the model must be fitted again, the shards in the queue will fail, and are submitted again too.
		refit := false
		for _, s := range p.stepsLeft(i) {
			switch {
			case q.jobOf[s.String()] != "" && !refit:
				submission.Queued++
			case s.kind == stepShard:
				second = append(second, s)
			default:
				first, refit = append(first, s), true
			}
		}
	}
	submission.Submitted = len(first) + len(second)
	merge := step{kind: stepMerge}
	submission.Merge = q.jobOf[merge.String()]
	if submission.Submitted == 0 && submission.Merge != "" {
		return submission, nil
	}
	if err := q.submit(ctx, first); err != nil {
		return nil, err
	}
	if err := q.submit(ctx, second, stepFit); err != nil {
		return nil, err
	}
	err = q.submit(ctx, []step{merge}, stepWhole, stepFit, stepShard, stepMerge)
	submission.Merge = q.jobOf[merge.String()]
	return submission, err
}

// queue is a run's jobs in Slurm.
type queue struct {
	*plan
	abs  string // the run folder
	name string // of all its jobs
	// steps holds the steps of every job array submitted so far, by job id.
	steps map[string][]string
	// jobOf gives the job id of each step that is waiting or running.
	jobOf map[string]string
}

func (p *plan) openQueue(ctx context.Context) (*queue, error) {
	q := &queue{plan: p, abs: string(config.Path(p.dir).Abs()), steps: map[string][]string{}, jobOf: map[string]string{}}
	q.name = "postil-" + cache.NewKey(q.abs, p.ID, p.settings().Slurm.Shards).String()[:8]
	if err := files.ReadJSON(q.jobsPath(), &q.steps); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	listed, err := slurm(ctx, "squeue", "--noheader", "--all", "--array", "--name="+q.name, "--format=%F %K %T")
	for line := range strings.Lines(listed) {
		var job, state string
		var i int
		if _, err := fmt.Sscan(line, &job, &i, &state); err == nil && i < len(q.steps[job]) && state != "COMPLETING" {
			q.jobOf[q.steps[job][i]] = job
		}
	}
	return q, err
}

func (q *queue) jobsPath() string { return q.path(slurmFolder, "jobs.json") }

// submit sends steps to Slurm, to start when all jobs of the given kinds have
// ended in any way. Each step checks for itself that what it needs is there.
func (q *queue) submit(ctx context.Context, steps []step, after ...string) error {
	settings := q.settings().Slurm
	awaited := map[string]bool{}
	for name, job := range q.jobOf {
		if kind, _, _ := strings.Cut(name, " "); slices.Contains(after, kind) {
			awaited[job] = true
		}
	}
	// Settings go on the command line, where no shell and no #SBATCH parser sees them.
	arguments := []string{"--parsable", "--job-name=" + q.name, "--cpus-per-task=" + strconv.Itoa(settings.CPUs)}
	for _, option := range [][2]string{
		{"--partition=", settings.Partition}, {"--account=", settings.Account}, {"--time=", settings.Time}, {"--mem=", settings.Memory},
		{"--dependency=afterany:", strings.Join(slices.Sorted(maps.Keys(awaited)), ":")},
	} {
		if option[1] != "" {
			arguments = append(arguments, option[0]+option[1])
		}
	}
	for array := range slices.Chunk(steps, settings.MaxArray) {
		kind := array[0].kind
		script := filepath.Join(q.abs, slurmFolder, fmt.Sprintf("%d-%s.sh", len(q.steps)+1, kind))
		if err := files.Write(ctx, script, func(w io.Writer) error { return q.writeScript(w, array, files.Forced(ctx)) }); err != nil {
			return err
		}
		log := filepath.Join(strings.ReplaceAll(q.abs, "%", "%%"), slurmFolder, kind+"-%A_%a.log")
		answer, err := slurm(ctx, "sbatch", append(slices.Clip(arguments), "--output="+log, fmt.Sprintf("--array=0-%d", len(array)-1), script)...)
		if err != nil {
			return err
		}
		job, _, _ := strings.Cut(strings.TrimSpace(answer), ";")
		q.steps[job] = nil
		for _, s := range array {
			q.steps[job], q.jobOf[s.String()] = append(q.steps[job], s.String()), job
		}
		if err := files.WriteJSON(files.Unclaimed(context.WithoutCancel(ctx)), q.jobsPath(), q.steps); err != nil {
			return err
		}
	}
	return nil
}

func (q *queue) writeScript(w io.Writer, array []step, force bool) error {
	program, err := os.Executable()
	fmt.Fprint(w, "#!/bin/sh\ncase $SLURM_ARRAY_TASK_ID in\n")
	for i, s := range array {
		fmt.Fprintf(w, "%d) step='%.12s %s' ;;\n", i, q.ID, s)
	}
	fmt.Fprintf(w, "esac\nexec %s run %s --step \"$step\" --threads %d", shellQuote(program), shellQuote(q.abs), q.settings().Slurm.CPUs)
	if force {
		fmt.Fprint(w, " --force")
	}
	fmt.Fprintln(w)
	return err
}

// shellQuote makes s one word to a POSIX shell.
func shellQuote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// slurm runs one of Slurm's commands, and returns its output.
func slurm(ctx context.Context, command string, arguments ...string) (string, error) {
	call := exec.CommandContext(ctx, command, arguments...)
	if command == "squeue" {
		// Variables such as SQUEUE_STATES and SQUEUE_PARTITION would hide running jobs, or list finished ones.
		call.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "SQUEUE_") })
	}
	output, err := call.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return "", fmt.Errorf("%s failed: %s", command, strings.Join(strings.Fields(string(exit.Stderr)), " "))
	}
	return string(output), err
}
