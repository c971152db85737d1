// Package calibrate turns scores into probabilities by stacking: a small network
// learns, from held-out predictions, how likely a label is to be right.
package calibrate

import (
	"math/rand/v2"
	"slices"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

const (
	// Depth is the least number of labels that are calibrated at each candidate.
	Depth = 10
	// logOddsPerScore is the inverse temperature of the softmax over scores.
	logOddsPerScore = 4
	// minPositives is the number of right held-out answers below which the network would learn noise.
	minPositives = 20
	// An ensemble's prior is so good that a network does better only with hundreds of right
	// answers to learn from. Its correction counts in proportion to their number, up to fullTrust.
	fullTrust = 600
	// Wrong answers far outnumber right ones. Training keeps one with negativeSampling times
	// its prior probability, or minNegativeRate if that is more, and weights it by the inverse.
	negativeSampling, minNegativeRate = 10, 0.05
	// The unseen-phrase penalty rises to maxUnseenPenalty as the share of held-out
	// annotations whose label has no training example goes from a tenth to a fifth.
	maxUnseenPenalty = 1.2
)

// Calibrator gives each of a candidate's best labels the probability that it is right.
type Calibrator struct {
	// Network corrects the prior. It is nil if calibration is off.
	Network *network.Residual
	Prior   Prior
	// Curve is the prior, unless it is zero. WithCurve sets both.
	Curve Curve
	// Mention corrects the tagger's log-odds that a phrase has any label. It is nil unless the labels are an open set.
	Mention *network.Residual
	// MinScore is the best score below which a candidate gets no labels.
	MinScore float32
	// SeveralLabels lets a candidate's probabilities sum to more than 1.
	SeveralLabels bool
	// Support is the number of each label's training examples.
	Support []float32

	// The two corrections below are for a shift of domain, which held-out source documents cannot show.

	// UnseenPenalty is taken from the log-odds of a phrase that was never annotated. Where
	// documents keep bringing new labels, such a phrase in another domain often has one that
	// the model lacks. A known phrase may rise by as much, toward its rate in the source.
	UnseenPenalty float32
	// Bias is added to each label's log-odds, or is empty. Adaptation sets it.
	Bias []float32
}

// Probabilities returns each candidate's labels with their probabilities, likeliest first.
func (c Calibrator) Probabilities(candidates propose.Batch, ranking score.Ranking) [][]sparse.Hit {
	probabilities, logOdds := make([][]sparse.Hit, len(ranking.Best)), c.logOdds(candidates, ranking)
	all := make([]sparse.Hit, 0, len(logOdds))
	for i, ranked := range ranking.Best {
		if !c.reaches(ranked) {
			continue
		}
		for rank, hit := range ranked {
			value := logOdds[len(all)]
			switch {
			case candidates.Evidence == nil:
			case !candidates.Evidence[i].Known():
				value -= c.UnseenPenalty
			case rank == 0:
				known := &candidates.Evidence[i]
				value = max(value, min(value+c.UnseenPenalty, known.Terms.LogOdds), known.MinLogOdds)
			}
			if len(c.Bias) > 0 {
				value += c.Bias[hit.Row]
			}
			all = append(all, sparse.Hit{Row: hit.Row, Score: network.Sigmoid(value)})
		}
		probabilities[i] = slices.Clip(all[len(all)-len(ranked):])
	}
	for _, hits := range probabilities {
		var sum float32
		for _, hit := range leading(hits) {
			sum += hit.Score
		}
		if !c.SeveralLabels && sum > 1 {
			for j := range hits {
				hits[j].Score /= sum
			}
		}
		slices.SortFunc(hits, score.BestFirst)
	}
	return probabilities
}

// logOdds returns the network's answer for each label that describe visits, in that order.
func (c Calibrator) logOdds(candidates propose.Batch, ranking score.Ranking) (all []float32) {
	var vectors []float32
	rows := 0
	flush := func() {
		all = c.Network.AppendLogOdds(all, dense.Of(rows, len(vectors)/rows, vectors))
		vectors, rows = vectors[:0], 0
	}
	c.describe(candidates, ranking, func(_, _ int, f *Features) {
		vectors = f.vector(vectors, c.Prior)
		rows++
		if rows == network.MaxRows {
			flush()
		}
	})
	if rows > 0 {
		flush()
	}
	return all
}

// reaches reports whether a candidate's best score reaches MinScore.
func (c Calibrator) reaches(hits []sparse.Hit) bool {
	return len(hits) > 0 && hits[0].Score >= c.MinScore
}

// Fits reports whether a loaded calibrator suits a head with that many labels and further scorers,
// whose candidates have evidence like this.
func (c Calibrator) Fits(labels, others int, evidence *phrase.Evidence) bool {
	f := Features{Others: make([]float32, others), Phrase: evidence}
	if c.Mention != nil && (evidence == nil || evidence.Tagged == nil || !c.Mention.Fits(len(f.vector(nil, mentionPrior)))) {
		return false
	}
	return len(c.Support) == labels && (len(c.Bias) == 0 || len(c.Bias) == labels) &&
		(c.Network == nil || c.Network.Fits(len(f.vector(nil, c.Prior))))
}

// WithBias returns the calibrator with more added to each label's log-odds.
func (c Calibrator) WithBias(bias []float32) Calibrator {
	sum := slices.Clone(bias)
	for label, old := range c.Bias {
		sum[label] += old
	}
	c.Bias = sum
	return c
}

// UnseenPenalty returns a calibrator's penalty, given how many held-out annotations
// have a label with training examples, and how many have one without.
func UnseenPenalty(seen, unseen int) float32 {
	return maxUnseenPenalty * min(1, max(0, 10*float32(unseen)/float32(1+unseen+seen)-1))
}

// Learner collects held-out predictions, and trains a calibrator's network on them.
type Learner struct {
	seed      uint64
	random    *rand.Rand
	samples   network.Samples
	positives int
	ensemble  bool
}

// NewLearner returns a learner with no predictions.
func NewLearner(seed uint64) *Learner {
	return &Learner{seed: seed, random: rand.New(rand.NewPCG(seed, 1))}
}

// Add takes candidates with their gold, as scorers ranked them that had not seen them. c is the calibrator of those scorers' head.
func (l *Learner) Add(c Calibrator, candidates propose.Batch, ranking score.Ranking) {
	l.ensemble = l.ensemble || ranking.Others != nil
	var vector []float32
	c.describe(candidates, ranking, func(i, rank int, f *Features) {
		if rank >= Depth || candidates.Weight(i) == 0 {
			return
		}
		vector = f.vector(vector[:0], c.Prior)
		if candidates.IsGold(i, ranking.Best[i][rank].Row) {
			l.samples.Add(vector, true, 1)
			l.positives++
			return
		}
		weight := candidates.Weight(i)
		if c.SeveralLabels { // Then a candidate with one label can lack another.
			weight = 1 - candidates.Doc.Missing
		}
		rate := max(minNegativeRate, min(1, negativeSampling*network.Sigmoid(c.Prior(f))))
		if l.random.Float32() < rate {
			l.samples.Add(vector, false, weight/rate)
		}
	})
}

// Train returns the network, and whether there was enough to train it on. An untrained network returns the prior.
func (l *Learner) Train() (_ *network.Residual, trained bool) {
	return trainNetwork(&l.samples, l.positives, l.ensemble, l.seed)
}

func trainNetwork(samples *network.Samples, positives int, ensemble bool, seed uint64) (_ *network.Residual, trained bool) {
	if positives < minPositives {
		return &network.Residual{}, false
	}
	trainedNetwork := network.TrainResidual(samples, seed)
	if ensemble {
		trainedNetwork.Shrink(min(1, float32(positives)/fullTrust))
	}
	return &trainedNetwork, true
}
