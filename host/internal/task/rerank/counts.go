package rerank

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/sdk"
)

// features maps each word of a domain to its features, which are columns of a matrix.
type features struct {
	width   int
	columns [][]uint32 // by word
}

func stemFeatures(d *wordvec.Domain) features {
	f := features{len(d.Terms.Words), make([][]uint32, len(d.Words))}
	for i, word := range d.Words {
		f.columns[i] = []uint32{word.Term}
	}
	return f
}

// gramFeatures cuts each word, with a space on both sides, into character n-grams.
func gramFeatures(d *wordvec.Domain) features {
	var grams text.Vocabulary
	columns := make([][]uint32, len(d.Words))
	var starts []int
	for i, word := range d.Words {
		padded := " " + word.Plain + " "
		starts = starts[:0]
		for at := range padded {
			starts = append(starts, at)
		}
		starts = append(starts, len(padded))
		size := min(gramSize, len(starts)-1)
		columns[i] = make([]uint32, len(starts)-size)
		for j := range columns[i] {
			columns[i][j] = grams.Add(padded[starts[j]:starts[j+size]])
		}
	}
	return features{len(grams.Words), columns}
}

func (f features) add(row *sparse.Accumulator, words []uint32) {
	for _, word := range words {
		for _, column := range f.columns[word] {
			row.Add(column, 1)
		}
	}
}

// count returns a row of counts for each text.
func (f features) count(ctx context.Context, texts [][]uint32) (sdk.Matrix, error) {
	return sparse.Build(ctx, len(texts), f.width, func(row *sparse.Accumulator, i int) { f.add(row, texts[i]) })
}

// echo returns (e/n)^power for each of width columns, where n candidates with an
// answer have the column in their question, and e of them in their answer too.
// Answers take up what a question is about, and drop its greetings and fillers.
// Both counts are smoothed towards the mean, and with no echo at all each is 1.
func (f features) echo(questions, answers [][]uint32, power float64, width int) []float32 {
	weights := slices.Repeat([]float32{1}, width)
	if power == 0 {
		return weights
	}
	asked, echoed := make([]int32, width), make([]int32, width)
	waiting := make([]int32, f.width) // the candidate, from 1, whose answer has yet to repeat the column
	var allAsked, allEchoed float64
	for i, answer := range answers {
		if len(answer) == 0 {
			continue
		}
		candidate := int32(i + 1)
		for _, word := range questions[i] {
			for _, column := range f.columns[word] {
				if waiting[column] != candidate {
					waiting[column] = candidate
					asked[column]++
					allAsked++
				}
			}
		}
		for _, word := range answer {
			for _, column := range f.columns[word] {
				if waiting[column] == candidate {
					waiting[column] = 0
					echoed[column]++
					allEchoed++
				}
			}
		}
	}
	if allEchoed == 0 {
		return weights
	}
	for i := range weights {
		weights[i] = float32(math.Pow((float64(echoed[i])+echoPrior*allEchoed/allAsked)/float64(asked[i]+echoPrior), power))
	}
	return weights
}

// tfidf returns sublinear TF-IDF, (1 + ln count) × weight, in rows of length 1.
func tfidf(counts sdk.Matrix, weights []float32) sdk.Matrix {
	m := sparse.WithOwnValues(counts)
	for i, count := range m.Values {
		if count > 1 {
			m.Values[i] = 1 + float32(math.Log(float64(count)))
		}
	}
	sparse.ScaleColumns(m, weights)
	for i := range m.Len() {
		_, values := m.Row(i)
		f32.Normalize(values, values)
	}
	return m
}

// bm25 is Okapi BM25. It scores a query's term by
//
//	idf × tf / (tf + k1 (1 − b + b × length/mean length)).
type bm25 struct{ k1, b float64 }

func (s bm25) Rows(rows sdk.Matrix) ([]float32, error) {
	weights := sparse.IDF(rows.Width, idfSmoothing, rows)
	var total float64
	for _, count := range rows.Values {
		total += float64(count)
	}
	for i := range rows.Len() {
		columns, values := rows.Row(i)
		saturation := float32(s.k1 * (1 - s.b + s.b*float64(f32.Sum(values))*float64(rows.Len())/total))
		for j, count := range values {
			values[j] = weights[columns[j]] * count / (count + saturation)
		}
	}
	return nil, nil
}

func (bm25) Windows(sdk.Matrix, []float32) error { return nil }
