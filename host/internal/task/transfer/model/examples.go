package model

import (
	"slices"
	"sync"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

const (
	// MaxExamples is the most examples that a model keeps of one label.
	MaxExamples = 200
	// exampleContext is the number of words that it keeps on each side of one.
	exampleContext = 5
	// exampleBounds is the number of offsets that it keeps of one.
	exampleBounds = 4
)

// Examples holds annotated passages of the training documents, in the order of their labels.
type Examples struct {
	first     []uint32 // The number of each label's first example, and then of all.
	excerpts  *store.Strings
	documents *store.Strings
	// bounds says where each span starts and ends: in its excerpt, in bytes, and in its document, in code points.
	bounds []uint32

	vectors sync.Map // The sdk.Matrix of a headLabel's examples, once it was needed.
}

type headLabel struct {
	head  int
	label uint32
}

// ChooseExamples keeps each label's annotations, or an even sample of them, from the training documents whose weight is not 0.
func ChooseExamples(data *dataset.Dataset, weights []float32) *Examples {
	type example struct {
		*dataset.Document
		window.Span
	}
	byLabel := make([][]example, len(data.Labels))
	for i := range data.Training {
		for _, a := range data.Training[i].Annotations {
			if weights[i] > 0 {
				byLabel[a.Label] = append(byLabel[a.Label], example{&data.Training[i], a.Span})
			}
		}
	}
	e := &Examples{first: []uint32{0}}
	var excerpts, documents []string
	for _, all := range byLabel {
		n := min(len(all), MaxExamples)
		for i := range n {
			x := all[i*len(all)/n]
			around := x.Range
			if run := (window.Run{Lo: max(0, x.Lo-exampleContext), Hi: min(len(x.Words), x.Hi+exampleContext)}); run.Len() > 0 {
				wide := x.Over(run)
				around = text.Range{Start: min(x.Start, wide.Start), End: max(x.End, wide.End)}
			}
			excerpts = append(excerpts, around.Of(x.Text))
			documents = append(documents, x.ID)
			e.bounds = append(e.bounds, uint32(x.Start-around.Start), uint32(x.End-around.Start),
				uint32(x.Points.Point(x.Start)), uint32(x.Points.Point(x.End)))
		}
		e.first = append(e.first, uint32(len(excerpts)))
	}
	e.excerpts, e.documents = store.NewStrings(excerpts), store.NewStrings(documents)
	return e
}

// at returns the excerpt of example i, and its span in that.
func (e *Examples) at(i int) (excerpt string, span text.Range) {
	excerpt = e.excerpts.At(i)
	end := min(len(excerpt), int(e.bounds[exampleBounds*i+1]))
	return excerpt, text.Range{Start: min(end, int(e.bounds[exampleBounds*i])), End: end}
}

// example returns example i as an explanation shows it.
func (e *Examples) example(i int) *corpus.Example {
	excerpt, span := e.at(i)
	bounds := e.bounds[exampleBounds*i:]
	return &corpus.Example{Document: e.documents.At(i), Start: int(bounds[2]), End: int(bounds[3]), Text: span.Of(excerpt)}
}

func (e *Examples) save(w *store.Writer) {
	w.Uint32s("examples/first", e.first)
	w.Uint32s("examples/bounds", e.bounds)
	w.Strings("examples/excerpts", e.excerpts)
	w.Strings("examples/documents", e.documents)
}

// loadExamples returns nil for a model that has none.
func loadExamples(file *store.File, labels int) *Examples {
	if !file.Has("examples/first") {
		return nil
	}
	e := &Examples{
		first: file.Uint32s("examples/first"), bounds: file.Uint32s("examples/bounds"),
		excerpts: file.Strings("examples/excerpts"), documents: file.Strings("examples/documents"),
	}
	if len(e.first) != labels+1 || !slices.IsSorted(e.first) || int(e.first[labels])*exampleBounds != len(e.bounds) {
		file.Damaged("the examples do not fit the labels")
	}
	return e
}
