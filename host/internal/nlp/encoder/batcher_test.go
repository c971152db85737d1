package encoder

import (
	"reflect"
	"runtime"
	"sync"
	"testing"

	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
)

func TestConcurrentCallsShareAPassAndGetTheirOwnBytes(t *testing.T) {
	encodertest.Isolate(t)
	e, texts := opened(t, encodertest.Folder(t)), withWords("the pump", "a valve", "re-run 42", "北京", "of a pump", "naïve")
	requests := []Request{{Layers: []int{1}}, {Pooled: true}, everything}
	b := NewBatcher(1)
	b.threads <- struct{}{} // The one thread is busy, so all calls gather.
	var calls sync.WaitGroup
	for i := range texts {
		want := must(e.Encode(t.Context(), texts[i:i+1], requests[i%len(requests)]))(t)
		calls.Go(func() {
			if got, err := e.Encode(b.Join(t.Context()), texts[i:i+1], requests[i%len(requests)]); err != nil || !reflect.DeepEqual(got, want) {
				t.Errorf("%q differs in a shared pass: %v", texts[i].Text, err)
			}
		})
	}
	var gathered []*queued
	for len(gathered) < len(texts) {
		runtime.Gosched()
		b.mutex.Lock()
		gathered = b.queue
		b.mutex.Unlock()
	}
	copied := &Batcher{queue: append([]*queued(nil), gathered...)}
	if batch := copied.take(gathered[2]); len(batch) != len(texts) {
		t.Errorf("a pass takes %d of %d short texts", len(batch), len(texts))
	}
	<-b.threads
	calls.Wait()
}
