package experiment

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task"
)

// step is the work of one cluster job, written as its kind, its trial and its
// shard, such as "shard 3 0".
type step struct {
	kind         string
	trial, shard int
}

// The kinds of step. A trial is one stepWhole, or a stepFit and then its stepShards.
const (
	stepWhole = "trial"
	stepFit   = "fit"
	stepShard = "shard"
	stepMerge = "merge"
)

func (s step) String() string { return fmt.Sprint(s.kind, " ", s.trial, " ", s.shard) }

// slurmFolder holds, within the run folder, all that only a cluster needs.
const slurmFolder = "slurm"

// fitPath holds a trial's outcome from when it is fitted until its shards are joined.
func (p *plan) fitPath(t *trial) string { return p.path(slurmFolder, t.Folder, "fit.json") }

func (p *plan) shardPaths(t *trial) []string {
	paths := make([]string, p.settings().Slurm.Shards)
	for i := range paths {
		paths[i] = p.path(slurmFolder, t.Folder, fmt.Sprintf("%d-of-%d.%s", i+1, len(paths), p.task.Spec().Predictions))
	}
	return paths
}

// stepsLeft returns the steps of trial i whose output is missing.
func (p *plan) stepsLeft(i int) (steps []step) {
	t := p.Trials[i]
	switch {
	case p.done(t):
		return nil
	case p.settings().Slurm.Shards == 1:
		return []step{{stepWhole, i, 0}}
	case !exists(p.fitPath(t)):
		steps = append(steps, step{stepFit, i, 0})
	}
	for shard, path := range p.shardPaths(t) {
		if !exists(path) {
			steps = append(steps, step{stepShard, i, shard})
		}
	}
	return steps
}

// RunStep does the work of one job that Submit submitted, in the run folder dir.
// name is the run's id and the step, as the job's script gives them. The folder's
// config files are layered on defaults.
func (tasks Tasks) RunStep(ctx context.Context, defaults config.Config, dir, name string) error {
	var id string
	var s step
	if _, err := fmt.Sscan(name, &id, &s.kind, &s.trial, &s.shard); err != nil {
		return fmt.Errorf("%q is no step of a run: %w", name, err)
	}
	p, err := tasks.openPlan(defaults, dir, id)
	if err != nil {
		return err
	}
	ctx, err = files.Claim(p.withCache(ctx), files.Job{Command: command})
	if err != nil {
		return err
	}
	if s.kind == stepMerge {
		return p.merge(ctx)
	}
	if s.trial < 0 || s.trial >= len(p.Trials) {
		return fmt.Errorf("%s has no trial %d", dir, s.trial)
	}
	if !slices.Contains(p.stepsLeft(s.trial), s) {
		return nil
	}
	return p.runStep(ctx, s)
}

// openPlan reads a run folder's plan and config, if it still holds the run with the given id.
func (tasks Tasks) openPlan(defaults config.Config, dir, id string) (*plan, error) {
	p, err := readPlan(dir)
	if err != nil {
		return nil, err
	}
	if !strings.HasPrefix(p.ID, id) {
		return nil, fmt.Errorf("another run has taken over %s", dir)
	}
	p.Build, err = buildHash()
	if err != nil {
		return nil, err
	}
	p.config, err = config.WithFile(defaults, p.path(configFile))
	if err != nil {
		return nil, err
	}
	p.defaults = defaults
	return p, p.findTask(tasks)
}

// openTrial loads a trial's config, and checks that nothing has changed since it
// was planned. fresh holds the hashes that this process has made.
func (p *plan) openTrial(t *trial, fresh hashes) (err error) {
	t.config, err = config.WithFile(p.defaults, p.path(t.Folder, configFile))
	if err != nil {
		return err
	}
	key, err := (&plan{Build: p.Build, Files: fresh}).keyOf(t)
	if err == nil && key != t.Key {
		return fmt.Errorf("%s: Postil, an input or a plugin has changed since the job was submitted", t)
	}
	return err
}

func (p *plan) runStep(ctx context.Context, s step) error {
	t := p.Trials[s.trial]
	if err := p.openTrial(t, hashes{}); err != nil {
		return err
	}
	switch s.kind {
	case stepFit:
		return p.perform(ctx, t, p.task.(task.Sharded).Fit, p.fitPath(t))
	case stepShard:
		if !exists(p.fitPath(t)) {
			return fmt.Errorf("%s has not been fitted", t)
		}
		paths := p.shardPaths(t)
		return p.task.(task.Sharded).Shard(ctx, p.trialOf(t), s.shard, len(paths), paths[s.shard])
	}
	return p.perform(ctx, t, p.task.Predict, p.path(t.Folder, outcomeFile))
}

// merge joins what the jobs made and finishes the run.
func (p *plan) merge(ctx context.Context) error {
	if p.complete() {
		return nil
	}
	fresh, left := hashes{}, 0
	for i, t := range p.Trials {
		if err := p.openTrial(t, fresh); err != nil {
			return err
		}
		left += len(p.stepsLeft(i))
	}
	if left > 0 {
		return fmt.Errorf("%s did not finish: run the same command again to submit what is missing", report.Counted(left, "job"))
	}
	for _, t := range p.missing() {
		var result outcome
		if err := files.ReadJSON(p.fitPath(t), &result); err != nil {
			return err
		}
		if err := p.task.(task.Sharded).Join(ctx, p.trialOf(t), p.shardPaths(t)); err != nil {
			return err
		}
		if err := files.WriteJSON(ctx, p.path(t.Folder, outcomeFile), result); err != nil {
			return err
		}
	}
	if _, err := p.finish(ctx); err != nil {
		return err
	}
	return os.RemoveAll(p.path(slurmFolder, trialsFolder))
}
