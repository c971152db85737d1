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

// library is an indexed corpus. It never changes.
type library struct {
	method
	documents []corpus.Document
	volumes   []volume // by document
	columns   *window.Vocabulary

	sentences *matrix           // a row for each distinct wording
	rows      map[uint64]uint32 // by wording
	holders   [][]spot          // by row: its first occurrence in each document, in order
	// descriptions has a row for each label, or is nil if the corpus has no annotation.
	descriptions *matrix
}

// volume is a document of the corpus.
type volume struct {
	reading
	spans [][]int // by sentence: the annotations that touch it; nil if there are none
	// copies is how many documents hold the rarest of its sentences.
	copies int
}

// spot is a sentence of the corpus.
type spot struct{ document, sentence int32 }

func newLibrary(ctx context.Context, stage string, m method, documents []corpus.Document) (*library, error) {
	progress := work.Start(ctx, stage, 0)
	defer progress.Done()
	l := &library{method: m, documents: documents, volumes: make([]volume, len(documents)), columns: window.NewVocabulary()}
	windows, err := l.analyse(ctx, progress)
	if err != nil {
		return nil, err
	}
	distinct := l.number(windows)
	if distinct.Len() == 0 {
		return nil, ErrEmptyCorpus
	}
	if l.sentences, err = newMatrix(ctx, m.similarity, distinct); err != nil {
		return nil, err
	}
	return l, l.describe(ctx)
}

// analyse fills the volumes and the columns, and returns the windows of each document's sentences.
func (l *library) analyse(ctx context.Context, progress *work.Progress) ([]sdk.Matrix, error) {
	words, err := l.analyzer.Analyse(ctx, textsOf(l.documents))
	if err != nil {
		return nil, err
	}
	forms, err := window.NewForms(ctx, words, window.NewForm)
	if err != nil {
		return nil, err
	}
	readers, features := l.readers(ctx), make([]window.Features, len(l.documents))
	err = work.For(ctx, len(l.documents), func(worker, i int) error {
		document, v := l.documents[i], &l.volumes[i]
		if err := document.Check(); err != nil {
			return err
		}
		v.reading = newReading(document.Text, words.Tokens[i], forms)
		v.place(document.Spans)
		progress.Add(1)
		features[i].All = make([]window.Feature, 0, len(v.Words)*2/3)
		return readers[worker].cut(&features[i], v.reading, v.ranges())
	})
	if err != nil {
		return nil, err
	}
	for _, f := range features {
		l.columns.Learn(f.All)
	}
	windows := make([]sdk.Matrix, len(l.documents))
	err = work.For(ctx, len(windows), func(worker, i int) error {
		windows[i], features[i] = l.columns.Sum(features[i], &readers[worker].sums), window.Features{}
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

// place notes which sentences each annotation touches.
func (v *volume) place(spans []corpus.Span) {
	if len(spans) > 0 {
		v.spans = make([][]int, len(v.sentences))
	}
	for i, span := range spans {
		for s, hi := v.touched(v.rangeOf(span)); s < hi; s++ {
			v.spans[s] = append(v.spans[s], i)
		}
	}
}

// number gives each sentence its row, and returns the rows.
func (l *library) number(windows []sdk.Matrix) sdk.Matrix {
	distinct := sdk.Matrix{Width: l.columns.Len()}
	l.rows = map[uint64]uint32{}
	for d := range l.volumes {
		for i := range l.volumes[d].sentences {
			s := &l.volumes[d].sentences[i]
			row, ok := l.rows[s.wording]
			if !ok {
				row = uint32(len(l.holders))
				l.rows[s.wording], l.holders = row, append(l.holders, nil)
				distinct.Append(windows[d].Row(i))
			}
			if holders := l.holders[row]; !ok || int(holders[len(holders)-1].document) != d {
				l.holders[row] = append(holders, spot{int32(d), int32(i)})
			}
			s.row = row
		}
	}
	for d := range l.volumes {
		v := &l.volumes[d]
		v.copies = math.MaxInt
		for _, s := range v.sentences {
			v.copies = min(v.copies, len(l.holders[s.row]))
		}
	}
	return distinct
}

// describe builds the published matrix, in which a label's row is the distribution
// of words in the sentences that it annotates.
func (l *library) describe(ctx context.Context) error {
	var (
		labels   text.Vocabulary
		examples []linear.Example
	)
	for d, v := range l.volumes {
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
		l.descriptions, err = newMatrix(ctx, l.similarity, rows)
	}
	return err
}

// find returns where a document first has a row's sentence.
func (l *library) find(row uint32, document int) (spot, bool) {
	holders := l.holders[row]
	i, ok := slices.BinarySearchFunc(holders, int32(document), func(s spot, d int32) int { return cmp.Compare(s.document, d) })
	if !ok {
		return spot{}, false
	}
	return holders[i], true
}

// distinction is 1 for a sentence that is a document's own, and 1/n for
// boilerplate that n times as many documents hold.
func (l *library) distinction(row uint32, document int) float32 {
	return float32(l.volumes[document].copies) / float32(len(l.holders[row]))
}
