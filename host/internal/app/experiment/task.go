// Package experiment runs systems over data sets, compares them, and writes a
// run folder with a report. It knows a task only through the Task interface; each
// task joins from a file of its own, named after it.
package experiment

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"

	"github.com/postil/postil/host/internal/app/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
)

// tasks holds the tasks by the name that experiment.task gives. A task adds itself:
//
//	func init() { tasks["triage"] = triageTask{} }
var tasks = map[string]Task{}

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

// guarded is a Task that can tell a better system from a worse one without gold.
// The runner chooses among a sweep's variants by it.
type guarded interface {
	// PredictGuarded is Predict, and also returns a score: the higher, the better.
	PredictGuarded(ctx context.Context, t Trial) (float64, error)
}

// sharded is a Task whose predicting can be spread over a cluster. Fit, then Shard
// for every i below n, then Join must write the same predictions as Predict.
type sharded interface {
	// Fit returns the score of PredictGuarded if guard is set.
	Fit(ctx context.Context, t Trial, guard bool) (float64, error)
	Shard(ctx context.Context, t Trial, i, n int, path string) error
	Join(ctx context.Context, t Trial, shards []string) error
}

// Trial is one variant of a system, with one seed, on one data set.
type Trial struct {
	// Name is the system's, as in the table of results.
	Name   string
	Config config.Config
	Inputs Inputs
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
// name such as "findings.json".
func (t Trial) Save(ctx context.Context, name string, value any) error {
	return writeJSON(ctx, filepath.Join(t.Dir, name), value)
}

// Load reads what Save kept.
func (t Trial) Load(name string, value any) error {
	return readJSON(filepath.Join(t.Dir, name), value)
}

func writeJSON(ctx context.Context, path string, value any) error {
	return files.Write(ctx, path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(value)
	})
}

func readJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return files.At(path, 0, json.Unmarshal(data, value))
}

func (t Trial) settings() *Settings { return config.Section[Settings](t.Config) }
