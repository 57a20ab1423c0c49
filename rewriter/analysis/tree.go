package analysis

import "slices"

// immediateDominators runs Lengauer and Tarjan's algorithm. It returns each
// node's immediate dominator, none for root and for what root does not reach,
// and the reached nodes in depth-first preorder.
func immediateDominators(root node, out, in edges) (idom, preorder []node) {
	size := len(out)
	number, idom := slices.Repeat([]int32{none}, size), slices.Repeat([]node{none}, size)
	number[root], preorder = 0, append(make([]node, 0, size), root)
	parent := append(make([]int32, 0, size), none) // this and all below are in preorder numbers
	for path := []searchFrame{{root, out[root]}}; len(path) > 0; {
		top := &path[len(path)-1]
		if len(top.rest) == 0 {
			pop(&path)
			continue
		}
		to := top.rest[0]
		top.rest = top.rest[1:]
		if number[to] == none {
			number[to] = int32(len(preorder))
			preorder, parent = append(preorder, to), append(parent, number[top.at])
			path = append(path, searchFrame{to, out[to]})
		}
	}

	count := len(preorder)
	semi, dom := make([]int32, count), make([]int32, count)
	waiting, nextWaiting := slices.Repeat([]int32{none}, count), make([]int32, count) // lists by semidominator
	forest := newPathForest(count, func(x, y int32) int32 {
		if semi[y] < semi[x] {
			return y
		}
		return x
	})
	for w := int32(count - 1); w > 0; w-- {
		semi[w] = w
		for _, pred := range in[preorder[w]] {
			if v := number[pred]; v > w {
				_, least := forest.eval(v)
				semi[w] = min(semi[w], semi[least])
			} else if v != none {
				semi[w] = min(semi[w], v)
			}
		}
		nextWaiting[w], waiting[semi[w]] = waiting[semi[w]], w
		forest.link(w, parent[w], w)
		for v := waiting[parent[w]]; v != none; v = nextWaiting[v] {
			if _, dom[v] = forest.eval(v); semi[dom[v]] == semi[v] {
				dom[v] = parent[w]
			}
		}
		waiting[parent[w]] = none
	}
	for w := 1; w < count; w++ {
		if dom[w] != semi[w] {
			dom[w] = dom[dom[w]]
		}
		idom[preorder[w]] = preorder[dom[w]]
	}
	return idom, preorder
}

// pathForest is a growing forest with a value on each edge, which combines the
// values between a node and its root in amortised logarithmic time.
type pathForest[T any] struct {
	up      []node
	value   []T
	combine func(x, y T) T
	path    []node
}

func newPathForest[T any](size int, combine func(x, y T) T) *pathForest[T] {
	return &pathForest[T]{up: slices.Repeat([]node{none}, size), value: make([]T, size), combine: combine}
}

// link hangs the root n under parent.
func (p *pathForest[T]) link(n, parent node, value T) { p.up[n], p.value[n] = parent, value }

// eval returns n's root and, unless that is n, the combined value of the way there.
func (p *pathForest[T]) eval(n node) (node, T) {
	if p.up[n] == none {
		return n, p.value[n]
	}
	for at := n; p.up[p.up[at]] != none; at = p.up[at] {
		p.path = append(p.path, at)
	}
	for len(p.path) > 0 {
		at := pop(&p.path)
		p.value[at], p.up[at] = p.combine(p.value[at], p.value[p.up[at]]), p.up[p.up[at]]
	}
	return p.up[n], p.value[n]
}

// tree is a dominator or post-dominator tree. Its root is the virtual one.
type tree struct {
	root   node
	parent []node
	// jump is a further ancestor, chosen so that any ancestor is a logarithmic
	// number of jumps and steps away.
	jump  []node
	depth []int32
	// A node's descendants have the preorder numbers from its first up to, but
	// not including, its end. first is none for a node outside the tree.
	first, end []int32
	preorder   []node
}

// newTree builds the dominator tree of the graph in which the virtual root
// leads to starts. Children are in the order that a depth-first search finds them.
func newTree(out, in edges, starts []node) *tree {
	size := len(out)
	root := node(size - 1)
	out, in = slices.Clone(out), slices.Clone(in)
	out[root] = starts
	for _, s := range starts {
		in[s] = append(slices.Clip(in[s]), root)
	}
	parent, found := immediateDominators(root, out, in)
	t := &tree{
		root: root, parent: parent, jump: make([]node, size), depth: make([]int32, size),
		first: slices.Repeat([]int32{none}, size), end: make([]int32, size), preorder: make([]node, len(found)),
	}
	below := make([]int32, size)
	for _, n := range slices.Backward(found[1:]) {
		below[parent[n]] += below[n] + 1
	}
	t.first[root], t.end[root], t.jump[root], t.preorder[0] = 0, 1, root, root
	for _, n := range found[1:] {
		p := parent[n]
		t.first[n], t.end[n] = t.end[p], t.end[p]+1
		t.end[p] += below[n] + 1
		t.preorder[t.first[n]] = n
		t.depth[n], t.jump[n] = t.depth[p]+1, p
		if far := t.jump[p]; t.depth[p]-t.depth[far] == t.depth[far]-t.depth[t.jump[far]] {
			t.jump[n] = t.jump[far]
		}
	}
	return t
}

func (t *tree) has(n node) bool { return t.first[n] != none }

// above reports whether x is y or its ancestor. Every node is above one outside the tree.
func (t *tree) above(x, y node) bool {
	return !t.has(y) || t.has(x) && t.first[x] <= t.first[y] && t.first[y] < t.end[x]
}

// place returns the span of n's preorder number.
func (t *tree) place(n node) span {
	if !t.has(n) {
		return emptySpan
	}
	return span{t.first[n], t.first[n]}
}

// common returns the nearest common ancestor of the nodes whose preorder
// numbers have the given span, or none if it is empty.
func (t *tree) common(s span) node {
	if s == emptySpan {
		return none
	}
	n := t.preorder[s.low]
	for t.end[n] <= s.high {
		if t.end[t.jump[n]] <= s.high {
			n = t.jump[n]
		} else {
			n = t.parent[n]
		}
	}
	return n
}

// span is the least and the greatest of some numbers.
type span struct{ low, high int32 }

var emptySpan = span{1<<31 - 1, -1}

func (s span) with(o span) span { return span{min(s.low, o.low), max(s.high, o.high)} }
