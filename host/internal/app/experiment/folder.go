package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task"
)

// layoutVersion is the version of the run folder's layout.
const layoutVersion = 1

// The files of a run folder.
const (
	trialsFolder = "trials"
	planFile     = "run.json"
	configFile   = "config.toml" // also in each trial's folder
	metricsFile  = "metrics.json"
	csvFile      = "metrics.csv"
	markdownFile = "table.md"
	latexFile    = "table.tex"
	reportFile   = "report.html"
	outcomeFile  = "done.json" // the last file that a trial writes
)

// outcome is what a finished trial leaves for the runner.
type outcome struct {
	Guard *float64 `json:"guard,omitempty"`
}

func (p *plan) path(parts ...string) string { return filepath.Join(p.dir, filepath.Join(parts...)) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// command is the name under which a run's files are recorded.
const command = "run"

// refuseEarly refuses a folder that no plan of this build and these inputs could claim. It
// comes before the trials, since settling their settings may download an encoder.
func (p *plan) refuseEarly(ctx context.Context, dir string) error {
	if dir == "" {
		return nil
	}
	early := &plan{Build: p.Build, Files: p.Files, dir: dir}
	_, err := early.take(ctx, files.Names(nil))
	return err
}

// take applies the rule on outputs to the named files of the run folder, and adopts that.
func (p *plan) take(ctx context.Context, names iter.Seq2[string, error]) (context.Context, error) {
	ctx, err := files.Claim(ctx, files.Job{
		Command: command, Inputs: slices.Sorted(maps.Keys(p.Files)), Outputs: []files.Output{{Path: p.dir, Files: names}},
	})
	if err != nil {
		return ctx, err
	}
	if err := p.adopt(); err != nil && !files.Forced(ctx) {
		return ctx, fmt.Errorf("%w: name another folder with -o, or write into this one with --force", err)
	}
	return ctx, nil
}

// claim makes dir this plan's run folder, and returns the context under which to write there.
func (p *plan) claim(ctx context.Context, options Options) (context.Context, error) {
	p.recordCommand(options)
	p.dir = options.Dir
	if p.dir == "" {
		p.dir = filepath.Join("runs", slug(cmp.Or(options.Name, "run"))+"-"+p.ID[:8])
	}
	ctx, err := p.take(ctx, p.unfinishedFiles)
	if err != nil {
		return ctx, err
	}
	if p.complete() {
		return ctx, nil
	}
	if err := p.save(ctx); err != nil {
		return ctx, err
	}
	for _, t := range p.Trials {
		if err := writeConfig(ctx, p.path(t.Folder, configFile), t.config); err != nil {
			return ctx, err
		}
	}
	resolved, err := p.resolve()
	if err != nil {
		return ctx, err
	}
	return ctx, writeConfig(ctx, p.path(configFile), resolved)
}

// adopt takes on the state of the folder. That may be new or empty, or hold this
// run or an unfinished one, whose trials are reused where their keys agree.
func (p *plan) adopt() error {
	old, err := readPlan(p.dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		entries, _ := os.ReadDir(p.dir)
		if slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !strings.HasPrefix(e.Name(), ".") }) {
			return fmt.Errorf("%s holds other files and is no run folder", p.dir)
		}
	case err != nil:
		return err
	case old.Finished && p.difference(old) != "":
		return fmt.Errorf("%s holds a finished run with %s", p.dir, p.difference(old))
	default:
		p.Finished = old.Finished
	}
	return nil
}

// unfinishedFiles yields the files of the folder that the rest of the run may replace.
func (p *plan) unfinishedFiles(yield func(string, error) bool) {
	if p.adopt() == nil && p.complete() {
		return
	}
	names := summaryFiles()
	for _, t := range p.missing() {
		entries, _ := os.ReadDir(p.path(t.Folder))
		for _, entry := range entries {
			if !strings.HasPrefix(entry.Name(), ".") {
				names = append(names, filepath.Join(t.Folder, entry.Name()))
			}
		}
	}
	files.Names(names)(yield)
}

// summaryFiles lists the files that are about the whole run.
func summaryFiles() []string {
	return []string{configFile, metricsFile, csvFile, markdownFile, latexFile, reportFile}
}

// save writes the plan. It is the runner's own state, which a job on another
// machine must be able to change without the record of writes.
func (p *plan) save(ctx context.Context) error {
	return files.WriteJSON(files.Unclaimed(ctx), p.path(planFile), p)
}

// difference says why old is another run, or is empty. A plan without an ID yet goes by its files and its build.
func (p *plan) difference(old *plan) string {
	if old.ID == p.ID {
		return ""
	}
	for _, path := range slices.Sorted(maps.Keys(p.Files)) {
		if sum, ok := old.Files[path]; ok && sum != p.Files[path] {
			return "another version of " + path
		}
	}
	if old.Build != p.Build {
		return "another build of Postil"
	}
	if p.ID == "" {
		return ""
	}
	return "other settings or inputs"
}

func writeConfig(ctx context.Context, path string, cfg config.Config) error {
	return files.Write(ctx, path, func(w io.Writer) error { return config.Write(w, absolute(cfg)) })
}

// absolute returns cfg with paths that hold from any folder.
func absolute(cfg config.Config) config.Config {
	return config.MapPaths(cfg, func(_ string, file config.Path) config.Path { return file.Abs() })
}

func readPlan(dir string) (*plan, error) {
	p := &plan{dir: dir}
	if err := files.ReadJSON(p.path(planFile), p); err != nil {
		return nil, err
	}
	if p.Format != layoutVersion {
		return nil, fmt.Errorf("%s: the run folder has format %d, and this Postil reads format %d", p.path(planFile), p.Format, layoutVersion)
	}
	return p, nil
}

// done reports whether a trial needs no more work.
func (p *plan) done(t *trial) bool {
	return t.External != "" || exists(p.path(t.Folder, outcomeFile)) && exists(p.trialOf(t).Predictions)
}

func (p *plan) missing() []*trial { return slices.DeleteFunc(slices.Clone(p.Trials), p.done) }

// complete reports whether the run is finished, and nothing of it has been deleted since.
func (p *plan) complete() bool {
	for _, name := range summaryFiles() {
		if !exists(p.path(name)) {
			return false
		}
	}
	return p.Finished && len(p.missing()) == 0
}

// trialOf returns a trial as its task sees it.
func (p *plan) trialOf(t *trial) task.Trial {
	dir, own := p.path(t.Folder), config.Section[Settings](t.config)
	return task.Trial{
		Name: t.System, Data: t.Data, Config: t.config, Inputs: t.Inputs, Dir: dir,
		Format: own.Format.Options(), Places: own.Places, Measures: p.settings().Measures,
		Predictions: cmp.Or(t.External, filepath.Join(dir, p.task.Spec().Predictions)), External: t.External != "",
	}
}

// removeUnfinished removes the hidden half-written files that killed processes have left, as far as it can.
func (p *plan) removeUnfinished() {
	_ = filepath.WalkDir(p.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), ".postil-unfinished-") {
			_ = os.Remove(path)
		}
		return nil
	})
}

// checkNotTakenOver fails if another run has claimed the folder since this one did.
func (p *plan) checkNotTakenOver() error {
	current, err := readPlan(p.dir)
	if err == nil && current.ID != p.ID {
		return fmt.Errorf("another run has taken over %s", p.dir)
	}
	return err
}
