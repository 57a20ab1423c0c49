package analysis

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// AccessesMemory reports whether i may load or store.
func (a *Function) AccessesMemory(i *mir.Instr) bool {
	op := a.target.Opcode(i.Op)
	return op == nil || op.Is(targets.MayLoad) || op.Is(targets.MayStore)
}

// memOperands is Instr.MemOperands, decoded once for each text.
func (a *Function) memOperands(i *mir.Instr) []mir.MemOperand {
	if i.Mem == "" {
		return nil
	}
	all, known := a.accesses[i.Mem]
	if !known {
		if a.accesses == nil {
			a.accesses = map[string][]mir.MemOperand{}
		}
		all = i.MemOperands()
		a.accesses[i.Mem] = all
	}
	return all
}

// IsVolatile reports whether i makes a volatile or an atomic access.
func (a *Function) IsVolatile(i *mir.Instr) bool {
	return slices.ContainsFunc(a.memOperands(i), func(m mir.MemOperand) bool { return m.Volatile || m.Atomic })
}

// IsBarrier reports whether nothing that touches memory may cross i.
func (a *Function) IsBarrier(i *mir.Instr) bool {
	op := a.target.Opcode(i.Op)
	return op == nil || op.Is(targets.HasSideEffects) || op.Is(targets.IsCall) || op.Is(targets.IsInlineAsm) || a.IsVolatile(i)
}

// HasEffects reports whether i may do more than compute its results from registers and memory.
func (a *Function) HasEffects(i *mir.Instr) bool {
	return a.IsBarrier(i) || a.is(i, targets.MayStore) || a.RaisesObservably(i)
}

var noFPExcept, noConvergent = mir.InstrFlag("nofpexcept"), mir.InstrFlag("noconvergent")

func (a *Function) raises(i *mir.Instr) bool {
	return i.Flags&noFPExcept == 0 && a.is(i, targets.MayRaiseFPException)
}

// RaisesObservably reports whether i may raise a floating-point exception that the program may test for.
func (a *Function) RaisesObservably(i *mir.Instr) bool {
	if !a.raises(i) {
		return false
	}
	_, strict := a.attributes()["strictfp"]
	return strict
}

// IsConvergent reports whether i depends on which threads run it together.
func (a *Function) IsConvergent(i *mir.Instr) bool {
	return i.Flags&noConvergent == 0 && a.is(i, targets.IsConvergent)
}

// IsMarker reports whether i is there to tell later passes, the linker or the CPU
// something about its place: a label, unwind information, the end of a slot's life.
func (a *Function) IsMarker(i *mir.Instr) bool {
	op := a.target.Opcode(i.Op)
	switch {
	case op == nil || i.Debug:
		return false
	case op.Is(targets.IsMeta) && !op.Is(targets.HasSideEffects) && !slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() }):
		return true
	}
	return op.Is(targets.IsPosition) || op.Is(targets.IsLifetimeMarker) || op.Is(targets.IsFrameAdjustment) || a.target.IsLandingMarker(i)
}

// movesStack reports whether i may allocate or release a part of the stack.
func (a *Function) movesStack(i *mir.Instr) bool {
	sp := a.target.StackPointer()
	return a.is(i, targets.IsFrameAdjustment) || sp != mir.NoReg && a.Writes(i, sp)
}

// imposesOrder reports whether even a load may conflict with i.
func (a *Function) imposesOrder(i *mir.Instr) bool {
	return !i.Debug && (a.HasEffects(i) || i.Flags&mir.FrameFlags != 0 || a.is(i, targets.IsPosition) || a.is(i, targets.IsLifetimeMarker) || a.movesStack(i))
}

// IsOrdered reports whether i may be in Conflict with anything.
func (a *Function) IsOrdered(i *mir.Instr) bool {
	return a.AccessesMemory(i) || a.raises(i) || a.imposesOrder(i)
}

