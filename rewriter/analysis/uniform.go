package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// DivergentBranch reports whether lanes may part at the end of b.
//
// A wave has one program counter, so lanes part only by being masked off. That
// takes a terminator which the target calls a divergent branch or, once those
// are lowered, one that reads or writes an ambient register such as the mask.
// Any other branch takes all active lanes the same way, whatever its condition.
func (a *Function) DivergentBranch(b *mir.Block) bool {
	for i := a.firstTerminator(b); i != nil; i = i.Next {
		ambient := func(r mir.Reg) bool { return a.Reads(i, r) || a.Writes(i, r) }
		if a.is(i, targets.IsDivergentBranch) || len(b.Succs) > 0 && slices.ContainsFunc(a.target.Ambient(), ambient) {
			return true
		}
	}
	return false
}

// Uniform reports whether no lane can leave the loop early: every branch is
// uniform from the defining block to the bound that the loop was found for.
func (l *Loop) Uniform() bool { return l.a.uniformUpTo(l.def, l.bound) }

// UniformBetween reports whether the lanes that come to the common dominator of
// the blocks stay together until they are past all of them.
func (a *Function) UniformBetween(blocks []*mir.Block) bool {
	if top := a.CommonDominator(blocks); top != nil {
		blocks = append(slices.Clip(blocks), top)
	}
	bound := a.node(a.CommonPostDominator(blocks))
	return !slices.ContainsFunc(blocks, func(b *mir.Block) bool { return !a.uniformUpTo(a.node(b), bound) })
}

// uniformUpTo reports whether no divergent branch can be reached from n before
// its post-dominator bound. If bound can come back to itself before its own
// post-dominator, the branches on that way count too.
func (a *Function) uniformUpTo(n, bound node) bool {
	post, parting := a.postDominators(), a.partingRegions()
	if cycle := a.regionsAhead().cycle[bound]; cycle != none && post.parent[cycle] == post.parent[bound] {
		bound = post.parent[bound]
	}
	return parting[n] == parting[bound]
}

// partingRegions counts, for each block, the regions with a divergent branch
// from the block up to the root of the post-dominator tree.
func (a *Function) partingRegions() []int32 {
	if a.parting != nil {
		return a.parting
	}
	post := a.postDominators()
	divergent := summarize(post, a.flow().succs, func(n node) span {
		if a.DivergentBranch(a.block(n)) {
			return span{n, n}
		}
		return emptySpan
	})
	a.parting = make([]int32, len(post.parent))
	for _, n := range post.preorder[1:] {
		a.parting[n] = a.parting[post.parent[n]]
		if divergent.sum[n] != emptySpan {
			a.parting[n]++
		}
	}
	return a.parting
}

func (a *Function) is(i *mir.Instr, p targets.Property) bool {
	op := a.target.Opcode(i.Op)
	return op != nil && op.Is(p)
}

// firstTerminator returns the first of the terminators that end b, or nil.
func (a *Function) firstTerminator(b *mir.Block) *mir.Instr {
	var first *mir.Instr
	for i := b.Last; i != nil && (i.Debug || a.is(i, targets.IsTerminator)); i = i.Prev {
		if !i.Debug {
			first = i
		}
	}
	for first != nil && first.Bundled {
		first = first.Prev
	}
	return first
}
