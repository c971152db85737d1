package bert

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"

	"github.com/postil/postil/host/internal/ml/dense"
)

// reader builds a model from a checkpoint. It keeps its first error, after which
// it returns empty values.
type reader struct {
	*checkpoint
	err error
	// sampled holds the weights of the one layer that is being quantised.
	sampled dense.Matrix
}

func newReader(file io.ReaderAt, size int64) (*reader, error) {
	c, err := openCheckpoint(file, size)
	return &reader{checkpoint: c}, err
}

// ReadFloat32 reads a safetensors file into a model that is exact, slow and
// large. It is the standard that the quantised model is held to.
func ReadFloat32(c Config, file io.ReaderAt, size int64) (*Model, error) {
	r, err := newReader(file, size)
	if err != nil {
		return nil, err
	}
	m := r.model(c, func(in, out int, names ...string) linear { return r.linear(in, out, names...) })
	m.words = floatTable{r.matrix(wordEmbeddings, c.Vocabulary, c.Width)}
	return m, r.err
}

// ReadInt8 reads a safetensors file and quantises it. The sample runs through each
// layer in float32, to show the usual range of each channel.
func ReadInt8(ctx context.Context, c Config, file io.ReaderAt, size int64, sample []Sequence) (*Model, error) {
	r, err := newReader(file, size)
	if err != nil {
		return nil, err
	}
	m := r.model(c, func(in, out int, names ...string) linear {
		return &observer{ctx: ctx, reader: r, parts: r.parts(in, out, names)}
	})
	m.words = r.compact(wordEmbeddings, c.Vocabulary, c.Width)
	if r.err != nil {
		return nil, r.err
	}
	// In one block, each observer sees the whole sample at once.
	m.forward(new(Workspace), sample, c.Layers, math.MaxInt32, func(layer int, _ dense.Matrix) {
		if layer == 0 {
			return
		}
		for _, l := range m.layers[layer-1].linears() {
			*l = (*l).(*observer).quantised
		}
	})
	return m, r.err
}

const wordEmbeddings = "embeddings.word_embeddings.weight"

// model reads all but the word embeddings, and leaves the layers' products to newLinear.
func (r *reader) model(c Config, newLinear func(in, out int, names ...string) linear) *Model {
	m := &Model{
		Config:        c,
		positions:     r.matrix("embeddings.position_embeddings.weight", c.Positions, c.Width),
		types:         r.matrix("embeddings.token_type_embeddings.weight", c.Types, c.Width),
		embeddingNorm: r.norm("embeddings.LayerNorm", c.Width),
	}
	for i := range c.Layers {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		m.layers = append(m.layers, layer{
			qkv:           newLinear(c.Width, c.Width, at+"attention.self.query", at+"attention.self.key", at+"attention.self.value"),
			attentionOut:  newLinear(c.Width, c.Width, at+"attention.output.dense"),
			attentionNorm: r.norm(at+"attention.output.LayerNorm", c.Width),
			up:            newLinear(c.Width, c.Inner, at+"intermediate.dense"),
			down:          newLinear(c.Inner, c.Width, at+"output.dense"),
			outputNorm:    r.norm(at+"output.LayerNorm", c.Width),
		})
	}
	if classes := c.Classes(); classes > 0 {
		pooler, classifier := "classifier.dense", "classifier.out_proj"
		if c.Type == "bert" {
			pooler, classifier = "pooler.dense", "classifier"
		}
		m.pooler = r.linear(c.Width, c.Width, pooler)
		m.classifier = r.linear(c.Width, classes, classifier)
	}
	return m
}

func (r *reader) tensor(name string, shape ...int) tensor {
	t, err := r.find(name, shape...)
	r.err = cmp.Or(r.err, err)
	return t
}

func (r *reader) fill(dst []float32, t tensor, first int) {
	if r.err == nil {
		r.err = r.read(dst, t, first)
	}
}

func (r *reader) values(name string, shape ...int) []float32 {
	t := r.tensor(name, shape...)
	if r.err != nil {
		return nil
	}
	values := make([]float32, t.length())
	r.fill(values, t, 0)
	return values
}

func (r *reader) matrix(name string, rows, cols int) dense.Matrix {
	return dense.Matrix{Rows: rows, Cols: cols, Stride: cols, Data: r.values(name, rows, cols)}
}

func (r *reader) norm(name string, width int) norm {
	return norm{gain: r.values(name+".weight", width), bias: r.values(name+".bias", width)}
}

func (r *reader) compact(name string, rows, cols int) dense.Compact {
	const rowsAtATime = 256
	t := r.tensor(name, rows, cols)
	if r.err != nil {
		return dense.Compact{}
	}
	c, buffer := dense.NewCompact(rows, cols), make([]float32, rowsAtATime*cols)
	for first := 0; first < rows; first += rowsAtATime {
		part := dense.Of(min(rowsAtATime, rows-first), cols, buffer)
		r.fill(part.Data, t, first*cols)
		for i := range part.Rows {
			c.Set(first+i, 0, part.Row(i))
		}
	}
	return c
}

// linearParts are layers with one input, whose outputs are set side by side.
type linearParts struct {
	weights []tensor
	bias    []float32
}

func (r *reader) parts(in, out int, names []string) (parts linearParts) {
	for _, name := range names {
		parts.weights = append(parts.weights, r.tensor(name+".weight", out, in))
		parts.bias = append(parts.bias, r.values(name+".bias", out)...)
	}
	return parts
}

// join reads the weights into the memory of room, if that is enough.
func (r *reader) join(parts linearParts, room []float32) floatLinear {
	if r.err != nil {
		return floatLinear{}
	}
	each := parts.weights[0]
	if size := len(parts.weights) * each.length(); cap(room) < size {
		room = make([]float32, size)
	}
	weights := dense.Of(len(parts.bias), each.Shape[1], room)
	for i, t := range parts.weights {
		r.fill(weights.Data[i*t.length():(i+1)*t.length()], t, 0)
	}
	return floatLinear{weights: weights, bias: parts.bias}
}

func (r *reader) linear(in, out int, names ...string) floatLinear {
	return r.join(r.parts(in, out, names), nil)
}

// observer stands in for a layer during the sample's pass. It reads the weights
// when the sample arrives, and quantises them to suit it.
type observer struct {
	ctx       context.Context
	reader    *reader
	parts     linearParts
	quantised *dense.Linear
}

func (o *observer) Apply(y, x dense.Matrix, _ *dense.Scratch) {
	r := o.reader
	r.err = cmp.Or(r.err, context.Cause(o.ctx))
	exact := r.join(o.parts, r.sampled.Data)
	if r.err != nil {
		return
	}
	r.sampled = exact.weights
	exact.Apply(y, x, nil)
	o.quantised = dense.NewLinear(exact.weights, exact.bias, x)
}
