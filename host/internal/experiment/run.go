package experiment

import (
	"context"
	"fmt"
	"io"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/cache"
	"github.com/postil/postil/host/internal/config"
	"github.com/postil/postil/host/internal/files"
	"github.com/postil/postil/host/internal/report"
)

// Options say where an experiment is written.
type Options struct {
	// Dir is the run folder. If it is empty, it is runs/NAME-HASH, where HASH
	// changes with anything that could change the results.
	Dir string
	// Name is that NAME.
	Name string
}

// Run runs the trials of cfg's experiment that its run folder lacks, compares the
// systems, and writes the tables and the report.
func Run(ctx context.Context, cfg *config.Config, options Options) (*Results, error) {
	p, err := newPlan(ctx, cfg)
	if err != nil {
		return nil, err
	}
	if err := p.claim(ctx, options); err != nil {
		return nil, err
	}
	if p.complete() {
		return p.readResults(ctx)
	}
	log := hclog.FromContext(ctx)
	ctx = p.withCache(ctx)
	for i, t := range p.Trials {
		if p.done(t) {
			continue
		}
		log.Info("running "+t.String(), "seed", t.Seed, "trial", i+1, "of", len(p.Trials))
		if err = p.predict(ctx, t); err == nil {
			t.scores, err = p.scoreTrial(ctx, t) // now, so that bad gold stops the run early
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", t, err)
		}
	}
	return p.finish(ctx)
}

func (p *plan) withCache(ctx context.Context) context.Context {
	return cache.With(ctx, cache.New(int64(p.config.Experiment.CacheMiB)<<20))
}

func (p *plan) predict(ctx context.Context, t *trial) (err error) {
	var result outcome
	if t.Guarded {
		result.Guard = new(0.0)
		*result.Guard, err = p.task.(guarded).PredictGuarded(ctx, p.trialOf(t))
	} else {
		err = p.task.Predict(ctx, p.trialOf(t))
	}
	if err != nil {
		return err
	}
	return writeJSON(ctx, p.path(t.Folder, outcomeFile), result)
}

// finish scores the trials, which must all be done, and writes the run's own files.
func (p *plan) finish(ctx context.Context) (*Results, error) {
	results, err := p.compare(ctx)
	if err != nil {
		return nil, err
	}
	page, err := p.page(ctx, results)
	if err != nil {
		return nil, err
	}
	if err := p.stillOurs(); err != nil {
		return nil, err
	}
	if err := writeJSON(ctx, p.path(metricsFile), results); err != nil {
		return nil, err
	}
	if err := results.writeCSV(ctx, p.path(csvFile)); err != nil {
		return nil, err
	}
	for name, format := range map[string]func(report.Table) string{markdownFile: report.Table.Markdown, latexFile: report.Table.LaTeX} {
		if err := files.Write(ctx, p.path(name), func(w io.Writer) error {
			_, err := io.WriteString(w, joinTables(results.tables(), format))
			return err
		}); err != nil {
			return nil, err
		}
	}
	if err := files.Write(ctx, p.path(reportFile), page.Write); err != nil {
		return nil, err
	}
	p.Finished = true
	p.tidy()
	return results, writeJSON(ctx, p.path(planFile), p)
}

func (p *plan) readResults(ctx context.Context) (*Results, error) {
	hclog.FromContext(ctx).Info("this run is finished already", "folder", p.dir)
	results := &Results{Report: p.path(reportFile)}
	return results, readJSON(p.path(metricsFile), results)
}
