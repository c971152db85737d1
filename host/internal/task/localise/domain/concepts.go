// Package domain measures how close texts are to an ontology's domain: by the categories of
// titles, by cross-lingual explicit semantic analysis (CL-ESA), and by its orthonormal
// variant, ONETA. Both of those represent a text by its similarity to documents that exist
// in both languages.
package domain

import (
	"context"
	"math"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/sdk"
)

// MaxConcepts is how many comparable documents are used; of more, an even sample is.
// ONETA takes time in proportion to its cube.
const MaxConcepts = 2000

// Space is one language's term-by-document matrix X, of TF-IDF values in columns of
// unit length. Its documents are the concepts, and are the same in both languages.
type Space struct {
	side     *bitext.Side
	analyzer *text.Analyzer
	terms    text.Vocabulary
	idf      []float32
	byTerm   sdk.Matrix
	termOf   []int32 // by word: 0 if not looked up, -1 for none, or else one more than its term
}

// NewSpace returns the space of documents, which are in the language of side.
func NewSpace(ctx context.Context, side *bitext.Side, documents []string) (*Space, error) {
	analyzer, err := bitext.Analyzer(side.Language, true)
	if err != nil {
		return nil, err
	}
	corpus, err := analyzer.Analyse(ctx, documents)
	if err != nil {
		return nil, err
	}
	s := &Space{side: side, analyzer: analyzer}
	for _, term := range corpus.Terms {
		s.terms.Add(term)
	}
	var counts sparse.Accumulator
	byDocument := sdk.Matrix{Width: len(corpus.Terms)}
	for _, tokens := range corpus.Tokens {
		for _, token := range tokens {
			if form := corpus.Forms[token.Form]; !form.Stop {
				counts.Add(form.Term, 1)
			}
		}
		counts.Flush(&byDocument)
	}
	s.idf = sparse.IDF(byDocument.Width, 0, byDocument)
	for i := range byDocument.Len() {
		terms, values := byDocument.Row(i)
		for k, term := range terms {
			values[k] = s.idf[term] * float32(1+math.Log(float64(values[k])))
		}
		Normalise(values)
	}
	s.byTerm = sparse.Transpose(byDocument)
	return s, nil
}

// Prepare looks up and caches the terms of words. Project and Similarity see only those words,
// so they write nothing and are safe for concurrent use.
func (s *Space) Prepare(words []bitext.Word) {
	s.termOf = append(s.termOf, make([]int32, len(s.side.Words)-len(s.termOf))...)
	for _, word := range words {
		if s.termOf[word] != 0 {
			continue
		}
		s.termOf[word] = -1
		if term, ok := s.terms.Find(s.analyzer.Word(s.side.Words[word]).Term); ok && !s.side.IsFunction(word) {
			s.termOf[word] = int32(term) + 1
		}
	}
}

// row returns the concepts that a word's term is in, its values there, and its IDF.
func (s *Space) row(word bitext.Word) (concepts []uint32, values []float32, idf float32) {
	if int(word) >= len(s.termOf) || s.termOf[word] <= 0 {
		return nil, nil, 0
	}
	concepts, values = s.byTerm.Row(int(s.termOf[word] - 1))
	return concepts, values, s.idf[s.termOf[word]-1]
}

// Project returns Xᵀd at unit length, where d is the TF-IDF vector of the texts together.
func (s *Space) Project(texts ...[]bitext.Word) []float32 {
	vector := make([]float32, s.byTerm.Width)
	for _, words := range texts {
		for _, word := range words {
			concepts, values, idf := s.row(word)
			for k, concept := range concepts {
				vector[concept] += idf * values[k]
			}
		}
	}
	Normalise(vector)
	return vector
}

// Cosine returns the dot product of two vectors of unit length. For a projection from
// each language's space, that is their CL-ESA similarity.
// The sum is in order: gonum's float32 kernel would round by where the vectors lie in memory.
func Cosine(a, b []float32) (sum float32) {
	for i, value := range a {
		sum += value * b[i]
	}
	return sum
}

// Normalise scales v to unit length, unless it is zero.
func Normalise(v []float32) {
	if length := float32(math.Sqrt(float64(Cosine(v, v)))); length > 0 {
		for i := range v {
			v[i] /= length
		}
	}
}

// Similarity returns the mean CL-ESA similarity of each content word of a phrase to a
// topic, which is a projection in the other language's space.
func (s *Space) Similarity(topic []float32, phrase []bitext.Word) float32 {
	var sum, words float32
	for _, word := range phrase {
		if s.side.IsFunction(word) {
			continue
		}
		words++
		if concepts, values, _ := s.row(word); len(values) > 0 {
			var dot float32
			for k, concept := range concepts {
				dot += values[k] * topic[concept]
			}
			sum += dot / float32(math.Sqrt(float64(Cosine(values, values))))
		}
	}
	return sum / max(1, words)
}
