// Package bert is the forward pass of BERT (Devlin et al., 2019), and of RoBERTa
// and XLM-R, which share its architecture: token ids in, hidden states out.
package bert

import (
	"math"

	"github.com/postil/postil/host/internal/ml/dense"
)

// Model is safe for concurrent use.
type Model struct {
	Config Config

	words            table
	positions, types dense.Matrix
	embeddingNorm    norm
	layers           []layer
	// The head for sequences, if the model has one. It stays in float32.
	pooler, classifier floatLinear
}

type layer struct {
	// qkv gives the queries, keys and values side by side.
	qkv, attentionOut, up, down linear
	attentionNorm, outputNorm   norm
}

func (l *layer) linears() []*linear { return []*linear{&l.qkv, &l.attentionOut, &l.up, &l.down} }

// table holds an embedding for each token.
type table interface{ Get(id int, dst []float32) }

type linear interface {
	Apply(y, x dense.Matrix, s *dense.Scratch)
}

type norm struct{ gain, bias []float32 }

type floatTable struct{ dense.Matrix }

func (t floatTable) Get(id int, dst []float32) { copy(dst, t.Row(id)) }

type floatLinear struct {
	weights dense.Matrix // a row for each output
	bias    []float32
}

func (l floatLinear) Apply(y, x dense.Matrix, _ *dense.Scratch) {
	for i := range y.Rows {
		copy(y.Row(i), l.bias)
	}
	dense.Mul(y, x, l.weights, dense.TransB|dense.Add)
}

// Classify returns the logits of a sequence, given the last layer's state of its
// first token. The model must have Classes.
func (m *Model) Classify(first []float32) []float32 {
	pooled, logits := dense.New(1, m.Config.Width), dense.New(1, m.Config.Classes())
	m.pooler.Apply(pooled, dense.Of(1, len(first), first), nil)
	for i, v := range pooled.Data {
		pooled.Data[i] = float32(math.Tanh(float64(v)))
	}
	m.classifier.Apply(logits, pooled, nil)
	return logits.Data
}
