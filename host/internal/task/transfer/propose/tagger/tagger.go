// Package tagger finds the spans that deserve a label, whichever it is, from an
// encoder's word vectors: a small convolutional network under a CRF. The encoder stays frozen.
package tagger

import (
	"strings"
	"sync"

	"github.com/postil/postil/host/internal/ml/crf"
	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
)

// Tagger gives the probability of each span of a document. It is safe for concurrent use.
type Tagger struct {
	embedder *embed.Embedder
	network  *network.Perceptron
}

// blockWords is the most words whose inputs are held at a time.
const blockWords = 256

// flags is the number of a word's inputs beside its vector.
const flags = 12

// inputs writes a row of x for each word from lo on: its vector, then flags for
// its case and for the punctuation around it, which is no word and has no vector.
func (t Tagger) inputs(x dense.Matrix, doc *dataset.Document, lo int) {
	const on = 3 // Among thousands of standardised values, a flag of 1 would be learned slowly.
	for row := range x.Rows {
		i, values := lo+row, x.Row(row)
		t.embedder.Word(values[:len(values)-flags], doc, i)
		shape, before, after := doc.Form(i).Shape.Text, doc.Gap(i), doc.Gap(i+1)
		values = values[len(values)-flags:]
		for j, flag := range [flags]bool{
			strings.HasPrefix(shape, "X"), shape == "X", strings.Contains(shape, "9"), strings.LastIndex(shape, "X") > 0,
			before != "", before == "-", isStop(before) || i == 0, before == "(",
			after != "", after == "-", isStop(after) || i+1 == len(doc.Words), after == ",",
		} {
			values[j] = 0
			if flag {
				values[j] = on
			}
		}
	}
}

func isStop(mark string) bool { return mark == "." || mark == "!" || mark == "?" || mark == "\n" }

type scratch struct {
	x           dense.Matrix
	activations network.Activations
}

var idle = sync.Pool{New: func() any { return new(scratch) }}

// scores returns the score of each tag at each word of a document, as a crf.Lattice takes them.
func (t Tagger) scores(doc *dataset.Document) []float32 {
	sc := idle.Get().(*scratch)
	defer idle.Put(sc)
	n, radius := len(doc.Words), t.network.Radius
	scores := make([]float32, 0, n*crf.Tags)
	for lo := 0; lo < n; lo += blockWords {
		hi := min(n, lo+blockWords)
		from, to := max(0, lo-radius), min(n, hi+radius)
		sc.x.Resize(to-from, t.network.Inputs)
		t.inputs(sc.x, doc, from)
		outputs := t.network.Forward(&sc.activations, sc.x)
		scores = append(scores, outputs.Data[(lo-from)*crf.Tags:(hi-from)*crf.Tags]...)
	}
	return scores
}

// Tag returns the solved lattice of a document, whose positions are its words.
func (t Tagger) Tag(doc *dataset.Document) *crf.Lattice {
	lattice := &crf.Lattice{}
	lattice.Solve(t.scores(doc))
	return lattice
}

// Save adds the tagger to a model file.
func (t Tagger) Save(w *store.Writer, name string) {
	t.network.Save(w, name)
}

// Load returns a saved tagger.
func Load(file *store.File, name string, embedder *embed.Embedder) *Tagger {
	return &Tagger{embedder: embedder, network: network.LoadPerceptron(file, name, embedder.WordWidth()+flags, crf.Tags)}
}
