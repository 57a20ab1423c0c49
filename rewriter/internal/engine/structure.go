package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// checkPosition holds a new instruction to the order of a block: PHIs, then a
// landing pad's label or the target of an indirect branch, and terminators last.
func (c outcome) checkPosition(i *mir.Instr) *failure {
	above, below := i.Prev, i.Next
	for above != nil && above.Debug {
		above = above.Prev
	}
	for below != nil && below.Debug {
		below = below.Next
	}
	misplaced := func(side string, other *mir.Instr) *failure {
		return breach(dsl.Structure, "%s cannot stand %s %s", i.Op, side, c.describe(other))
	}
	if c.is(i, targets.IsPHI) {
		if i.Prev != nil && !c.is(i.Prev, targets.IsPHI) {
			return misplaced("below", i.Prev)
		}
		return nil
	}
	if below != nil && (c.is(below, targets.IsPHI) || c.Target.IsLandingMarker(below) && !c.is(i, targets.IsMeta) && !c.marksPrologue(below) || c.opensPad(below)) {
		return misplaced("above", below)
	}
	switch ends := c.endsBlock(i); {
	case bundled(i):
	case above != nil && c.endsBlock(above) && (!ends || c.is(above, targets.IsBarrier)):
		return misplaced("below", above)
	case ends && below != nil && (!c.endsBlock(below) && !bundled(below) || c.is(i, targets.IsBarrier)):
		return misplaced("above", below)
	}
	return nil
}

// marksPrologue reports whether a landing marker is there for another purpose, in a
// prologue that is not at the function's entry.
func (c outcome) marksPrologue(marker *mir.Instr) bool {
	return marker.Flags&mir.FrameFlags != 0 && marker.Block.Index != 0
}

// endsBlock reports whether only a terminator may follow i.
func (c outcome) endsBlock(i *mir.Instr) bool {
	return c.is(i, targets.IsTerminator) && !c.is(i, targets.IsPosition)
}

// opensPad reports whether i is the label at which an exception enters its block.
func (c outcome) opensPad(i *mir.Instr) bool {
	if !c.is(i, targets.IsLabel) || !c.code.IsLandingPad(i.Block) {
		return false
	}
	first := i.Block.First
	for !c.is(first, targets.IsLabel) {
		first = first.Next
	}
	return first == i
}

// checkPHI holds a PHI to one virtual register from each predecessor.
func (c outcome) checkPHI(phi *mir.Instr) *failure {
	var from []*mir.Block
	for k := 1; k+1 < int(phi.NumExplicit); k += 2 {
		if !phi.Ops[k].Reg.IsVirtual() || phi.Ops[k+1].Kind != mir.BlockRef {
			return breach(dsl.Structure, "each input of a PHI must be a virtual register and a block")
		}
		from = append(from, c.Fn.Blocks[phi.Ops[k+1].Imm])
	}
	byIndex := func(a, b *mir.Block) int { return a.Index - b.Index }
	slices.SortFunc(from, byIndex)
	if !slices.Equal(slices.Compact(from), slices.SortedFunc(slices.Values(phi.Block.Preds), byIndex)) {
		return breach(dsl.Structure, "the inputs of a PHI must come from the predecessors of bb.%d", phi.Block.Number)
	}
	return nil
}

// steers reports whether i has a say in where control goes from its block.
func (c outcome) steers(i *mir.Instr) bool {
	return c.is(i, targets.IsTerminator) || c.is(i, targets.IsInlineAsm) && analysis.NamesBlock(i)
}

// exits are the ways in which some instructions leave their block.
type exits struct {
	named           []*mir.Block
	indirect, stops bool
}

func (c outcome) addExits(to *exits, i *mir.Instr) {
	if !c.steers(i) {
		return
	}
	for k := range i.Ops {
		if i.Ops[k].Kind == mir.BlockRef {
			to.named = append(to.named, c.Fn.Blocks[i.Ops[k].Imm])
		}
	}
	to.indirect = to.indirect || c.is(i, targets.IsIndirectBranch)
	to.stops = to.stops || c.is(i, targets.IsBarrier)
}

