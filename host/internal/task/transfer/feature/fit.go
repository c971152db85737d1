package feature

import (
	"context"
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/propose"
	"github.com/postil/postil/sdk"
)

// blockWords is about the most words whose features are held before they are summed.
const blockWords = 1 << 18

// Fitted is a vocabulary and the documents that it was learned from, with their Raw values.
type Fitted struct {
	Vocabulary *window.Vocabulary
	Batches    []Batch
}

// Fit learns the vocabulary of the documents' candidates. Inverse document
// frequencies are counted in the training documents alone, which come first.
func (s *Space) Fit(ctx context.Context, documents []*dataset.Document, candidatesOf func(*dataset.Document) propose.Batch) (Fitted, error) {
	vocabulary, batches := window.NewVocabulary(), make([]Batch, len(documents))
	progress := work.Start(ctx, "extracting features", len(documents))
	defer progress.Done()
	workers := make([]*scratch, work.Threads(ctx))
	for i := range workers {
		workers[i] = s.acquire()
		defer s.idle.Put(workers[i])
	}
	// Features are numbered in document order, so that the threads cannot change their
	// numbers. So each block is extracted in parallel, numbered, and summed in parallel.
	held := make([][]window.Feature, len(workers))
	for lo, hi := 0, 0; lo < len(documents); lo = hi {
		for words := 0; hi < len(documents) && words < blockWords; hi++ {
			words += len(documents[hi].Words) + 1
		}
		block, features := batches[lo:hi], make([]window.Features, hi-lo)
		err := work.For(ctx, len(block), func(worker, i int) error {
			sc := workers[worker]
			block[i].Batch = candidatesOf(documents[lo+i])
			err := s.extract(ctx, sc, block[i].Batch)
			// Growing would copy what the block's earlier documents keep alive in the old array.
			if size := len(sc.features.All); len(held[worker])+size > cap(held[worker]) {
				held[worker] = make([]window.Feature, 0, max(size, 2*cap(held[worker])))
			}
			first := len(held[worker])
			held[worker] = append(held[worker], sc.features.All...)
			features[i] = window.Features{All: held[worker][first:], Ends: slices.Clone(sc.features.Ends)}
			return err
		})
		if err != nil {
			return Fitted{}, err
		}
		for i := range block {
			vocabulary.Learn(features[i].All)
		}
		err = work.For(ctx, len(block), func(worker, i int) error {
			block[i].Raw = vocabulary.Sum(features[i], &workers[worker].sums)
			return nil
		})
		if err != nil {
			return Fitted{}, err
		}
		for worker := range held {
			held[worker] = held[worker][:0]
		}
		progress.Add(len(block))
	}
	if s.Settings.Columns.IDF {
		var training []sdk.Matrix
		for _, b := range batches {
			if b.Doc.Origin != dataset.Target {
				training = append(training, b.Raw)
			}
		}
		vocabulary.FitIDF(training)
	}
	return Fitted{vocabulary, batches}, work.For(ctx, len(batches), func(_, i int) error {
		batches[i].Raw.Width = vocabulary.Len()
		vocabulary.Weigh(batches[i].Raw)
		return nil
	})
}

// TermFactors returns a factor for each feature: the weight of its term for the word and context features, and 1 for the others.
func TermFactors(vocabulary *window.Vocabulary, terms []string, weights []float32) []float32 {
	factors := slices.Repeat([]float32{1}, vocabulary.Len())
	for term, weight := range weights {
		for _, group := range []window.Group{window.Word, window.Context} {
			if feature, ok := vocabulary.OfTerm(group, terms[term]); ok {
				factors[feature] = weight
			}
		}
	}
	return factors
}
