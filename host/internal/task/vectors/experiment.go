package vectors

import (
	"cmp"
	"context"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/format/wordlist"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/internal/adaptation"
)

// Experiment adapts word vectors, and scores them by people's ratings.
type Experiment struct{}

// Spec names the inputs, the predictions and the measures.
func (Experiment) Spec() task.Spec {
	return task.Spec{
		Optional:    []string{"vectors", "context", "corpus", "terms", "pairs", "ratings"},
		Predictions: "vectors.bin",
		Measures:    []string{"spearman"},
	}
}

// Predict takes the data set's file for each setting that the system leaves empty.
func (Experiment) Predict(ctx context.Context, t task.Trial) error {
	if err := strategy.RefuseUnused(*config.Section[strategy.Choices](t.Config), "word vectors take no strategy"); err != nil {
		return err
	}
	cfg := config.Part[wordvec.Config](t.Config)
	v := &cfg.Vectors
	for role, path := range map[string]*config.Path{"vectors": &v.File, "context": &v.Context, "corpus": &v.Corpus, "terms": &v.Terms, "pairs": &v.Pairs} {
		*path = cmp.Or(*path, config.Path(t.Inputs.One(role)))
	}
	built, err := wordvec.Build(ctx, cfg, wordlist.Files{}, nil)
	if err != nil {
		return err
	}
	if err := adaptation.Save(ctx, t, built); err != nil {
		return err
	}
	return built.After.Write(ctx, t.Predictions, "")
}

// Score compares the predictions with the gold, if there is any.
func (Experiment) Score(ctx context.Context, t task.Trial) (*metric.Scores, error) {
	path := t.Inputs.One("ratings")
	if path == "" {
		return nil, nil
	}
	ratings, err := ReadRatings(path, config.Section[wordvec.Settings](t.Config).Encoding)
	if err != nil {
		return nil, err
	}
	space, err := wordvec.Read(ctx, t.Predictions, wordvec.Options{})
	if err != nil {
		return nil, err
	}
	scores, _, err := Rate(space, ratings)
	return scores, files.At(path, 0, err)
}

// Report returns the task's part of the report.
func (Experiment) Report(_ context.Context, trials []task.Trial) ([]report.Block, error) {
	return adaptation.Sections(trials)
}
