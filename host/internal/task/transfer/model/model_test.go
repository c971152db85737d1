package model_test

import (
	"bytes"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/task/transfer/calibrate"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/train"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
	"github.com/postil/postil/sdk"
)

var clinic = transfertest.Documents(
	"She has [chest pain|angina] today. The bus was late. [Please pay the invoice by bank transfer.|billing]",
	"He felt [pain|ache] at night. The garden looks fine. [The invoice is due in thirty days.|billing]",
	"We saw [chest pain|angina] again. The weather was mild. [Your invoice is still open.|billing]",
	"There was [pain|ache] all day. We spoke about football. [Please pay within thirty days.|billing]",
)

// fitted returns a model of the source with one head, for the labels that are marked or for all.
func fitted(t *testing.T, source []corpus.Document, kind *model.Kind, labels ...bool) *model.Model {
	m, in := transfertest.NewModel(t, source, nil)
	m.Heads = []model.Head{transfertest.Must(train.Fit(transfertest.Quiet(t), in, train.Plan{Kind: kind, Labels: labels})).Head}
	return m
}

func annotated(t *testing.T, m *model.Model, marked string) corpus.Document {
	options := model.Options{Given: m.Heads[0].Kind == model.Given, Explain: true}
	return transfertest.Must(m.AnnotateOne(t.Context(), transfertest.Documents(marked)[0], options))
}

func TestAPhraseHeadKeepsTheLikeliestOfOverlappingPhrases(t *testing.T) {
	m := fitted(t, clinic, model.Phrases, true, true, false)
	m.Settings.Suggest.Threshold = 0.05
	if got := transfertest.Found(annotated(t, m, "She has chest pain today.")); got != "chest pain|angina" {
		t.Errorf("got %q", got)
	}
}

func TestASentenceHeadMergesAndAbstains(t *testing.T) {
	const target = "The bus was late. Please pay the invoice. The invoice is due. The garden looks fine."
	m := fitted(t, clinic, model.Sentences, false, false, true)
	if got := transfertest.Found(annotated(t, m, target)); got != "Please pay the invoice. The invoice is due.|billing" {
		t.Errorf("got %q", got)
	}
	h := m.Heads[0]
	prediction := transfertest.Must(h.Predict(t.Context(), &dataset.Document{Document: m.Analyzer.NewScanner().Analyse(target)}))
	if got := h.Select(prediction, h.Decoder.Threshold); len(got) != 2 {
		t.Errorf("validation counts %d suggestions, want one for each sentence", len(got))
	}
	m.Settings.Suggest.Threshold = 1
	if got := transfertest.Found(annotated(t, m, target)); got != "" {
		t.Errorf("with the user's threshold of 1, got %q", got)
	}
}

func TestASuggestionHasItsProbabilityAndItsReasons(t *testing.T) {
	m := fitted(t, clinic, model.Given)
	m.Heads[0].Calibrator.Prior = func(f *calibrate.Features) float32 { return 100 * (f.ReciprocalRank - 1) }
	span := annotated(t, m, "[Zebras transfer.|?]").Spans[0]
	if span.Label != "billing" || span.Score != 0.5 {
		t.Errorf("got %+v, want billing at even odds", span)
	}
	if e := span.Explanation; !slices.Equal(e.Words, []string{"transfer"}) || e.Example.Document != "d0" {
		t.Errorf("got the words %q and the example %+v", e.Words, e.Example)
	}
}

func TestEveryStageComesBackFromTheFile(t *testing.T) {
	source := transfertest.Passages{Documents: 12, Topics: 3, Noise: 0.3}.Generate()
	target := transfertest.Passages{Seed: 1, Documents: 3, Topics: 3}.Generate()
	for _, kind := range []*model.Kind{model.Given, model.Tumbling, model.Phrases, model.Sentences} {
		m := fitted(t, source, kind)
		h := &m.Heads[0]
		h.Calibrator.UnseenPenalty, h.Calibrator.Bias = 0.7, []float32{0.5, 0, -0.5}
		h.Decoder.Nested = true
		loaded := transfertest.Must(transfertest.Reloaded(t, m))
		if got := loaded.Heads[0]; !reflect.DeepEqual(got.Decoder, h.Decoder) || got.Calibrator.MinScore != h.Calibrator.MinScore {
			t.Errorf("%s: got the decoder %+v, want %+v", kind.Name, got.Decoder, h.Decoder)
		}
		run := func(m *model.Model) []byte {
			options := model.Options{Given: kind == model.Given, Fresh: true, Explain: true}
			return transfertest.Encoded(transfertest.Must(corpus.Collect(m.Annotate(transfertest.Quiet(t), corpus.Of(target), options))))
		}
		if got, want := run(loaded), run(m); !bytes.Equal(got, want) || !bytes.Contains(got, []byte("suggested")) {
			t.Errorf("%s: got %s, want %s", kind.Name, got, want)
		}
		loaded.Close()
	}
}

