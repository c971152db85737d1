package transfer

import (
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/task/transfer/adapt"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/train"
	"github.com/postil/postil/sdk"
)

func TestTheGuardRefusesHarmAndAllowsTheRest(t *testing.T) {
	ctx := quiet(t)
	f, err := newFitter(ctx, settings(t, "", "adapter=[{use='priors', params={strength=0}}]"), bundledPair(t))
	if err != nil {
		t.Fatal(err)
	}
	defer f.strategies.close()
	trainer, first, err := f.fitHead(ctx, train.Plan{Kind: model.Given, Validate: true})
	if err != nil {
		t.Fatal(err)
	}
	labels := uint32(len(trainer.Data.Labels))
	relabelled := func(shift uint32) (m sdk.Matrix) {
		for _, s := range first.Target {
			for _, odds := range s.Probabilities {
				m.Append([]uint32{(odds[0].Row + shift) % labels}, []float32{1})
			}
		}
		return m
	}
	var lopsided []float32 // drops every example of half of the labels
	for _, s := range first.Source {
		for i := range s.Spans {
			truth, _ := s.Gold.Row(i)
			lopsided = append(lopsided, float32(truth[0]%2))
		}
	}
	for name, test := range map[string]struct {
		advice sdk.Advice
		harm   bool
	}{
		"its own labels":   {sdk.Advice{TargetLabels: relabelled(0)}, false},
		"wrong labels":     {sdk.Advice{TargetLabels: relabelled(1)}, true},
		"even weights":     {sdk.Advice{SourceWeights: slices.Repeat([]float32{1}, len(lopsided))}, false},
		"lopsided weights": {sdk.Advice{SourceWeights: lopsided}, true},
		"a huge bias":      {sdk.Advice{Bias: append([]float32{20}, make([]float32, labels-1)...)}, true},
	} {
		next, err := adapt.Chain{Trainer: trainer}.Apply(ctx, first, test.advice)
		if err != nil {
			t.Fatal(err)
		}
		if harm, evidence, err := (adapt.Guard{Trainer: trainer, Unadapted: first}).Check(ctx, next, test.advice); err != nil || harm != test.harm {
			t.Errorf("%s: harm is %v by %v: %v", name, harm, evidence, err)
		}
	}
}

func TestTheGuardsScorePrefersTheBetterConfig(t *testing.T) {
	score := func(path string, sets ...string) float64 {
		s, err := GuardScore(quiet(t), settings(t, path, sets...), bundledPair(t))
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	if good, poor := score(""), score(baseline, "windows.size=1"); good <= poor || good > 1 || poor <= 0 {
		t.Errorf("the default scores %v, and windows of one word %v", good, poor)
	}
}
