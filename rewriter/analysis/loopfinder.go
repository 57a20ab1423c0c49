package analysis

import "github.com/rewrite/rewrite/targets/mir"

// Loop is a way back into a defining block that avoids one of the block's
// post-dominators. With the nearest such post-dominator as its end, the loop's
// blocks are all that the defining block reaches up to and including the end.
type Loop struct {
	a          *Function
	def, bound node
	cycle, end node
}

// regionsAhead are the regions of the post-dominator tree. Their sums are spans
// of the dominator tree's preorder, so each tells its region's common dominator.
type regionsAhead struct{ regions }

func (a *Function) regionsAhead() *regionsAhead {
	if a.ahead == nil {
		a.ahead = &regionsAhead{summarize(a.postDominators(), a.flow().succs, a.dominators().place)}
	}
	return a.ahead
}

// LoopBefore returns the loop by which def can run again before control reaches
// bound, or nil if there is none. bound post-dominates def, and is nil for the
// virtual exit.
//
// With the common post-dominator of a value's definition and uses as the bound,
// it tells whether lanes can come to a use from different runs of the
// definition. Natural loops cannot: where B and C both branch back to A, and B
// to C, lanes leave B for C in different iterations of one natural loop.
func (a *Function) LoopBefore(def, bound *mir.Block) *Loop {
	if def == bound {
		return nil
	}
	post, cycle := a.postDominators(), a.regionsAhead().cycle[def.Index]
	if cycle == none || !post.above(a.node(bound), post.parent[cycle]) {
		return nil
	}
	return &Loop{a: a, def: a.node(def), bound: a.node(bound), cycle: cycle, end: post.parent[cycle]}
}

// Entries returns blocks outside the loop of which one is passed on any way into
// it. A variable that is undefined there needs no PHI further out. The blocks
// of with count as part of the loop.
//
// If the loop's common dominator is outside it, that is the one entry.
// Otherwise the entries are that block's predecessors outside the loop.
func (l *Loop) Entries(with []*mir.Block) []*mir.Block {
	a, dom := l.a, l.a.dominators()
	places := a.regionsAhead().sum[l.cycle]
	if a.block(l.end) != nil {
		places = places.with(dom.place(l.end))
	}
	top := a.block(dom.common(places.with(a.places(dom, with))))
	if top == nil {
		return nil
	}
	inside := make(map[node]bool, len(with))
	for _, b := range with {
		inside[a.node(b)] = true
	}
	ownTop := dom.common(places)
	holds := func(b *mir.Block) bool { return inside[a.node(b)] || l.holds(a.node(b), ownTop) }
	if !holds(top) {
		return []*mir.Block{top}
	}
	var entries []*mir.Block
	for _, pred := range top.Preds {
		if !holds(pred) {
			entries = append(entries, pred)
		}
	}
	return entries
}

// holds reports whether n is a block of the loop, whose common dominator is top
// or none. It searches backwards for a block that plainly is; for a header or a
// latch, that is n itself.
func (l *Loop) holds(n, top node) bool {
	if n == l.end {
		return true
	}
	a, dom, post := l.a, l.a.dominators(), l.a.postDominators()
	a.seen.reset(len(a.f.Blocks) + 1)
	a.seen.add(l.end)
	for work := []node{n}; len(work) > 0; {
		n := pop(&work)
		if !a.seen.add(n) || !post.above(l.end, n) || top != none && !dom.above(top, n) {
			continue
		}
		if a.regionsAhead().cycle[n] == l.cycle || post.above(n, l.def) {
			return true
		}
		work = append(work, a.flow().preds[n]...)
	}
	return false
}
