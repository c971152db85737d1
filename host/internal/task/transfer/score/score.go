// Package score ranks the labels of each candidate. It has the Scorer interface,
// the sparse scorer that every head has, and the ensemble that joins scorers.
package score

import (
	"cmp"
	"context"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/sdk"
)

// Scorer scores the labels of candidates. It is safe for concurrent use.
//
// All scorers share the scale of the sparse scorer's SVM: 0 or less for a label that
// surely does not apply, 2 or more for one that surely does, and about four units of
// log-odds for each unit of score.
type Scorer interface {
	// Score finds up to depth labels for each candidate.
	Score(ctx context.Context, candidates feature.Batch, depth int) (Scores, error)
	// Save adds the scorer to a model file, in sections whose names begin with prefix.
	Save(w *store.Writer, prefix string)
}

// Scores is one scorer's answer for a batch.
type Scores struct {
	// Best has each candidate's best labels, best first. A hit's Row is the label's number.
	Best [][]sparse.Hit
	// Of returns the score of any label, such as one that another scorer has among its best.
	Of func(candidate int, label uint32) float32
}

// Method says how to get a further scorer for a head. Package model lists the methods in use.
type Method struct {
	Name string
	// Weight is the scorer's part in the ensemble's mean, where the sparse scorer has 1.
	Weight float32
	// Fit is called for the whole training set, for each validation fold, and after adaptation.
	Fit func(ctx context.Context, set TrainingSet) (Scorer, error)
	// Load reads what Save wrote. It reports sections that do not fit together through file.Damaged.
	Load func(file *store.File, prefix string, labels int) Scorer
}

// TrainingSet is what a scorer learns from.
type TrainingSet struct {
	Batches []Examples
	Labels  int // The number of labels.
	Width   int // The length of a feature vector.
	Seed    uint64
	// Stands is how many examples each one stands for: 2 in a fold that is to score as high as the whole set.
	Stands float32
}

// Examples is a document's candidates to learn from. Their labels are the batch's Gold,
// and a candidate without any is a negative of all labels.
type Examples struct {
	feature.Batch
	// Weights has one for each candidate. A candidate of weight 0 is not learned.
	Weights []float32
	// HardNegatives has for each candidate the labels that it is most easily taken for, or is nil.
	HardNegatives [][]sparse.Hit
}

// Support returns for each label the sum of its examples' weights.
func (set TrainingSet) Support() []float32 {
	support := make([]float32, set.Labels)
	for _, b := range set.Batches {
		for i, weight := range b.Weights {
			labels, strengths := b.Gold.Row(i)
			for j, label := range labels {
				support[label] += weight * strengths[j]
			}
		}
	}
	return support
}

// BestFirst orders hits by falling score, and equal scores by label.
func BestFirst(a, b sparse.Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Row, b.Row))
}

// Find returns the score of a label among hits, if it is there.
func Find(hits []sparse.Hit, label uint32) (score float32, found bool) {
	for _, hit := range hits {
		if hit.Row == label {
			return hit.Score, true
		}
	}
	return 0, false
}

// Matrix returns lists of hits as the rows of a matrix.
func Matrix(lists [][]sparse.Hit, labels int) sdk.Matrix {
	m := sdk.Matrix{Width: labels, Offsets: []uint32{0}}
	var sums sparse.Accumulator
	for _, hits := range lists {
		for _, hit := range hits {
			sums.Add(hit.Row, hit.Score)
		}
		sums.Flush(&m)
	}
	return m
}
