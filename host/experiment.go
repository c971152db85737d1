package host

import (
	"context"
	"fmt"

	"github.com/postil/postil/host/internal/app/experiment"
	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/nlp/spaneval"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/localise"
	"github.com/postil/postil/host/internal/task/rerank"
	"github.com/postil/postil/host/internal/task/transfer/trials"
	"github.com/postil/postil/host/internal/task/triage"
	"github.com/postil/postil/host/internal/task/vectors"
)

// tasks lists what an experiment can run.
var tasks = experiment.Tasks{
	"transfer": trials.Experiment{},
	"triage":   triage.Experiment{},
	"vectors":  vectors.Experiment{},
	"rerank":   rerank.Experiment{},
	"localise": localise.Experiment{},
}

// RunOptions say where an experiment is written.
type RunOptions struct {
	// Dir is the run folder. If it is empty, it is runs/NAME-HASH, where NAME is
	// Name, and HASH changes with anything that could change the results.
	Dir, Name string
	// Config and Sets are the arguments of [LoadConfig]. If Config is set, the report shows
	// the command that repeats the run, and its paths are relative to that file's folder.
	Config string
	Sets   []string
}

// Results is the outcome of an experiment, as in its metrics.json.
type Results struct {
	Format     int     `json:"format"`
	Task       string  `json:"task"`
	Baseline   string  `json:"baseline"`
	Confidence float64 `json:"confidence"`
	Resamples  int     `json:"resamples"`
	// Data has an entry for each data set, with these fields:
	//
	//	Name
	//	Units, Unit  the number of what was resampled, and its name
	//	Coverage     the share of the gold that is scored, or 0 for a task that scores it all
	//	Measures     each with Name, LowerIsBetter, and Unsuited if the tables leave it out
	//	Rows         those of the table: System, Variant, ChosenBy, Tied and Estimates
	//	Variants     all that were run: System, Variant, Guard, Plugins, Values and Trials
	//
	// A Variant lists each swept Key with its Value. An estimate has Measure, Value
	// and an Interval from Low to High; and Versus, its difference from the baseline,
	// has Value, Interval, P and Holm. A trial has Seed, Folder, Guard and Values.
	// A plugin has Kind, Name, Version and SHA256. A row, a variant and a trial also have an Effect:
	// NotInEffect says which strategies did not take effect, and Unguarded has the values with the guard off.
	Data []experiment.DataResults `json:"data"`
	// Report is the path of report.html, in the run folder.
	Report string `json:"-"`
}

// String returns the table of results for a terminal.
func (r *Results) String() string { return (*experiment.Results)(r).String() }

// Submission says what was sent to Slurm.
type Submission struct {
	// Dir is the run folder.
	Dir string `json:"folder"`
	// Submitted counts the new jobs, and Queued those that Slurm had already, merging aside.
	Submitted int `json:"submitted"`
	Queued    int `json:"queued"`
	// Merge is the Slurm id of the job that will write the results.
	Merge string `json:"merge_job,omitempty"`
	// Results is set, and nothing else was done, if the run was finished.
	Results *Results `json:"results,omitempty"`
}

// String says what was submitted, and what to do next.
func (s *Submission) String() string {
	return fmt.Sprintf("Submitted %s, beside %d in the queue. Job %s will merge the results into %s.\n"+
		"Run this command again to see them, or to submit what has failed.\n", report.Counted(s.Submitted, "job"), s.Queued, s.Merge, s.Dir)
}

// Run runs what its run folder lacks of the experiment in cfg, and writes the
// metrics, tables and report there. docs/guides/experiments.md describes it.
func Run(ctx context.Context, cfg *Config, options RunOptions) (*Results, error) {
	results, err := tasks.Run(ctx, cfg, experiment.Options(options))
	return (*Results)(results), err
}

// Submit is Run as Slurm jobs, for which it does not wait. Each job starts the
// running program as "run DIR --step STEP --threads N", which must call RunStep.
// Under [WithForce] it also passes --force.
func Submit(ctx context.Context, cfg *Config, options RunOptions) (*Submission, error) {
	s, err := tasks.Submit(ctx, cfg, experiment.Options(options))
	if err != nil {
		return nil, err
	}
	return &Submission{s.Dir, s.Submitted, s.Queued, s.Merge, (*Results)(s.Results)}, nil
}

// RunStep does the work of one job that Submit submitted.
func RunStep(ctx context.Context, dir, step string) error {
	return tasks.RunStep(ctx, config.Default[Config](), dir, step)
}

// Evaluation holds every measure of annotation transfer. docs/reference/evaluation.md defines them.
// Its fields are:
//
//	Given, Windows   each with PPV1, PPV5, PPV10, N and Reach
//	Sentence, Exact  each with F1, Precision, Recall and N
//	Documents        the same for labels on whole documents, or nil if the gold has none
//	Coverage         the share of gold spans whose label the source has, or nil without a source
//
// Each protocol also has CalibrationError, which is nil unless the
// scores are probabilities. The one that [EvaluateOptions] names has Labels, each with
// Label, Gold, Predicted, Precision, Recall and F1; and Confusions, each with Gold, Predicted and Count.
type Evaluation struct{ spaneval.Evaluation }

// String returns the measures as tables.
func (e Evaluation) String() string { return trials.EvaluationText(e.Evaluation) }

// EvaluateOptions say what is scored.
type EvaluateOptions struct {
	// Source, if it is not nil, has the only labels that count.
	Source Corpus
	// PerLabel asks for the labels and confusions of "given", "windows", "sentence", "exact" or "documents".
	PerLabel string
}

// Evaluate scores predicted annotations against gold. Documents are matched by id.
func Evaluate(ctx context.Context, gold, predicted Corpus, options EvaluateOptions) (Evaluation, error) {
	e, err := spaneval.Evaluate(ctx, internalCorpus(gold), internalCorpus(predicted), internalCorpus(options.Source), spaneval.Protocol(options.PerLabel))
	return Evaluation{e}, err
}
