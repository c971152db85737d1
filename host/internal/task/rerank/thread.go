// Package rerank orders the candidates that a search engine found for each
// question, and reads, writes and scores such rankings.
package rerank

import (
	"errors"
	"fmt"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// Thread is a query with its candidates, in the search engine's order. It holds
// no judgments, so no ranker can read them.
type Thread struct {
	ID         string
	Query      string
	Candidates []Candidate
}

// Candidate is an earlier question with its answers, or any text with none.
type Candidate struct {
	ID     string
	Text   string
	Answer string
	// Fields holds the other keys of its JSON record, but no judgment. They only pass into the output.
	Fields Fields
}

// textsOf returns the queries, and the two texts of all candidates in one sequence.
func textsOf(threads []Thread) (queries, questions, answers []string) {
	for _, thread := range threads {
		queries = append(queries, thread.Query)
		for _, candidate := range thread.Candidates {
			questions, answers = append(questions, candidate.Text), append(answers, candidate.Answer)
		}
	}
	return queries, questions, answers
}

// Gold holds a grade for each judged candidate, by the ids of query and
// candidate. A grade above 0 is relevant.
type Gold map[string]map[string]float64

func (g Gold) set(query, candidate string, grade float64) {
	if g[query] == nil {
		g[query] = map[string]float64{}
	}
	g[query][candidate] = grade
}

// Read returns the threads of a file, and apart from them the judgments that it
// holds. The format is "semeval", "jsonl", or empty to take only .xml for SemEval's.
func Read(path, format, encoding string) (threads []Thread, gold Gold, err error) {
	c := &collector{path: path, gold: Gold{}, seen: map[[2]string]bool{}}
	switch {
	case format == "semeval" || format == "" && files.Ext(path) == ".xml":
		err = c.readXML()
	case format == "jsonl" || format == "":
		err = c.readJSON(encoding)
	default:
		err = fmt.Errorf("unknown format of threads %q: use semeval or jsonl", format)
	}
	if err == nil && len(c.threads) == 0 {
		err = files.Errorf(path, 0, "the file has no queries: expected SemEval's subtask B or D, or JSON Lines")
	}
	return c.threads, c.gold, err
}

// collector gathers what the readers of both formats find.
type collector struct {
	path    string
	threads []Thread
	gold    Gold
	seen    map[[2]string]bool // ids of a query and a candidate, or of a query alone
}

func (c *collector) addThread(id, query string) error {
	switch {
	case id == "":
		return errors.New("the query has no id")
	case c.seen[[2]string{id}]:
		return fmt.Errorf("an earlier query has the id %q", id)
	}
	c.seen[[2]string{id}] = true
	c.threads = append(c.threads, Thread{ID: id, Query: query})
	return nil
}

func (c *collector) addCandidate(thread *Thread, candidate Candidate) error {
	key := [2]string{thread.ID, candidate.ID}
	switch {
	case candidate.ID == "":
		return fmt.Errorf("a candidate of the query %q has no id", thread.ID)
	case c.seen[key]:
		return fmt.Errorf("the query %q has the candidate %q twice", thread.ID, candidate.ID)
	}
	c.seen[key] = true
	thread.Candidates = append(thread.Candidates, candidate)
	return nil
}

// grades are the judgments that are written as words, most of them SemEval's.
var grades = map[string]float64{
	"perfectmatch": 2, "direct": 2, "d": 2,
	"relevant": 1, "r": 1, "true": 1,
	"irrelevant": 0, "i": 0, "false": 0,
}

// addJudgment records a judgment. A test file has none, or "?" in its place.
func (c *collector) addJudgment(query, candidate, judgment string) (err error) {
	if judgment == "" || judgment == "?" {
		return nil
	}
	grade, ok := grades[strings.ToLower(judgment)]
	if !ok {
		grade, err = finite(judgment)
		if err != nil {
			return fmt.Errorf("the relevance of the candidate %q is %.40q: expected a number, true, false or one of SemEval's grades", candidate, judgment)
		}
	}
	c.gold.set(query, candidate, grade)
	return nil
}
