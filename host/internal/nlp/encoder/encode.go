package encoder

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder/vectorcache"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/work"
)

// Text is read by the encoder as a whole, in overlapping windows if it is long.
type Text struct {
	Text string
	// Words are the stretches that get vectors. They may overlap, and be in any order.
	Words []text.Range
}

// Request says which vectors are wanted.
type Request struct {
	// Layers are those of the word vectors: 0 is the embeddings, and Layers() the
	// last. Without Pooled, no layer after the highest is run.
	Layers []int
	// Pooled asks for the vector of the whole text.
	Pooled bool
	// Cache, if it is not nil, is read and written.
	Cache *Cache
	// Progress, if it is not nil, counts the bytes of text that are done.
	Progress *work.Progress

	readOnly bool // See WithoutStoring.
}

// Vectors is the result for one text.
type Vectors struct {
	// Pooled has Width values, if it was asked for.
	Pooled []float32
	// Words has a row for each word: for each of the Request's Layers in turn, the
	// mean of the tokens that overlap the word, less the layer's Centre. A word with no
	// token gets zeros.
	Words dense.Compact
}

// groupBytes is how much text, for each thread, is tokenised before any is encoded.
// It bounds the tokens in memory, and the work that an interruption loses.
const groupBytes = 64 << 10

// Encode returns the vectors of each text. Texts that are equal are encoded once
// and share their memory, so the result must not be changed.
func (e *Encoder) Encode(ctx context.Context, texts []Text, request Request) ([]Vectors, error) {
	if err := e.check(texts, request); err != nil {
		return nil, err
	}
	if request.Progress == nil {
		total := 0
		for _, t := range texts {
			total += len(t.Text)
		}
		request.Progress = work.Start(ctx, "encoding", total)
		defer request.Progress.Done()
	}
	request.readOnly = ctx.Value(readOnlyKey{}) != nil
	keyOf := e.keys(request)
	results, firstWith, original := make([]Vectors, len(texts)), map[vectorcache.Key]int{}, make([]int, len(texts))
	var group []*job
	size := 0
	for i, t := range texts {
		key := keyOf(t)
		first, seen := firstWith[key]
		if seen {
			original[i] = first
			request.Progress.Add(len(t.Text))
		} else {
			firstWith[key], original[i] = i, i
			group = append(group, &job{Text: t, key: key, result: &results[i]})
			size += len(t.Text)
		}
		if size >= groupBytes*work.Threads(ctx) || i == len(texts)-1 {
			if err := e.encodeGroup(ctx, group, &request); err != nil {
				return nil, err
			}
			group, size = nil, 0
		}
	}
	for i, first := range original {
		results[i] = results[first]
	}
	request.Cache.warnOnce(ctx)
	return results, nil
}

func (e *Encoder) check(texts []Text, request Request) error {
	if slices.ContainsFunc(request.Layers, func(layer int) bool { return layer < 0 || layer > e.Layers() }) {
		return fmt.Errorf("the encoder %s has the layers 0 to %d, and not all of %v", e.Name(), e.Layers(), request.Layers)
	}
	if request.Pooled && e.about.Pooling.Unsupported != "" {
		return fmt.Errorf("the encoder %s gives no vector for a whole text: %s is not supported", e.Name(), e.about.Pooling.Unsupported)
	}
	for _, t := range texts {
		if len(t.Text) > math.MaxInt32 {
			return fmt.Errorf("a text has %d bytes, and the limit is %d", len(t.Text), math.MaxInt32)
		}
	}
	return nil
}
