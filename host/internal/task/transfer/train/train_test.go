package train_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer/calibrate"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/decode"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/train"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

func fit(t *testing.T, kind *model.Kind, source []corpus.Document) *train.Trainer {
	_, in := transfertest.NewModel(t, source, nil)
	return transfertest.Must(train.Fit(transfertest.Quiet(t), in, train.Plan{Kind: kind}))
}

// named returns documents that each annotate a word of their own, with one of that many labels.
func named(documents, labels int) []corpus.Document {
	var texts []string
	for i := range documents {
		texts = append(texts, fmt.Sprintf("She was treated for [%s|L%03d] last week.", transfertest.Word(i), i%labels))
	}
	return transfertest.Documents(texts...)
}

func TestProbabilitiesMatchTheAccuracyOnNewDocuments(t *testing.T) {
	// No fixed prior suits both: the first corpus's labels always follow from the words, and the second's never do.
	for noise, accuracy := range map[float64]float64{0: 1, 1: 0.25} {
		corpusOf := func(seed uint64) []corpus.Document {
			return transfertest.Passages{Seed: seed, Documents: 60, Topics: 4, Noise: noise}.Generate()
		}
		_, in := transfertest.NewModel(t, corpusOf(1), corpusOf(2))
		head := transfertest.Must(train.Fit(transfertest.Quiet(t), in, train.Plan{Kind: model.Given})).Head
		var mean float64
		for i := range in.Data.Target {
			for _, hits := range transfertest.Must(head.Predict(t.Context(), &in.Data.Target[i])).Probabilities {
				mean += float64(hits[0].Score) / float64(dataset.CountAnnotations(in.Data.Target))
			}
		}
		if math.Abs(mean-accuracy) > 0.06 {
			t.Errorf("the mean probability is %v where the accuracy is %v", mean, accuracy)
		}
	}
}

func TestTheThresholdFollowsTheHeldOutF1(t *testing.T) {
	threshold := func(documents int, noise float64) float32 {
		return fit(t, model.Sentences, transfertest.Passages{Documents: documents, Topics: 4, Noise: noise}.Generate()).Head.Decoder.Threshold
	}
	perfect := decode.SentenceThreshold.Retained / 2
	if got := threshold(30, 0); got < 0.95*perfect || got > perfect {
		t.Errorf("where F1 is about 1, got %v, want about %v", got, perfect)
	}
	// With four random labels, suggesting them all has an F1 of 0.4, and little does better.
	if got := threshold(30, 1); got < 0.3*perfect || got > 0.5*perfect {
		t.Errorf("where F1 is about 0.4, got %v", got)
	}
	if got := threshold(2, 0); got != decode.SentenceThreshold.Default {
		t.Errorf("with too little to hold out, got %v", got)
	}
}

func TestUnseenPhrasesArePenalisedWhereDocumentsBringNewLabels(t *testing.T) {
	for labels, want := range map[int]float32{1: 0, 20: calibrate.UnseenPenalty(0, 10)} {
		if got := fit(t, model.Phrases, named(20, labels)).Head.Calibrator.UnseenPenalty; got != want {
			t.Errorf("with %d labels in 20 documents: got %v, want %v", labels, got, want)
		}
	}
}

func TestAFoldLearnsAllButWhatItHoldsOut(t *testing.T) {
	// Document i is the only one with label i, so each stage shows which documents it has learned.
	const documents = 12
	transfertest.AddScorer(t, func(set score.TrainingSet) transfertest.Fixed { return set.Support() })
	trainer := fit(t, model.Phrases, named(documents, documents))
	var scored []int
	for _, fold := range trainer.Folds {
		scored = append(scored, fold.Documents...)
		for i := range documents {
			weights, _ := fold.Head.Scorers.Sparse.Rows.Row(i)
			others := fold.Head.Scorers.Others
			evidence := fold.Head.Proposer.Propose(&trainer.Data.Training[i]).Evidence
			for stage, learned := range map[string]bool{
				"proposer":      slices.ContainsFunc(evidence, func(e phrase.Evidence) bool { return e.Known() }),
				"sparse scorer": len(weights) > 0,
				"second scorer": others[len(others)-1].Scorer.(transfertest.Fixed)[i] > 0,
				"support":       fold.Head.Calibrator.Support[i] > 0,
			} {
				if held := slices.Contains(fold.Documents, i); learned == held {
					t.Errorf("%s: of document %d, learned and held out are both %v", stage, i, held)
				}
			}
		}
		for i, p := range fold.Predictions {
			for _, hits := range p.Ranking.Best {
				if got, _ := score.Find(hits, uint32(fold.Documents[i])); got != 0 {
					t.Errorf("held-out document %d scores %v for its own label", fold.Documents[i], got)
				}
			}
		}
	}
	slices.Sort(scored)
	if len(scored) != documents || len(slices.Compact(scored)) != documents {
		t.Errorf("the folds scored the documents %v, want each once", scored)
	}
}

