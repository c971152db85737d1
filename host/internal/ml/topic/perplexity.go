package topic

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/sdk"
)

const (
	holdOutEvery = 10 // one document in so many is held out
	foldInPasses = 30 // updates of a held-out document's θ, which converges fast while φ is fixed
)

// Split is a corpus divided for measuring perplexity by document completion
// (Wallach and others, 2009).
type Split struct {
	Training sdk.Matrix // nine documents in ten
	// Seen and Unseen share out the words of each other document at random.
	// Words that Training lacks are left out, since no topic can know them.
	Seen, Unseen sdk.Matrix
}

// HoldOut splits documents, whose rows are whole word counts.
func HoldOut(documents sdk.Matrix, seed uint64) Split {
	empty := sdk.Matrix{Width: documents.Width}
	split := Split{empty, empty, empty}
	known := make([]bool, documents.Width)
	for i := range documents.Len() {
		if columns, counts := documents.Row(i); i%holdOutEvery != 1 {
			split.Training.Append(columns, counts)
			for _, word := range columns {
				known[word] = true
			}
		}
	}
	random := rand.New(rand.NewPCG(seed, 0))
	for i := 1; i < documents.Len(); i += holdOutEvery {
		var (
			words        []uint32
			seen, unseen []float32
		)
		columns, counts := documents.Row(i)
		for e, word := range columns {
			if !known[word] {
				continue
			}
			var heads float32
			for range int(counts[e]) {
				heads += float32(random.IntN(2))
			}
			words, seen, unseen = append(words, word), append(seen, heads), append(unseen, counts[e]-heads)
		}
		split.Seen.Append(words, seen)
		split.Unseen.Append(words, unseen)
	}
	return split
}

// Perplexity returns exp(−Σ log p(word) / words) over the unseen words, with
// each document's topics estimated from its seen words under the prior alpha.
// topics has a distribution over words in each row. Without unseen words, the
// perplexity is 1.
func (s Split) Perplexity(ctx context.Context, topics sdk.Dense, alpha float64) (float64, error) {
	theta, phi := sdk.NewDense(s.Seen.Len(), topics.Len()), transpose(topics)
	f32.AddScalar(theta.Values, theta.Values, 1)
	prior := topicPrior(s.Seen, topics.Len(), alpha)
	for range foldInPasses {
		if err := update(ctx, s.Seen, theta, phi, prior); err != nil {
			return 0, err
		}
	}
	normaliseRows(theta)
	var loss, words float64
	for i := range s.Unseen.Len() {
		columns, counts := s.Unseen.Row(i)
		for e, word := range columns {
			loss -= float64(counts[e]) * math.Log(float64(f32.DotProduct(theta.Row(i), phi.Row(int(word)))))
			words += float64(counts[e])
		}
	}
	return math.Exp(loss / max(words, 1)), nil
}
