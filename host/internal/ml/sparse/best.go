package sparse

import (
	"math"
	"slices"
)

// Hit is a row and its score.
type Hit struct {
	Row   uint32
	Score float32
}

func (h Hit) beats(other Hit) bool {
	return h.Score > other.Score || h.Score == other.Score && h.Row < other.Row
}

// Best selects the top k hits with a bounded min-heap. It keeps the highest
// scores, and of equal scores the lowest rows. Call Reset first.
type Best struct {
	k         int
	heap      []Hit // the worst is first, once there are k
	threshold Hit   // what a hit must beat
}

// Reset forgets all hits and sets k.
func (b *Best) Reset(k int) {
	b.k, b.heap, b.threshold = k, b.heap[:0], Hit{math.MaxUint32, float32(math.Inf(-1))}
	if k <= 0 {
		b.threshold = Hit{0, float32(math.Inf(1))}
	}
}

// Offer keeps hit if it is among the best so far, and reports whether it is.
func (b *Best) Offer(hit Hit) bool {
	if !hit.beats(b.threshold) {
		return false
	}
	b.keep(hit)
	return true
}

func (b *Best) keep(hit Hit) {
	if len(b.heap) == b.k {
		sink(b.heap, 0, hit)
	} else {
		b.heap = append(b.heap, hit)
		if len(b.heap) < b.k {
			return
		}
		b.heapify()
	}
	b.threshold = b.heap[0]
}

func (b *Best) heapify() {
	for i, hit := range slices.Backward(b.heap[:len(b.heap)/2]) {
		sink(b.heap, i, hit)
	}
}

// Hits returns the hits, best first, in memory that the next Reset reuses. No
// Offer may follow before that.
func (b *Best) Hits() []Hit {
	if len(b.heap) < b.k {
		b.heapify()
	}
	for last := len(b.heap) - 1; last > 0; last-- {
		hit := b.heap[last]
		b.heap[last] = b.heap[0]
		sink(b.heap[:last], 0, hit)
	}
	return b.heap
}

// sink replaces heap[i] with hit, and moves it down until the heap is in order.
func sink(heap []Hit, i int, hit Hit) {
	for child := 2*i + 1; child < len(heap); i, child = child, 2*child+1 {
		if child+1 < len(heap) && heap[child].beats(heap[child+1]) {
			child++
		}
		if !hit.beats(heap[child]) {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = hit
}
