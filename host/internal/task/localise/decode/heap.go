package decode

// heap is a binary max-heap. container/heap would
// allocate for each item, in the decoder's innermost loop.
type heap[T any] []ranked[T]

type ranked[T any] struct {
	priority float32
	item     T
}

func (h *heap[T]) push(priority float32, item T) {
	*h = append(*h, ranked[T]{priority, item})
	items := *h
	for i := len(items) - 1; i > 0 && items[(i-1)/2].priority < priority; i = (i - 1) / 2 {
		items[i], items[(i-1)/2] = items[(i-1)/2], items[i]
	}
}

func (h *heap[T]) pop() (priority float32, item T) {
	items, last := *h, len(*h)-1
	top, moved := items[0], items[last]
	i := 0
	for child := 1; child < last; i, child = child, 2*child+1 {
		if child+1 < last && items[child+1].priority > items[child].priority {
			child++
		}
		if items[child].priority <= moved.priority {
			break
		}
		items[i] = items[child]
	}
	items[i], *h = moved, items[:last]
	return top.priority, top.item
}
