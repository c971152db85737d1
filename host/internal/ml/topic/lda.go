// Package topic fits topic models (latent Dirichlet allocation) to two corpora,
// and compares their documents through them.
package topic

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// Model is the topic model of one corpus. Every row sums to 1.
type Model struct {
	Topics    sdk.Dense // φ: each topic's distribution over words
	Documents sdk.Dense // θ: each document's distribution over topics
}

// The tuned constants of fitting.
const (
	// Deterministic annealing raises θ to a power that grows from firstPower to 1.
	// Without it, topics settle on the documents that they start near, and predict
	// new ones worse.
	firstPower = 0.6
	// θ is multiplied by its last change to the power of momentum, which saves iterations.
	momentum = 0.85
	// rowsPerJob is small, since documents and words differ much in their number of entries.
	rowsPerJob = 32
)

// Train fits latent Dirichlet allocation with count topics by MAP expectation
// maximisation (Asuncion and others, 2009). The rows of documents are word counts
// n[d,w], and the settings must be valid.
//
// It alternates two updates. With p = Σ θ[d,k] φ[k,w] over k,
//
//	θ[d,k] ∝ α/count + θ[d,k] Σ φ[k,w] n[d,w] / p  over w
//	φ[k,w] ∝ β[w]    + φ[k,w] Σ θ[d,k] n[d,w] / p  over d.
//
// A step costs two SIMD calls for each distinct word of each document, and keeps
// nothing for it. Each document, and then each word, is updated on its own, so
// threads cannot change the result.
func Train(ctx context.Context, documents sdk.Matrix, count int, settings Settings, seed uint64) (Model, error) {
	progress := work.Start(ctx, fmt.Sprintf("fitting %d topics", count), settings.Iterations)
	defer progress.Done()
	words := sparse.Transpose(documents)
	alpha, beta := topicPrior(documents, count, settings.Alpha), wordPrior(words, settings.Beta)
	theta, phi := initialise(documents, count, seed)
	previous, change := sdk.NewDense(theta.Len(), count), make([]float32, len(theta.Values)) // θ before its momentum
	for i := range settings.Iterations {
		if err := update(ctx, documents, theta, phi, alpha); err != nil {
			return Model{}, err
		}
		f32.PowInPlace(theta.Values, firstPower+(1-firstPower)*float32(i+1)/float32(settings.Iterations))
		normaliseRows(theta)
		f32.Div(change, theta.Values, previous.Values)
		copy(previous.Values, theta.Values)
		if i > 1 { // the first changes only undo the initialisation
			f32.PowInPlace(change, momentum)
			f32.Mul(theta.Values, theta.Values, change)
			normaliseRows(theta)
		}
		if err := update(ctx, words, phi, theta, beta); err != nil {
			return Model{}, err
		}
		normaliseColumns(phi)
		progress.Add(1)
	}
	return Model{Topics: transpose(phi), Documents: previous}, nil
}

// topicPrior returns each document's prior count of a topic.
func topicPrior(documents sdk.Matrix, count int, alpha float64) []float32 {
	return slices.Repeat([]float32{float32(alpha) / float32(count)}, documents.Len())
}

// wordPrior returns each word's prior count in a topic. The counts average beta,
// and follow the roots of the words' frequencies, so that a topic falls back on
// the corpus and still leaves room for rare words.
func wordPrior(words sdk.Matrix, beta float64) []float32 {
	prior := make([]float32, words.Len())
	for word := range prior {
		_, counts := words.Row(word)
		prior[word] = f32.Sum(counts) + 1
	}
	f32.Sqrt(prior, prior)
	f32.Scale(prior, prior, float32(beta)/f32.Mean(prior))
	return prior
}

// initialise returns a uniform θ, and a noisy φ, with a row for each word, in which each
// topic leans towards one document.
func initialise(documents sdk.Matrix, count int, seed uint64) (theta, phi sdk.Dense) {
	random := rand.New(rand.NewPCG(seed, 0))
	theta, phi = sdk.NewDense(documents.Len(), count), sdk.NewDense(documents.Width, count)
	f32.AddScalar(theta.Values, theta.Values, 1)
	for i := range phi.Values {
		phi.Values[i] = 1 + random.Float32()
	}
	order := random.Perm(documents.Len())
	for topic := range min(count, len(order)) {
		words, counts := documents.Row(order[topic])
		for e, word := range words {
			phi.Row(int(word))[topic] *= 1 + counts[e]
		}
	}
	normaliseColumns(phi)
	return theta, phi
}

// update is one step of Train, short of normalising: it turns each row of own
// into expected counts, given the rows of other that counts pairs it with.
func update(ctx context.Context, counts sdk.Matrix, own, other sdk.Dense, prior []float32) error {
	return work.Chunks(ctx, counts.Len(), rowsPerJob, func(_, lo, hi int) error {
		sum := make([]float32, own.Width)
		for i := lo; i < hi; i++ {
			columns, values := counts.Row(i)
			row := own.Row(i)
			clear(sum)
			for e, column := range columns {
				partner := other.Row(int(column))
				f32.AddScaled(sum, values[e]/f32.DotProductUnsafe(row, partner), partner)
			}
			f32.Mul(row, row, sum)
			f32.AddScalar(row, row, prior[i])
		}
		return nil
	})
}
