package rerank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/files"
)

// OutputFormat returns the format in which Write would save to path: "pred",
// "trec" or "jsonl". An empty format follows the file's name.
func OutputFormat(path, format string) (string, error) {
	byName := map[string]string{".pred": "pred", ".trec": "trec", ".run": "trec", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", "": "jsonl"}
	switch chosen := cmp.Or(format, byName[files.Ext(path)]); chosen {
	case "pred", "trec", "jsonl":
		return chosen, nil
	case "":
		return "", files.Errorf(path, 0, "the name implies no format: end it in .pred, .trec or .jsonl, or give --output-format")
	}
	return "", fmt.Errorf("unknown format of rankings %q: use pred, trec or jsonl", format)
}

// Write saves rankings as SemEval's predictions, a TREC run or JSON Lines. Unless
// threads is nil, it holds the thread of each ranking, whose texts go into JSON Lines.
func Write(ctx context.Context, path, format string, rankings []Ranking, threads []Thread) error {
	format, err := OutputFormat(path, format)
	if err != nil {
		return err
	}
	return files.Write(ctx, path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		for t, ranking := range rankings {
			switch {
			case format != "jsonl":
				err = writeColumns(w, ranking, format == "trec")
			case threads == nil:
				err = encoder.Encode(ranking)
			default:
				err = encoder.Encode(readable(ranking, threads[t]))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func writeColumns(w io.Writer, ranking Ranking, trec bool) error {
	ranks := make([]int, len(ranking.Candidates))
	for i, candidate := range ranking.Candidates {
		ranks[i] = i
		if strings.ContainsFunc(ranking.ID+candidate.ID, unicode.IsSpace) {
			return fmt.Errorf("query %q, candidate %q: this format cannot hold a space in an id; write .jsonl", ranking.ID, candidate.ID)
		}
	}
	if !trec {
		// SemEval's own scorer reads predictions in step with its gold, where the
		// candidates of a query ascend by the number in their ids.
		slices.SortFunc(ranks, func(i, j int) int {
			a, b := ranking.Candidates[i].ID, ranking.Candidates[j].ID
			return cmp.Or(len(a)-len(b), strings.Compare(a, b))
		})
	}
	for _, i := range ranks {
		if candidate := ranking.Candidates[i]; trec {
			fmt.Fprintf(w, "%s Q0 %s %d %.4f postil\n", ranking.ID, candidate.ID, i+1, candidate.Score)
		} else {
			fmt.Fprintf(w, "%s\t%s\t%d\t%.4f\t%t\n", ranking.ID, candidate.ID, i+1, candidate.Score, candidate.Score > 0)
		}
	}
	return nil
}

// eachRow passes the fields of each line that is not blank.
func eachRow(path string, take func(fields []string) error) error {
	for line, err := range files.Lines(path, "") {
		if fields := strings.Fields(line.Text); err == nil && len(fields) > 0 {
			err = take(fields)
		}
		if err != nil {
			return files.At(path, line.Number, err)
		}
	}
	return nil
}

func finite(text string) (float64, error) {
	x, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(x) || math.IsInf(x, 0) {
		return 0, fmt.Errorf("%.40q is not a finite number", text)
	}
	return x, nil
}

func isJSON(path string) bool {
	return slices.Contains([]string{".jsonl", ".ndjson", ".json"}, files.Ext(path))
}

// ReadRankings reads what Write or another ranker wrote. Candidates are ordered
// by score, and ties as in the file.
func ReadRankings(path string) (rankings []Ranking, err error) {
	positions := map[string]int{}
	seen := map[[2]string]bool{}
	add := func(query string, candidate Scored) error {
		if seen[[2]string{query, candidate.ID}] {
			return fmt.Errorf("the query %q has the candidate %q twice", query, candidate.ID)
		}
		seen[[2]string{query, candidate.ID}] = true
		if _, ok := positions[query]; !ok {
			positions[query], rankings = len(rankings), append(rankings, Ranking{ID: query})
		}
		rankings[positions[query]].Candidates = append(rankings[positions[query]].Candidates, candidate)
		return nil
	}
	if isJSON(path) {
		err = readScores(path, add)
	} else {
		err = eachRow(path, func(fields []string) error {
			if len(fields) == 6 {
				fields = slices.Delete(fields, 1, 2)
			}
			if len(fields) != 5 {
				return errors.New("expected SemEval's 5 columns or the 6 of a TREC run")
			}
			score, err := finite(fields[3])
			if err != nil {
				return err
			}
			return add(fields[0], Scored{fields[1], score})
		})
	}
	for _, ranking := range rankings {
		sortByScore(ranking.Candidates)
	}
	return rankings, err
}

// ReadGold reads the judgments in a file of threads (.xml or .jsonl), in SemEval's
// relevancy file or in TREC's qrels. They are empty if the file has none.
func ReadGold(path, encoding string) (Gold, error) {
	if isJSON(path) || files.Ext(path) == ".xml" {
		_, gold, err := Read(path, "", encoding)
		return gold, err
	}
	gold := Gold{}
	return gold, eachRow(path, func(fields []string) error {
		switch last := strings.ToLower(fields[len(fields)-1]); {
		case len(fields) == 5 && last == "true":
			gold.set(fields[0], fields[1], 1)
		case len(fields) == 5 && last == "false":
			gold.set(fields[0], fields[1], 0)
		case len(fields) == 4:
			grade, err := finite(last)
			gold.set(fields[0], fields[2], grade)
			return err
		default:
			return errors.New("expected SemEval's 5 columns, ending in true or false, or the 4 of TREC's qrels")
		}
		return nil
	})
}

// Score measures the rankings of the judged queries, all of which must be ranked.
// A candidate without a judgment is not relevant.
func (g Gold) Score(rankings []Ranking) (*metric.Scores, error) {
	if len(g) == 0 {
		return nil, errors.New("the gold has no judgments")
	}
	ranked := map[string][]Scored{}
	for _, ranking := range rankings {
		ranked[ranking.ID] = ranking.Candidates
	}
	var queries []metric.Grades
	judged := false
	for _, id := range slices.Sorted(maps.Keys(g)) {
		candidates, ok := ranked[id]
		if !ok {
			return nil, fmt.Errorf("the gold judges the query %q, which was not ranked", id)
		}
		query := metric.Grades{Judged: slices.Collect(maps.Values(g[id]))}
		for _, candidate := range candidates {
			grade, ok := g[id][candidate.ID]
			query.Ranked, judged = append(query.Ranked, grade), judged || ok
		}
		queries = append(queries, query)
	}
	if !judged {
		return nil, errors.New("the gold judges none of the ranked candidates: their ids must be spelled alike")
	}
	return metric.RankingScores(queries), nil
}
