package triage

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/linear"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// corpusIndex is the corpus with the indexes of its sentences and labels. It is read-only once built.
type corpusIndex struct {
	strategies
	documents  []corpus.Document
	indexed    []indexedDocument // by document
	vocabulary *window.Vocabulary

	sentences   *matrix           // a row for each distinct sentence
	rows        map[uint64]uint32 // by sentence hash
	occurrences [][]sentenceRef   // by row: its first occurrence in each document, in order
	// labelCentroids has the centroid of each label, or is nil if the corpus has no annotation.
	labelCentroids *matrix
	// subject is nil in an index that serves only to compare sentences.
	subject *subject
}

// indexedDocument is an analysed document of the corpus.
type indexedDocument struct {
	analysedText
	spans [][]int // by sentence: the annotations that touch it; nil if there are none
	// minFrequency is the least document frequency of any of its sentences.
	minFrequency int
}

// sentenceRef identifies a sentence of the corpus.
type sentenceRef struct{ document, sentence int32 }

func newCorpusIndex(ctx context.Context, stage string, m strategies, documents []corpus.Document) (*corpusIndex, error) {
	progress := work.Start(ctx, stage, 0)
	defer progress.Done()
	ix := &corpusIndex{strategies: m, documents: documents, indexed: make([]indexedDocument, len(documents)), vocabulary: window.NewVocabulary()}
	windows, err := ix.vectorise(ctx, progress)
	if err != nil {
		return nil, err
	}
	distinct := ix.deduplicate(windows)
	if distinct.Len() == 0 {
		return nil, ErrEmptyCorpus
	}
	ix.sentences, err = newMatrix(ctx, m.similarity, distinct)
	if err != nil {
		return nil, err
	}
	return ix, ix.buildLabelMatrix(ctx)
}

// vectorise tokenises the documents, builds the vocabulary, and returns each document's
// sentences as TF-IDF rows.
func (ix *corpusIndex) vectorise(ctx context.Context, progress *work.Progress) ([]sdk.Matrix, error) {
	words, err := ix.analyzer.Analyse(ctx, textsOf(ix.documents))
	if err != nil {
		return nil, err
	}
	forms, err := window.NewForms(ctx, words, window.NewForm)
	if err != nil {
		return nil, err
	}
	matchers, features := ix.newMatchers(ctx), make([]window.Features, len(ix.documents))
	err = work.For(ctx, len(ix.documents), func(worker, i int) error {
		document, doc := ix.documents[i], &ix.indexed[i]
		if err := document.Check(); err != nil {
			return err
		}
		doc.analysedText = newAnalysedText(document.Text, words.Tokens[i], forms)
		doc.indexSpans(document.Spans)
		progress.Add(1)
		features[i].All = make([]window.Feature, 0, len(doc.Words)*2/3) // About a third of the words are stop words.
		return matchers[worker].extractFeatures(&features[i], doc.analysedText, doc.ranges())
	})
	if err != nil {
		return nil, err
	}
	for _, f := range features {
		ix.vocabulary.Learn(f.All)
	}
	windows := make([]sdk.Matrix, len(ix.documents))
	err = work.For(ctx, len(windows), func(worker, i int) error {
		windows[i], features[i] = ix.vocabulary.Sum(features[i], &matchers[worker].sums), window.Features{}
		return nil
	})
	if err != nil {
		return nil, err
	}
	ix.vocabulary.FitIDF(windows)
	return windows, work.For(ctx, len(windows), func(_, i int) error {
		ix.vocabulary.Weigh(windows[i])
		return nil
	})
}

// indexSpans records which annotations overlap each sentence.
func (doc *indexedDocument) indexSpans(spans []corpus.Span) {
	if len(spans) > 0 {
		doc.spans = make([][]int, len(doc.sentences))
	}
	for i, span := range spans {
		for s, hi := doc.overlapping(doc.rangeOf(span)); s < hi; s++ {
			doc.spans[s] = append(doc.spans[s], i)
		}
	}
}

// deduplicate gives equal sentences one row, and returns the distinct rows.
func (ix *corpusIndex) deduplicate(windows []sdk.Matrix) sdk.Matrix {
	distinct := sdk.Matrix{Width: ix.vocabulary.Len()}
	ix.rows = map[uint64]uint32{}
	for d := range ix.indexed {
		for i := range ix.indexed[d].sentences {
			s := &ix.indexed[d].sentences[i]
			row, ok := ix.rows[s.hash]
			if !ok {
				row = uint32(len(ix.occurrences))
				ix.rows[s.hash], ix.occurrences = row, append(ix.occurrences, nil)
				distinct.Append(windows[d].Row(i))
			}
			if occurrences := ix.occurrences[row]; !ok || int(occurrences[len(occurrences)-1].document) != d {
				ix.occurrences[row] = append(occurrences, sentenceRef{int32(d), int32(i)})
			}
			s.row = row
		}
	}
	for d := range ix.indexed {
		doc := &ix.indexed[d]
		doc.minFrequency = math.MaxInt
		for _, s := range doc.sentences {
			doc.minFrequency = min(doc.minFrequency, len(ix.occurrences[s.row]))
		}
	}
	return distinct
}

// buildLabelMatrix builds the published method's matrix. A label's row is the centroid of the
// sentences that it annotates.
func (ix *corpusIndex) buildLabelMatrix(ctx context.Context) error {
	var (
		labels   text.Vocabulary
		examples []linear.Example
	)
	for d, doc := range ix.indexed {
		for i, spans := range doc.spans {
			example := linear.Example{Weight: 1, Strengths: slices.Repeat([]float32{1}, len(spans))}
			example.Columns, example.Values = ix.sentences.plain.Row(int(doc.sentences[i].row))
			for _, span := range spans {
				example.Labels = append(example.Labels, labels.Add(ix.documents[d].Spans[span].Label))
			}
			examples = append(examples, example)
		}
	}
	if len(labels.Words) == 0 {
		return nil
	}
	rows, err := linear.Centroids(ctx, slices.Values(examples), len(labels.Words), ix.vocabulary.Len())
	if err == nil {
		ix.labelCentroids, err = newMatrix(ctx, ix.similarity, rows)
	}
	return err
}

// find returns the first occurrence of a row's sentence in a document.
func (ix *corpusIndex) find(row uint32, document int) (sentenceRef, bool) {
	occurrences := ix.occurrences[row]
	i, ok := slices.BinarySearchFunc(occurrences, int32(document), func(s sentenceRef, d int32) int { return cmp.Compare(s.document, d) })
	if !ok {
		return sentenceRef{}, false
	}
	return occurrences[i], true
}

func (ix *corpusIndex) has(document int, row uint32) bool {
	_, ok := ix.find(row, document)
	return ok
}

// specificity discounts boilerplate by inverse document frequency. It is 1 for a document's
// rarest sentence, and 1/n for one that is in n times as many documents.
func (ix *corpusIndex) specificity(row uint32, document int) float32 {
	return float32(ix.indexed[document].minFrequency) / float32(len(ix.occurrences[row]))
}
