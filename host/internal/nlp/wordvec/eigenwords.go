package wordvec

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/ml/svd"
	"github.com/postil/postil/sdk"
)

// eigenwordsSteps is the number of power iterations. The spectrum of whitened
// counts falls slowly, so it takes several.
const eigenwordsSteps = 4

// Train learns one-step Eigenwords (Dhillon, Foster and Ungar, 2015): the canonical
// correlations between a word and the words at each offset around it. With C the
// roots of those counts, and R and K the roots of their row and column sums, a
// word's vector is its row among the left singular vectors of R^-½ C K^-½. Its
// context vector is the sum of its rows among the right ones. Both have length 1,
// and the words are in falling order of frequency.
func Train(ctx context.Context, d *Domain, settings Eigenwords, seed uint64) (words, contexts *Space, err error) {
	var kept []uint32
	for i, word := range d.Words {
		if word.Count >= settings.MinCount && word.hasLetter() {
			kept = append(kept, uint32(i))
		}
	}
	slices.SortStableFunc(kept, func(a, b uint32) int { return d.Words[b].Count - d.Words[a].Count })
	counts, err := d.cooccurrences(ctx, kept, settings.Window)
	if err != nil {
		return nil, nil, err
	}
	if len(counts.Values) == 0 {
		return nil, nil, fmt.Errorf("the corpus is too small to train on: no two words that occur %d times (vectors.train.min_count) stand together",
			settings.MinCount)
	}
	whiten(counts)
	u, v, err := svd.Truncated(ctx, counts, settings.Dimensions, eigenwordsSteps, seed)
	if err != nil {
		return nil, nil, err
	}
	words, contexts = newSpace(u.Width), newSpace(u.Width)
	for i, word := range kept {
		vector, sum := u.Row(i), make([]float32, u.Width)
		for offset := range 2 * settings.Window {
			f32.Add(sum, sum, v.Row(2*settings.Window*i+offset))
		}
		f32.Scale(vector, vector, inverseLength(vector))
		f32.Scale(sum, sum, inverseLength(sum))
		words.add(d.Name(word), vector)
		contexts.add(d.Name(word), sum)
	}
	return words, contexts, nil
}

// cooccurrences has a row for each kept word, and a column for each kept word at
// each of the 2 × window offsets around it.
func (d *Domain) cooccurrences(ctx context.Context, kept []uint32, window int) (sdk.Matrix, error) {
	rowOf := slices.Repeat([]int32{-1}, len(d.Words))
	for row, word := range kept {
		rowOf[word] = int32(row)
	}
	// The texts are laid end to end, with a window of no word around each.
	gap := slices.Repeat([]int32{-1}, window)
	stream, occurrences := slices.Clone(gap), make([][]int, len(kept))
	for _, words := range d.Texts {
		for _, word := range words {
			if row := rowOf[word]; row >= 0 {
				occurrences[row] = append(occurrences[row], len(stream))
			}
			stream = append(stream, rowOf[word])
		}
		stream = append(stream, gap...)
	}
	return sparse.Build(ctx, len(kept), 2*window*len(kept), func(row *sparse.Accumulator, word int) {
		for _, at := range occurrences[word] {
			for offset := range 2 * window {
				if other := stream[at-window+offset+offset/window]; other >= 0 {
					row.Add(uint32(2*window*int(other)+offset), 1)
				}
			}
		}
	})
}

// whiten replaces each count by √count / ⁴√(row sum × column sum).
func whiten(counts sdk.Matrix) {
	columnSums := make([]float64, counts.Width)
	for i, column := range counts.Columns {
		columnSums[column] += float64(counts.Values[i])
	}
	for i := range counts.Len() {
		columns, values := counts.Row(i)
		rowSum := float64(f32.Sum(values))
		for j, column := range columns {
			values[j] = float32(math.Sqrt(float64(values[j]) / math.Sqrt(rowSum*columnSums[column])))
		}
	}
}
