package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets/mir"
)

// Dominates reports whether every path from the entry to y passes x. That holds
// when x is y, and for every x when y is unreachable.
func (a *Function) Dominates(x, y *mir.Block) bool {
	return a.dom == nil && a.earlier != nil && a.earlier.show(x, y) || a.dominators().above(a.node(x), a.node(y))
}

// earlierDominators are those of a graph that has only lost edges since. What dominated then still does,
// which spares most questions a new tree after each edit.
type earlierDominators struct {
	*tree
	succs edges
}

// show reports whether x dominated y, or a block a few steps up the only way to it.
func (e *earlierDominators) show(x, y *mir.Block) bool {
	const few = 16
	for steps := 0; !e.above(node(x.Index), node(y.Index)); steps++ {
		if steps == few || len(y.Preds) != 1 || y.Index == 0 {
			return false
		}
		y = y.Preds[0]
	}
	return true
}

func (e *earlierDominators) hadEdgesOf(b *mir.Block) bool {
	return !slices.ContainsFunc(b.Succs, func(succ *mir.Block) bool { return !slices.Contains(e.succs[b.Index], node(succ.Index)) })
}

// PostDominates reports whether every path from y to an exit passes x. An
// endless loop counts as having an exit, at the block where LLVM assumes one.
// A nil block is the virtual exit that follows all others.
func (a *Function) PostDominates(x, y *mir.Block) bool {
	return a.postDominators().above(a.node(x), a.node(y))
}

// CommonDominator returns the nearest block that dominates all the blocks, or
// nil if none of them is reachable.
func (a *Function) CommonDominator(blocks []*mir.Block) *mir.Block {
	t := a.dominators()
	return a.block(t.common(a.places(t, blocks)))
}

// CommonPostDominator returns the nearest block that post-dominates all the
// blocks, or nil if only the virtual exit does.
func (a *Function) CommonPostDominator(blocks []*mir.Block) *mir.Block {
	t := a.postDominators()
	return a.block(t.common(a.places(t, blocks)))
}

// DomOrder returns b's number in a preorder walk of the dominator tree, whose
// children are ordered as in LLVM. Unreachable blocks follow, in layout order.
func (a *Function) DomOrder(b *mir.Block) int {
	if t := a.dominators(); t.has(a.node(b)) {
		return int(t.first[b.Index]) - 1
	}
	return len(a.f.Blocks) + b.Index
}

func (a *Function) places(t *tree, blocks []*mir.Block) span {
	all := emptySpan
	for _, b := range blocks {
		all = all.with(t.place(a.node(b)))
	}
	return all
}

func (a *Function) dominators() *tree {
	if a.dom == nil {
		var entry []node
		if len(a.f.Blocks) > 0 {
			entry = []node{0}
		}
		a.dom = newTree(a.flow().succs, a.flow().preds, entry)
	}
	return a.dom
}

func (a *Function) postDominators() *tree {
	if a.post == nil {
		a.post = newTree(a.flow().preds, a.flow().succs, a.flow().exits())
	}
	return a.post
}

// exits returns the blocks without successors, and one block of each endless
// loop that nothing leads out of.
func (g *flowGraph) exits() []node {
	count := node(len(g.succs) - 1)
	var exits, assumed []node
	leaves := make([]bool, count)
	for n := range count {
		if len(g.succs[n]) == 0 {
			exits = append(exits, n)
			g.preds.flood(n, leaves)
		}
	}
	var seen marks
	for n := range count {
		if !leaves[n] {
			assumed = append(assumed, g.furthest(n, &seen))
			g.preds.flood(assumed[len(assumed)-1], leaves)
		}
	}
	// An assumed exit is needless if it leads to another, which can only be a later one.
	clear(leaves)
	for _, n := range slices.Backward(assumed) {
		if !leaves[n] {
			exits = append(exits, n)
			g.preds.flood(n, leaves)
		}
	}
	return exits
}

// furthest returns the last block that a depth-first search from start finds,
// when it prefers the successor that is latest in the layout.
func (g *flowGraph) furthest(start node, seen *marks) node {
	seen.reset(len(g.succs))
	last := start
	for work := []node{start}; len(work) > 0; {
		if n := pop(&work); seen.add(n) {
			last = n
			work = append(work, g.succs[n]...)
			slices.Sort(work[len(work)-len(g.succs[n]):])
		}
	}
	return last
}
