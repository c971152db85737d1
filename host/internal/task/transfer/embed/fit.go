package embed

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

const (
	// Fitting holds this many bytes of word vectors: those of 110,000 and 40,000 words from an encoder of width 768.
	maxTrainingBytes, maxTargetBytes = 256 << 20, 96 << 20
	// keptExamples is how many annotations of each label a sample has before it is filled at random.
	keptExamples = 20
	// pooledSample is the most annotations from which the pooled vectors' moments are estimated.
	pooledSample = 512
)

// Sample is a dataset with the documents whose words are to be encoded.
type Sample struct {
	// Data is a copy whose documents can be given vectors.
	Data             *dataset.Dataset
	training, target []*dataset.Document
}

// Sample chooses the documents of a dataset to encode: all, unless they are too many for memory.
// It does not depend on the seed, so that a run with another one finds every text in the cache.
func (e *Embedder) Sample(data *dataset.Dataset) Sample {
	s := Sample{Data: new(*data)}
	s.Data.Training, s.Data.Target = slices.Clone(data.Training), slices.Clone(data.Target)
	if e.HasWords() {
		perWord := dense.CompactSize(1, e.WordWidth())
		s.training = sample(s.Data.Training, len(data.Labels), maxTrainingBytes/perWord)
		s.target = sample(s.Data.Target, 0, maxTargetBytes/perWord)
	}
	return s
}

// Estimate returns about how long it takes to encode a sample and the rest of its target, if nothing is cached.
func (e *Embedder) Estimate(ctx context.Context, s Sample) time.Duration {
	// Of passages, only those are encoded that the sparse scorer leaves open.
	const tokensPerWord, openShare = 1.4, 0.4
	words := openShare * float64(countWords(s.Data.Documents(true)))
	if e.HasWords() {
		words = float64(countWords(s.training) + countWords(s.Data.Documents(true)[len(s.Data.Training):]))
	}
	return max(time.Second, e.Encoder.Estimate(ctx, int(tokensPerWord*words), e.Encoder.Layers()).Round(time.Second))
}

// sample returns documents with about maxWords words in all: the reviewed ones, then
// those with a label that is still rare in the sample, then others at random.
func sample(documents []dataset.Document, labels, maxWords int) (chosen []*dataset.Document) {
	// The order of the others does not depend on the reviewed ones, so one more review needs no other text encoded.
	var order, others []int
	for i := range documents {
		if documents[i].Origin == dataset.Reviewed {
			order = append(order, i)
		} else {
			others = append(others, i)
		}
	}
	for _, i := range rand.New(rand.NewPCG(0, 0)).Perm(len(others)) {
		order = append(order, others[i])
	}
	taken, examples, words := make([]bool, len(documents)), make([]int, labels), 0
	rare := func(a dataset.Annotation) bool { return labels > 0 && examples[a.Label] < keptExamples }
	for _, wanted := range []func(*dataset.Document) bool{
		func(doc *dataset.Document) bool { return doc.Origin == dataset.Reviewed },
		func(doc *dataset.Document) bool { return slices.ContainsFunc(doc.Annotations, rare) },
		func(doc *dataset.Document) bool { return doc.Origin != dataset.LabelName },
	} {
		for _, i := range order {
			doc := &documents[i]
			if taken[i] || words >= maxWords || !wanted(doc) {
				continue
			}
			taken[i] = true
			words += len(doc.Words)
			for j := 0; labels > 0 && j < len(doc.Annotations); j++ {
				examples[doc.Annotations[j].Label]++
			}
		}
	}
	for i := range documents {
		if taken[i] {
			chosen = append(chosen, &documents[i])
		}
	}
	return chosen
}

// Fit encodes the words of a sample, and learns how to standardise vectors. Until
// Centre, the target's words are standardised as the source's are.
func (e *Embedder) Fit(ctx context.Context, s Sample) error {
	if e.HasWords() {
		if err := e.encodeAll(ctx, slices.Concat(s.training, s.target)); err != nil {
			return err
		}
		e.source = e.wordMoments(s.training).standardiser()
		e.target = e.source
	}
	var texts []string
	stride, position := 1+dataset.CountAnnotations(s.Data.Training)/pooledSample, 0
	for i := range s.Data.Training {
		doc := &s.Data.Training[i]
		for _, annotation := range doc.Annotations {
			if position%stride == 0 {
				texts = append(texts, Texts(doc, []window.Span{annotation.Span})...)
			}
			position++
		}
	}
	vectors, err := e.Pool(ctx, texts, nil)
	pooled := newMoments(e.Encoder.Width())
	for i := range vectors.Rows {
		pooled.add(vectors.Row(i))
	}
	e.pooled = pooled.standardiser()
	return err
}

// encodeAll is EncodeWords for many documents. It takes them in blocks, since a block's vectors are held twice.
func (e *Embedder) encodeAll(ctx context.Context, documents []*dataset.Document) error {
	const blockWords = 8192
	size := 0
	for _, doc := range documents {
		size += len(doc.Text)
	}
	progress := work.Start(ctx, "encoding", size)
	defer progress.Done()
	for lo, hi := 0, 0; lo < len(documents); lo = hi {
		for words := 0; hi < len(documents) && words < blockWords; hi++ {
			words += len(documents[hi].Words)
		}
		if err := e.EncodeWords(ctx, documents[lo:hi], progress); err != nil {
			return err
		}
	}
	return nil
}
