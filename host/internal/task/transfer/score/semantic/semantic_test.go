package semantic_test

import (
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/score/semantic"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// accuracy fits a method to the source's spans, saves and loads it, and returns the share of the target's spans that it alone labels right.
func accuracy(t *testing.T, method score.Method, source, target []corpus.Document, words bool) float64 {
	_, in := transfertest.NewModel(t, source, target)
	in, _ = transfertest.Embedded(t, in, words)
	set := score.TrainingSet{Labels: len(in.Data.Labels), Seed: 1, WeightScale: 1, Embedder: in.Space.Embedder}
	for i := range in.Data.Training {
		doc := &in.Data.Training[i]
		batch := feature.Batch{Batch: propose.Annotated(doc, doc.Annotations)}
		set.Batches = append(set.Batches, score.Examples{Batch: batch, Weights: slices.Repeat([]float32{1}, len(batch.Spans))})
	}
	fitted := transfertest.Must(method.Fit(transfertest.Quiet(t), set))
	if fitted == nil {
		return math.NaN()
	}
	file := transfertest.Reopened(func(w *store.Writer) { fitted.Save(w, "") })
	scorer := method.Load(file, "", set.Labels, set.Embedder)
	if err := file.Err(); err != nil {
		t.Fatal(err)
	}
	var right, all float64
	for i, gold := range target {
		scores := transfertest.Must(scorer.Score(t.Context(), feature.Batch{Batch: propose.Given{}.Propose(&in.Data.Target[i])}, 1))
		for j, span := range gold.Spans {
			byLabel := make([]float32, set.Labels)
			for label := range byLabel {
				byLabel[label] = scores.Of(j, uint32(label))
			}
			best := score.Top(byLabel, 1)
			if len(scores.Best[j]) > 0 && scores.Best[j][0] != best[0] {
				t.Fatalf("Best has %v, and Of %v", scores.Best[j], best)
			}
			all++
			if in.Data.Labels[best[0].Row] == span.Label {
				right++
			}
		}
	}
	return right / all
}

func TestEachKindOfTrainingSetHasItsScorersAndTheyLearnIt(t *testing.T) {
	passages := func(seed uint64) []corpus.Document {
		return transfertest.Passages{Seed: seed, Documents: 30, Topics: 4}.Generate()
	}
	for _, c := range []struct {
		name           string
		source, target []corpus.Document
		words          bool
		suited         []string
	}{
		{"passages", passages(1), passages(2), false, []string{"linear"}},
		{"few labels", transfertest.Names(1, 30, 6), transfertest.Names(2, 10, 6), true, []string{"classifier"}},
		{"many labels", transfertest.Names(1, 300, 150), transfertest.Names(2, 30, 150), true, []string{"nearest", "centroid"}},
	} {
		for _, method := range []score.Method{semantic.Linear, semantic.Classifier, semantic.Nearest, semantic.Centroid} {
			got := accuracy(t, method, c.source, c.target, c.words)
			if slices.Contains(c.suited, method.Name) == math.IsNaN(got) || got < 0.8 {
				t.Errorf("%s on %s: the accuracy is %v", method.Name, c.name, got)
			}
		}
	}
}
