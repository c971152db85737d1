package triage

import (
	"context"
	"errors"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/internal/resolve"
)

// Experiment classes candidates against a corpus, and scores the classes and bases.
type Experiment struct{}

const diagnosticsFile = "triage.json"

// diagnostics is what the report shows of a triage.
type diagnostics struct {
	Summary  Summary
	Verdicts []Verdict
	// Curves and Overlaps have what a verdict's JSON leaves out.
	Curves   [][]Step
	Overlaps []overlapFigures
}

// Spec names the inputs, the predictions and the measures.
func (Experiment) Spec() task.Spec {
	return task.Spec{
		Required:    []string{"corpus", "candidates"},
		Optional:    []string{"gold"},
		Predictions: "verdicts.jsonl",
		Measures:    Measures,
	}
}

// Resolve settles which encoder a trial runs with.
func (Experiment) Resolve(ctx context.Context, t task.Trial) (task.Inputs, error) {
	return resolve.Encoder(ctx, t, cache.NewKey("triage encoder", t.Inputs), func() (string, error) {
		documents, err := corpus.Collect(format.Read(t.Inputs.One("corpus"), t.Format))
		if err != nil {
			return "", err
		}
		l := newLanguages(documents)
		for candidate, err := range format.Read(t.Inputs.One("candidates"), t.Format) {
			if err != nil {
				return "", err
			}
			l.add(candidate.Text, languageOf(candidate.Text))
		}
		return resolve.Name(l.openEncoder(ctx))
	})
}

// Predict runs one system on one data set.
func (Experiment) Predict(ctx context.Context, t task.Trial) error {
	path := t.Inputs.One("corpus")
	result, err := Run(ctx, config.Part[Config](t.Config), format.Read(path, t.Format), format.Read(t.Inputs.One("candidates"), t.Format))
	if errors.Is(err, ErrEmptyCorpus) {
		err = files.At(path, 0, err)
	}
	if err != nil {
		return err
	}
	found := diagnostics{Summary: result.Summary, Verdicts: result.Verdicts}
	for _, v := range found.Verdicts {
		found.Curves = append(found.Curves, v.Curve)
		found.Overlaps = append(found.Overlaps, overlapFigures{v.overlap.shared, v.overlap.inBase, v.overlap.foreign, v.overlap.growth})
	}
	if err := t.Save(ctx, diagnosticsFile, found); err != nil {
		return err
	}
	return Write(ctx, t.Predictions, result.Verdicts)
}

func goldOf(t task.Trial) ([]Answer, error) {
	if t.Inputs.One("gold") == "" {
		return nil, nil
	}
	return ReadAnswers(t.Inputs.One("gold"), t.Format.Encoding)
}

// Score compares the predictions with the gold, if there is any.
func (Experiment) Score(_ context.Context, t task.Trial) (*metric.Scores, error) {
	gold, err := goldOf(t)
	if gold == nil {
		return nil, err
	}
	predicted, err := ReadAnswers(t.Predictions, "")
	if err != nil {
		return nil, err
	}
	scores, err := Score(gold, predicted)
	return scores, files.At(t.Inputs.One("gold"), 0, err)
}
