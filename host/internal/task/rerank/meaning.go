package rerank

import (
	"context"
	"fmt"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/work"
)

const (
	// The encoder reads this many code points of a query or a question, and of an answer,
	// which mostly begins by saying what it is about.
	questionOpening, answerOpening = 1000, 400
	// answerWeight is the weight of an answer's vector in its candidate's, where the question's is 1.
	answerWeight = 0.5
	// centrePrior is how many threads it takes for half of the mean vector to be taken off.
	// The mean of a few threads is their topic, and not the domain's.
	centrePrior = 10
)

// openEncoder returns the encoder that the settings ask for, or nil for none.
func openEncoder(ctx context.Context, cfg *Config, threads []Thread) (*encoder.Encoder, error) {
	switch use, unused := cfg.Encoder.Use, cfg.Rerank.Weights.Meaning == 0; {
	case use == encoder.None || use == encoder.Auto && unused:
		return nil, nil
	case unused:
		return nil, cfg.Errorf("encoder.use", "would have no effect: rerank.weights.meaning is 0")
	case use != encoder.Auto:
		return encoder.Open(ctx, use)
	}
	queries, questions, _ := textsOf(threads)
	name := encoder.ForPassages(questions)
	if encoder.ForPassages(queries) != name {
		name = encoder.MultilingualMiniLM
	}
	var need string
	if asked, found := text.Identify(queries...), text.Identify(questions...); asked != "" && found != "" && asked != found {
		name = encoder.MultilingualMiniLM
		need = fmt.Sprintf("the queries' language (%s) is not the candidates' (%s), which takes a multilingual encoder", asked, found)
	}
	return encoder.OpenAuto(ctx, name, need)
}

func openings(texts []string, length int) []string {
	cut := make([]string, len(texts))
	for i, s := range texts {
		cut[i] = text.Opening(s, length)
	}
	return cut
}

// embeddings holds the encoder's vectors, of length 1 or else all zeros.
type embeddings struct{ queries, questions, answers dense.Matrix }

// meaning returns the encoder's score for each candidate. A cross-encoder reads
// a query and a candidate together. Any other gives the cosine of their adapted vectors.
func (r *ranker) meaning(ctx context.Context, e *encoder.Encoder, threads []Thread) ([]float32, error) {
	queries, questions, answers := textsOf(threads)
	queries, questions = openings(queries, questionOpening), openings(questions, questionOpening)
	answers = openings(answers, answerOpening)
	if e.CanScore() {
		var pairs []encoder.Pair
		for t, query := range queries {
			for i := r.starts[t]; i < r.starts[t+1]; i++ {
				pairs = append(pairs, encoder.Pair{First: query, Second: questions[i] + "\n" + answers[i]})
			}
		}
		return e.Score(ctx, pairs)
	}
	terms, termsOf := r.questionTerms()
	all, err := e.Embed(ctx, slices.Concat(queries, questions, answers, terms), r.cache, nil)
	if err != nil {
		return nil, err
	}
	asked, answered := len(queries)+len(questions), len(queries)+2*len(questions)
	v, termVectors := embeddings{all.Slice(0, len(queries)), all.Slice(len(queries), asked), all.Slice(asked, answered)}, all.Slice(answered, all.Rows)
	// Questions, answers and terms each have a style of their own, which says nothing of the topic.
	for _, kind := range []dense.Matrix{all.Slice(0, asked), v.answers, termVectors} {
		centre(kind, len(threads))
	}
	if r.settings.Map {
		if err := adapt(all.Slice(0, answered), v.questions, v.answers, sumRows(termVectors, termsOf)); err != nil {
			return nil, err
		}
	}
	scores := make([]float32, len(questions))
	return scores, work.Each(ctx, len(queries), 1, func(t int) {
		candidate := make([]float32, all.Cols)
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			copy(candidate, v.questions.Row(i))
			f32.AddScaled(candidate, answerWeight, v.answers.Row(i))
			f32.Normalize(candidate, candidate)
			scores[i] = 1 + f32.DotProduct(candidate, v.queries.Row(t))
		}
	})
}

// questionTerms returns the distinct key terms in the candidates' questions, and which of them each has.
func (r *ranker) questionTerms() ([]string, [][]uint32) {
	var terms text.Vocabulary
	termsOf := make([][]uint32, len(r.questions))
	if r.dictionary == nil || !r.settings.Map {
		return nil, termsOf
	}
	for i, question := range r.questions {
		for _, match := range r.dictionary.Segments(question) {
			termsOf[i] = append(termsOf[i], terms.Add(r.spell(question[match.Start:match.End])))
		}
	}
	return terms.Words, termsOf
}

// sumRows returns, for each set of rows, their sum at length 1.
func sumRows(vectors dense.Matrix, sets [][]uint32) dense.Matrix {
	sums := dense.New(len(sets), vectors.Cols)
	for i, set := range sets {
		for _, row := range set {
			f32.Add(sums.Row(i), sums.Row(i), vectors.Row(int(row)))
		}
		f32.Normalize(sums.Row(i), sums.Row(i))
	}
	return sums
}

func isBlank(vector []float32) bool { return f32.SumOfSquares(vector) == 0 }

// centre takes the mean off each vector of so many threads, unless it is blank, and brings it back to length 1.
func centre(vectors dense.Matrix, threads int) {
	share := float32(threads) / float32(threads+centrePrior)
	sum := make([]float32, vectors.Cols)
	var present [][]float32
	for i := range vectors.Rows {
		if row := vectors.Row(i); !isBlank(row) {
			f32.Add(sum, sum, row)
			present = append(present, row)
		}
	}
	for _, row := range present {
		f32.AddScaled(row, -share/float32(len(present)), sum)
		f32.Normalize(row, row)
	}
}
