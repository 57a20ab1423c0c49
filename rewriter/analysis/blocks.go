package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Start returns the instruction that new code at the start of b goes before: the
// one after its PHIs, its labels and what an indirect branch must land on.
func (a *Function) Start(b *mir.Block) *mir.Instr {
	start := b.First
	for i := start; i != nil; i = i.Next {
		if a.is(i, targets.IsPHI) || a.is(i, targets.IsLabel) || a.target.IsLandingMarker(i) {
			start = i.Next
		} else if !i.Debug && !(a.is(i, targets.IsPosition) && a.is(i, targets.IsMeta)) {
			break
		}
	}
	return start
}

// IsLandingPad reports whether an exception may lead to b.
func (a *Function) IsLandingPad(b *mir.Block) bool { return a.f.BlockHas(b, "landing-pad") }

// IsSideEntry reports whether b is reached from the middle of its predecessors:
// by an exception, or by a jump in inline assembly.
func (a *Function) IsSideEntry(b *mir.Block) bool {
	return a.hasSideEntries() && a.sideEntries[b.Index]
}

func (a *Function) hasSideEntries() bool {
	if !a.knowsSideEntries {
		a.knowsSideEntries = true
		for _, b := range a.f.Blocks {
			if a.IsLandingPad(b) || a.f.BlockHas(b, "inlineasm-br-indirect-target") {
				if a.sideEntries == nil {
					a.sideEntries = make([]bool, len(a.f.Blocks))
				}
				a.sideEntries[b.Index] = true
			}
		}
	}
	return a.sideEntries != nil
}

// SideExit returns the call or the inline assembly by which b may be left for a side entry, or nil.
func (a *Function) SideExit(b *mir.Block) (exit *mir.Instr) {
	if !a.hasSideEntries() || !slices.ContainsFunc(b.Succs, a.IsSideEntry) {
		return nil
	}
	labelled := false // a label closes the range of a call that may throw
	for i := b.Last; i != nil; i = i.Prev {
		switch {
		case a.is(i, targets.IsLabel):
			labelled = true
		case a.is(i, targets.IsInlineAsm) && (labelled || NamesBlock(i)), a.is(i, targets.IsCall) && labelled:
			return i
		case a.is(i, targets.IsCall) && exit == nil:
			exit = i
		}
	}
	return exit
}

// SplitsAcross returns a physical register that is live through i, which may become blocks whose liveins lack it; or NoReg.
func (a *Function) SplitsAcross(i *mir.Instr) mir.Reg {
	if !a.is(i, targets.MaySplitBlock) || !a.f.IsSSA() || a.f.NoVRegs() {
		return mir.NoReg
	}
	// Such a register comes from the block's liveins, or from a write a little above.
	regs := slices.Clone(i.Block.LiveIns)
	for n, above := 0, i.Prev; n < nearby*nearby && above != nil; above = above.Prev {
		if !above.Debug {
			n++
		}
		for _, o := range above.Ops {
			if o.IsDef() && o.Reg.IsPhysical() && !slices.Contains(regs, o.Reg) {
				regs = append(regs, o.Reg)
			}
		}
	}
	for _, r := range regs {
		if !a.Reads(i, r) && a.dutyOf(r) == free && a.LiveBefore(r, i.Block, i) {
			return r
		}
	}
	return mir.NoReg
}

// NamesBlock reports whether an operand of i is a block.
func NamesBlock(i *mir.Instr) bool {
	for k := range i.Ops {
		if i.Ops[k].Kind == mir.BlockRef {
			return true
		}
	}
	return false
}

// ReachedBySideEntry reports whether a path leads from a side exit of from to b, without passing from again.
func (a *Function) ReachedBySideEntry(from, b *mir.Block) bool {
	a.leading.reset(len(a.f.Blocks))
	a.leading.add(a.node(b))
	for work := []*mir.Block{b}; len(work) > 0; {
		at := pop(&work)
		for _, pred := range at.Preds {
			if pred == from && a.IsSideEntry(at) {
				return true
			} else if pred != from && a.leading.add(a.node(pred)) {
				work = append(work, pred)
			}
		}
	}
	return false
}

// MissedBySideEntry returns a side entry that needs the register which def
// writes, although def stands below the side exit of its block; or nil.
func (a *Function) MissedBySideEntry(def *mir.Operand) *mir.Block {
	b := def.Parent.Block
	exit := a.SideExit(b)
	if exit == nil || !exit.Before(def.Parent) || a.Writes(exit, def.Reg) {
		return nil
	}
	for _, succ := range b.Succs {
		if a.IsSideEntry(succ) && (a.listsLiveIn(succ, def.Reg) || a.LiveBefore(def.Reg, succ, succ.First)) {
			return succ
		}
	}
	return nil
}

func (a *Function) listsLiveIn(b *mir.Block, r mir.Reg) bool {
	return slices.ContainsFunc(b.LiveIns, func(in mir.Reg) bool { return a.overlap(in, r) })
}

// handsOver reports whether i may leave its block for a side entry that lists r, which i does not give it.
func (a *Function) handsOver(i *mir.Instr, r mir.Reg) bool {
	if !a.hasSideEntries() || !a.is(i, targets.IsCall) && !a.is(i, targets.IsInlineAsm) {
		return false
	}
	needs := func(succ *mir.Block) bool { return a.IsSideEntry(succ) && a.listsLiveIn(succ, r) }
	return i.Block != nil && slices.ContainsFunc(i.Block.Succs, needs) && !a.Writes(i, r) && a.SideExit(i.Block) == i
}
