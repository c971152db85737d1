package encoder

import (
	"context"
	"slices"
	"sort"
	"sync/atomic"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder/bert"
	"github.com/postil/postil/host/internal/nlp/encoder/vectorcache"
	"github.com/postil/postil/host/internal/nlp/subword"
	"github.com/postil/postil/host/internal/platform/work"
)

// job is one text on its way through the encoder.
type job struct {
	Text
	key     vectorcache.Key
	result  *Vectors
	request *Request

	parts      []part
	tokens     int         // special ones included
	pooled     [][]float32 // from each part
	unfinished atomic.Int32
}

// part is one window of a job. Its rows are those of its sequence.
type part struct {
	job            *job
	index          int
	sequence       bert.Sequence
	ownFrom, ownTo int // the rows that count in the pooled vector
	words          []wordRows
}

// wordRows says which rows of a part make up a word.
type wordRows struct{ word, from, to int }

func (e *Encoder) encodeGroup(ctx context.Context, group []*job, request *Request) error {
	tokens := make([][]subword.Token, work.Threads(ctx))
	err := work.For(ctx, len(group), func(worker, i int) error {
		j := group[i]
		j.request = request
		j.result.Words = dense.Compact{Cols: len(request.Layers) * e.Width()}
		if len(request.Layers) > 0 {
			j.result.Words.Rows = len(j.Words)
		}
		if request.Cache.get(j, e.pooledLength(request)) {
			request.Progress.Add(len(j.Text.Text))
			return nil
		}
		const bytesPerToken = 3 // or more, in most text
		room := slices.Grow(tokens[worker][:0], len(j.Text.Text)/bytesPerToken)
		tokens[worker] = e.tokenizer.Append(room, j.Text.Text)
		e.plan(j, tokens[worker])
		return nil
	})
	if err != nil {
		return err
	}
	var parts []part
	var sequences []bert.Sequence
	for _, j := range group {
		for _, p := range j.parts {
			parts = append(parts, p)
			sequences = append(sequences, p.sequence)
		}
	}
	if shared, ok := ctx.Value(batcherKey{}).(*Batcher); ok {
		return inBatches(ctx, sequences, func(lo, hi int) { shared.encode(e, parts[lo:hi]) })
	}
	return inBatches(ctx, sequences, func(lo, hi int) { e.encodeBatch(parts[lo:hi]) })
}

func (e *Encoder) pooledLength(request *Request) int {
	if request.Pooled {
		return e.Width()
	}
	return 0
}

// plan cuts a job into windows, and gives each word to the window that answers for its first token.
func (e *Encoder) plan(j *job, tokens []subword.Token) {
	windows := windowsOver(len(tokens), e.model.Config.MaxLength()-e.specials())
	before := len(e.tokenizer.Frame().Before)
	j.tokens = len(tokens) + e.specials()
	j.parts = make([]part, len(windows))
	j.pooled = make([][]float32, len(windows))
	j.unfinished.Store(int32(len(windows)))
	for i, w := range windows {
		j.parts[i] = part{job: j, index: i, sequence: e.sequence(tokens[w.from:w.to]), ownFrom: before + w.ownFrom - w.from, ownTo: before + w.ownTo - w.from}
	}
	// The special tokens count once, as they do in a short text.
	last := &j.parts[len(windows)-1]
	j.parts[0].ownFrom = 0
	last.ownTo = len(last.sequence.IDs)

	words := &j.result.Words
	*words = dense.NewCompact(words.Rows, words.Cols)
	for word, r := range j.Words[:words.Rows] {
		from := sort.Search(len(tokens), func(i int) bool { return int(tokens[i].End) > r.Start })
		to := sort.Search(len(tokens), func(i int) bool { return int(tokens[i].Start) >= r.End })
		if from >= to {
			continue
		}
		i := sort.Search(len(windows), func(i int) bool { return windows[i].ownTo > from })
		shift := before - windows[i].from
		j.parts[i].words = append(j.parts[i].words, wordRows{word, from + shift, min(to, windows[i].to) + shift})
	}
}

// encodeBatch runs one forward pass. Its parts may be of different requests.
func (e *Encoder) encodeBatch(parts []part) {
	depth, sequences := 0, make([]bert.Sequence, len(parts))
	for i, p := range parts {
		sequences[i] = p.sequence
		if request := p.job.request; request.Pooled {
			depth = e.Layers()
		} else if len(request.Layers) > 0 {
			depth = max(depth, slices.Max(request.Layers))
		}
	}
	mean := make([]float32, e.Width())
	e.forward(sequences, depth, func(layer int, states dense.Matrix) {
		first := 0
		for _, p := range parts {
			own, request := states.Slice(first, first+len(p.sequence.IDs)), p.job.request
			first += own.Rows
			for place, wanted := range request.Layers {
				if wanted == layer {
					p.storeWords(own, e.Centre(layer), place*len(mean), mean)
				}
			}
			if request.Pooled && layer == depth {
				p.job.pooled[p.index] = e.about.Pooling.reduce(own, p.ownFrom, p.ownTo)
			}
		}
	})
	for _, p := range parts {
		j, request := p.job, p.job.request
		size := len(j.Text.Text)
		request.Progress.Add(size*(p.index+1)/len(j.parts) - size*p.index/len(j.parts))
		if j.unfinished.Add(-1) > 0 {
			continue
		}
		if request.Pooled {
			j.result.Pooled = e.about.Pooling.finish(j.pooled, j.tokens)
		}
		request.Cache.put(j)
	}
}

// storeWords writes the mean state of each word, less the centre, into its row, from the given column on.
func (p *part) storeWords(states dense.Matrix, centre []float32, col int, mean []float32) {
	for _, w := range p.words {
		copy(mean, states.Row(w.from))
		for row := w.from + 1; row < w.to; row++ {
			f32.Add(mean, mean, states.Row(row))
		}
		f32.Scale(mean, mean, 1/float32(w.to-w.from))
		f32.Sub(mean, mean, centre)
		p.job.result.Words.Set(w.word, col, mean)
	}
}
