package host

import (
	"context"

	"github.com/postil/postil/host/internal/app/experiment"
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

type (
	// RunOptions say where an experiment is written.
	RunOptions = experiment.Options
	// Results is the outcome of an experiment. Its String method gives the table.
	Results = experiment.Results
	// Submission says what was sent to Slurm.
	Submission = experiment.Submission
)

// Run runs what its run folder lacks of the experiment in cfg, and writes the
// metrics, tables and report there. docs/experiments.md describes it.
func Run(ctx context.Context, cfg *Config, options RunOptions) (*Results, error) {
	return tasks.Run(ctx, cfg, options)
}

// Submit is Run as Slurm jobs, for which it does not wait. Each job starts the
// running program as "run DIR --step STEP --threads N", which must call RunStep.
func Submit(ctx context.Context, cfg *Config, options RunOptions) (*Submission, error) {
	return tasks.Submit(ctx, cfg, options)
}

// RunStep does the work of one job that Submit submitted.
func RunStep(ctx context.Context, dir, step string) error {
	return tasks.RunStep(ctx, config.Default[Config](), dir, step)
}

// Evaluation holds every measure of annotation transfer. docs/evaluation.md defines them.
type Evaluation struct{ spaneval.Evaluation }

// String returns the measures as tables.
func (e Evaluation) String() string { return trials.EvaluationText(e.Evaluation) }

// EvaluateOptions say what is scored.
type EvaluateOptions struct {
	// Source, if it is not nil, has the only labels that count.
	Source Corpus
	// PerLabel asks for the labels and confusions of "given", "windows", "sentence" or "exact".
	PerLabel string
}

// Evaluate scores predicted annotations against gold. Documents are matched by id.
func Evaluate(ctx context.Context, gold, predicted Corpus, options EvaluateOptions) (Evaluation, error) {
	e, err := spaneval.Evaluate(ctx, gold, predicted, options.Source, spaneval.Protocol(options.PerLabel))
	return Evaluation{e}, err
}
