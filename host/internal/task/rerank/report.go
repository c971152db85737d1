package rerank

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/format/report"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/internal/adaptation"
)

// How many characters the report shows of a text.
const (
	queryInRow  = 160
	queryOpened = 2000
	// A candidate has its share of the page's limit, within these bounds.
	minCandidate, maxCandidate = 100, 400
)

// Report returns each question with its ranking, and the vectors that were adapted.
func (Experiment) Report(_ context.Context, trials []task.Trial) ([]report.Block, error) {
	t := trials[0]
	threads, _, err := Read(t.Inputs.One("threads"), "", config.Section[wordvec.Settings](t.Config).Encoding)
	if err != nil {
		return nil, err
	}
	gold, _, err := goldOf(t)
	if err != nil {
		return nil, err
	}
	rankings, err := ReadRankings(t.Predictions)
	if err != nil {
		return nil, err
	}
	var rewritings []rewriting
	if !t.External {
		if err := t.Load(queriesFile, &rewritings); err != nil {
			return nil, err
		}
	}
	questions := questionsOf(threads, rankings, rewritings)
	cases := report.Cases{ID: t.Data + " questions", Header: []string{"id", "question", "candidates"}, Caption: "A row opens to show its ranking."}
	if len(gold) > 0 {
		cases.Header, cases.Filters = append(cases.Header, "relevant", "first relevant", "AP", "nDCG"), []string{"first candidate"}
		cases.Caption += fmt.Sprintf(" Average precision (AP) and nDCG look at the first %d candidates.", metric.RankingDepth)
	}
	candidates := 1
	for _, ranking := range rankings {
		candidates += len(ranking.Candidates)
	}
	for _, q := range questions {
		cases.Cases = append(cases.Cases, q.row(gold, min(maxCandidate, max(minCandidate, report.MaxDocumentBytes/candidates))))
	}
	about := report.Text(fmt.Sprintf("The rankings of “%s”.", t.Name))
	vectors, err := adaptation.Sections(trials)
	return append([]report.Block{report.Section{Title: "Questions", Blocks: []report.Block{about, cases}}}, vectors...), err
}

// question is a thread with what a system made of it.
type question struct {
	Ranking
	thread Thread
}

func questionsOf(threads []Thread, rankings []Ranking, rewritings []rewriting) []question {
	questions, position := make([]question, len(rankings)), map[string]int{}
	for i, ranking := range rankings {
		questions[i].Ranking, position[ranking.ID] = ranking, i
	}
	for _, thread := range threads {
		if i, ok := position[thread.ID]; ok {
			questions[i].thread = thread
		}
	}
	for _, r := range rewritings {
		if i, ok := position[r.ID]; ok {
			questions[i].Terms, questions[i].Expansion = r.Terms, r.Expansion
		}
	}
	return questions
}

// row returns the question's case, in which a candidate's text has at most length characters.
func (q question) row(gold Gold, length int) report.Case {
	facts := report.Facts{{Name: "Question", Value: report.Clip(q.thread.Query, queryOpened)}}
	if len(q.Terms) > 0 {
		facts = append(facts, report.Detail{Name: "Key terms", Value: strings.Join(q.Terms, ", ")})
	}
	if len(q.Expansion) > 0 {
		facts = append(facts, report.Detail{Name: "Expansion", Value: report.Clip(strings.Join(q.Expansion, ", "), maxCandidate)})
	}
	grades := gold[q.ID]
	row := report.Case{
		Cells:   report.Cells(q.ID, report.Clip(q.thread.Query, queryInRow), len(q.Candidates)),
		Details: []report.Block{facts, q.rankingTable(grades, length)},
	}
	if len(gold) == 0 {
		return row
	}
	none := report.Cell{Text: "–", Numeric: true}
	scores, err := Gold{q.ID: grades}.Score([]Ranking{q.Ranking})
	if err != nil { // The gold judges none of its candidates.
		row.Cells, row.Values = append(row.Cells, none, none, none, none), []string{"not judged"}
		return row
	}
	relevant := 0
	for _, grade := range grades {
		relevant += metric.Count(grade > 0)
	}
	first, outcome := none, "no candidate is relevant"
	if rank := 1 + slices.IndexFunc(q.Candidates, func(c Scored) bool { return grades[c.ID] > 0 }); rank == 1 {
		first, outcome = report.Cells(rank)[0], "relevant"
	} else if rank > 1 {
		first, outcome = report.Cells(rank)[0], "not relevant"
	}
	values := metric.Runs{scores}.Values() // They are MAP, MRR and nDCG, as percentages.
	percent := func(x float64) report.Cell { return report.Cell{Text: fmt.Sprintf("%.1f", x), Numeric: true} }
	row.Cells, row.Values = append(row.Cells, report.Cells(relevant, first, percent(values[0]), percent(values[2]))...), []string{outcome}
	return row
}

func (q question) rankingTable(grades map[string]float64, length int) report.Table {
	table := report.Table{Header: []string{"rank", "engine's rank", "score", "id", "candidate"}, Lengthy: true}
	if grades != nil {
		table.Header = append(table.Header, "relevant")
	}
	position := map[string]int{}
	for i, candidate := range q.thread.Candidates {
		position[candidate.ID] = i
	}
	for rank, scored := range q.Candidates {
		engine, text := report.Cell{}, report.Cell{}
		if i, ok := position[scored.ID]; ok {
			c := q.thread.Candidates[i]
			engine = report.Cells(i + 1)[0]
			text = report.Cell{Text: report.Clip(cmp.Or(c.Text, c.Answer), length)}
		}
		row := report.Cells(rank+1, engine, report.Cell{Text: fmt.Sprintf("%.2f", scored.Score), Numeric: true}, scored.ID, text)
		if grade, judged := grades[scored.ID]; grade > 0 {
			row = append(row, report.Cell{Text: "yes", Tone: report.Good, Strong: true})
		} else if judged {
			row = append(row, report.Cell{Text: "no"})
		}
		table.Rows = append(table.Rows, row)
	}
	return table
}