func TestAProjectionComesBackFromTheFile(t *testing.T) {
	m, in := transfertest.NewModel(t, transfertest.Documents("[oak|tree]", "[cod|fish]"), transfertest.Documents("[elm|?]"))
	trainer := transfertest.Must(train.Fit(transfertest.Quiet(t), in, train.Plan{Kind: model.Given, WithTarget: true}))
	// The new feature is all that elm shares with any example.
	h := trainer.Head
	projection := transfertest.Joining(h.Featurizer, "oak", "elm")
	h.Featurizer.Projections = []sdk.Matrix{projection}
	for i := range trainer.Source {
		trainer.Source[i].Batch = in.Space.Project(trainer.Source[i].Batch, projection)
	}
	m.Heads = []model.Head{transfertest.Must(trainer.Refit(transfertest.Quiet(t), h, trainer.Source))}
	loaded := transfertest.Must(transfertest.Reloaded(t, m))
	defer loaded.Close()
	if got := annotated(t, loaded, "[elm|?]"); transfertest.Found(got) != "elm|tree" || !reflect.DeepEqual(got, annotated(t, m, "[elm|?]")) {
		t.Errorf("got %+v", got)
	}
}

func TestASecondScorersLabelCanWinAlsoInASavedModel(t *testing.T) {
	source := transfertest.Documents("[oak|A]", "[elm|B]", "[ash|C]")
	alone := annotated(t, fitted(t, source, model.Given), "[oak|?]")
	if transfertest.Found(alone) != "oak|A" || len(alone.Spans[0].Alternatives) > 0 {
		t.Fatalf("the sparse scorer should name only A, got %+v", alone)
	}
	transfertest.AddScorer(t, func(score.TrainingSet) transfertest.Fixed { return transfertest.Fixed{0, 0, 3} })
	m := fitted(t, source, model.Given)
	loaded := transfertest.Must(transfertest.Reloaded(t, m))
	defer loaded.Close()
	if got := annotated(t, loaded, "[oak|?]"); transfertest.Found(got) != "oak|C" || !reflect.DeepEqual(got, annotated(t, m, "[oak|?]")) {
		t.Errorf("got %+v", got)
	}
	model.Scorers = nil // AddScorer's cleanup restores it.
	if _, err := transfertest.Reloaded(t, m); err == nil || !strings.Contains(err.Error(), `needs the scorer "fixed"`) {
		t.Errorf("without its scorer, the model gave %v", err)
	}
}

func TestATrainedCalibratorReadsTheSecondScorerInEveryBatch(t *testing.T) {
	transfertest.AddScorer(t, func(score.TrainingSet) transfertest.Fixed { return transfertest.Fixed{0.1, 0.2, 0.3} })
	source := transfertest.Passages{Documents: 12, Topics: 3}.Generate()
	m := fitted(t, source, model.Sentences)
	loaded := transfertest.Must(transfertest.Reloaded(t, m))
	defer loaded.Close()
	h := m.Heads[0]
	doc := &dataset.Document{Document: m.Analyzer.NewScanner().Analyse(strings.Repeat(source[0].Text, 300))}
	whole := transfertest.Must(h.Score(t.Context(), transfertest.Must(h.Featurizer.Featurize(t.Context(), h.Proposer.Propose(doc)))))
	batched := transfertest.Must(loaded.Heads[0].Predict(t.Context(), doc))
	if len(h.Calibrator.Network.Weights) == 0 || !reflect.DeepEqual(batched.Ranking, whole.Ranking) || !reflect.DeepEqual(batched.Probabilities, whole.Probabilities) {
		t.Error("the loaded head's batches differ from the fitted head's whole document")
	}
}
