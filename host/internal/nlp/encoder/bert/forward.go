package bert

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
)

const (
	// BlockRows is how many tokens pass through a layer's products at a time. Fewer
	// would wait for the weights, and more would push their own values out of the cache.
	BlockRows = 192
	// blockQueries is how many tokens attend at a time, which bounds the scores held.
	blockQueries = 64
)

// Sequence is one input, special tokens included. It has from 1 to MaxLength ids,
// all below the Config's Vocabulary.
type Sequence struct {
	IDs []uint32
	// The tokens from SecondFrom on have the type SecondType, and the others type 0.
	SecondFrom, SecondType int
}

// Workspace is the memory of a forward pass. The zero value is ready, and serves one goroutine.
type Workspace struct {
	states, qkv    dense.Matrix
	inner, branch  dense.Matrix
	queries, score dense.Matrix
	scratch        dense.Scratch
}

// Forward runs the first depth layers. It calls visit with the hidden states after
// the embeddings, as layer 0, and after each layer. They have a row for each token
// of each sequence in turn, with no padding, and are valid until visit returns.
//
// A sequence's states do not depend on the rest of the batch.
func (m *Model) Forward(w *Workspace, batch []Sequence, depth int, visit func(layer int, states dense.Matrix)) {
	m.forward(w, batch, depth, BlockRows, visit)
}

func (m *Model) forward(w *Workspace, batch []Sequence, depth, blockRows int, visit func(int, dense.Matrix)) {
	rows := 0
	for _, s := range batch {
		rows += len(s.IDs)
	}
	w.states.Resize(rows, m.Config.Width)
	// Attention reads queries in whole groups, and so past the last.
	w.qkv.Resize(rows+dense.SoftmaxWidth, 3*m.Config.Width)
	clear(w.qkv.Data[rows*w.qkv.Stride:])
	m.embed(w, batch)
	visit(0, w.states)
	// Blocks are of even size, so that the last is not a few rows that read all weights.
	blocks := max(1, (rows+blockRows/2)/blockRows)
	for i := range m.layers[:depth] {
		l := &m.layers[i]
		for b := range blocks {
			lo, hi := blockStart(b, blocks, rows), blockStart(b+1, blocks, rows)
			l.qkv.Apply(w.qkv.Slice(lo, hi), w.states.Slice(lo, hi), &w.scratch)
		}
		first := 0
		for _, s := range batch {
			m.attend(w, first, len(s.IDs))
			first += len(s.IDs)
		}
		for b := range blocks {
			m.finishLayer(w, l, blockStart(b, blocks, rows), blockStart(b+1, blocks, rows))
		}
		visit(i+1, w.states)
	}
}

func blockStart(block, blocks, rows int) int {
	if block == blocks {
		return rows
	}
	return rows * block / blocks / dense.TileRows * dense.TileRows
}

func (m *Model) embed(w *Workspace, batch []Sequence) {
	c, row := &m.Config, 0
	for _, s := range batch {
		next := c.firstPosition()
		for i, id := range s.IDs {
			x := w.states.Row(row)
			row++
			position, kind := next, 0
			if c.firstPosition() > 0 && int(id) == c.Padding {
				position = c.Padding
			} else {
				next++
			}
			if i >= s.SecondFrom {
				kind = s.SecondType
			}
			m.words.Get(int(id), x)
			f32.Add(x, x, m.types.Row(kind))
			dense.AddNorm(x, m.positions.Row(position), m.embeddingNorm.gain, m.embeddingNorm.bias, c.Epsilon)
		}
	}
}

// attend replaces the queries of one sequence with softmax(Q·Kᵀ/√d)·V for each
// head. It works on the transpose of the scores, K·Qᵀ, where the columns that fill
// up the last group of queries are simply not used.
func (m *Model) attend(w *Workspace, first, length int) {
	width := m.Config.Width
	size := width / m.Config.Heads
	scale := float32(1 / math.Sqrt(float64(size)))
	for col := 0; col < width; col += size {
		keys, values := w.qkv.Block(first, width+col, length, size), w.qkv.Block(first, 2*width+col, length, size)
		for from := 0; from < length; from += blockQueries {
			count := min(blockQueries, length-from)
			padded := (count + dense.SoftmaxWidth - 1) / dense.SoftmaxWidth * dense.SoftmaxWidth
			w.queries.Resize(size, padded)
			w.score.Resize(length, padded)
			dense.Transpose(w.queries, w.qkv.Block(first+from, col, padded, size))
			dense.Mul(w.score, keys, w.queries, dense.Plain)
			dense.SoftmaxColumns(w.score, scale)
			dense.Mul(w.qkv.Block(first+from, col, count, size), w.score.Block(0, 0, length, count), values, dense.TransA)
		}
	}
}

// finishLayer does all that follows attention, for the tokens from lo up to hi.
func (m *Model) finishLayer(w *Workspace, l *layer, lo, hi int) {
	c, states := &m.Config, w.states.Slice(lo, hi)
	w.branch.Resize(hi-lo, c.Width)
	w.inner.Resize(hi-lo, c.Inner)
	addBranch := func(n norm) {
		for i := range states.Rows {
			dense.AddNorm(states.Row(i), w.branch.Row(i), n.gain, n.bias, c.Epsilon)
		}
	}
	l.attentionOut.Apply(w.branch, w.qkv.Block(lo, 0, hi-lo, c.Width), &w.scratch)
	addBranch(l.attentionNorm)
	l.up.Apply(w.inner, states, &w.scratch)
	for i := range w.inner.Rows {
		dense.GELU(w.inner.Row(i))
	}
	l.down.Apply(w.branch, w.inner, &w.scratch)
	addBranch(l.outputNorm)
}
