// Package wordvec reads, writes, searches, trains and adapts word vectors.
package wordvec

import (
	"math"
	"slices"
	"strings"

	"github.com/tphakala/simd/f32"
)

// Space is a list of distinct words, each with a vector of the same length. It
// does not change once it is made, so any number of goroutines may use it.
type Space struct {
	dimensions int
	words      []string
	rows       [][]float32
	// scales holds 1/‖v‖ for each row, and 0 for a zero vector.
	scales []float32
	index  map[string]int
}

func newSpace(dimensions int) *Space {
	return &Space{dimensions: dimensions, index: map[string]int{}}
}

// add keeps vector, without copying it, unless the word is there already.
func (s *Space) add(word string, vector []float32) (added bool) {
	if _, repeated := s.index[word]; repeated {
		return false
	}
	s.index[word] = len(s.words)
	s.words = append(s.words, word)
	s.rows = append(s.rows, vector)
	s.scales = append(s.scales, inverseLength(vector))
	return true
}

// with returns a space in which the given rows are replaced. It shares all else with s.
func (s *Space) with(rows map[int][]float32) *Space {
	changed := *s
	changed.rows, changed.scales = slices.Clone(s.rows), slices.Clone(s.scales)
	for i, vector := range rows {
		changed.rows[i], changed.scales[i] = vector, inverseLength(vector)
	}
	return &changed
}

// Len returns the number of words.
func (s *Space) Len() int { return len(s.words) }

// Dimensions returns the length of every vector.
func (s *Space) Dimensions() int { return s.dimensions }

// Words returns the words in the order of their file. The caller must not change them.
func (s *Space) Words() []string { return s.words }

// Vector returns a word's vector, or nil if it has none. The caller must not change it.
func (s *Space) Vector(word string) []float32 {
	if i, ok := s.index[word]; ok {
		return s.rows[i]
	}
	return nil
}

// Find returns word if s has it, and else its lower case. ok is false if s has neither.
func (s *Space) Find(word string) (key string, ok bool) {
	if _, ok := s.index[word]; ok {
		return word, true
	}
	key = strings.ToLower(word)
	_, ok = s.index[key]
	return key, ok
}

// Cosine returns the cosine of two words' vectors. ok is false if either word is
// missing or has a zero vector.
func (s *Space) Cosine(a, b string) (cosine float32, ok bool) {
	i, first := s.direction(a)
	j, second := s.direction(b)
	if !first || !second {
		return 0, false
	}
	return f32.DotProduct(s.rows[i], s.rows[j]) * s.scales[i] * s.scales[j], true
}

// direction returns the row of a word whose vector is not zero.
func (s *Space) direction(word string) (row int, ok bool) {
	row, ok = s.index[word]
	return row, ok && s.scales[row] > 0
}

// unit returns a copy of a row at length 1.
func (s *Space) unit(row int) []float32 {
	vector := make([]float32, s.dimensions)
	f32.Scale(vector, s.rows[row], s.scales[row])
	return vector
}

func inverseLength(vector []float32) float32 {
	if squares := f32.SumOfSquares(vector); squares > 0 {
		return float32(1 / math.Sqrt(float64(squares)))
	}
	return 0
}
