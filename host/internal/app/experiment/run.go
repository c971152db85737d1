// Package experiment runs systems over data sets, compares them, and writes a run
// folder with a report. It knows a task only through the interfaces of package task.
package experiment

import (
	"context"
	"fmt"
	"io"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task"
)

// Tasks holds what an experiment can run, by the name that experiment.task gives.
type Tasks map[string]task.Task

// Options say where an experiment is written, and how it was asked for.
type Options struct {
	// Dir is the run folder. If it is empty, it is runs/NAME-HASH, where HASH
	// changes with anything that could change the results.
	Dir string
	// Name is that NAME.
	Name string
	// Config and Sets are the file and the KEY=VALUE settings that the config was loaded from, for the report.
	Config string
	Sets   []string
}

// Run runs the trials of cfg's experiment that its run folder lacks, compares the
// systems, and writes the tables and the report.
func (tasks Tasks) Run(ctx context.Context, cfg config.Config, options Options) (*Results, error) {
	p, err := tasks.newPlan(ctx, cfg, options.Dir)
	if err != nil {
		return nil, err
	}
	ctx, err = p.claim(ctx, options)
	if err != nil {
		return nil, err
	}
	if p.complete() {
		return p.readResults(ctx)
	}
	ctx = p.withCache(ctx)
	// The variants of one sweep run side by side, and all other trials one at a time.
	for lo, hi := 0, 1; lo < len(p.Trials); lo, hi = hi, hi+1 {
		first := p.Trials[lo]
		for hi < len(p.Trials) && first.Variant != nil && p.Trials[hi].Data == first.Data && p.Trials[hi].System == first.System {
			hi++
		}
		limited := work.WithThreads(ctx, min(variantsAtOnce, work.Threads(ctx)))
		if err := work.For(limited, hi-lo, func(_, i int) error { return p.run(ctx, lo+i) }); err != nil {
			return nil, err
		}
	}
	return p.finish(ctx)
}

// variantsAtOnce is how many trials of a sweep run side by side. What they do not
// share is largely serial, such as compressing; more at once would cost memory.
const variantsAtOnce = 2

// run predicts and scores trial i, unless it is done.
func (p *plan) run(ctx context.Context, i int) error {
	t := p.Trials[i]
	if p.done(t) {
		return nil
	}
	log := hclog.FromContext(ctx).Named(fmt.Sprintf("trial %d of %d", i+1, len(p.Trials)))
	log.Info("running "+t.String(), "seed", t.Seed)
	ctx = hclog.WithContext(ctx, log)
	err := p.perform(ctx, t, p.task.Predict, p.path(t.Folder, outcomeFile))
	if err == nil {
		t.scores, err = p.scoreTrial(ctx, p.trialOf(t)) // Scoring now lets bad gold stop the run early.
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t, err)
	}
	return nil
}

func (p *plan) withCache(ctx context.Context) context.Context {
	return cache.With(ctx, cache.New(int64(p.settings().CacheMiB)<<20))
}

// perform calls Predict or Fit, and then writes the trial's outcome to path, which marks the work as done.
func (p *plan) perform(ctx context.Context, t *trial, method func(context.Context, task.Trial) error, path string) error {
	var result outcome
	err := method(ctx, p.trialOf(t))
	if err == nil && t.Guarded {
		result.Guard = new(0.0)
		*result.Guard, err = p.task.(task.Guarded).GuardScore(ctx, p.trialOf(t))
	}
	if err != nil {
		return err
	}
	return files.WriteJSON(ctx, path, result)
}

// finish scores the trials, which must all be done, and writes the run's own files.
func (p *plan) finish(ctx context.Context) (*Results, error) {
	results, err := p.compare(ctx)
	if err != nil {
		return nil, err
	}
	chapters, err := p.dataChapters(ctx, results)
	if err != nil {
		return nil, err
	}
	if err := p.checkNotTakenOver(); err != nil {
		return nil, err
	}
	if err := files.WriteJSON(ctx, p.path(metricsFile), results); err != nil {
		return nil, err
	}
	if err := results.writeCSV(ctx, p.path(csvFile)); err != nil {
		return nil, err
	}
	for name, format := range map[string]func(report.Table) string{markdownFile: report.Table.Markdown, latexFile: report.Table.LaTeX} {
		if err := files.Write(ctx, p.path(name), func(w io.Writer) error {
			_, err := io.WriteString(w, report.Join(results.tables(), format))
			return err
		}); err != nil {
			return nil, err
		}
	}
	page, err := p.page(results, chapters)
	if err != nil {
		return nil, err
	}
	if err := files.Write(ctx, p.path(reportFile), page.Write); err != nil {
		return nil, err
	}
	p.Finished = true
	p.removeUnfinished()
	return results, p.save(ctx)
}

func (p *plan) readResults(ctx context.Context) (*Results, error) {
	hclog.FromContext(ctx).Info("this run is finished already", "folder", p.dir)
	results := &Results{Report: p.path(reportFile)}
	return results, files.ReadJSON(p.path(metricsFile), results)
}
