// Package score ranks the labels of each candidate. It has the Scorer interface,
// the sparse scorer that every head has, and the ensemble that joins scorers.
package score

import (
	"cmp"
	"context"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/sdk"
)

// Scorer scores the labels of candidates. It is safe for concurrent use.
//
// All scorers share the scale of the sparse scorer's SVM: 0 or less for a label that
// surely does not apply, 2 or more for one that surely does, and about four units of
// log-odds for each unit of score.
type Scorer interface {
	// Score finds up to depth labels for each candidate. The words of candidate i are
	// Doc.Form(w) for w from Spans[i].Lo up to Spans[i].Hi, and there may be none. Start and End
	// count bytes. Doc is valid only during the call, and the numbers of its forms differ from run to run.
	Score(ctx context.Context, candidates feature.Batch, depth int) (Scores, error)
	// Save adds the scorer to a model file, in sections whose names begin with prefix.
	Save(w *store.Writer, prefix string)
}

// Updater is a scorer that can go on from what it has learned.
type Updater interface {
	// Updated returns a copy that is trained a little further on a set with the same labels.
	Updated(ctx context.Context, set TrainingSet) (Scorer, error)
}

// Scores is one scorer's answer for a batch.
type Scores struct {
	// Best has each candidate's best labels, best first. A hit's Row is the label's
	// number. There is an entry for every candidate, which may be empty.
	Best [][]sparse.Hit
	// Of returns the score of any label, such as one that another scorer has among its best.
	// It must agree with Best.
	Of func(candidate int, label uint32) float32
}

// Method says how to get a further scorer for a head. Package model lists the methods in use.
type Method struct {
	Name string
	// Weight is the scorer's part in the ensemble's mean, where the sparse scorer has 1. A model file keeps it.
	Weight float32
	// Fit is called for the whole training set, for each validation fold, and after adaptation.
	// It returns nil if the method does not suit the set, and must not judge that by the examples.
	// Calls run at the same time. They must be deterministic, and leave the set unchanged.
	// With training.enabled off, it is not called.
	Fit  func(ctx context.Context, set TrainingSet) (Scorer, error)
	Load Loader
}

// Loader reads what a Scorer saved. It reports sections that do not fit together through file.Damaged.
type Loader func(file *store.File, prefix string, labels int, embedder *embed.Embedder) Scorer

// TrainingSet is what a scorer learns from.
type TrainingSet struct {
	Batches []Examples
	Labels  int // The number of labels.
	Width   int // The length of a feature vector.
	Seed    uint64
	// HasNegatives says that candidates without a label are among the examples, and will be among those to score.
	HasNegatives bool
	// Embedder gives the encoder's vectors. It is nil if the model has no encoder.
	Embedder *embed.Embedder
	// WeightScale is 2 in a fold that is to score as high as the whole set, and otherwise 1. A learner
	// whose scores rise with the sum of its weights, as an SVM's do, multiplies them by it.
	WeightScale float32
}

// Examples is a document's candidates to learn from. Their labels are the batch's Gold, whose
// values are strengths up to 1. A candidate without any is a negative of all labels.
// A head for phrases learns the annotated ones alone, and one for sentences their rationales too.
type Examples struct {
	feature.Batch
	// Weights has one for each candidate. A candidate of weight 0 is not learned.
	Weights []float32
	// HardNegatives has for each candidate the labels that it is most easily taken for, or is empty.
	HardNegatives sparse.Pattern
	// Easy marks the negatives that the sparse scorer settles alone, which a costly scorer need not learn. It may be nil.
	Easy []bool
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

// Top returns the positions of the highest scores as hits, best first.
func Top(scores []float32, depth int) []sparse.Hit {
	var best sparse.Best
	best.Reset(depth)
	for position, value := range scores {
		best.Offer(sparse.Hit{Row: uint32(position), Score: value})
	}
	return best.Hits()
}
