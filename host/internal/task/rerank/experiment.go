package rerank

import (
	"cmp"
	"context"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/internal/adaptation"
	"github.com/postil/postil/host/internal/task/internal/resolve"
)

// Experiment orders candidates, and scores them by the gold or else by the
// judgments in the threads.
type Experiment struct{}

const queriesFile = "queries.json"

// rewriting is what became of a query, which ReadRankings does not read.
type rewriting struct {
	ID               string
	Terms, Expansion []string
}

// Spec names the inputs, the predictions and the measures.
func (Experiment) Spec() task.Spec {
	return task.Spec{
		Required:    []string{"threads"},
		Optional:    []string{"gold", "terms"},
		Predictions: "rankings.jsonl",
		Measures:    []string{"map", "mrr", "ndcg"},
	}
}

// Resolve settles which encoder a trial runs with.
func (Experiment) Resolve(ctx context.Context, t task.Trial) (task.Inputs, error) {
	cfg := config.Part[Config](t.Config)
	key := cache.NewKey("rerank encoder", t.Inputs, cfg.Vectors.Encoding, cfg.Rerank.Weights.Meaning == 0)
	return resolve.Encoder(ctx, t, key, func() (string, error) {
		threads, _, err := Read(t.Inputs.One("threads"), "", cfg.Vectors.Encoding)
		if err != nil {
			return "", err
		}
		return resolve.Name(openEncoder(ctx, cfg, threads))
	})
}

// Predict runs one system on one data set.
func (Experiment) Predict(ctx context.Context, t task.Trial) error {
	threads, _, err := Read(t.Inputs.One("threads"), "", config.Section[wordvec.Settings](t.Config).Encoding)
	if err != nil {
		return err
	}
	cfg := config.Part[Config](t.Config)
	cfg.Rerank.Terms = cmp.Or(cfg.Rerank.Terms, config.Path(t.Inputs.One("terms")))
	rankings, built, err := Rank(ctx, cfg, threads)
	if err != nil {
		return err
	}
	var shown []rewriting
	for _, ranking := range rankings {
		shown = append(shown, rewriting{ranking.ID, ranking.Terms, ranking.Expansion})
	}
	if err := cmp.Or(t.Save(ctx, queriesFile, shown), adaptation.Save(ctx, t, built)); err != nil {
		return err
	}
	return Write(ctx, t.Predictions, "", rankings, nil)
}

// goldOf returns the judgments, which are empty if there are none, and the file that they are from.
func goldOf(t task.Trial) (Gold, string, error) {
	path := cmp.Or(t.Inputs.One("gold"), t.Inputs.One("threads"))
	gold, err := ReadGold(path, config.Section[wordvec.Settings](t.Config).Encoding)
	return gold, path, err
}

// Score compares the predictions with the gold, if there is any.
func (Experiment) Score(_ context.Context, t task.Trial) (*metric.Scores, error) {
	gold, path, err := goldOf(t)
	if err != nil || len(gold) == 0 && t.Inputs.One("gold") == "" {
		return nil, err
	}
	rankings, err := ReadRankings(t.Predictions)
	if err != nil {
		return nil, err
	}
	scores, err := gold.Score(rankings)
	return scores, files.At(path, 0, err)
}
