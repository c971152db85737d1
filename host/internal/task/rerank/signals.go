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
	rows, err := build(ctx, len(r.questions), width, func(row *sparse.Accumulator, i int) {
		for _, words := range [][]uint32{r.questions[i], r.answers[i]} {
			if r.stems.add(row, words); r.segments() {
				r.addPhrases(row, r.dictionary.Matches(words))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	queries, err := build(ctx, len(r.queries), width, func(row *sparse.Accumulator, t int) {
		if r.stems.add(row, r.queries[t]); r.segments() {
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
	scores, err := r.search(ctx, rows, queries)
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

// grams is the cosine of the character grams of the query and of a candidate's question.
func (r *ranker) grams(ctx context.Context) ([]float32, error) {
	grams := gramFeatures(r.domain)
	questions, failure := grams.count(ctx, r.questions)
	queries, err := grams.count(ctx, r.queries)
	if err = cmp.Or(failure, err); err != nil {
		return nil, err
	}
	weights := idf(questions)
	f32.Mul(weights, weights, grams.echo(r.questions, r.answers, r.settings.Echo, grams.width))
	return r.search(ctx, tfidf(questions, weights), tfidf(queries, weights))
}

// profile returns the TF-IDF of each candidate's question and answer together,
// and the weight of each stem in it.
func (r *ranker) profile(ctx context.Context) (sdk.Matrix, []float32, error) {
	if r.profileWeights == nil {
		whole, err := build(ctx, len(r.questions), r.stems.width, func(row *sparse.Accumulator, i int) {
			r.stems.add(row, r.questions[i])
			r.stems.add(row, r.answers[i])
		})
		if err != nil {
			return sdk.Matrix{}, nil, err
		}
		r.profileWeights = idf(whole)
		f32.Mul(r.profileWeights, r.profileWeights, r.stems.echo(r.questions, r.answers, r.settings.Echo, r.stems.width))
		r.profiles = tfidf(whole, r.profileWeights)
	}
	return r.profiles, r.profileWeights, nil
}

// feedback is a candidate's mean cosine with the others in its thread, each
// weighted by e to the power of its score so far.
func (r *ranker) feedback(ctx context.Context) ([]float32, error) {
	profiles, _, err := r.profile(ctx)
	if err != nil {
		return nil, err
	}
	// The cap keeps one candidate from drowning the rest in float32.
	const highest = 5
	trust := func(i int) float32 { return float32(math.Exp(min(highest, r.means[i]))) }
	centres, err := build(ctx, len(r.queries), profiles.Width, func(row *sparse.Accumulator, t int) {
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			columns, values := profiles.Row(i)
			row.AddRow(columns, values, trust(i))
		}
	})
	if err != nil {
		return nil, err
	}
	scores, err := r.search(ctx, profiles, centres)
	for t := range r.queries {
		var all float32
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			all += trust(i)
		}
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			_, values := profiles.Row(i)
			cosine := metric.Share(float64(scores[i]-trust(i)*f32.SumOfSquares(values)), float64(all-trust(i)))
			scores[i] = float32(1 + cosine)
		}
	}
	return scores, err
}

// latent is the cosine of the query and a candidate's question in a space learned
// from all candidates (latent semantic analysis), where words that share answers lie close.
func (r *ranker) latent(ctx context.Context) ([]float32, error) {
	profiles, weights, err := r.profile(ctx)
	if err != nil {
		return nil, err
	}
	const steps = 3
	_, terms, err := svd.Truncated(ctx, profiles, r.settings.Dimensions, steps, r.cfg.Seed)
	scores := make([]float32, len(r.questions))
	if err != nil || terms.Width == 0 {
		return scores, err
	}
	counts, err := r.stems.count(ctx, slices.Concat(r.questions, r.queries))
	if err != nil {
		return nil, err
	}
	places := sdk.NewDense(counts.Len(), terms.Width)
	svd.Multiply(ctx, places, tfidf(counts, weights), terms)
	for i := range places.Len() {
		f32.Normalize(places.Row(i), places.Row(i))
	}
	for t := range r.queries {
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			scores[i] = 1 + f32.DotProduct(places.Row(i), places.Row(len(scores)+t))
		}
	}
	return scores, context.Cause(ctx)
}

// search returns the dot product of each row with its thread's query. A thread is
// indexed on its own, by the columns of its query.
func (r *ranker) search(ctx context.Context, rows, queries sdk.Matrix) ([]float32, error) {
	scores := make([]float32, rows.Len())
	placesOf := make([][]uint32, work.Threads(ctx))
	return scores, work.For(ctx, queries.Len(), func(worker, t int) error {
		if placesOf[worker] == nil {
			placesOf[worker] = make([]uint32, rows.Width)
		}
		places := placesOf[worker] // of each column in the query, from 1
		columns, weights := queries.Row(t)
		own := make([]uint32, len(columns))
		for j, column := range columns {
			own[j], places[column] = uint32(j), uint32(j+1)
		}
		thread := sdk.Matrix{Width: len(columns), Offsets: []uint32{0}}
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			held, values := rows.Row(i)
			for j, column := range held {
				if place := places[column]; place > 0 {
					thread.Columns, thread.Values = append(thread.Columns, place-1), append(thread.Values, values[j])
				}
			}
			thread.Offsets = append(thread.Offsets, uint32(len(thread.Columns)))
		}
		for _, column := range columns {
			places[column] = 0
		}
		for _, hit := range sparse.NewIndex(ctx, thread).Searcher().Top(own, weights, thread.Len()) {
			scores[r.starts[t]+int(hit.Row)] = hit.Score
		}
		return nil
	})
}
