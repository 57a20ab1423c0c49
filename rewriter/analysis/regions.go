package analysis

import "slices"

// regions describes every block's region at once, in near-linear time.
//
// In the post-dominator tree, a block's region is the block and all that it
// reaches without passing its parent. In the dominator tree it is the same
// against the edges. Regions overlap and nest, so walking each would be
// quadratic. But an edge always leads to the parent, or into the subtree of a
// child of the parent, and the only way out of a subtree is through its top.
// So a region is made of the regions along some paths of the tree, and they can
// be summed up from the leaves.
type regions struct {
	sum []span // of the spans given for the blocks of each region
	// cycle is the lowest ancestor of each block, or the block itself, whose
	// edges lead back to the block inside the ancestor's region; or none.
	// Siblings that reach each other have one region, and one stands for them all.
	cycle []node
}

// summarize computes the regions of t. out are the edges that lead towards its
// root, and own gives the span of a single block.
func summarize(t *tree, out edges, own func(node) span) regions {
	size := len(out)
	s := summarizer{
		regions: regions{make([]span, size), slices.Repeat([]node{none}, size)},
		tree:    t, out: out, own: own,
		paths:    newPathForest(size, span.with),
		group:    slices.Repeat([]node{none}, size),
		unwalked: newShortcuts(size),
	}
	components := newComponentFinder(size)
	sibling, addGroup := s.sibling, s.addGroup
	for _, parent := range slices.Backward(t.preorder) {
		s.parent = parent
		for at := t.first[parent] + 1; at < t.end[parent]; at = t.end[t.preorder[at]] {
			components.search(t.preorder[at], out, sibling, addGroup)
		}
		for at := t.first[parent] + 1; at < t.end[parent]; at = t.end[t.preorder[at]] {
			s.paths.link(t.preorder[at], parent, s.sum[t.preorder[at]])
		}
	}
	return s.regions
}

type summarizer struct {
	regions
	tree *tree
	out  edges
	own  func(node) span

	parent   node              // whose children are being summed up
	paths    *pathForest[span] // the finished subtrees, each block with its region's sum
	group    []node            // the sibling that stands for a block
	unwalked shortcuts         // to the nearest ancestor whose edges markCycle has not followed
	work     []node
}

// sibling returns the child of the parent that has n in its subtree, or none.
func (s *summarizer) sibling(n node) node {
	if n == s.parent || !s.tree.has(n) {
		return none
	}
	top, _ := s.paths.eval(n)
	return top
}

// addGroup sums up the one region of siblings that all reach each other.
func (s *summarizer) addGroup(members []node) {
	leader, sum := members[0], emptySpan
	for _, m := range members {
		s.group[m], sum = leader, sum.with(s.own(m))
	}
	for _, m := range members {
		for _, to := range s.out[m] {
			top := s.sibling(to)
			if top == none {
				continue
			}
			if top != to {
				_, below := s.paths.eval(to)
				sum = sum.with(below)
			}
			if s.group[top] == leader {
				s.markCycle(to, top)
			} else {
				sum = sum.with(s.sum[top])
			}
		}
	}
	for _, m := range members {
		s.sum[m] = sum
	}
}

// markCycle enters all between start and its ancestor top in top's cycle,
// except what is in a smaller one. It steps over what it has walked before.
func (s *summarizer) markCycle(start, top node) {
	for s.work = append(s.work, start); len(s.work) > 0; {
		n := s.unwalked.find(pop(&s.work))
		if !s.tree.has(n) {
			continue
		}
		if s.cycle[n] == none {
			s.cycle[n] = s.group[top]
		}
		if n != top {
			s.unwalked[n] = s.tree.parent[n]
			s.work = append(s.work, s.out[n]...)
		}
	}
}

// regionsBehind are the regions of the dominator tree, summed up as spans of the
// layout. A region without a definition passes on the value of its top's parent.
type regionsBehind struct {
	tree *tree
	sum  []span
	far  []span // the sums from a block up to, but not including, its jump
	// reenters marks the blocks with a way back to the entry. It is nil if there are none.
	reenters []bool
}

func (a *Function) regionsBehind() *regionsBehind {
	if a.behind != nil {
		return a.behind
	}
	dom := a.dominators()
	sum := summarize(dom, a.flow().preds, func(n node) span { return span{n, n} }).sum
	far := slices.Clone(sum)
	for _, n := range dom.preorder[1:] {
		if p := dom.parent[n]; dom.jump[n] != p {
			far[n] = sum[n].with(far[p]).with(far[dom.jump[p]])
		}
	}
	a.behind = &regionsBehind{tree: dom, sum: sum, far: far}
	if preds := a.flow().preds; len(preds[0]) > 0 {
		a.behind.reenters = make([]bool, len(preds))
		for _, pred := range preds[0] {
			preds.flood(pred, a.behind.reenters)
		}
	}
	return a.behind
}

// nearest returns the nearest dominator of n, or n, whose region may hold one of
// the sorted blocks; or none.
func (r *regionsBehind) nearest(n node, blocks []node) node {
	holds := func(s span) bool {
		at, _ := slices.BinarySearch(blocks, s.low)
		return at < len(blocks) && blocks[at] <= s.high
	}
	for n != r.tree.root {
		switch {
		case !holds(r.far[n]):
			n = r.tree.jump[n]
		case !holds(r.sum[n]):
			n = r.tree.parent[n]
		default:
			return n
		}
	}
	return none
}

// leadToEntry reports whether control can pass one of the blocks and then the entry.
func (r *regionsBehind) leadToEntry(blocks []node) bool {
	return r.reenters != nil && slices.ContainsFunc(blocks, func(n node) bool { return r.reenters[n] && r.tree.has(n) })
}
