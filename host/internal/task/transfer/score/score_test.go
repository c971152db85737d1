package score_test

import (
	"context"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
	"github.com/postil/postil/sdk"
)

// dot is the similarity that changes no value.
type dot struct{}

func (dot) Rows(sdk.Matrix) ([]float32, error)  { return nil, nil }
func (dot) Windows(sdk.Matrix, []float32) error { return nil }

func learner(similarity sdk.Similarity, features int, cost float32) score.SparseLearner {
	return score.SparseLearner{Similarity: func(context.Context) sdk.Similarity { return similarity }, Features: features, Cost: cost}
}

func batch(vectors ...[]float32) feature.Batch {
	m := transfertest.Matrix(vectors...)
	return feature.Batch{Batch: propose.Batch{Spans: make([]window.Span, len(vectors))}, Raw: m, Vectors: m}
}

// oneEach returns a training set in which vector i is the only example of label i.
func oneEach(vectors ...[]float32) score.TrainingSet {
	examples := score.Examples{Batch: batch(vectors...), Weights: slices.Repeat([]float32{1}, len(vectors))}
	for label := range vectors {
		examples.Gold.Append([]uint32{uint32(label)}, []float32{1})
	}
	return score.TrainingSet{Batches: []score.Examples{examples}, Labels: len(vectors), Width: examples.Raw.Width, WeightScale: 1}
}

func sameHits(got []sparse.Hit, want ...sparse.Hit) bool {
	return slices.EqualFunc(got, want, func(a, b sparse.Hit) bool { return a.Row == b.Row && transfertest.Near(a.Score, float64(b.Score)) })
}

func TestACentroidIsTheDistributionOfItsWeightedExamples(t *testing.T) {
	set := oneEach([]float32{1, 0}, []float32{0, 1}, []float32{9, 9})
	set.Batches[0].Gold, set.Batches[0].Weights = transfertest.Matrix([]float32{1}, []float32{1}, []float32{1}), []float32{1, 3, 0}
	l := learner(dot{}, 2, 0)
	if got := transfertest.Must(l.Fit(t.Context(), set)).Rows.Values; !slices.Equal(got, []float32{0.25, 0.75}) {
		t.Errorf("got %v", got)
	}
	l.Scale = []float32{3, 1}
	if got := transfertest.Must(l.Fit(t.Context(), set)).Rows.Values; !slices.Equal(got, []float32{0.5, 0.5}) {
		t.Errorf("with term weights, got %v", got)
	}
	if got := set.Support(); !slices.Equal(got, []float32{4, 0, 0}) {
		t.Errorf("the support is %v", got)
	}
}

func TestTheSVMMovesAScoreTowardItsMarginByCostAndCount(t *testing.T) {
	// With one example, ½(w − 1)² + c(2 − w)² is least at w = (1 + 4c) / (1 + 2c).
	for stands, want := range map[float32]float64{1: 3.0 / 2, 2: 5.0 / 3} {
		set := oneEach([]float32{1})
		set.WeightScale = stands
		if got := transfertest.Must(learner(dot{}, 1, 0.5).Fit(t.Context(), set)).Rows.Values[0]; !transfertest.Near(got, want) {
			t.Errorf("standing for %v: got %v, want %v", stands, got, want)
		}
	}
}

func TestACandidateWithoutALabelIsANegative(t *testing.T) {
	set := oneEach([]float32{1, 0}, []float32{0.6, 0.8})
	set.Batches[0].Gold = transfertest.Matrix([]float32{1}, nil)
	scores := transfertest.Must(transfertest.Must(learner(dot{}, 2, 100).Fit(t.Context(), set)).Score(t.Context(), set.Batches[0].Batch, 1))
	if positive, negative := scores.Of(0, 0), scores.Of(1, 0); positive < 1.8 || negative > 0.2 {
		t.Errorf("got %v and %v, want about 2 and 0", positive, negative)
	}
}

func TestManyLabelsAreTrainedAgainstTheirHardNegatives(t *testing.T) {
	// Labels 2k and 2k + 1 share a feature, and each has a weaker one of its own.
	const labels = score.ManyLabels + 2
	vectors := make([][]float32, labels)
	for label := range vectors {
		vectors[label] = make([]float32, 2*labels)
		vectors[label][label], vectors[label][labels+label/2] = 0.6, 0.8
	}
	set, l := oneEach(vectors...), learner(dot{}, 2*labels, 100)
	scores := func() score.Scores {
		return transfertest.Must(transfertest.Must(l.Fit(t.Context(), set)).Score(t.Context(), set.Batches[0].Batch, 2))
	}
	if got := scores().Of(0, 1); got < 1 {
		t.Errorf("an example that is not a label's hard negative was trained against it, to %v", got)
	}
	negatives := transfertest.Must(transfertest.Must(l.Centroids(t.Context(), set)).HardNegatives(t.Context(), set.Batches))[0]
	set.Batches[0].HardNegatives = negatives
	trained := scores()
	for label := range uint32(labels) {
		if !slices.Contains(negatives.Row(int(label)), label^1) {
			t.Fatalf("label %d has the hard negatives %v", label, negatives.Row(int(label)))
		}
		if own, twin := trained.Of(int(label), label), trained.Of(int(label), label^1); own < 1.7 || twin > 0.3 {
			t.Fatalf("example %d scores %v for its label and %v for the twin, want about 2 and 0", label, own, twin)
		}
	}
}