// checkEdges holds the branches of a block to its successors: the rule may
// neither add a way out of it, nor take the last way to a successor.
func (c outcome) checkEdges(b *mir.Block) *failure {
	var now, came, went exits
	for i := b.Last; i != nil; i = i.Prev {
		c.addExits(&now, i)
	}
	for _, e := range c.Fn.Edits() {
		switch {
		case e.Instr == nil || e.Instr.Block != b:
		case e.Kind == mir.Inserted && !e.Instr.Removed:
			c.addExits(&came, e.Instr)
		case e.Kind == mir.OperandSet && e.Old.Kind == mir.BlockRef && c.steers(e.Instr):
			went.named = append(went.named, c.Fn.Blocks[e.Old.Imm])
			c.addExits(&came, e.Instr)
			went.stops = went.stops || c.is(e.Instr, targets.IsBarrier)
		}
	}
	for i := range c.removed() {
		if i.Block == b {
			c.addExits(&went, i)
		}
	}
	var next *mir.Block
	if b.Index+1 < len(c.Fn.Blocks) {
		next = c.Fn.Blocks[b.Index+1]
	}
	if !now.stops && went.stops {
		if next == nil {
			return breach(dsl.Structure, "control would run off the end of the function")
		}
		came.named = append(came.named, next)
	} else if came.stops && !went.stops && next != nil && !c.code.IsSideEntry(next) {
		went.named = append(went.named, next)
	}
	for _, to := range came.named {
		if !slices.Contains(b.Succs, to) {
			return breach(dsl.Structure, "bb.%d would lead to bb.%d, which is not its successor", b.Number, to.Number)
		}
	}
	for _, succ := range b.Succs {
		wasReached := slices.Contains(went.named, succ) || went.indirect && !c.code.IsSideEntry(succ)
		if wasReached && !now.indirect && !slices.Contains(now.named, succ) && (now.stops || succ != next) {
			return breach(dsl.Structure, "bb.%d would no longer lead to its successor bb.%d", b.Number, succ.Number)
		}
	}
	return nil
}

// checkCalls refuses a call where there was none: the frame, the return address
// and the registers that the callee may change have not been provided for.
func (c outcome) checkCalls() *failure {
	more := 0
	for i := range c.added() {
		if c.is(i, targets.IsCall) {
			more++
		}
	}
	if more == 0 {
		return nil
	}
	for i := range c.removed() {
		if c.is(i, targets.IsCall) {
			more--
		}
	}
	if more > 0 {
		return breach(dsl.Structure, "it would add a call, for which nothing has been prepared")
	}
	return nil
}

// checkLoss refuses to remove an instruction that did more than compute values, unless a new one does that too.
func (c outcome) checkLoss(old *mir.Instr) *failure {
	lacks := func(holds func(*mir.Instr) bool) bool { return !some(c.added(), holds) }
	switch frame := old.Flags & mir.FrameFlags; {
	case c.code.IsMarker(old) && lacks(func(i *mir.Instr) bool { return c.marksAs(i, old) }):
		return breach(dsl.Structure, "it would lose %s, which marks its place", c.describe(old))
	case old.Op == bundleOpcode && c.headsMembers(old):
		return breach(dsl.Structure, "it would leave the members of %s without their header", c.describe(old))
	case frame != 0 && lacks(func(i *mir.Instr) bool { return i.Flags&frame == frame }):
		return breach(dsl.Structure, "it would lose %s, which is part of the prologue or an epilogue", c.describe(old))
	case c.code.IsVolatile(old) && lacks(c.code.AccessesMemory):
		return breach(dsl.Structure, "it would lose the volatile or atomic access of %s", c.describe(old))
	case c.code.RaisesObservably(old) && lacks(c.code.HasEffects):
		return breach(dsl.Structure, "it would lose the floating-point exceptions of %s", c.describe(old))
	}
	for name, value := range old.Annotations() {
		if binding(name) && lacks(func(i *mir.Instr) bool { return i.Attr(name) == value }) {
			return breach(dsl.Structure, "it would lose the %s of %s", name, c.describe(old))
		}
	}
	return nil
}

// marksAs reports whether i says what the removed marker said, at the same place.
func (c outcome) marksAs(i, marker *mir.Instr) bool {
	same := func(a, b mir.Operand) bool { return a.Same(&b) || a.Kind == mir.Register && b.Kind == mir.Register }
	return i.Op == marker.Op && i.Block == marker.Block && slices.EqualFunc(i.Explicit(), marker.Explicit(), same) &&
		!some(c.code.Way(marker, i.Block, i).All(), func(other *mir.Instr) bool { return other.ID < i.ID && !other.Debug && c.Fn.WasRead(other) })
}

// headsMembers reports whether a removed header has left two or more instructions bundled.
func (c outcome) headsMembers(header *mir.Instr) bool {
	_, next := dsl.InstValue(header).Place()
	return next != nil && next.Op != bundleOpcode && bundled(next)
}
