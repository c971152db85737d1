package adapt

import (
	"context"
	"math"

	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/decode"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/train"
	"github.com/postil/postil/sdk"
)

const (
	// minExpected is the share of its expected F1 that the target must keep.
	minExpected = 0.95
	// maxHeldOutLoss is how far the held-out score may fall, beyond its standard error.
	maxHeldOutLoss = 0.01
)

// Guard detects harmful advice without the target's labels. It compares an adapted
// state with the one before any adaptation, in two tests:
//
//   - Expected F1 on the target, taking the unadapted head's probabilities as true.
//     Advice may change doubtful answers, but few sure ones.
//   - Importance-weighted validation, for advice that weights the source or adds
//     features. Held-out source documents count by how much they read like the target.
type Guard struct {
	Trainer   *train.Trainer
	Unadapted State
}

// Check reports whether the state that came of some advice is harmful, with the figures that say so.
func (g Guard) Check(ctx context.Context, next State, advice sdk.Advice) (harmful bool, evidence []any, err error) {
	if !g.Trainer.Settings.Guard.Enabled {
		return false, nil, nil
	}
	kept := g.expectedF1(next) / g.expectedF1(g.Unadapted)
	evidence = []any{"kept", model.Round(float32(kept))}
	if kept < minExpected || !movesSource(advice) || len(g.Trainer.Folds) == 0 {
		return kept < minExpected, evidence, nil
	}
	before, err := HeldOutScore(ctx, g.Trainer, g.Unadapted)
	if err != nil {
		return false, nil, err
	}
	after, err := HeldOutScore(ctx, g.Trainer, next)
	standardError := math.Sqrt(before * (1 - before) / float64(max(1, g.Trainer.Folds[0].Seen)))
	evidence = append(evidence, "held_out", model.Round(float32(after)), "before", model.Round(float32(before)))
	return after < before-maxHeldOutLoss-standardError, evidence, err
}

func (g Guard) expectedF1(state State) float64 {
	var counts decode.Counts
	for i, p := range state.Target {
		believed := g.Unadapted.Target[i].Probabilities
		for _, s := range state.Head.Select(p, state.Head.Decoder.Threshold) {
			probability, _ := score.Find(believed[s.Candidate], s.Row)
			counts.Suggested++
			counts.Right += float64(probability)
		}
		for _, hits := range believed {
			for _, hit := range hits {
				counts.Gold += float64(hit.Score)
			}
		}
	}
	return counts.F1()
}

// HeldOutScore returns the importance-weighted score of a state's advice on the first
// fold: PPV@1 where every candidate has a label, and F1 elsewhere. Biases are left out,
// since they are meant for the target. So are pseudo-labels, since they come from a
// head that has seen the held-out documents.
func HeldOutScore(ctx context.Context, t *train.Trainer, state State) (_ float64, err error) {
	fold := &t.Folds[0]
	h, predictions := fold.Head, fold.Predictions
	if state.sourceMoved {
		h, err = t.Refit(ctx, state.Head, fold.Training(state.Source))
		if err != nil {
			return 0, err
		}
		h.Calibrator.Support, h.Calibrator.Bias = fold.Head.Calibrator.Support, nil
		predictions, err = predict(ctx, h, len(predictions), func(i int) (feature.Batch, error) {
			return h.Featurizer.Transform(ctx, fold.Predictions[i].Batch)
		})
		if err != nil {
			return 0, err
		}
	}
	var counts decode.Counts
	for i, weight := range importanceWeights(t.Data, fold.Documents) {
		p := predictions[i]
		for _, s := range h.Select(p, t.Head.Decoder.Threshold) {
			counts.Suggested += weight
			if p.IsGold(s.Candidate, s.Row) {
				counts.Right += weight
			}
		}
		if h.Kind.CanAbstain {
			counts.Gold += weight * float64(len(p.Gold.Columns))
		} else {
			counts.Gold += weight * float64(len(p.Spans))
		}
	}
	return counts.F1(), nil
}

// importanceWeights returns for some training documents how much likelier their words
// are in the target than in the source: the geometric mean of the smoothed unigram ratios.
func importanceWeights(data *dataset.Dataset, documents []int) []float64 {
	source, target := data.Usage(data.Training, nil).Counts, data.Usage(data.Target, nil).Counts
	sourceSize, targetSize := 1.0, 1.0
	for term := range source {
		sourceSize += float64(source[term])
		targetSize += float64(target[term])
	}
	smoothing := 1 / min(sourceSize, targetSize)
	logRatios := make([]float64, len(source))
	for term := range logRatios {
		logRatios[term] = math.Log((float64(target[term])/targetSize + smoothing) / (float64(source[term])/sourceSize + smoothing))
	}
	weights := make([]float64, len(documents))
	for i, document := range documents {
		var sum, count float64
		for _, token := range data.Training[document].Words {
			if form := data.Words.Forms[token.Form]; !form.Stop {
				sum += logRatios[form.Term]
				count++
			}
		}
		weights[i] = math.Exp(sum / max(1, count))
	}
	return weights
}
