package host

import (
	"context"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/rerank"
)

// Thread is a query with its candidates, in the search engine's order.
type Thread struct {
	ID, Query  string
	Candidates []Candidate
}

// Candidate is an earlier question with its answers, or any text with none.
type Candidate struct{ ID, Text, Answer string }

// Ranking is the result for one query.
type Ranking struct {
	ID string `json:"id"`
	// Candidates has the ID and Score of each candidate, best first.
	Candidates []rerank.Scored `json:"candidates"`
	// Terms are the key terms that were found in the query.
	Terms []string `json:"terms,omitempty"`
	// Expansion holds the words that were added to the query.
	Expansion []string `json:"expansion,omitempty"`
}

func (t Thread) internal() rerank.Thread {
	return rerank.Thread{ID: t.ID, Query: t.Query, Candidates: convertAll(t.Candidates, func(c Candidate) rerank.Candidate {
		return rerank.Candidate{ID: c.ID, Text: c.Text, Answer: c.Answer}
	})}
}

// Rerank orders the candidates of each thread. The weights of words are learned
// from all the threads, so pass them together. docs/guides/rerank.md describes the method.
func Rerank(ctx context.Context, cfg *Config, threads []Thread) ([]Ranking, error) {
	rankings, _, err := rerank.Rank(ctx, config.Part[rerank.Config](cfg), convertAll(threads, Thread.internal))
	return convertAll(rankings, func(r rerank.Ranking) Ranking { return Ranking(r) }), err
}

// RerankJob names the files of a re-ranking. Formats that are empty follow the names.
type RerankJob struct {
	Threads, InputFormat string
	Output, OutputFormat string
	// Gold, unless it is empty, holds the judgments by which the result is scored.
	Gold string
}

// RankingQuality holds means over the judged queries, at depth 10 and times 100.
type RankingQuality struct {
	MAP     float64 `json:"map"`
	MRR     float64 `json:"mrr"`
	NDCG    float64 `json:"ndcg"`
	Queries int     `json:"queries"`
}

// Rerank is [Rerank] from file to file. It returns nil if the job has no gold.
func (j RerankJob) Rerank(ctx context.Context, cfg *Config) (*RankingQuality, error) {
	ctx, err := claimFiles(ctx, "rerank", cfg, []string{j.Threads, j.Gold, cfg.Encoder.Folder()}, j.Output)
	if err == nil {
		_, err = rerank.OutputFormat(j.Output, j.OutputFormat)
	}
	if err != nil {
		return nil, err
	}
	threads, gold, err := rerank.Read(j.Threads, j.InputFormat, config.Part[rerank.Config](cfg).Vectors.Encoding)
	if err == nil && j.Gold != "" && j.Gold != j.Threads {
		gold, err = rerank.ReadGold(j.Gold, cfg.Vectors.Encoding)
	}
	if err != nil {
		return nil, err
	}
	rankings, _, err := rerank.Rank(ctx, config.Part[rerank.Config](cfg), threads)
	if err != nil {
		return nil, err
	}
	var quality *RankingQuality
	if j.Gold != "" {
		scores, err := gold.Score(rankings)
		if err != nil {
			return nil, files.At(j.Gold, 0, err)
		}
		values := metric.Runs{scores}.Values()
		quality = &RankingQuality{values[0], values[1], values[2], len(scores.Units)}
	}
	return quality, rerank.Write(ctx, j.Output, j.OutputFormat, rankings, threads)
}

// String returns the measures as a table.
func (q RankingQuality) String() string {
	return report.Table{Header: []string{"map", "mrr", "ndcg", "queries"}, Rows: [][]report.Cell{report.Cells(q.MAP, q.MRR, q.NDCG, q.Queries)}}.String()
}
