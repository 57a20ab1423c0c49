package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets/mir"
)

// node is a vertex of a graph. In a flow graph it is a block's Index, and the
// number after the last block's is the virtual root.
type node = int32

const none node = -1

// edges lists each node's neighbours in one direction.
type edges [][]node

// reversed returns the same edges, pointing the other way.
func (e edges) reversed() edges {
	degree, total := make([]int, len(e)), 0
	for _, heads := range e {
		total += len(heads)
		for _, to := range heads {
			degree[to]++
		}
	}
	back, room := make(edges, len(e)), make([]node, total)
	for n, d := range degree {
		back[n], room = room[:0:d], room[d:]
	}
	for from, heads := range e {
		for _, to := range heads {
			back[to] = append(back[to], node(from))
		}
	}
	return back
}

// flood marks whatever is unmarked and can be reached from start, start included.
func (e edges) flood(start node, marked []bool) {
	for work := []node{start}; len(work) > 0; {
		if n := pop(&work); !marked[n] {
			marked[n] = true
			work = append(work, e[n]...)
		}
	}
}

// flowGraph is the control-flow graph, and a virtual root without edges.
type flowGraph struct{ succs, preds edges }

func (a *Function) flow() *flowGraph {
	if a.graph == nil {
		succs := make(edges, len(a.f.Blocks)+1)
		all := make([]node, 0, 2*len(a.f.Blocks))
		for _, b := range a.f.Blocks {
			start := len(all)
			for _, s := range b.Succs {
				all = append(all, node(s.Index))
			}
			succs[b.Index] = slices.Clip(all[start:])
		}
		a.graph = &flowGraph{succs, succs.reversed()}
	}
	return a.graph
}

// Reachable returns the blocks that one or more edges lead to from a block of
// from, without entering a block of barrier. They are in layout order.
func (a *Function) Reachable(from, barrier []*mir.Block) []*mir.Block {
	a.seen.reset(len(a.f.Blocks))
	for _, b := range barrier {
		a.seen.add(a.node(b))
	}
	var found []*mir.Block
	for work := slices.Clone(from); len(work) > 0; {
		for _, s := range pop(&work).Succs {
			if a.seen.add(a.node(s)) {
				found, work = append(found, s), append(work, s)
			}
		}
	}
	slices.SortFunc(found, func(x, y *mir.Block) int { return x.Index - y.Index })
	return found
}

// marks is a set of nodes that is emptied in constant time.
type marks struct {
	stamps []uint64
	now    uint64
}

func (m *marks) reset(size int) {
	if len(m.stamps) < size {
		m.stamps = make([]uint64, size)
	}
	m.now++
}

// add reports whether n is new to the set.
func (m *marks) add(n node) bool {
	isNew := m.stamps[n] != m.now
	m.stamps[n] = m.now
	return isNew
}

// remove takes n out, and reports whether it was there.
func (m *marks) remove(n node) bool {
	was := m.stamps[n] == m.now
	m.stamps[n] = 0
	return was
}

// shortcuts is a union-find forest: each node leads to itself or towards its
// representative.
type shortcuts []node

func newShortcuts(size int) shortcuts {
	s := make(shortcuts, size)
	for n := range s {
		s[n] = node(n)
	}
	return s
}

func (s shortcuts) find(n node) node {
	for s[n] != n {
		s[n] = s[s[n]]
		n = s[n]
	}
	return n
}

func pop[T any](stack *[]T) T {
	last := len(*stack) - 1
	top := (*stack)[last]
	*stack = (*stack)[:last]
	return top
}

// componentFinder finds strongly connected components by Tarjan's algorithm.
// Each node is searched once in its lifetime.
type componentFinder struct {
	number, low []int32 // number is 0 before a node's visit and finished after its component
	count       int32
	open        []node
	frames      []searchFrame
}

// searchFrame is a node on the path of a depth-first search.
type searchFrame struct {
	at   node
	rest []node // the neighbours still to try
}

const finished = 1<<31 - 1

func newComponentFinder(size int) *componentFinder {
	return &componentFinder{number: make([]int32, size), low: make([]int32, size)}
}

// search emits each new component that start reaches, after all those that the
// component reaches. An edge to n leads to through(n), and is ignored if that is none.
func (c *componentFinder) search(start node, out edges, through func(node) node, emit func(members []node)) {
	enter := func(n node) {
		c.count++
		c.number[n], c.low[n] = c.count, c.count
		c.open, c.frames = append(c.open, n), append(c.frames, searchFrame{n, out[n]})
	}
	if c.number[start] == 0 {
		enter(start)
	}
	for len(c.frames) > 0 {
		top := &c.frames[len(c.frames)-1]
		n := top.at
		if len(top.rest) > 0 {
			to := through(top.rest[0])
			top.rest = top.rest[1:]
			if to != none && c.number[to] == 0 {
				enter(to)
			} else if to != none {
				c.low[n] = min(c.low[n], c.number[to])
			}
			continue
		}
		pop(&c.frames)
		if c.low[n] < c.number[n] {
			caller := c.frames[len(c.frames)-1].at
			c.low[caller] = min(c.low[caller], c.low[n])
			continue
		}
		first := len(c.open) - 1
		for c.open[first] != n {
			first--
		}
		for _, member := range c.open[first:] {
			c.number[member] = finished
		}
		emit(c.open[first:])
		c.open = c.open[:first]
	}
}
