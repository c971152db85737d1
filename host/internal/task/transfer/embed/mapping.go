package embed

import (
	"context"
	"errors"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/sdk"
)

// mappingSample is about the most vectors of each corpus that an adapter sees. It is several times their length, as a covariance needs.
const mappingSample = 4096

// ErrNothingToMap is the error for a source or a target without any vector.
var ErrNothingToMap = errors.New("it would have no effect: the source or the target has no text to encode")

// MapSource has an adapter move the source's vectors toward the target's: those of its words,
// layer by layer, or else those of its passages. The heads then learn from the moved
// vectors and read the target's as they are, so a model need not store the map.
// The documents must be those of a Sample.
func (e *Embedder) MapSource(ctx context.Context, data *dataset.Dataset, mapper sdk.Mapper) error {
	all := data.Documents(true)
	source, target := all[:len(data.Source())], all[len(data.Training):]
	if !e.HasWords() {
		return e.mapPassages(ctx, source, target, mapper)
	}
	from, to, width := e.sampleWords(source), e.sampleWords(target), e.Encoder.Width()
	mappings := make([]dense.Matrix, len(e.Layers))
	err := work.For(ctx, len(mappings), func(_, layer int) (err error) {
		mappings[layer], err = askMapping(mapper, from.Block(0, layer*width, from.Rows, width), to.Block(0, layer*width, to.Rows, width))
		return err
	})
	if err != nil {
		return err
	}
	return work.For(ctx, len(source), func(_, i int) error {
		e.mapWords(source[i], mappings)
		return nil
	})
}

// sampleWords returns the standardised vectors of an even sample of the documents' words.
func (e *Embedder) sampleWords(documents []*dataset.Document) dense.Matrix {
	encoded := 0
	for _, doc := range documents {
		encoded += doc.Vectors.Rows
	}
	stride, position := 1+encoded/mappingSample, 0
	vectors := dense.New((encoded+stride-1)/stride, e.WordWidth())
	for _, doc := range documents {
		for i := range doc.Vectors.Rows {
			if position%stride == 0 {
				e.Word(vectors.Row(position/stride), doc, i)
			}
			position++
		}
	}
	return vectors
}

// mapWords maps a source document's vectors. They are stored as the encoder gave them, so it undoes their standardising afterwards.
func (e *Embedder) mapWords(doc *dataset.Document, mappings []dense.Matrix) {
	const blockWords = 256
	for lo := 0; lo < doc.Vectors.Rows; lo += blockWords {
		block := dense.New(min(blockWords, doc.Vectors.Rows-lo), e.WordWidth())
		for i := range block.Rows {
			e.Word(block.Row(i), doc, lo+i)
		}
		for layer, mapping := range mappings {
			applyMapping(block.Block(0, layer*mapping.Cols, block.Rows, mapping.Cols), mapping)
		}
		for i := range block.Rows {
			row := block.Row(i)
			f32.Div(row, row, e.source.scale)
			f32.Add(row, row, e.source.mean)
			doc.Vectors.Set(lo+i, 0, row)
		}
	}
}

// mapPassages learns a map from a sample of both corpora's sentences, which mapPooled then applies.
func (e *Embedder) mapPassages(ctx context.Context, source, target []*dataset.Document, mapper sdk.Mapper) error {
	var samples [2]dense.Matrix
	for side, documents := range [][]*dataset.Document{source, target} {
		var all, some []string
		for _, doc := range documents {
			all = append(all, Texts(doc, doc.Sentences())...)
		}
		for i := 0; i < len(all); i += 1 + len(all)/mappingSample {
			some = append(some, all[i])
		}
		var err error
		samples[side], err = e.Pool(ctx, some, nil)
		if err != nil {
			return err
		}
	}
	e.mapPooled(source[0], samples[0])
	mapping, err := askMapping(mapper, samples[0], samples[1])
	e.mappings = append(e.mappings, mapping)
	return err
}

// mapPooled maps the pooled vectors of a document's spans in place, if it is from the source.
func (e *Embedder) mapPooled(doc *dataset.Document, vectors dense.Matrix) {
	if doc.Origin == dataset.Source {
		for _, mapping := range e.mappings {
			applyMapping(vectors, mapping)
		}
	}
}

func askMapping(mapper sdk.Mapper, source, target dense.Matrix) (dense.Matrix, error) {
	if source.Rows == 0 || target.Rows == 0 {
		return dense.Matrix{}, ErrNothingToMap
	}
	packed := func(m dense.Matrix) sdk.Dense {
		d := sdk.NewDense(m.Rows, m.Cols)
		for i := range m.Rows {
			copy(d.Row(i), m.Row(i))
		}
		return d
	}
	mapping := sdk.NewDense(source.Cols+1, source.Cols)
	return dense.Of(mapping.Len(), mapping.Width, mapping.Values), mapper.Map(packed(source), packed(target), mapping)
}

// applyMapping replaces each vector x by [x 1] times the mapping.
func applyMapping(vectors, mapping dense.Matrix) {
	if vectors.Rows == 0 {
		return
	}
	product := dense.New(vectors.Rows, vectors.Cols)
	dense.Mul(product, vectors, mapping.Slice(0, mapping.Cols), dense.Plain)
	for i := range vectors.Rows {
		f32.Add(vectors.Row(i), product.Row(i), mapping.Row(mapping.Cols))
	}
}
