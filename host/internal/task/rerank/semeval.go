package rerank

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// semeval reads subtask D, where a Question holds all its QApairs, and subtask B,
// where an OrgQuestion is repeated for each Thread.
type semeval struct {
	*collector
	positions map[string]int    // of each query among the threads
	ranks     map[[2]string]int // by the search engine, where the file gives them

	queryID, candidateID, grade, rank string
	query, text, answer               strings.Builder
	into                              *strings.Builder // where character data goes, if anywhere
}

func (c *collector) readXML() error {
	file, err := files.OpenBinary(c.path)
	if err != nil {
		return err
	}
	defer file.Close()
	s := &semeval{collector: c, positions: map[string]int{}, ranks: map[[2]string]int{}}
	decoder := files.NewXML(file, c.path)
	for {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			break
		}
		switch token := token.(type) {
		case xml.StartElement:
			s.start(token)
		case xml.CharData:
			if s.into != nil {
				s.into.Write(token)
			}
		case xml.EndElement:
			err = s.end(token.Name.Local)
		}
		if err != nil {
			return files.At(c.path, decoder.Line(), err)
		}
	}
	for _, thread := range c.threads {
		slices.SortStableFunc(thread.Candidates, func(a, b Candidate) int {
			return cmp.Compare(s.ranks[[2]string{thread.ID, a.ID}], s.ranks[[2]string{thread.ID, b.ID}])
		})
	}
	return nil
}

// part returns the text to which an element's content belongs, if any.
func (s *semeval) part(element string) *strings.Builder {
	switch element {
	case "Qtext", "OrgQSubject", "OrgQBody":
		return &s.query
	case "QAquestion", "RelQSubject", "RelQBody":
		return &s.text
	case "QAanswer", "RelCText":
		return &s.answer
	}
	return nil
}

func (s *semeval) start(element xml.StartElement) {
	if part := s.part(element.Name.Local); part != nil {
		s.into = part
		if part.Len() > 0 {
			part.WriteString("\n\n")
		}
	}
	for _, attribute := range element.Attr {
		switch value := strings.TrimSpace(attribute.Value); attribute.Name.Local {
		case "QID", "ORGQ_ID":
			s.queryID = value
		case "QAID", "RELQ_ID":
			s.candidateID = value
		case "QArel", "RELQ_RELEVANCE2ORGQ":
			s.grade = value
		case "RELQ_RANKING_ORDER":
			s.rank = value
		}
	}
}

func (s *semeval) end(element string) error {
	switch element {
	case "Question", "OrgQuestion":
		_, err := s.thread()
		s.queryID = ""
		s.query.Reset()
		return err
	case "QApair", "Thread":
		thread, err := s.thread()
		if err != nil {
			return err
		}
		if err := s.addJudgment(thread.ID, s.candidateID, s.grade); err != nil {
			return err
		}
		if rank, err := strconv.Atoi(s.rank); err == nil {
			s.ranks[[2]string{thread.ID, s.candidateID}] = rank
		}
		candidate := Candidate{ID: s.candidateID, Text: s.text.String(), Answer: s.answer.String()}
		s.candidateID, s.grade, s.rank = "", "", ""
		s.text.Reset()
		s.answer.Reset()
		return s.addCandidate(thread, candidate)
	}
	if s.part(element) != nil {
		s.into = nil
	}
	return nil
}

// thread returns that of the current query, which it adds if it is new.
func (s *semeval) thread() (*Thread, error) {
	position, ok := s.positions[s.queryID]
	if ok && s.threads[position].Query != s.query.String() {
		return nil, fmt.Errorf("an earlier query has the id %q, and another text", s.queryID)
	}
	if !ok {
		position = len(s.threads)
		if err := s.addThread(s.queryID, s.query.String()); err != nil {
			return nil, err
		}
		s.positions[s.queryID] = position
	}
	return &s.threads[position], nil
}
