package model

import (
	"cmp"
	"context"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/task/transfer/calibrate"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/decode"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// batchWords is about the most words whose feature vectors Predict holds at a time. They take many times the memory of their text.
const batchWords = 1 << 13

// Head is the pipeline for one kind of candidate. Its stages never change, so a copy
// with one stage replaced is another head, and any number of goroutines may use one.
type Head struct {
	Kind *Kind
	Top  int // The number of labels to keep for a candidate.

	Proposer   propose.Proposer
	Featurizer feature.Featurizer
	Scorers    score.Ensemble
	Calibrator calibrate.Calibrator
	Decoder    decode.Decoder
}

// Prediction is a document's candidates with their labels.
type Prediction struct {
	feature.Batch
	Ranking score.Ranking
	// Probabilities is nil if calibration is off.
	Probabilities [][]sparse.Hit
}

// Labels returns each candidate's labels in their final order.
func (p Prediction) Labels() [][]sparse.Hit {
	if p.Probabilities != nil {
		return p.Probabilities
	}
	return p.Ranking.Best
}

// Predict takes a document through all stages but the decoder. The prediction has no feature vectors.
func (h Head) Predict(ctx context.Context, doc *dataset.Document) (Prediction, error) {
	candidates := h.Proposer.Propose(doc)
	p := Prediction{Batch: feature.Batch{Batch: candidates}}
	p.Ranking.Best = make([][]sparse.Hit, 0, len(candidates.Spans))
	most := batchWords
	if len(h.Featurizer.Plugins) > 0 {
		most = max(most, len(doc.Words)/4) // Each batch hands over the whole document, so a long one must not have many.
	}
	for lo, hi := 0, 0; lo < len(candidates.Spans); lo = hi {
		for words := 0; hi < len(candidates.Spans) && words < most; hi++ {
			words += 1 + candidates.Spans[hi].Len()
		}
		batch, err := h.Featurizer.Featurize(ctx, candidates.Slice(lo, hi))
		if err != nil {
			return p, err
		}
		ranking, err := h.Scorers.Rank(ctx, batch, h.depth(), h.Calibrator.MinScore)
		if err := cmp.Or(context.Cause(ctx), err); err != nil {
			return p, err
		}
		p.Ranking.Best = append(p.Ranking.Best, ranking.Best...)
		p.Ranking.Others = append(p.Ranking.Others, ranking.Others...)
	}
	return h.Calibrate(p), nil
}

// Score is Predict for candidates that have their feature vectors, which the prediction keeps.
func (h Head) Score(ctx context.Context, batch feature.Batch) (Prediction, error) {
	ranking, err := h.Scorers.Rank(ctx, batch, h.depth(), h.Calibrator.MinScore)
	if err != nil {
		return Prediction{}, err
	}
	return h.Calibrate(Prediction{Batch: batch, Ranking: ranking}), nil
}

func (h Head) depth() int {
	if h.Calibrator.Network == nil {
		return h.Top
	}
	return max(h.Top, calibrate.Depth)
}

// Calibrate returns a prediction with the probabilities of its ranking, unless calibration is off.
func (h Head) Calibrate(p Prediction) Prediction {
	if h.Calibrator.Network != nil {
		p.Probabilities = h.Calibrator.Probabilities(p.Batch.Batch, p.Ranking)
	}
	return p
}

// Decode returns a prediction's suggestions.
func (h Head) Decode(p Prediction) []decode.Suggestion {
	return h.decode(p, h.Calibrator.Mentions(p.Batch.Batch, p.Ranking))
}

func (h Head) decode(p Prediction, mentions []float32) []decode.Suggestion {
	// Raw scores cannot say whether a second label applies.
	h.Decoder.SeveralLabels = h.Decoder.SeveralLabels && p.Probabilities != nil
	return h.Decoder.Decode(p.Batch.Batch, p.Labels(), mentions)
}

// Select is Decode with one suggestion for each candidate and label, as validation counts them.
func (h Head) Select(p Prediction, threshold float32) []decode.Suggestion {
	h.Decoder.Threshold, h.Decoder.MergeAdjacent = threshold, false
	return h.decode(p, nil)
}
