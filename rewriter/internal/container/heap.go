package container

// Heap is a priority queue. Unlike container/heap it does not box its elements.
type Heap[T any] struct {
	Items []T
	Less  func(a, b *T) bool
}

// Push adds an item.
func (h *Heap[T]) Push(item T) {
	h.Items = append(h.Items, item)
	for at := len(h.Items) - 1; at > 0 && h.Less(&h.Items[at], &h.Items[(at-1)/2]); at = (at - 1) / 2 {
		h.Items[at], h.Items[(at-1)/2] = h.Items[(at-1)/2], h.Items[at]
	}
}

// Pop takes the least item. There must be one.
func (h *Heap[T]) Pop() T {
	top, last := h.Items[0], len(h.Items)-1
	h.Items[0] = h.Items[last]
	h.Items = h.Items[:last]
	for at := 0; ; {
		child := 2*at + 1
		if child+1 < last && h.Less(&h.Items[child+1], &h.Items[child]) {
			child++
		}
		if child >= last || !h.Less(&h.Items[child], &h.Items[at]) {
			return top
		}
		h.Items[at], h.Items[child] = h.Items[child], h.Items[at]
		at = child
	}
}

// Grown returns s with at least n elements.
func Grown[T any](s []T, n int) []T {
	if n <= len(s) {
		return s
	}
	return append(s, make([]T, n-len(s))...)
}
