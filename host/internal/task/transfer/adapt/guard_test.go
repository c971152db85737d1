package adapt_test

import (
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/transfer/adapt"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
	"github.com/postil/postil/sdk"
)

func TestTheGuardRefusesHarmAndAllowsTheRest(t *testing.T) {
	const bundled = "../../../../../examples/transfer/"
	ctx := transfertest.Quiet(t)
	chain, first := unadapted(t, transfertest.Read(t, bundled+"source.jsonl"), transfertest.Read(t, bundled+"target.jsonl"))
	var lopsided []float32 // It drops every example of half of the labels.
	for _, examples := range first.Source {
		for i := range examples.Spans {
			gold, _ := examples.Gold.Row(i)
			lopsided = append(lopsided, float32(gold[0]%2))
		}
	}
	for name, test := range map[string]struct {
		advice sdk.Advice
		harm   bool
	}{
		"its own labels":   {sdk.Advice{TargetLabels: relabelled(chain, first, 0)}, false},
		"wrong labels":     {sdk.Advice{TargetLabels: relabelled(chain, first, 1)}, true},
		"even weights":     {sdk.Advice{SourceWeights: slices.Repeat([]float32{1}, len(lopsided))}, false},
		"lopsided weights": {sdk.Advice{SourceWeights: lopsided}, true},
		"a huge bias":      {sdk.Advice{Bias: append([]float32{20}, make([]float32, len(chain.Data.Labels)-1)...)}, true},
	} {
		next := transfertest.Must(chain.Apply(ctx, first, test.advice))
		if harm, evidence, err := (adapt.Guard{Trainer: chain.Trainer, Unadapted: first}).Check(ctx, next, test.advice); err != nil || harm != test.harm {
			t.Errorf("%s: harm is %v by %v: %v", name, harm, evidence, err)
		}
	}
}

func TestHeldOutDocumentsShowHarmAndCountByTheirLikenessToTheTarget(t *testing.T) {
	// The target has only A, so dropping the examples of B changes none of its answers.
	source := transfertest.Documents(slices.Concat(slices.Repeat([]string{"[oak|A]"}, 20), slices.Repeat([]string{"[cod|B]"}, 20))...)
	chain, first := unadapted(t, source, transfertest.Documents(slices.Repeat([]string{"[oak|?] cod oak oak"}, 10)...))
	advice := sdk.Advice{SourceWeights: append(slices.Repeat([]float32{1}, 20), make([]float32, 20)...)}
	next := transfertest.Must(chain.Apply(transfertest.Quiet(t), first, advice))
	// Oak and cod each occur 20 times in the source, and 30 and 10 times in the target, so their
	// smoothed ratios are 31/21 and 11/21. Only the spans of oak get a label: F1 = 2 × 31 / (31 + 42).
	if got := transfertest.Must(adapt.HeldOutScore(transfertest.Quiet(t), chain.Trainer, next)); !transfertest.Near(float32(got), 62.0/73) {
		t.Errorf("the held-out score is %v, want %v", got, 62.0/73)
	}
	if harm, evidence, err := (adapt.Guard{Trainer: chain.Trainer, Unadapted: first}).Check(transfertest.Quiet(t), next, advice); err != nil || !harm {
		t.Errorf("harm is %v by %v: %v", harm, evidence, err)
	}
}

func TestTheHeldOutScoreNeverTrainsOnWhatItScores(t *testing.T) {
	// No two documents share a word, so a held-out one can be labelled only by learning it.
	chain, first := unadapted(t, transfertest.Documents("[oak|A]", "[elm|A]", "[cod|B]", "[eel|B]"), transfertest.Documents("[oak|?]"))
	next := transfertest.Must(chain.Apply(transfertest.Quiet(t), first, sdk.Advice{SourceWeights: []float32{1, 1, 1, 1}}))
	if got := transfertest.Must(adapt.HeldOutScore(transfertest.Quiet(t), chain.Trainer, next)); got > 1e-6 {
		t.Errorf("got %v", got)
	}
}

func TestAChainDropsTheAdviceThatTheGuardRefuses(t *testing.T) {
	// A is rare in the source and common in the target, so strong priors overturn the answer B.
	source := transfertest.Documents(append(slices.Repeat([]string{"[raw cod|B]"}, 15), "[red oak|A]")...)
	chain, _ := unadapted(t, source, transfertest.Documents(append(slices.Repeat([]string{"[red oak|?]"}, 5), "[raw cod raw cod red|?]")...))
	for guarded, want := range map[bool]string{true: "AAAAAB", false: "AAAAAA"} {
		chain.Settings.Guard.Enabled = guarded
		state := run(t, chain, config.Strategy{Use: "priors", Params: map[string]any{"strength": 2.0, "smoothing": 0.001}})
		if got := answers(t, chain, state.Head); got != want {
			t.Errorf("with the guard %v: got %s, want %s", guarded, got, want)
		}
	}
}
