package rerank

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/internal/adaptation"
)

// Experiment orders candidates, and scores them by the gold or else by the
// judgments in the threads.
type Experiment struct{}

const (
	queriesFile  = "queries.json"
	shownQueries = 50
	excerptWords = 30
)

// shownQuery is what the report shows of one query.
type shownQuery struct {
	ID, Query, Best  string
	Terms, Expansion []string
}

// Spec names the inputs, the predictions and the measures.
func (Experiment) Spec() task.Spec {
	return task.Spec{
		Required:    []string{"threads"},
		Optional:    []string{"gold"},
		Predictions: "rankings.jsonl",
		Measures:    []string{"map", "mrr", "ndcg"},
	}
}

// Predict runs one system on one data set.
func (Experiment) Predict(ctx context.Context, t task.Trial) error {
	threads, _, err := Read(t.Inputs.One("threads"), "", config.Section[wordvec.Settings](t.Config).Encoding)
	if err != nil {
		return err
	}
	rankings, built, err := Rank(ctx, config.Part[Config](t.Config), threads)
	if err != nil {
		return err
	}
	var shown []shownQuery
	for i, ranking := range rankings[:min(len(rankings), shownQueries)] {
		query := shownQuery{ID: ranking.ID, Query: opening(threads[i].Query), Terms: ranking.Terms, Expansion: ranking.Expansion}
		for _, candidate := range threads[i].Candidates {
			if candidate.ID == ranking.Candidates[0].ID {
				query.Best = opening(candidate.Text)
			}
		}
		shown = append(shown, query)
	}
	if err := cmp.Or(t.Save(ctx, queriesFile, shown), adaptation.Save(ctx, t, built)); err != nil {
		return err
	}
	return Write(ctx, t.Predictions, "", rankings)
}

// opening returns the first words of a text.
func opening(text string) string {
	words := strings.Fields(text)
	if len(words) > excerptWords {
		words = append(words[:excerptWords], "…")
	}
	return strings.Join(words, " ")
}

// Score compares the predictions with the gold, if there is any.
func (Experiment) Score(_ context.Context, t task.Trial) (*metric.Scores, error) {
	path := cmp.Or(t.Inputs.One("gold"), t.Inputs.One("threads"))
	gold, err := ReadGold(path, config.Section[wordvec.Settings](t.Config).Encoding)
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

// Report returns the task's part of the report.
func (Experiment) Report(_ context.Context, trials []task.Trial) ([]report.Block, error) {
	blocks, err := adaptation.Sections(trials)
	if err != nil || trials[0].External {
		return blocks, err
	}
	var shown []shownQuery
	if err := trials[0].Load(queriesFile, &shown); err != nil {
		return nil, err
	}
	table := report.Table{Header: []string{"id", "query", "best candidate", "key terms", "expansion"},
		Caption: fmt.Sprintf("The first %d queries.", len(shown))}
	for _, q := range shown {
		table.Rows = append(table.Rows, report.Cells(q.ID, q.Query, q.Best, strings.Join(q.Terms, ", "), opening(strings.Join(q.Expansion, ", "))))
	}
	return append(blocks, report.Section{Title: "Queries: " + trials[0].Name, Blocks: []report.Block{table}}), nil
}
