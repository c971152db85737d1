// The bm25 plugin treats each label's row as a document and a window as a query.
package main

import (
	"math"

	"github.com/postil/postil/sdk"
)

var plugin = sdk.Plugin[sdk.Similarity]{
	Name:     "bm25",
	Summary:  "Okapi BM25, with labels as documents and windows as queries",
	Version:  "1.0",
	Licence:  "Apache-2.0",
	Citation: "Robertson and Zaragoza (2009), The Probabilistic Relevance Framework: BM25 and Beyond",
	Params: []sdk.Param{
		sdk.Float("k1", 1.2, "how slowly a word's count saturates").AtLeast(0),
		sdk.Float("b", 0.75, "how much a row's length counts against it").Between(0, 1),
	},
	New: func(v sdk.Values) (sdk.Similarity, error) { return bm25{v.Float("k1"), v.Float("b")}, nil },
}

func init() { sdk.Register(plugin) }

func main() {}

type bm25 struct{ k1, b float64 }

// Rows turns each count f into f·(k1+1) / (f + k1·(1 − b + b·length/mean length)).
// Rows come as distributions, so a row's length is taken to be its number of
// columns, and a count is its share of that. The notes are each column's IDF,
// ln(1 + (N − n + ½) / (n + ½)).
func (s bm25) Rows(rows sdk.Matrix) ([]float32, error) {
	all := float64(rows.Len())
	mean := float64(len(rows.Values)) / all
	holding := make([]float64, rows.Width)
	for i := range rows.Len() {
		columns, values := rows.Row(i)
		length, mass := float64(len(values)), sum(values)
		damping := s.k1 * (1 - s.b + s.b*length/mean)
		for j, value := range values {
			if f := length * float64(value) / mass; f > 0 {
				values[j] = float32(f * (s.k1 + 1) / (f + damping))
				holding[columns[j]]++
			}
		}
	}
	idf := make([]float32, rows.Width)
	for column, n := range holding {
		idf[column] = float32(math.Log1p((all - n + 0.5) / (n + 0.5)))
	}
	return idf, nil
}

func (bm25) Windows(windows sdk.Matrix, idf []float32) error {
	for i, column := range windows.Columns {
		windows.Values[i] *= idf[column]
	}
	return nil
}

func sum(values []float32) (total float64) {
	for _, v := range values {
		total += float64(v)
	}
	return total
}
