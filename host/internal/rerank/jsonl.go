package rerank

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/files"
)

// record is a line of threads or of rankings.
type record struct {
	ID         scalar  `json:"id"`
	Query      *string `json:"query"`
	Candidates []struct {
		ID        scalar  `json:"id"`
		Text      *string `json:"text"`
		Question  *string `json:"question"`
		Answer    string  `json:"answer"`
		Relevance scalar  `json:"relevance"`
		Score     scalar  `json:"score"`
	} `json:"candidates"`
}

// scalar is a string, a number or a boolean as text, and empty for null.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	switch jsontext.Value(data).Kind() {
	case '"', 'n':
		return json.Unmarshal(data, (*string)(s))
	case '{', '[':
		return errors.New("not a scalar")
	}
	*s = scalar(data)
	return nil
}

func eachRecord(path, encoding string, take func(*record) error) error {
	for line, err := range files.Lines(path, encoding) {
		if text := strings.TrimSpace(line.Text); err == nil && text != "" {
			var r record
			if err = r.parse(text); err == nil {
				err = take(&r)
			}
		}
		if err != nil {
			return files.At(path, line.Number, err)
		}
	}
	return nil
}

func (r *record) parse(line string) error {
	if !strings.HasPrefix(line, "{") || !strings.HasSuffix(line, "}") {
		return errors.New("expected one whole JSON object on each line; for SemEval's XML, end the name in .xml")
	}
	err := json.Unmarshal([]byte(line), r, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Errorf("bad JSON: %w", syntax.Err)
	}
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok {
		return fmt.Errorf("the value at %s has the wrong type", semantic.JSONPointer)
	}
	if err == nil && r.Candidates == nil {
		return errors.New(`the line has no list of "candidates"`)
	}
	return err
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
			if err := c.addCandidate(thread, Candidate{id, *text, candidate.Answer}); err != nil {
				return err
			}
			if err := c.judge(thread.ID, id, string(candidate.Relevance)); err != nil {
				return err
			}
		}
		return nil
	})
}

func readScores(path string, add func(query string, candidate Scored) error) error {
	return eachRecord(path, "", func(r *record) error {
		for _, candidate := range r.Candidates {
			score, err := finite(string(candidate.Score))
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
