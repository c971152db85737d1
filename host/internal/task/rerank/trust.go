package rerank

import (
	"context"
	"math"
	"slices"

	"github.com/hashicorp/go-hclog"
	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/text"
)

// How far the encoder is trusted beside wording is the product of two factors, skill and
// gap. Each is measured on the file without a judgment, and is 1 where it finds no reason
// to prefer either. Both are for the whole file: those of one thread are too noisy.
const (
	// In the test of skill, a question picks its answer among those of up to groupSize candidates.
	// About skillSample questions are asked.
	groupSize, skillSample = 32, 1000
	// skillPrior is how many right and how many wrong picks each side starts with, so that a small file says little.
	skillPrior = 10
	// maxSkill bounds the factor, so that wording is never ignored.
	maxSkill = 8
	// Below minTrust the encoder gains nothing, and the time to encode the whole file is saved.
	minTrust = 0.5
	// The overlap of a query is the mean n-gram cosine of its overlapTop nearest candidates.
	// usualOverlap is that of a question asked again in other words.
	overlapTop, usualOverlap, minOverlap = 3, 0.25, 0.01
)

// trust returns how many times as far as wording the encoder is to be trusted.
func (r *ranker) trust(ctx context.Context, e *encoder.Encoder, threads []Thread) (float64, error) {
	skill, err := r.skill(ctx, e, threads)
	if err != nil {
		return 0, err
	}
	gap, err := r.gap(ctx)
	hclog.FromContext(ctx).Info("compared the encoder with wording", "skill", hclog.Fmt("%.2f", skill), "gap", hclog.Fmt("%.2f", gap))
	return skill * gap, err
}

// skillGroups returns the candidates that have both texts, in groups, from an even sample of the threads.
func (r *ranker) skillGroups() (groups [][]int) {
	var all [][]int
	pairs := 0
	for t := range r.queries {
		var answered []int
		for i := r.starts[t]; i < r.starts[t+1]; i++ {
			if len(r.questions[i]) > 0 && len(r.answers[i]) > 0 {
				answered = append(answered, i)
			}
		}
		for group := range slices.Chunk(answered, groupSize) {
			if len(group) > 1 {
				all = append(all, group)
				pairs += len(group)
			}
		}
	}
	for i := 0; i < len(all); i += (pairs + skillSample - 1) / skillSample {
		groups = append(groups, all[i])
	}
	return groups
}

// skill is a self-supervised test. Wording and the encoder each pick the answer of a
// question among those of its thread, and skill is the square of the ratio of their odds of being
// right. Both read the same openings of the answers, and the encoder's vectors are not yet
// adapted to these pairs. A cross-encoder is not tested, since it would read each answer many times.
func (r *ranker) skill(ctx context.Context, e *encoder.Encoder, threads []Thread) (float64, error) {
	groups := r.skillGroups()
	if len(groups) == 0 || e.CanScore() {
		return 1, nil
	}
	_, questions, answers := textsOf(threads)
	sample := slices.Concat(groups...)
	n := len(sample)
	texts, words := make([]string, 2*n), make([][]uint32, 2*n)
	for at, i := range sample {
		texts[at], texts[n+at] = text.Opening(questions[i], questionOpening), text.Opening(answers[i], answerOpening)
		// The analysed words have no offsets, so an opening is taken as a share of them.
		read := float64(len(texts[n+at])) / float64(len(answers[i]))
		words[at], words[n+at] = r.questions[i], r.answers[i][:int(math.Ceil(read*float64(len(r.answers[i]))))]
	}
	vectors, err := e.Embed(ctx, texts, r.cache, nil)
	if err != nil {
		return 0, err
	}
	centre(vectors.Slice(0, n), len(groups))
	centre(vectors.Slice(n, 2*n), len(groups))
	grams := gramFeatures(r.domain)
	counts, err := grams.count(ctx, words)
	if err != nil {
		return 0, err
	}
	rows := tfidf(counts, sparse.IDF(grams.width, idfSmoothing, counts))
	odds := func(score func(question, answer int) float32) float64 {
		right, lo := 0, 0
		for _, group := range groups {
			right += rightPicks(lo, lo+len(group), score)
			lo += len(group)
		}
		return float64(right+skillPrior) / float64(n-right+skillPrior)
	}
	byMeaning := odds(func(i, j int) float32 { return f32.DotProduct(vectors.Row(i), vectors.Row(n+j)) })
	byWording := odds(func(i, j int) float32 { return sparse.Dot(rows, i, rows, n+j) })
	ratio := byMeaning / byWording
	return min(maxSkill, ratio*ratio), nil
}

// rightPicks counts the questions from lo up to hi that score their own answer above the others'.
func rightPicks(lo, hi int, score func(question, answer int) float32) (right int) {
	for i := lo; i < hi; i++ {
		own, asHigh := score(i, i), 0
		for j := lo; j < hi; j++ {
			asHigh += metric.Count(score(i, j) >= own)
		}
		right += metric.Count(asHigh == 1)
	}
	return right
}

// gap measures the lexical gap, as √(usual overlap / the queries' mean overlap). Z-scores hide
// it: they spread a thread's scores equally, however few words those rest on.
func (r *ranker) gap(ctx context.Context) (float64, error) {
	cosines, err := r.grams(ctx)
	if err != nil {
		return 0, err
	}
	var sum, queries float64
	for t := range r.queries {
		if thread := slices.Sorted(slices.Values(cosines[r.starts[t]:r.starts[t+1]])); len(thread) > 0 {
			sum += float64(f32.Mean(thread[max(0, len(thread)-overlapTop):]))
			queries++
		}
	}
	return math.Sqrt(usualOverlap / max(minOverlap, sum/queries)), nil
}
