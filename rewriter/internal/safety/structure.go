package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/code"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// checkPosition holds a new instruction to the order of a block: PHIs, then a
// landing pad's label or the target of an indirect branch, and terminators last.
func (j *Judge) checkPosition(i *mir.Instr) *transaction.Failure {
	above, below := i.Prev, i.Next
	for above != nil && above.Debug {
		above = above.Prev
	}
	for below != nil && below.Debug {
		below = below.Next
	}
	misplaced := func(side string, other *mir.Instr) *transaction.Failure {
		return transaction.Breach(dsl.Structure, "%s cannot stand %s %s", i.Op, side, j.Describe(other))
	}
	if j.Is(i, targets.IsPHI) {
		if i.Prev != nil && !j.Is(i.Prev, targets.IsPHI) {
			return misplaced("below", i.Prev)
		}
		return nil
	}
	head := below // unwind information may stand above what control lands on
	for head != nil && (head.Debug || j.isUnwindInfo(head)) {
		head = head.Next
	}
	if head != nil && (j.Is(head, targets.IsPHI) || j.Target.IsLandingMarker(head) && !j.Is(i, targets.IsMeta) && !j.marksPrologue(head) || j.opensPad(head) && !j.isUnwindInfo(i)) {
		return misplaced("above", head)
	}
	switch ends := j.endsBlock(i); {
	case Bundled(i):
	case above != nil && j.endsBlock(above) && (!ends || j.Is(above, targets.IsBarrier)):
		return misplaced("below", above)
	case ends && below != nil && (!j.endsBlock(below) && !Bundled(below) || j.Is(i, targets.IsBarrier)):
		return misplaced("above", below)
	}
	return nil
}

// isUnwindInfo reports whether i describes the frame from its place on.
func (j *Judge) isUnwindInfo(i *mir.Instr) bool {
	return j.Is(i, targets.IsPosition) && j.Is(i, targets.IsMeta) && !j.Is(i, targets.IsLabel) && !i.Debug
}

// marksPrologue reports whether a landing marker is there for another purpose, in a
// prologue that is not at the function's entry.
func (j *Judge) marksPrologue(marker *mir.Instr) bool {
	return marker.Flags&mir.FrameFlags != 0 && marker.Block.Index != 0
}

// endsBlock reports whether only a terminator may follow i.
func (j *Judge) endsBlock(i *mir.Instr) bool {
	return j.Is(i, targets.IsTerminator) && !j.Is(i, targets.IsPosition)
}

// opensPad reports whether i is the label at which an exception enters its block.
func (j *Judge) opensPad(i *mir.Instr) bool {
	if !j.Is(i, targets.IsLabel) || !j.Analyses().IsLandingPad(i.Block) {
		return false
	}
	first := i.Block.First
	for !j.Is(first, targets.IsLabel) {
		first = first.Next
	}
	return first == i
}

// checkPHI holds a PHI to one virtual register from each predecessor.
func (j *Judge) checkPHI(phi *mir.Instr) *transaction.Failure {
	var from []*mir.Block
	for k := 1; k+1 < int(phi.NumExplicit); k += 2 {
		if !phi.Ops[k].Reg.IsVirtual() || phi.Ops[k+1].Kind != mir.BlockRef {
			return transaction.Breach(dsl.Structure, "each input of a PHI must be a virtual register and a block")
		}
		from = append(from, j.Fn.Blocks[phi.Ops[k+1].Imm])
	}
	byIndex := func(a, b *mir.Block) int { return a.Index - b.Index }
	slices.SortFunc(from, byIndex)
	if !slices.Equal(slices.Compact(from), slices.SortedFunc(slices.Values(phi.Block.Preds), byIndex)) {
		return transaction.Breach(dsl.Structure, "the inputs of a PHI must come from the predecessors of bb.%d", phi.Block.Number)
	}
	return nil
}

// checkCalls refuses a call where there was none: the frame, the return address
// and the registers that the callee may change have not been provided for.
func (j *Judge) checkCalls() *transaction.Failure {
	more := 0
	for i := range j.Added() {
		if j.Is(i, targets.IsCall) {
			more++
		}
	}
	if more == 0 {
		return nil
	}
	for i := range j.Removed() {
		if j.Is(i, targets.IsCall) {
			more--
		}
	}
	if more > 0 {
		return transaction.Breach(dsl.Structure, "it would add a call, for which nothing has been prepared")
	}
	return nil
}

// checkLoss refuses to remove an instruction that did more than compute values, unless a new one does that too.
func (j *Judge) checkLoss(old *mir.Instr) *transaction.Failure {
	lacks := func(holds func(*mir.Instr) bool) bool { return !some(j.Added(), holds) }
	switch frame := old.Flags & mir.FrameFlags; {
	case j.Analyses().IsMarker(old) && lacks(func(i *mir.Instr) bool { return j.marksAs(i, old) }):
		return transaction.Breach(dsl.Structure, "it would lose %s, which marks its place", j.Describe(old))
	case old.Op == code.BundleOpcode && j.headsMembers(old):
		return transaction.Breach(dsl.Structure, "it would leave the members of %s without their header", j.Describe(old))
	case frame != 0 && lacks(func(i *mir.Instr) bool { return i.Flags&frame == frame }):
		return transaction.Breach(dsl.Structure, "it would lose %s, which is part of the prologue or an epilogue", j.Describe(old))
	case j.Analyses().IsVolatile(old) && lacks(j.Analyses().AccessesMemory):
		return transaction.Breach(dsl.Structure, "it would lose the volatile or atomic access of %s", j.Describe(old))
	case j.Analyses().RaisesObservably(old) && lacks(j.Analyses().HasEffects):
		return transaction.Breach(dsl.Structure, "it would lose the floating-point exceptions of %s", j.Describe(old))
	}
	for name, value := range old.Annotations() {
		if binding(name) && lacks(func(i *mir.Instr) bool { return i.Attr(name) == value }) {
			return transaction.Breach(dsl.Structure, "it would lose the %s of %s", name, j.Describe(old))
		}
	}
	return nil
}

// marksAs reports whether i says what the removed marker said, at the same place.
func (j *Judge) marksAs(i, marker *mir.Instr) bool {
	same := func(a, b mir.Operand) bool { return a.Same(&b) || a.Kind == mir.Register && b.Kind == mir.Register }
	return i.Op == marker.Op && i.Block == marker.Block && slices.EqualFunc(i.Explicit(), marker.Explicit(), same) &&
		!some(j.Analyses().Way(marker, i.Block, i).All(), func(other *mir.Instr) bool { return other.ID < i.ID && !other.Debug && j.Fn.WasRead(other) })
}

// headsMembers reports whether a removed header has left two or more instructions bundled.
func (j *Judge) headsMembers(header *mir.Instr) bool {
	_, next := dsl.InstValue(header).Place()
	return next != nil && next.Op != code.BundleOpcode && Bundled(next)
}