func TestRationalesAreLearnedButNotValidated(t *testing.T) {
	trainer := fit(t, model.Sentences, named(6, 1))
	if got := trainer.Head.Calibrator.Support[0]; got != 12 {
		t.Errorf("the label has %v examples, want 6 sentences and 6 rationales", got)
	}
	for _, fold := range trainer.Folds {
		if fold.Seen != 3 || len(fold.Predictions[0].Spans) != 1 {
			t.Errorf("a fold has %d gold labels, and %d candidates in one sentence", fold.Seen, len(fold.Predictions[0].Spans))
		}
	}
}

func TestManyLabelsAreToldFromTheirTwins(t *testing.T) {
	// Labels 2k and 2k + 1 share two of their three words. Either side of the limit must give the same margins.
	for _, labels := range []int{score.ManyLabels, score.ManyLabels + 2} {
		var texts []string
		for i := range labels {
			texts = append(texts, fmt.Sprintf("[%s %s %s|L%03d]", transfertest.Word(1000+i/2), transfertest.Word(2000+i/2), transfertest.Word(i), i))
		}
		_, in := transfertest.NewModel(t, transfertest.Documents(texts...), nil)
		in.Settings.Training.Cost = 100
		trainer := transfertest.Must(train.Fit(transfertest.Quiet(t), in, train.Plan{Kind: model.Given}))
		for i, examples := range trainer.Source {
			scores := transfertest.Must(trainer.Head.Scorers.Sparse.Score(t.Context(), examples.Batch, 2))
			if own, twin := scores.Of(0, uint32(i)), scores.Of(0, uint32(i^1)); own < 1.7 || twin > 0.3 {
				t.Fatalf("of %d labels, example %d scores %v for its own and %v for the twin, want about 2 and 0", labels, i, own, twin)
			}
		}
	}
}

func TestADocumentCountsByItsWeightAndATermByItsOwn(t *testing.T) {
	best := func(weights []float32, favoured string) uint32 {
		_, in := transfertest.NewModel(t, transfertest.Documents("[oak|A]", "[elm|B]"), transfertest.Documents("[oak elm|?]"))
		in.Weights = weights
		in.TermWeights = slices.Repeat([]float32{1}, len(in.Data.Words.Terms))
		if favoured != "" {
			in.TermWeights[slices.Index(in.Data.Words.Terms, favoured)] = 5
		}
		head := transfertest.Must(train.Fit(transfertest.Quiet(t), in, train.Plan{Kind: model.Given})).Head
		return transfertest.Must(head.Predict(t.Context(), &in.Data.Target[0])).Labels()[0][0].Row
	}
	got := []uint32{best([]float32{3, 1}, ""), best([]float32{1, 3}, ""), best([]float32{1, 1}, "oak"), best([]float32{1, 1}, "elm")}
	if !slices.Equal(got, []uint32{0, 1, 0, 1}) {
		t.Errorf("got the labels %v", got)
	}
}

func TestAHeadAllowsSeveralLabelsAndNestingOnlyIfPeopleDid(t *testing.T) {
	for name, c := range map[string]struct {
		more            []corpus.Span
		several, nested bool
	}{
		"plain":      {},
		"two labels": {more: []corpus.Span{{End: 10, Label: "B"}}, several: true},
		"nested":     {more: []corpus.Span{{End: 5, Label: "B"}}, nested: true},
	} {
		source := transfertest.Documents("[chest pain|A] again")
		source[0].Spans = append(source[0].Spans, c.more...)
		if got := fit(t, model.Phrases, source).Head.Decoder; got.SeveralLabels != c.several || got.Nested != c.nested {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
