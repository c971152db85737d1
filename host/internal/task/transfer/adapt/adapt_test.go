package adapt_test

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/host/internal/task/transfer/adapt"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/train"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
	"github.com/postil/postil/sdk"
)

// unadapted returns a chain without adapters for given spans, and the state before any advice.
func unadapted(t *testing.T, source, target []corpus.Document) (adapt.Chain, adapt.State) {
	_, in := transfertest.NewModel(t, source, target)
	chain := adapt.Chain{Trainer: transfertest.Must(train.Fit(transfertest.Quiet(t), in, train.Plan{Kind: model.Given, WithTarget: true})), Note: func(string, ...any) {}}
	state := adapt.State{Head: chain.Head, Source: chain.Source}
	for _, batch := range chain.Target {
		state.Target = append(state.Target, transfertest.Must(chain.Head.Score(t.Context(), transfertest.Must(chain.Head.Featurizer.Transform(t.Context(), batch)))))
	}
	return chain, state
}

// run returns the state after a built-in adapter.
func run(t *testing.T, chain adapt.Chain, adapter config.Strategy) adapt.State {
	handle := transfertest.Must(strategy.Adapter.Open(t.Context(), adapter, wasm.Guards{}))
	defer handle.Close()
	chain.Adapters = []*strategy.Handle[sdk.Adapter]{handle}
	return transfertest.Must(chain.Run(transfertest.Quiet(t)))
}

// answers returns the best label of each target span, or "-", as a head gives it to fresh text.
func answers(t *testing.T, chain adapt.Chain, h model.Head) (all string) {
	for i := range chain.Data.Target {
		for _, hits := range transfertest.Must(h.Predict(t.Context(), &chain.Data.Target[i])).Labels() {
			if len(hits) == 0 {
				all += "-"
			} else {
				all += chain.Data.Labels[hits[0].Row]
			}
		}
	}
	return all
}

// relabelled returns a state's best labels as pseudo-labels, each moved on by shift.
func relabelled(chain adapt.Chain, state adapt.State, shift uint32) (m sdk.Matrix) {
	for _, p := range state.Target {
		for _, hits := range p.Probabilities {
			m.Append([]uint32{(hits[0].Row + shift) % uint32(len(chain.Data.Labels))}, []float32{1})
		}
	}
	return m
}

func TestSelfTrainingLearnsWordsThatOnlyTheTargetHas(t *testing.T) {
	chain, before := unadapted(t, transfertest.Documents("[red oak|A]", "[raw cod|B]"), transfertest.Documents("[red oak elm|?]", "[raw cod eel|?]", "[elm|?]", "[eel|?]"))
	chain.Settings.Guard.Enabled = false // It would count answers where there were none as wrong.
	after := run(t, chain, config.Strategy{Use: "self-training"})
	if was, is := answers(t, chain, before.Head), answers(t, chain, after.Head); was != "AB--" || is != "ABAB" {
		t.Errorf("the answers went from %s to %s", was, is)
	}
}

func TestRecalibrationUndoesTheConfidenceThatSelfTrainingAdds(t *testing.T) {
	chain, before := unadapted(t, transfertest.Documents("[red oak|A]", "[raw cod|B]"), transfertest.Documents("[oak elm|?]", "[cod eel|?]"))
	after := transfertest.Must(chain.Apply(transfertest.Quiet(t), before, sdk.Advice{TargetLabels: relabelled(chain, before, 0)}))
	confidence := func(h model.Head) (sum float64) {
		for i := range chain.Data.Target {
			sum += float64(transfertest.Must(h.Predict(t.Context(), &chain.Data.Target[i])).Probabilities[0][0].Score)
		}
		return sum
	}
	uncorrected := after.Head
	uncorrected.Calibrator.Bias = nil
	if was, is, would := confidence(before.Head), confidence(after.Head), confidence(uncorrected); math.Abs(is-was) > 0.01 || would < was+0.2 {
		t.Errorf("the confidence went from %v to %v, and without the bias to %v", was, is, would)
	}
	if got, want := after.Target[0].Probabilities, transfertest.Must(after.Head.Predict(t.Context(), &chain.Data.Target[0])).Probabilities; !reflect.DeepEqual(got, want) {
		t.Errorf("the next adapter would see %v, and the head gives %v", got, want)
	}
}

func TestEachPartOfAdviceTakesEffectAndLeavesTheOldState(t *testing.T) {
	chain, before := unadapted(t, transfertest.Documents("[oak|A]", "[oak|A]", "[oak|B]", "[cod|C]"), transfertest.Documents("[oak|?]", "[eel|?]"))
	for name, c := range map[string]struct {
		advice sdk.Advice
		want   string
	}{
		"none":           {sdk.Advice{}, "A-"},
		"source weights": {sdk.Advice{SourceWeights: []float32{0.1, 0.1, 3, 1}}, "B-"},
		"bias":           {sdk.Advice{Bias: []float32{0, 20, 0}}, "B-"},
		"new features":   {sdk.Advice{NewColumns: transfertest.Joining(chain.Head.Featurizer, "cod", "eel")}, "AC"},
		"pseudo-labels":  {sdk.Advice{TargetLabels: transfertest.Matrix(nil, []float32{0, 0.5})}, "AB"},
	} {
		after := transfertest.Must(chain.Apply(transfertest.Quiet(t), before, c.advice))
		if got := answers(t, chain, after.Head); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
		if got := len(after.Target[1].Labels()[0]) > 0; got != (c.want[1] != '-') {
			t.Errorf("%s: the state has %v for eel", name, after.Target[1].Labels())
		}
		// A later adapter's advice has the scorers fitted again, which must keep this one's.
		later := transfertest.Must(chain.Apply(transfertest.Quiet(t), after, sdk.Advice{SourceWeights: []float32{1, 1, 1, 1}}))
		if got := answers(t, chain, later.Head); got != c.want {
			t.Errorf("%s: after further advice, got %s, want %s", name, got, c.want)
		}
	}
}

// doubleOak is a weighting that gives oak 2 and all other words 1.
type doubleOak struct{}

func (doubleOak) Weigh(vocabulary sdk.Vocabulary, weights []float32) error {
	for i := range weights {
		weights[i] = 1
	}
	weights[slices.Index(vocabulary.Words, "oak")] = 2
	return nil
}

func TestTermWeightsHaveTheMeanOneOverTheSourcesWords(t *testing.T) {
	_, in := transfertest.NewModel(t, transfertest.Documents("[oak|A] elm elm elm"), transfertest.Documents("oak"))
	if got := transfertest.Must(adapt.WeightTerms(t.Context(), in.Data, in.Weights, doubleOak{})).Weights; !slices.EqualFunc(got, []float64{1.6, 0.8}, transfertest.Near) {
		t.Errorf("got %v", got)
	}
}
