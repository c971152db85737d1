// Package task is the contract between the experiment runner and the tasks in the
// folders below this one. Each of them implements [Task], and package host lists
// them for the runner, so that neither side imports the other.
package task

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
)

// Task is one of Postil's jobs, as the runner sees it. Its methods may run in
// different processes, even on different machines, so all that Score and Report
// need of Predict must be in the trial's folder. They may also run at once for
// different trials. To share work between trials, use cache.Get.
type Task interface {
	Spec() Spec
	// Predict runs the system and writes t.Predictions, the same bytes every time.
	// It never reads the gold.
	Predict(ctx context.Context, t Trial) error
	// Score compares t.Predictions, which may have been made elsewhere, with the
	// gold. It returns nil if the data set has no gold.
	Score(ctx context.Context, t Trial) (*metric.Scores, error)
	// Report returns the task's own part of the report on one data set, usually
	// some report.Section blocks. It is given a trial for each row of the table of
	// results, with the one to show in detail first. The runner itself shows that
	// table, the bars of the measures and the plots of sweeps.
	Report(ctx context.Context, trials []Trial) ([]report.Block, error)
}

// Spec is what the runner checks a config against before anything runs.
type Spec struct {
	// Required and Optional are the roles of a data set's inputs, such as "gold".
	Required, Optional []string
	// Several lists the roles that may have more than one file.
	Several []string
	// Predictions names the file that Predict writes, such as "predictions.jsonl".
	Predictions string
	// Measures names all that Score may return.
	Measures []string
}

// Guarded is a Task that can tell a better system from a worse one without gold.
// The runner chooses among a sweep's variants by it.
type Guarded interface {
	// GuardScore estimates how good the system is, without the gold: the higher, the better.
	GuardScore(ctx context.Context, t Trial) (float64, error)
}

// Audited is a Task that can tell when a strategy that the config names did not take effect.
type Audited interface {
	// Audit reads what Predict, or Fit, left in the trial's folder.
	Audit(t Trial) (Audit, error)
}

// Audit is empty if all strategies took effect.
type Audit struct {
	// Notes has a short clause for each that did not, such as "the guard dropped the advice of coral".
	Notes []string
	// Unguarded is the path of the predictions that the system makes with the guard off, if it dropped any advice.
	Unguarded string
}

// Scoped is a Task whose measures do not all suit every data set, or which leaves some gold unscored.
type Scoped interface {
	// Scope is called only for a data set that has gold.
	Scope(ctx context.Context, t Trial) (Scope, error)
}

// Scope says what the figures of a data set speak of.
type Scope struct {
	// Measures names those that suit it. The tables show no others, unless the experiment names them.
	Measures []string
	// Coverage is the share of the gold that is scored.
	Coverage float64
}

// Resolver is a Task with settings such as "auto", whose meaning depends on the data and
// the machine. The runner has them settled once, so that a run records what they came to.
type Resolver interface {
	// Resolve replaces such settings in t.Config, and returns further files that the
	// predictions depend on, by role. The trial has no folder yet.
	Resolve(ctx context.Context, t Trial) (Inputs, error)
}

// Sharded is a Task whose predicting can be spread over a cluster. Fit, then Shard
// for every i below n, then Join must write the same predictions as Predict.
type Sharded interface {
	Fit(ctx context.Context, t Trial) error
	Shard(ctx context.Context, t Trial, i, n int, path string) error
	Join(ctx context.Context, t Trial, shards []string) error
}

// Trial is one variant of a system, with one seed, on one data set.
type Trial struct {
	// Name is the system's, as in the table of results, and Data the data set's.
	Name, Data string
	// Config holds the settings of all tasks. A task takes its own with config.Part.
	Config config.Config
	Inputs Inputs
	Format format.Options
	Places Places
	// Measures holds the columns that the experiment asks for, if it names any.
	Measures []string
	// Dir is the trial's own folder.
	Dir string
	// Predictions is the path of the predictions: in Dir, unless they are External.
	Predictions string
	// External marks predictions that were made elsewhere. Predict is not called
	// for them, so nothing was saved.
	External bool
}

// Inputs holds the files of a data set by role.
type Inputs map[string][]string

// One returns the file in a role, or "" if there is none.
func (in Inputs) One(role string) string {
	if len(in[role]) == 0 {
		return ""
	}
	return in[role][0]
}

// Save keeps a value for Score or Report, as JSON in the trial's folder under a
// name such as "queries.json".
func (t Trial) Save(ctx context.Context, name string, value any) error {
	return files.WriteJSON(ctx, filepath.Join(t.Dir, name), value)
}

// Load reads what Save kept.
func (t Trial) Load(name string, value any) error {
	return files.ReadJSON(filepath.Join(t.Dir, name), value)
}

// Places is a protocol for running and scoring annotation transfer.
type Places string

// The protocols.
const (
	PlacesGiven   Places = "given"   // the gold's places are labelled: PPV
	PlacesFound   Places = "found"   // places are found too: F1
	PlacesWindows Places = "windows" // tumbling windows are labelled: PPV
)

// Validate refuses an unknown protocol.
func (p Places) Validate() error {
	if !slices.Contains([]Places{"", PlacesGiven, PlacesFound, PlacesWindows}, p) {
		return fmt.Errorf(`must be "given", "found" or "windows", not %q`, p)
	}
	return nil
}

// Format says how corpora are read, as the flags of the same names do.
type Format struct {
	InputFormat string `toml:"input_format"`
	Encoding    string `toml:"encoding"`
	LabelFrom   string `toml:"label_from"`
	TextColumn  string `toml:"text_column"`
	LabelColumn string `toml:"label_column"`
}

// Options returns the same settings as the readers of corpora take them.
func (f Format) Options() format.Options {
	return format.Options{Format: f.InputFormat, Encoding: f.Encoding, LabelFrom: f.LabelFrom, TextColumn: f.TextColumn, LabelColumn: f.LabelColumn}
}
