// Package vectors is the task of adapting word vectors to a domain, and of
// scoring them against human ratings. The vectors themselves are in nlp/wordvec.
package vectors

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/format/wordlist"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/wordvec"
)

// Rating is how similar people find two words.
type Rating struct {
	Left, Right string
	Score       float64
}

// ReadRatings reads a table of two words and a score, such as SimLex-999.
func ReadRatings(path, encoding string) ([]Rating, error) {
	score := table.Column{Name: "score", Aliases: []string{"simlex999", "similarity", "rating", "human mean"}}
	var ratings []Rating
	err := wordlist.EachPair(path, encoding, score, func(left, right, cell string) error {
		// Scores are only compared, so a comma can be nothing but a decimal mark.
		score, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
		if err != nil || math.IsNaN(score) || math.IsInf(score, 0) {
			return fmt.Errorf("the score is %.40q: expected a number, in the third column or one headed score", cell)
		}
		ratings = append(ratings, Rating{left, right, score})
		return nil
	})
	return ratings, err
}

// Rate correlates the cosines with people's scores, over the covered ratings: those
// whose words have non-zero vectors in s. Every rating is a unit, so that vectors with
// different words can be compared.
func Rate(s *wordvec.Space, ratings []Rating) (agreement *metric.Scores, covered int, err error) {
	scores, cosines := make([]float64, len(ratings)), make([]float64, len(ratings))
	for i, rating := range ratings {
		left, _ := s.Find(rating.Left)
		right, _ := s.Find(rating.Right)
		scores[i], cosines[i] = math.NaN(), math.NaN()
		if cosine, ok := s.Cosine(left, right); ok {
			scores[i], cosines[i] = rating.Score, float64(cosine)
			covered++
		}
	}
	if covered < 2 {
		return nil, 0, fmt.Errorf("%d of the %d rated pairs have vectors, and a correlation needs two", covered, len(ratings))
	}
	return metric.Spearman(scores, cosines), covered, nil
}
