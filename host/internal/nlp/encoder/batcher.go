package encoder

import (
	"context"
	"slices"
	"sync"

	"github.com/postil/postil/host/internal/nlp/encoder/bert"
)

// Batcher joins the texts of concurrent calls of Encode into shared forward passes (dynamic
// batching). It has no timer: texts gather only while every thread is busy, so a lone call never waits.
type Batcher struct {
	threads chan struct{} // A call holds a place in it while it runs a pass.

	mutex sync.Mutex
	queue []*queued
}

// queued is the parts that one call waits for.
type queued struct {
	encoder *Encoder
	parts   []part
	rows    int
	done    chan struct{}
}

// NewBatcher returns a batcher that runs at most that many passes at once.
func NewBatcher(threads int) *Batcher { return &Batcher{threads: make(chan struct{}, threads)} }

type batcherKey struct{}

// Join returns a context under which Encode uses the batcher.
func (b *Batcher) Join(ctx context.Context) context.Context {
	return context.WithValue(ctx, batcherKey{}, b)
}

// encode returns once the parts are encoded, by this goroutine or by another.
func (b *Batcher) encode(e *Encoder, parts []part) {
	own := &queued{encoder: e, parts: parts, done: make(chan struct{})}
	for _, p := range parts {
		own.rows += len(p.sequence.IDs)
	}
	b.mutex.Lock()
	b.queue = append(b.queue, own)
	b.mutex.Unlock()
	select {
	case <-own.done:
		return
	case b.threads <- struct{}{}:
	}
	batch := b.take(own)
	var joined []part
	for _, q := range batch {
		joined = append(joined, q.parts...)
	}
	if len(joined) > 0 {
		e.encodeBatch(joined)
	}
	for _, q := range batch {
		close(q.done)
	}
	<-b.threads
	<-own.done
}

// take removes own from the queue, with the oldest others that fill a block. It returns nothing if another call has taken own.
func (b *Batcher) take(own *queued) (batch []*queued) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if !slices.Contains(b.queue, own) {
		return nil
	}
	rows := own.rows
	b.queue = slices.DeleteFunc(b.queue, func(q *queued) bool {
		if q != own {
			if q.encoder != own.encoder || rows+q.rows/2 > bert.BlockRows {
				return false
			}
			rows += q.rows
		}
		batch = append(batch, q)
		return true
	})
	return batch
}