func TestAHugeSetOfLabelsIsSearchedByChampionsAlsoAfterLoading(t *testing.T) {
	// All labels share feature 0, and each has one of its own.
	const labels = 50_001
	examples := score.Examples{Weights: slices.Repeat([]float32{1}, labels)}
	examples.Spans = make([]window.Span, labels)
	for label := range uint32(labels) {
		examples.Raw.Append([]uint32{0, 1 + label}, []float32{0.6, 0.8})
		examples.Gold.Append([]uint32{label}, []float32{1})
	}
	examples.Raw.Width = 1 + labels
	examples.Vectors = examples.Raw
	l := learner(dot{}, 1+labels, 1)
	fitted := transfertest.Must(l.Fit(t.Context(), score.TrainingSet{Batches: []score.Examples{examples}, Labels: labels, Width: 1 + labels, WeightScale: 1}))
	file := transfertest.Reopened(func(w *store.Writer) { fitted.Save(w, "") })
	loaded := score.LoadSparse(file, "", labels, l.Similarity)
	if !file.Has("champions/width") || file.Err() != nil {
		t.Fatalf("the file has no champion lists: %v", file.Err())
	}
	// The last label is not among the champions of feature 0, which must still count in its score.
	last := examples.Select([]int{labels - 1})
	want := sparse.Hit{Row: labels - 1, Score: sparse.Dot(last.Vectors, 0, fitted.Rows, labels-1)}
	for name, scorer := range map[string]*score.Sparse{"fitted": fitted, "loaded": loaded} {
		if got := transfertest.Must(scorer.Score(t.Context(), last, 1)).Best[0]; !sameHits(got, want) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
}

// reversing is a rescorer that looks at the best two rows, and scores each by 1 less its dot product.
type reversing struct{ dot }

func (reversing) Depth() int { return 2 }

// Rows doubles the values, which Rescore must not see.
func (reversing) Rows(rows sdk.Matrix) ([]float32, error) {
	for i := range rows.Values {
		rows.Values[i] *= 2
	}
	return nil, nil
}

func (reversing) Rescore(rows, windows, best sdk.Matrix) error {
	for i := range best.Len() {
		labels, scores := best.Row(i)
		for j, label := range labels {
			scores[j] = 1 - sparse.Dot(windows, i, rows, int(label))
		}
	}
	return nil
}

func TestARescorerHasTheLastWordOnTheBestRows(t *testing.T) {
	l := learner(reversing{}, 3, 0)
	fitted := transfertest.Must(l.Fit(t.Context(), oneEach([]float32{1}, []float32{0, 1}, []float32{0, 0, 1})))
	loaded := score.LoadSparse(transfertest.Reopened(func(w *store.Writer) { fitted.Save(w, "") }), "", 3, l.Similarity)
	candidates := batch([]float32{0.6, 0.3, 0.1})
	candidates.Vectors = transfertest.Matrix([]float32{6, 3, 1})
	for name, scorer := range map[string]*score.Sparse{"fitted": fitted, "loaded": loaded} {
		scores := transfertest.Must(scorer.Score(t.Context(), candidates, 1))
		if !sameHits(scores.Best[0], sparse.Hit{Row: 1, Score: 0.7}) || !transfertest.Near(scores.Of(0, 0), 0.4) {
			t.Errorf("%s: got %v, and %v for label 0", name, scores.Best, scores.Of(0, 0))
		}
	}
}

func TestAnEnsembleRanksByTheWeightedMeanOfAllScorers(t *testing.T) {
	first := transfertest.Must(learner(dot{}, 3, 0).Fit(t.Context(), oneEach([]float32{1}, []float32{0, 1}, []float32{0, 0, 1})))
	second := score.Member{Scorer: transfertest.Fixed{0.2, 0.4, 1}, Method: score.Method{Weight: 3}}
	for name, c := range map[string]struct {
		vector []float32
		want   []sparse.Hit
		others []float32
	}{
		"only the second names the winner":  {[]float32{2, 0, 0}, []sparse.Hit{{Row: 2, Score: 0.75}}, []float32{1}},
		"the first scores what it left out": {[]float32{2, 0, 1}, []sparse.Hit{{Row: 2, Score: 1}}, []float32{1}},
		"only the first names the winner":   {[]float32{4, 0, 0}, []sparse.Hit{{Row: 0, Score: 1.15}}, []float32{0.2}},
		"two labels":                        {[]float32{2, 1, 0}, []sparse.Hit{{Row: 2, Score: 0.75}, {Row: 0, Score: 0.65}}, []float32{1, 0.2}},
	} {
		got := transfertest.Must(score.Ensemble{Sparse: first, Others: []score.Member{second}}.Rank(t.Context(), batch(c.vector), len(c.want), -9))
		if !sameHits(got.Best[0], c.want...) || !slices.Equal(got.Others[0], c.others) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
