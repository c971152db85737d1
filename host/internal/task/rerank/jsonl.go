package rerank

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/files"
)

// record is a line of threads or of rankings.
type record struct {
	ID         scalar  `json:"id"`
	Query      *string `json:"query"`
	Candidates []struct {
		ID        scalar         `json:"id"`
		Text      *string        `json:"text"`
		Question  *string        `json:"question"`
		Answer    string         `json:"answer"`
		Relevance scalar         `json:"relevance"`
		Score     jsontext.Value `json:"score"`
		Others    Fields         `json:",embed"` //nolint:staticcheck // It does not know this option.
	} `json:"candidates"`
}

// Fields holds the values of a JSON object by key.
type Fields map[string]jsontext.Value

// inputScore is the key under which a candidate's own score is kept, since "score" is the ranker's.
const inputScore = "input_score"

// readableRanking is a Ranking with the texts that it is about.
type readableRanking struct {
	ID         string              `json:"id"`
	Query      string              `json:"query"`
	Candidates []readableCandidate `json:"candidates"`
	Terms      []string            `json:"terms,omitempty"`
	Expansion  []string            `json:"expansion,omitempty"`
}

type readableCandidate struct {
	Scored
	Text   string `json:"text"`
	Answer string `json:"answer,omitempty"`
	Others Fields `json:",embed"` //nolint:staticcheck // It does not know this option.
}

func readable(ranking Ranking, thread Thread) readableRanking {
	byID := map[string]Candidate{}
	for _, candidate := range thread.Candidates {
		byID[candidate.ID] = candidate
	}
	candidates := make([]readableCandidate, len(ranking.Candidates))
	for i, scored := range ranking.Candidates {
		candidate := byID[scored.ID]
		candidates[i] = readableCandidate{scored, candidate.Text, candidate.Answer, candidate.Fields}
	}
	return readableRanking{ranking.ID, thread.Query, candidates, ranking.Terms, ranking.Expansion}
}

// scalar is a string, a number or a boolean as text, and empty for null.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch jsontext.Value(data).Kind() {
	case '"', 'n':
		return json.Unmarshal(data, (*string)(s))
	case '{', '[':
		return errors.New("expected a string, a number or a boolean")
	}
	*s = scalar(data)
	return nil
}

func eachRecord(path, encoding string, take func(*record) error) error {
	r := new(record)
	return records.Each(files.Input{Path: path, Encoding: encoding}, r, func(int) error {
		defer func() { *r = record{} }()
		if r.Candidates == nil {
			return errors.New(`the line has no list of "candidates"`)
		}
		return take(r)
	}, json.MatchCaseInsensitiveNames(true), jsontext.AllowDuplicateNames(false))
}

// readJSON gives a query or a candidate without an id its position, from 1.
func (c *collector) readJSON(encoding string) error {
	return eachRecord(c.path, encoding, func(r *record) error {
		if r.Query == nil {
			return errors.New(`the line has no "query"`)
		}
		if err := c.addThread(cmp.Or(string(r.ID), strconv.Itoa(len(c.threads)+1)), *r.Query); err != nil {
			return err
		}
		thread := &c.threads[len(c.threads)-1]
		for i, candidate := range r.Candidates {
			id, text := cmp.Or(string(candidate.ID), strconv.Itoa(i+1)), cmp.Or(candidate.Text, candidate.Question)
			if text == nil {
				return fmt.Errorf(`the candidate %q has no "text"`, id)
			}
			fields := Fields{}
			maps.Copy(fields, candidate.Others)
			if candidate.Score != nil {
				fields[inputScore] = candidate.Score
			}
			if candidate.Text != nil && candidate.Question != nil {
				fields["question"], _ = jsontext.AppendQuote(nil, *candidate.Question) // It was read as valid UTF-8.
			}
			if len(fields) == 0 {
				fields = nil
			}
			if err := c.addCandidate(thread, Candidate{id, *text, candidate.Answer, fields}); err != nil {
				return err
			}
			if err := c.addJudgment(thread.ID, id, string(candidate.Relevance)); err != nil {
				return err
			}
		}
		return nil
	})
}

func readScores(path string, add func(query string, candidate Scored) error) error {
	return eachRecord(path, "", func(r *record) error {
		for _, candidate := range r.Candidates {
			score, err := finite(strings.Trim(string(candidate.Score), `"`))
			if err != nil {
				return fmt.Errorf("the score of the candidate %q: %w", candidate.ID, err)
			}
			if err := add(string(r.ID), Scored{string(candidate.ID), score}); err != nil {
				return err
			}
		}
		return nil
	})
}
