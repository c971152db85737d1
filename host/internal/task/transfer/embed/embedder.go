// Package embed gives words and spans the vectors of a frozen pre-trained encoder,
// standardised for the networks that are trained on them.
package embed

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

// contextWords is about the least number of words that the encoder reads at once. The
// sentences around a word help to tell what it is, and attention costs little at this length.
const contextWords = 48

// Embedder is an encoder with what fitting has settled about its use. It is safe for
// concurrent use, and a nil Embedder stands for a model without an encoder.
type Embedder struct {
	Encoder *encoder.Encoder
	// Layers lists the layers whose outputs make up a word's vector. It is empty
	// where the labels sit on passages, which need only pooled vectors.
	Layers []int
	// Cache keeps vectors on disk. It is nil in a loaded model, since a vector can be turned back into its text.
	Cache *encoder.Cache

	// The words of the source and those of the target are each standardised in their own way.
	source, target standardiser
	pooled         standardiser
	// mappings move the pooled vectors of the source, in fitting.
	mappings []dense.Matrix
	recent   recentTexts
}

// New returns an embedder that takes over an encoder, and keeps vectors in the cache that ctx names.
// With words, it gives word vectors from the layers at one third, two thirds and the end.
func New(ctx context.Context, opened *encoder.Encoder, words bool) *Embedder {
	e := &Embedder{Encoder: opened, Cache: encoder.OpenCache(ctx)}
	if n := opened.Layers(); words {
		e.Layers = slices.Compact([]int{(n + 2) / 3, (2*n + 2) / 3, n})
	}
	return e
}

// HasWords reports whether the embedder gives word vectors.
func (e *Embedder) HasWords() bool { return e != nil && len(e.Layers) > 0 }

// Covers reports whether a document has all the vectors that the model's stages read.
// Fitting encodes only a sample of a large corpus.
func (e *Embedder) Covers(doc *dataset.Document) bool {
	return !e.HasWords() || doc.Vectors.Rows == len(doc.Words)
}

// WordWidth returns the length of a word's vector.
func (e *Embedder) WordWidth() int { return len(e.Layers) * e.Encoder.Width() }

// Word writes the standardised vector of word i of a document that EncodeWords has seen.
func (e *Embedder) Word(out []float32, doc *dataset.Document, i int) {
	doc.Vectors.Get(i, out)
	if doc.InTarget() {
		e.target.apply(out)
	} else {
		e.source.apply(out)
	}
}

// EncodeWords sets the Vectors of documents. progress may be nil.
func (e *Embedder) EncodeWords(ctx context.Context, documents []*dataset.Document, progress *work.Progress) error {
	var texts []encoder.Text
	for _, doc := range documents {
		texts = append(texts, contexts(doc.Document)...)
	}
	vectors, err := e.Encoder.Encode(ctx, texts, encoder.Request{Layers: e.Layers, Cache: e.Cache, Progress: progress})
	if err != nil {
		return err
	}
	for _, doc := range documents {
		doc.Vectors = dense.Compact{Cols: e.WordWidth(), Data: make([]byte, 0, dense.CompactSize(len(doc.Words), e.WordWidth()))}
		for doc.Vectors.Rows < len(doc.Words) {
			doc.Vectors.Rows += vectors[0].Words.Rows
			doc.Vectors.Data = append(doc.Vectors.Data, vectors[0].Words.Data...)
			vectors = vectors[1:]
		}
	}
	return nil
}

// contexts cuts a document into the texts that the encoder reads at once: whole
// sentences, joined until they have contextWords words.
func contexts(doc *window.Document) (texts []encoder.Text) {
	add := func(start, end int, words []text.Token) {
		// Line breaks mostly stand for layout, which the encoder has not seen in training.
		t := encoder.Text{Text: plainSpace.Replace(doc.Text[start:end]), Words: make([]text.Range, len(words))}
		for i, word := range words {
			t.Words[i] = text.Range{Start: int(word.Start) - start, End: int(word.End) - start}
		}
		texts = append(texts, t)
	}
	sentences, lo, start := doc.Sentences(), 0, 0
	for i, sentence := range sentences {
		if i+1 < len(sentences) && sentence.Hi-lo >= contextWords && sentence.Hi <= sentences[i+1].Lo {
			add(start, max(sentence.End, int(doc.Words[sentence.Hi-1].End)), doc.Words[lo:sentence.Hi])
			lo, start = sentence.Hi, min(sentences[i+1].Start, int(doc.Words[sentence.Hi].Start))
		}
	}
	if lo < len(doc.Words) {
		add(start, len(doc.Text), doc.Words[lo:])
	}
	return texts
}

var plainSpace = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")

// StopCaching keeps the vectors of all further texts off the disk. No call may be under way.
func (e *Embedder) StopCaching() {
	if e != nil {
		e.Cache.Close()
		e.Cache = nil
	}
}

// Name returns the encoder's name, or encoder.None.
func (e *Embedder) Name() string {
	if e == nil {
		return encoder.None
	}
	return e.Encoder.Name()
}

// Close frees the encoder and the cache.
func (e *Embedder) Close() {
	if e != nil {
		e.Cache.Close()
		_ = e.Encoder.Close() // It was only read.
	}
}

// Save adds the embedder to a model file, with its encoder.
func (e *Embedder) Save(w *store.Writer) {
	e.Encoder.Put(w, "encoder")
	w.JSON("embedder/layers", e.Layers)
	for i, s := range e.standardisers() {
		w.Float32s(fmt.Sprint("embedder/mean", i), s.mean)
		w.Float32s(fmt.Sprint("embedder/scale", i), s.scale)
	}
}

func (e *Embedder) standardisers() []*standardiser {
	return []*standardiser{&e.source, &e.target, &e.pooled}
}

// Load returns the embedder of a model file, or nil if it has none.
func Load(file *store.File) (_ *Embedder, err error) {
	if !file.Has("encoder") {
		return nil, nil
	}
	e := &Embedder{}
	e.Encoder, err = encoder.Load(file, "encoder")
	if err != nil {
		return nil, err
	}
	file.JSON("embedder/layers", &e.Layers)
	for i, s := range e.standardisers() {
		s.mean, s.scale = file.Float32s(fmt.Sprint("embedder/mean", i)), file.Float32s(fmt.Sprint("embedder/scale", i))
		width := e.WordWidth()
		if s == &e.pooled {
			width = e.Encoder.Width()
		}
		if len(s.mean) != width || len(s.scale) != width {
			file.Damaged("its encoder's vectors have another length than its means")
		}
	}
	return e, file.Err()
}
