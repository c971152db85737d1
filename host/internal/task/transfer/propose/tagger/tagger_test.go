package tagger_test

import (
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/ml/crf"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/propose/tagger"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

func TestItFindsTheExactSpansOfNewDocuments(t *testing.T) {
	// The last document is longer than the block in which words are tagged.
	source := transfertest.Names(1, 41, 6)
	for _, d := range transfertest.Names(2, 30, 6) {
		last := &source[40]
		for _, span := range d.Spans {
			span.Start, span.End = span.Start+len(last.Text), span.End+len(last.Text)
			last.Spans = append(last.Spans, span)
		}
		last.Text += d.Text
	}
	_, in := transfertest.NewModel(t, source, nil)
	in, _ = transfertest.Embedded(t, in, true)
	var texts []tagger.Text
	for i := range 40 {
		doc := &in.Data.Training[i]
		texts = append(texts, tagger.Text{Doc: doc, Phrases: dataset.Runs(doc.Annotations), Weight: 1})
	}
	trained, held := transfertest.Must(tagger.Fit(t.Context(), in.Space.Embedder, texts, 1)), &in.Data.Training[40]
	loaded := tagger.Load(transfertest.Reopened(func(w *store.Writer) { trained.Save(w, "tagger") }), "tagger", in.Space.Embedder)
	var want []crf.Span
	for _, run := range dataset.Runs(held.Annotations) {
		want = append(want, crf.Span(run))
	}
	if got := loaded.Tag(held).Likely(0.5, 4); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestUnlabelledWordsAreNoNegatives(t *testing.T) {
	_, in := transfertest.NewModel(t, transfertest.Names(1, 40, 6), nil)
	in, _ = transfertest.Embedded(t, in, true)
	var texts []tagger.Text
	for i := range in.Data.Training {
		doc := &in.Data.Training[i]
		runs := dataset.Runs(doc.Annotations)
		if i%4 != 0 {
			doc.Unlabelled, runs = runs, nil
		}
		texts = append(texts, tagger.Text{Doc: doc, Phrases: runs, Weight: 1})
	}
	doc := &in.Data.Training[1]
	lattice := transfertest.Must(tagger.Fit(t.Context(), in.Space.Embedder, texts, 1)).Tag(doc)
	if got := lattice.Likely(0.5, 4); len(got) != len(doc.Annotations) {
		t.Errorf("got %v for %v", got, doc.Annotations)
	}
}
