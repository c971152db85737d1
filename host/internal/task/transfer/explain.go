package transfer

import (
	"cmp"
	"slices"
	"sync"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/sdk"
)

const (
	maxExamples    = 200 // that a model keeps of one label
	exampleContext = 5   // words that it keeps on each side of one
	drivingWords   = 5   // that an explanation lists at most
)

// examples holds annotated passages of the source, in the order of their labels.
type examples struct {
	first     []uint32 // the number of each label's first example, and then of all
	excerpts  *store.Strings
	documents *store.Strings
	// bounds has exampleBounds numbers for each: where the span starts and ends in
	// its excerpt, in bytes, and in its document, in code points.
	bounds []uint32

	windows sync.Map // of the examples of one label, by shelf, once they are needed
}

const exampleBounds = 4

type shelf struct {
	head  *head
	label uint32
}

// chooseExamples keeps each label's annotations, or an even sample of them.
func (f *fitter) chooseExamples() *examples {
	type candidate struct {
		*lesson
		window.Span
	}
	byLabel := make([][]candidate, len(f.labels))
	for i := range f.source {
		for _, m := range f.source[i].marks {
			if f.weights[i] > 0 {
				byLabel[m.label] = append(byLabel[m.label], candidate{&f.source[i], m.Span})
			}
		}
	}
	e := &examples{first: []uint32{0}}
	var excerpts, documents []string
	for _, candidates := range byLabel {
		n := min(len(candidates), maxExamples)
		for i := range n {
			c := candidates[i*len(candidates)/n]
			around := c.Range
			if run := (window.Run{Lo: max(0, c.Lo-exampleContext), Hi: min(len(c.Words), c.Hi+exampleContext)}); run.Len() > 0 {
				wide := c.Over(run)
				around = text.Range{Start: min(c.Start, wide.Start), End: max(c.End, wide.End)}
			}
			excerpts, documents = append(excerpts, around.Of(c.Text)), append(documents, c.id)
			e.bounds = append(e.bounds, uint32(c.Start-around.Start), uint32(c.End-around.Start),
				uint32(c.Points.Point(c.Start)), uint32(c.Points.Point(c.End)))
		}
		e.first = append(e.first, uint32(len(excerpts)))
	}
	e.excerpts, e.documents = store.NewStrings(excerpts), store.NewStrings(documents)
	return e
}

// at returns example i, and its place in its excerpt.
func (e *examples) at(i int) (excerpt string, place text.Range) {
	excerpt = e.excerpts.At(i)
	end := min(len(excerpt), int(e.bounds[exampleBounds*i+1]))
	return excerpt, text.Range{Start: min(end, int(e.bounds[exampleBounds*i])), End: end}
}

func (a *annotator) explain(h *head, s *sheet, p pick) (*corpus.Explanation, error) {
	one := sheet{doc: s.doc, places: s.places[p.place : p.place+1]}
	if err := a.lay(h, &one); err != nil {
		return nil, err
	}
	words, err := a.drivers(h, &one, p.Row)
	if err != nil {
		return nil, err
	}
	shelved, err := a.shelved(shelf{h, p.Row})
	if err != nil {
		return nil, err
	}
	explanation := &corpus.Explanation{Words: words}
	var best float32 = -1
	for i := range shelved.Len() {
		if score := sparse.Dot(one.windows, 0, shelved, i); score > best {
			e, number := a.model.examples, int(a.model.examples.first[p.Row])+i
			excerpt, place := e.at(number)
			bounds := e.bounds[exampleBounds*number:]
			best = score
			explanation.Example = &corpus.Example{Document: e.documents.At(number), Start: int(bounds[2]), End: int(bounds[3]), Text: place.Of(excerpt)}
		}
	}
	return explanation, nil
}

// drivers returns the words of a sheet's only window whose columns add most to a label's score.
func (a *annotator) drivers(h *head, s *sheet, label uint32) ([]string, error) {
	if err := a.cutter.Extract(&a.features, s.doc, s.places); err != nil {
		return nil, err
	}
	type driver struct {
		word string
		gain float32
	}
	var drivers []driver
	counted, numbers := map[uint32]bool{}, map[uint64]int{}
	for _, feature := range a.features.All {
		column, ok := h.columns.Find(feature)
		if !ok || feature.Word < 0 || counted[column] || s.doc.Form(int(feature.Word)).Stop && s.places[0].Len() > 1 {
			continue
		}
		counted[column] = true
		form := s.doc.Form(int(feature.Word))
		i, ok := numbers[form.Lower.Hash]
		if !ok {
			i, drivers = len(drivers), append(drivers, driver{word: form.Exact.Text})
			numbers[form.Lower.Hash] = i
		}
		drivers[i].gain += valueAt(s.windows, 0, column) * valueAt(h.rows, int(label), column)
	}
	slices.SortStableFunc(drivers, func(a, b driver) int { return cmp.Compare(b.gain, a.gain) })
	words := []string{}
	for _, d := range drivers[:min(len(drivers), drivingWords)] {
		if d.gain > max(0, drivers[0].gain/20) {
			words = append(words, d.word)
		}
	}
	return words, nil
}

// shelved returns the windows of a label's examples.
func (a *annotator) shelved(key shelf) (sdk.Matrix, error) {
	e := a.model.examples
	if stored, ok := e.windows.Load(key); ok {
		return stored.(sdk.Matrix), nil
	}
	var windows sdk.Matrix
	scanner := text.NewScanner(a.model.describe) // the annotator's own is in use
	for i := e.first[key.label]; i < e.first[key.label+1]; i++ {
		excerpt, place := e.at(int(i))
		tokens := scanner.Scan(nil, excerpt)
		doc := window.NewDocument(excerpt, tokens, scanner.Forms, a.model.settings.windowing())
		s := sheet{doc: doc, places: []window.Span{doc.At(place)}}
		if err := a.lay(key.head, &s); err != nil {
			return windows, err
		}
		columns, values := s.windows.Row(0)
		known, _ := slices.BinarySearch(columns, window.Unknown)
		windows.Append(columns[known:], values[known:])
	}
	e.windows.Store(key, windows)
	return windows, nil
}

func valueAt(m sdk.Matrix, row int, column uint32) float32 {
	columns, values := m.Row(row)
	if i, found := slices.BinarySearch(columns, column); found {
		return values[i]
	}
	return 0
}
