package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets/mir"
)

// Path returns the blocks of a shortest path from one of the starts to a predecessor of end, or nil.
// It passes neither end, nor avoided, nor a side entry.
func (a *Function) Path(starts []*mir.Block, end, avoided *mir.Block) []*mir.Block {
	type step struct {
		block *mir.Block
		from  int
	}
	var steps []step
	a.seen.reset(len(a.f.Blocks))
	enter := func(blocks []*mir.Block, from int) {
		for _, b := range blocks {
			if b != end && b != avoided && !a.IsSideEntry(b) && a.seen.add(a.node(b)) {
				steps = append(steps, step{b, from})
			}
		}
	}
	enter(starts, -1)
	for at := 0; at < len(steps); at++ {
		if !slices.Contains(steps[at].block.Succs, end) {
			enter(steps[at].block.Succs, at)
			continue
		}
		var path []*mir.Block
		for ; at >= 0; at = steps[at].from {
			path = append(path, steps[at].block)
		}
		slices.Reverse(path)
		return path
	}
	return nil
}

// Stranded returns b and all blocks that lead to it, or nil if the entry or the block reached is among them.
func (a *Function) Stranded(b, reached *mir.Block) []*mir.Block {
	a.seen.reset(len(a.f.Blocks))
	a.seen.add(a.node(b))
	found := []*mir.Block{b}
	for at := 0; at < len(found); at++ {
		if found[at] == reached || found[at].Index == 0 {
			return nil
		}
		for _, pred := range found[at].Preds {
			if a.seen.add(a.node(pred)) {
				found = append(found, pred)
			}
		}
	}
	return found
}

// NeedsLiveIn reports whether b has a reason to list r: an operand of its own, the list of a successor, or a duty to the caller.
func (a *Function) NeedsLiveIn(b *mir.Block, r mir.Reg) bool {
	for i := b.First; i != nil; i = i.Next {
		if a.Reads(i, r) || slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && a.overlap(o.Reg, r) }) {
			return true
		}
	}
	return a.dutyOf(r) != free || slices.ContainsFunc(b.Succs, func(succ *mir.Block) bool { return a.listsLiveIn(succ, r) })
}
