// Package encoder turns texts into vectors with a frozen, pre-trained transformer.
//
// Open finds a model by name or folder, and quantises it to int8 at first use.
// Encode gives vectors for words and for whole texts, and Score runs a
// cross-encoder. For one encoder and instruction set, a text always gives the same
// bytes: at any thread count, in any batch, and from the cache or not.
package encoder

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder/bert"
	"github.com/postil/postil/host/internal/nlp/subword"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/platform/work"
)

// Encoder is safe for concurrent use.
type Encoder struct {
	about     description
	tokenizer *subword.Tokenizer
	model     *bert.Model
	centres   []float32   // of each layer in turn
	file      *store.File // that Close releases, if any
}

// description is what is stored beside the tokenizer and the weights.
type description struct {
	Name    string
	Commit  string // empty for a folder
	ID      string
	Pooling pooling
}

// Name returns the model's name on the hub, or the last element of its folder's path.
func (e *Encoder) Name() string { return e.about.Name }

// Commit returns the model's revision on the hub, or "" if it came from a folder.
func (e *Encoder) Commit() string { return e.about.Commit }

// ID returns a hash of the quantised weights, the tokenizer and the pooling.
func (e *Encoder) ID() string { return e.about.ID }

// Width returns the length of a vector from one layer.
func (e *Encoder) Width() int { return e.model.Config.Width }

// Layers returns the number of layers, which is also the number of the last.
func (e *Encoder) Layers() int { return e.model.Config.Layers }

// Centre returns the usual state of a token at a layer, which is taken off word vectors.
// A few channels are always very large, and would cost their neighbours most of their 8 bits.
func (e *Encoder) Centre(layer int) []float32 { return e.centres[layer*e.Width():][:e.Width()] }

// Tokens returns how many tokens a text has, special ones included.
func (e *Encoder) Tokens(text string) int {
	frame := e.tokenizer.Frame()
	return len(frame.Before) + len(e.tokenizer.Append(nil, text)) + len(frame.After)
}

// Estimate returns about how long Encode takes for so many tokens of sentences,
// through depth layers, on the threads of ctx. It times one layer to find out, so
// its result is for messages and must not steer anything.
func (e *Encoder) Estimate(ctx context.Context, tokens, depth int) time.Duration {
	const sentenceLength, trials = 16, 3
	batch := make([]bert.Sequence, bert.BlockRows/sentenceLength)
	for i := range batch {
		batch[i].IDs = make([]uint32, sentenceLength)
	}
	fastest := time.Hour
	for range trials {
		start := time.Now()
		e.forward(batch, 1, func(int, dense.Matrix) {})
		fastest = min(fastest, time.Since(start))
	}
	// A whole model does not stay in the processor's cache as one layer does.
	const slowdown = 1.15
	return time.Duration(slowdown * float64(fastest) / bert.BlockRows * float64(tokens) * float64(depth) / float64(work.Threads(ctx)))
}

// workspaces lies outside Encoder, since the runtime holds on to a pool, and would hold the weights with it.
var workspaces = sync.Pool{New: func() any { return new(bert.Workspace) }}

func (e *Encoder) forward(batch []bert.Sequence, depth int, visit func(layer int, states dense.Matrix)) {
	w := workspaces.Get().(*bert.Workspace)
	e.model.Forward(w, batch, depth, visit)
	workspaces.Put(w)
}

// Put adds the encoder to a file, as sections whose names begin with name. They
// can be used on any CPU. The encoder must stay open until the file is saved.
func (e *Encoder) Put(w *store.Writer, name string) {
	w.JSON(name, e.about)
	w.Float32s(name+"/centres", e.centres)
	e.tokenizer.Put(w, name+"/tokenizer")
	e.model.Put(w, name+"/model")
}

// Load returns what Put added. It uses the file's memory, so the file must stay open.
func Load(f *store.File, name string) (*Encoder, error) {
	e := &Encoder{centres: f.Float32s(name + "/centres")}
	f.JSON(name, &e.about)
	var err error
	e.tokenizer, err = subword.Load(f, name+"/tokenizer")
	if err != nil {
		return nil, err
	}
	e.model, err = bert.Load(f, name+"/model")
	if err != nil {
		return nil, err
	}
	if err := compatible(e.tokenizer, &e.model.Config); err != nil {
		f.Damaged(err.Error())
	}
	if len(e.centres) != (e.Layers()+1)*e.Width() {
		f.Damaged("the encoder's centres do not fit its shape")
	}
	if err := f.Err(); err != nil {
		return nil, err
	}
	return e, nil
}

// compatible checks that the model can read all that the tokenizer can write.
func compatible(t *subword.Tokenizer, c *bert.Config) error {
	const mostSpecial = 8
	frame := t.Frame()
	switch {
	case t.Size() > c.Vocabulary:
		return fmt.Errorf("the tokenizer has %d tokens, and the model only %d", t.Size(), c.Vocabulary)
	case len(frame.Before) == 0 || len(frame.Before)+len(frame.Between)+len(frame.After) > mostSpecial:
		return errors.New("the tokenizer does not frame a text with special tokens as BERT's and RoBERTa's do")
	}
	return nil
}

// Close releases the memory of an encoder from Open.
func (e *Encoder) Close() error {
	if e.file == nil {
		return nil
	}
	return e.file.Close()
}
