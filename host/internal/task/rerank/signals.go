package rerank

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/ml/svd"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// The tuned constants of the signals.
const (
	// gramSize is the length of a character n-gram: about that of a stem, so that
	// n-grams match across affixes and misspellings.
	gramSize = 4
	// idfSmoothing gives BM25's IDF, ln(1 + (N − df + ½)/(df + ½)).
	idfSmoothing = 0.5
	// echoPrior is how many questions' worth of the mean echo each term starts with,
	// so that a term seen once gets no extreme weight.
	echoPrior = 2
	// maxFeedbackScore caps the exponent of a feedback weight, so that one candidate
	// cannot round the others away in float32.
	maxFeedbackScore = 5
	// latentSteps is the number of power iterations of the SVD. Cosines need only a
	// rough subspace.
	latentSteps = 3
)

// A signal returns a score for every candidate of every thread. Only the
// differences within a thread count. A signal whose 0 carries rounding errors adds
// 1, so that standardising sees how small they are.

// words compares the stems of each query, with its segments and expansion, to
// those of a candidate's question and answer together.
func (r *ranker) words(ctx context.Context) ([]float32, error) {
	width := r.stems.width
	if r.segments() {
		width += r.dictionary.Size()
	}
	rows, err := sparse.Build(ctx, len(r.questions), width, func(row *sparse.Accumulator, i int) {
		for _, words := range [][]uint32{r.questions[i], r.answers[i]} {
			r.stems.add(row, words)
			if r.segments() {
				r.addPhrases(row, r.dictionary.Matches(words))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	queries, err := sparse.Build(ctx, len(r.queries), width, func(row *sparse.Accumulator, t int) {
		r.stems.add(row, r.queries[t])
		if r.segments() {
			r.addPhrases(row, slices.Values(r.keyTerms[t]))
		}
		for _, added := range r.expansions[t] {
			row.Add(added.term, added.weight)
		}
	})
	if err != nil {
		return nil, err
	}
	sparse.ScaleColumns(queries, r.stems.echo(r.questions, r.answers, r.settings.Echo, width))
	return r.compare(ctx, rows, queries)
}

// compare scores by the ranker's similarity.
func (r *ranker) compare(ctx context.Context, rows, queries sdk.Matrix) ([]float32, error) {
	rescorer, rescores := r.similarity.(sdk.Rescorer)
	rescores = rescores && rescorer.Depth() > 0
	plainRows, plainQueries := rows, queries
	if rescores {
		rows, queries = sparse.WithOwnValues(rows), sparse.WithOwnValues(queries)
	}
	notes, err := r.similarity.Rows(rows)
	if err != nil {
		return nil, err
	}
	if err := r.similarity.Windows(queries, notes); err != nil {
		return nil, err
	}
	scores, err := r.dots(ctx, rows, queries)
	if err != nil || !rescores {
		return scores, err
	}
	// Every candidate is scored again, whatever the depth, so that all are on one scale.
	all := sdk.Matrix{Width: len(scores), Columns: make([]uint32, len(scores)), Values: scores}
	for i := range all.Columns {
		all.Columns[i] = uint32(i)
	}
	for _, start := range r.starts {
		all.Offsets = append(all.Offsets, uint32(start))
	}
	return scores, rescorer.Rescore(plainRows, plainQueries, all)
}

// grams is the cosine of the character n-grams of the query and of a candidate's question.
func (r *ranker) grams(ctx context.Context) ([]float32, error) {
	if r.gramCosines != nil {
		return r.gramCosines, nil
	}
	grams := gramFeatures(r.domain)
	questions, failure := grams.count(ctx, r.questions)
	queries, err := grams.count(ctx, r.queries)
	if err := cmp.Or(failure, err); err != nil {
		return nil, err
	}
	weights := sparse.IDF(grams.width, idfSmoothing, questions)
	f32.Mul(weights, weights, grams.echo(r.questions, r.answers, r.settings.Echo, grams.width))
	r.gramCosines, err = r.dots(ctx, tfidf(questions, weights), tfidf(queries, weights))
	return r.gramCosines, err
}

// candidateTFIDF returns the TF-IDF of each candidate's question and answer together,
// and the weight of each stem in it.
func (r *ranker) candidateTFIDF(ctx context.Context) (sdk.Matrix, []float32, error) {
	if r.termWeights == nil {
		whole, err := sparse.Build(ctx, len(r.questions), r.stems.width, func(row *sparse.Accumulator, i int) {
			r.stems.add(row, r.questions[i])
			r.stems.add(row, r.answers[i])
		})
		if err != nil {
			return sdk.Matrix{}, nil, err
		}
		r.termWeights = sparse.IDF(whole.Width, idfSmoothing, whole)
		f32.Mul(r.termWeights, r.termWeights, r.stems.echo(r.questions, r.answers, r.settings.Echo, r.stems.width))
		r.candidates = tfidf(whole, r.termWeights)
	}
	return r.candidates, r.termWeights, nil
}

// feedback is pseudo-relevance feedback, as in Rocchio's method: a candidate's mean
// cosine with the others in its thread, each weighted by e to the power of its score so far.
func (r *ranker) feedback(ctx context.Context) ([]float32, error) {
	candidates, _, err := r.candidateTFIDF(ctx)
	if err != nil {
		return nil, err
	}
	weight := func(i int) float32 { return float32(math.Exp(min(maxFeedbackScore, r.means[i]))) }
	centroids, err := sparse.Build(ctx, len(r.queries), candidates.Width, func(row *sparse.Accumulator, t int) {
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			columns, values := candidates.Row(i)
			row.AddRow(columns, values, weight(i))
		}
	})
	if err != nil {
		return nil, err
	}
	scores, err := r.dots(ctx, candidates, centroids)
	for t := range r.queries {
		var all float32
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			all += weight(i)
		}
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			_, values := candidates.Row(i)
			cosine := metric.Share(float64(scores[i]-weight(i)*f32.SumOfSquares(values)), float64(all-weight(i)))
			scores[i] = float32(1 + cosine)
		}
	}
	return scores, err
}

// latent is latent semantic analysis: the cosine of the query and a candidate's
// question in a space learned from all candidates, where words that share answers lie close.
func (r *ranker) latent(ctx context.Context) ([]float32, error) {
	candidates, weights, err := r.candidateTFIDF(ctx)
	if err != nil {
		return nil, err
	}
	_, terms, err := svd.Truncated(ctx, candidates, r.settings.Dimensions, latentSteps, r.cfg.Seed)
	scores := make([]float32, len(r.questions))
	if err != nil || terms.Width == 0 {
		return scores, err
	}
	counts, err := r.stems.count(ctx, slices.Concat(r.questions, r.queries))
	if err != nil {
		return nil, err
	}
	embeddings := sdk.NewDense(counts.Len(), terms.Width)
	svd.Multiply(ctx, embeddings, tfidf(counts, weights), terms)
	for i := range embeddings.Len() {
		f32.Normalize(embeddings.Row(i), embeddings.Row(i))
	}
	for t := range r.queries {
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			scores[i] = 1 + f32.DotProduct(embeddings.Row(i), embeddings.Row(len(scores)+t))
		}
	}
	return scores, context.Cause(ctx)
}

// dots returns the dot product of each row with its thread's query.
func (r *ranker) dots(ctx context.Context, rows, queries sdk.Matrix) ([]float32, error) {
	scores := make([]float32, rows.Len())
	return scores, work.Each(ctx, queries.Len(), 1, func(t int) {
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			scores[i] = sparse.Dot(rows, i, queries, t)
		}
	})
}
