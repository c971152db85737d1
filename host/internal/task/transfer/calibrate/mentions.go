package calibrate

import (
	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// Mentions returns the probability that each phrase is annotated at all, if only with a
// label that the head lacks. It returns nil unless the calibrator has a Mention network.
func (c Calibrator) Mentions(candidates propose.Batch, ranking score.Ranking) []float32 {
	if c.Mention == nil {
		return nil
	}
	probabilities := make([]float32, len(candidates.Spans))
	c.describePhrases(candidates, ranking, func(i int, vector []float32) {
		probabilities[i] = network.Sigmoid(c.Mention.LogOdds(vector))
	})
	return probabilities
}

// describePhrases calls take with the features of each tagged phrase's best label.
// They tell how like a known mention it is, which the tagger alone cannot.
func (c Calibrator) describePhrases(candidates propose.Batch, ranking score.Ranking, take func(candidate int, vector []float32)) {
	var vector []float32
	c.describe(candidates, ranking, func(i, rank int, f *Features) {
		if rank == 0 && f.Phrase != nil && f.Phrase.Tagged != nil {
			vector = f.vector(vector[:0], mentionPrior)
			take(i, vector)
		}
	})
}

func mentionPrior(f *Features) float32 { return f.Phrase.Tagged.Span }

// MentionLearner collects held-out phrases, and trains a calibrator's Mention network on them.
type MentionLearner struct{ samples network.Samples }

// Add takes what [Learner.Add] does.
func (l *MentionLearner) Add(c Calibrator, candidates propose.Batch, ranking score.Ranking) {
	c.describePhrases(candidates, ranking, func(i int, vector []float32) {
		if labels, _ := candidates.Gold.Row(i); len(labels) > 0 {
			l.samples.Add(vector, true, 1)
		} else if weight := candidates.Weight(i); weight > 0 {
			l.samples.Add(vector, false, weight)
		}
	})
}

// Train returns the network, or nil if no phrase had a tagger's evidence. With few mentions, it returns the tagger's own probability.
func (l *MentionLearner) Train(seed uint64) *network.Residual {
	if len(l.samples.Positive) == 0 {
		return nil
	}
	positives := 0
	for _, positive := range l.samples.Positive {
		if positive {
			positives++
		}
	}
	trained, _ := trainNetwork(&l.samples, positives, true, seed)
	return trained
}