// Conflict reports whether the order of x and y may matter, registers aside.
func (a *Function) Conflict(x, y *mir.Instr) bool {
	if a.bounds(x, y) || a.bounds(y, x) {
		return true
	}
	effectsX, effectsY := a.HasEffects(x), a.HasEffects(y)
	return (effectsX && (effectsY || a.readsChanging(y)) || effectsY && a.readsChanging(x)) && !a.apart(x, y)
}

func (a *Function) readsChanging(i *mir.Instr) bool {
	all := a.memOperands(i)
	return a.AccessesMemory(i) && (len(all) == 0 || slices.ContainsFunc(all, func(m mir.MemOperand) bool { return !m.Invariant }))
}

// bounds reports whether limit starts or ends the part of the code in which i is right.
func (a *Function) bounds(limit, i *mir.Instr) bool {
	switch {
	case a.is(limit, targets.IsLabel):
		return a.IsOrdered(i)
	case a.is(limit, targets.IsPosition) && (i.Flags&mir.FrameFlags != 0 || a.movesStack(i)):
		return true
	case a.is(limit, targets.IsLifetimeMarker):
		return a.mayAccessSlot(i, slotOf(limit))
	}
	return a.raises(i) && a.IsBarrier(limit) || a.movesStack(limit) && a.mayAccessSlot(i, "")
}

const slotPrefix = "%stack."

// slotOf returns the slot of a lifetime marker as a memory operand names it, or "".
func slotOf(marker *mir.Instr) string {
	if len(marker.Ops) > 0 {
		if rest, isSlot := strings.CutPrefix(marker.Ops[0].Text, slotPrefix); isSlot {
			number, _, _ := strings.Cut(rest, ".")
			return slotPrefix + number
		}
	}
	return ""
}

// mayAccessSlot reports whether i may access a stack slot or, given "", any part of the stack.
func (a *Function) mayAccessSlot(i *mir.Instr, slot string) bool {
	all := a.memOperands(i)
	if len(all) == 0 {
		return a.AccessesMemory(i) || a.IsBarrier(i)
	}
	return slices.ContainsFunc(all, func(m mir.MemOperand) bool {
		return !isStatic(m) && (slot == "" || m.Base == slot || !strings.HasPrefix(m.Base, slotPrefix))
	})
}

// isStatic reports whether an access is to memory that lasts as long as the program.
func isStatic(m mir.MemOperand) bool {
	return strings.HasPrefix(m.Base, "@") || m.Base == "constant-pool" || m.Base == "got" || m.Base == "jump-table"
}

// apart reports whether x and y are plain accesses whose memory operands show that they share no byte.
func (a *Function) apart(x, y *mir.Instr) bool {
	xs, ys := a.memOperands(x), a.memOperands(y)
	if len(xs) != 1 || len(ys) != 1 || a.IsBarrier(x) || a.IsBarrier(y) {
		return false
	}
	p, q := &xs[0], &ys[0]
	switch {
	case a.target.DisjointSpaces(p.AddrSpace, q.AddrSpace):
		return true
	case p.Base != q.Base:
		return strings.HasPrefix(p.Base, slotPrefix) && strings.HasPrefix(q.Base, slotPrefix) && !a.slotsOverlap(p.Base, q.Base)
	}
	// In another block, the same IR pointer may be that of another iteration.
	return p.Base != "" && x.Block == y.Block && p.Size > 0 && q.Size > 0 && (p.Offset+p.Size <= q.Offset || q.Offset+q.Size <= p.Offset)
}

// MayTrap reports whether i may stop the program if it runs where it did not.
func (a *Function) MayTrap(i *mir.Instr) bool {
	if !a.is(i, targets.MayLoad) {
		return a.is(i, targets.MayTrap) || a.raises(i)
	}
	all := a.memOperands(i)
	return len(all) == 0 || slices.ContainsFunc(all, func(m mir.MemOperand) bool {
		return m.Base != "constant-pool" && m.Base != "got" && !(m.Dereferenceable && m.Invariant)
	})
}
