package engine

// heap is a priority queue. Unlike container/heap it does not box its elements.
type heap[T any] struct {
	items []T
	less  func(a, b *T) bool
}

func (h *heap[T]) push(item T) {
	h.items = append(h.items, item)
	for at := len(h.items) - 1; at > 0 && h.less(&h.items[at], &h.items[(at-1)/2]); at = (at - 1) / 2 {
		h.items[at], h.items[(at-1)/2] = h.items[(at-1)/2], h.items[at]
	}
}

func (h *heap[T]) pop() T {
	top, last := h.items[0], len(h.items)-1
	h.items[0] = h.items[last]
	h.items = h.items[:last]
	for at := 0; ; {
		child := 2*at + 1
		if child+1 < last && h.less(&h.items[child+1], &h.items[child]) {
			child++
		}
		if child >= last || !h.less(&h.items[child], &h.items[at]) {
			return top
		}
		h.items[at], h.items[child] = h.items[child], h.items[at]
		at = child
	}
}

// grown returns s with at least n elements.
func grown[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return append(s, make([]T, n-len(s))...)
}
