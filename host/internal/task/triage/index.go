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
	documents []corpus.Document
	indexed   []indexedDocument // by document
	columns   *window.Vocabulary

	sentences   *matrix           // a row for each distinct sentence
	rows        map[uint64]uint32 // by sentence hash
	occurrences [][]sentenceRef   // by row: its first occurrence in each document, in order
	// labelCentroids has the centroid of each label, or is nil if the corpus has no annotation.
	labelCentroids *matrix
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
	l := &corpusIndex{strategies: m, documents: documents, indexed: make([]indexedDocument, len(documents)), columns: window.NewVocabulary()}
	windows, err := l.vectorise(ctx, progress)
	if err != nil {
		return nil, err
	}
	distinct := l.deduplicate(windows)
	if distinct.Len() == 0 {
		return nil, ErrEmptyCorpus
	}
	l.sentences, err = newMatrix(ctx, m.similarity, distinct)
	if err != nil {
		return nil, err
	}
	return l, l.buildLabelMatrix(ctx)
}

// vectorise tokenises the documents, builds the vocabulary, and returns each document's
// sentences as TF-IDF rows.
func (l *corpusIndex) vectorise(ctx context.Context, progress *work.Progress) ([]sdk.Matrix, error) {
	words, err := l.analyzer.Analyse(ctx, textsOf(l.documents))
	if err != nil {
		return nil, err
	}
	forms, err := window.NewForms(ctx, words, window.NewForm)
	if err != nil {
		return nil, err
	}
	matchers, features := l.newMatchers(ctx), make([]window.Features, len(l.documents))
	err = work.For(ctx, len(l.documents), func(worker, i int) error {
		document, v := l.documents[i], &l.indexed[i]
		if err := document.Check(); err != nil {
			return err
		}
		v.analysedText = newAnalysedText(document.Text, words.Tokens[i], forms)
		v.indexSpans(document.Spans)
		progress.Add(1)
		return matchers[worker].extractFeatures(&features[i], v.analysedText, v.ranges())
	})
	if err != nil {
		return nil, err
	}
	for _, f := range features {
		l.columns.Learn(f.All)
	}
	windows := make([]sdk.Matrix, len(l.documents))
	err = work.For(ctx, len(windows), func(worker, i int) error {
		windows[i], features[i] = l.columns.Sum(features[i], &matchers[worker].sums), window.Features{}
		return nil
	})
	if err != nil {
		return nil, err
	}
	l.columns.FitIDF(windows)
	return windows, work.For(ctx, len(windows), func(_, i int) error {
		l.columns.Weigh(windows[i])
		return nil
	})
}

// indexSpans records which annotations overlap each sentence.
func (v *indexedDocument) indexSpans(spans []corpus.Span) {
	if len(spans) > 0 {
		v.spans = make([][]int, len(v.sentences))
	}
	for i, span := range spans {
		for s, hi := v.overlapping(v.rangeOf(span)); s < hi; s++ {
			v.spans[s] = append(v.spans[s], i)
		}
	}
}

// deduplicate gives equal sentences one row, and returns the distinct rows.
func (l *corpusIndex) deduplicate(windows []sdk.Matrix) sdk.Matrix {
	distinct := sdk.Matrix{Width: l.columns.Len()}
	l.rows = map[uint64]uint32{}
	for d := range l.indexed {
		for i := range l.indexed[d].sentences {
			s := &l.indexed[d].sentences[i]
			row, ok := l.rows[s.hash]
			if !ok {
				row = uint32(len(l.occurrences))
				l.rows[s.hash], l.occurrences = row, append(l.occurrences, nil)
				distinct.Append(windows[d].Row(i))
			}
			if occurrences := l.occurrences[row]; !ok || int(occurrences[len(occurrences)-1].document) != d {
				l.occurrences[row] = append(occurrences, sentenceRef{int32(d), int32(i)})
			}
			s.row = row
		}
	}
	for d := range l.indexed {
		v := &l.indexed[d]
		v.minFrequency = math.MaxInt
		for _, s := range v.sentences {
			v.minFrequency = min(v.minFrequency, len(l.occurrences[s.row]))
		}
	}
	return distinct
}

// buildLabelMatrix builds the published method's matrix. A label's row is the centroid of the
// sentences that it annotates.
func (l *corpusIndex) buildLabelMatrix(ctx context.Context) error {
	var (
		labels   text.Vocabulary
		examples []linear.Example
	)
	for d, v := range l.indexed {
		for i, spans := range v.spans {
			example := linear.Example{Weight: 1, Strengths: slices.Repeat([]float32{1}, len(spans))}
			example.Columns, example.Values = l.sentences.plain.Row(int(v.sentences[i].row))
			for _, span := range spans {
				example.Labels = append(example.Labels, labels.Add(l.documents[d].Spans[span].Label))
			}
			examples = append(examples, example)
		}
	}
	if len(labels.Words) == 0 {
		return nil
	}
	rows, err := linear.Centroids(ctx, examples, len(labels.Words), l.columns.Len())
	if err == nil {
		l.labelCentroids, err = newMatrix(ctx, l.similarity, rows)
	}
	return err
}

// find returns the first occurrence of a row's sentence in a document.
func (l *corpusIndex) find(row uint32, document int) (sentenceRef, bool) {
	occurrences := l.occurrences[row]
	i, ok := slices.BinarySearchFunc(occurrences, int32(document), func(s sentenceRef, d int32) int { return cmp.Compare(s.document, d) })
	if !ok {
		return sentenceRef{}, false
	}
	return occurrences[i], true
}

// specificity discounts boilerplate by inverse document frequency. It is 1 for a document's
// rarest sentence, and 1/n for one that is in n times as many documents.
func (l *corpusIndex) specificity(row uint32, document int) float32 {
	return float32(l.indexed[document].minFrequency) / float32(len(l.occurrences[row]))
}
