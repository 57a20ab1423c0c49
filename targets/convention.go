package targets

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
	"github.com/rewrite/rewrite/targets/mir"
)

// CalleeSaved lists the registers that a function must give back to its caller
// as it found them, the return address included. The convention is spelt as by
// mir.Module.CallingConv. Where the answer depends on features or on the ABI,
// it has every register that one of them preserves. known is false for a
// convention that the target does not describe.
func (t *Target) CalleeSaved(triple, callingConv string) (regs []mir.Reg, known bool) {
	// The key outlives the file that its strings may lie in.
	regs = t.saved.get([2]string{strings.Clone(triple), strings.Clone(callingConv)}, func() []mir.Reg {
		for convention, list := range t.system(triple).Pairs(1) {
			if convention == table.Convention(callingConv) {
				return append([]mir.Reg{}, physicals(t.table.Find("saved", list).Words(0))...)
			}
		}
		return nil
	})
	return regs, regs != nil
}

// system returns the first system record that fits a triple, or nil.
func (t *Target) system(triple string) table.Record {
	for _, name := range t.table.List("systems") {
		if record := t.table.Find("system", name); record.Field(0) == "" || matchesAny(record.Words(0), triple) {
			return record
		}
	}
	return nil
}

// PreservesAll reports whether a function with these attributes, such as an
// interrupt handler, must give back more than its convention says.
func (t *Target) PreservesAll(attributes mir.Attributes) bool {
	return slices.ContainsFunc(t.table.List("preserve-all"), func(name string) bool {
		_, has := attributes[name]
		return has
	})
}

// FrameRegisters lists the stack pointer, and then the registers that a
// function may use as its frame or base pointer. A write to one may allocate
// or release the frame.
func (t *Target) FrameRegisters() []mir.Reg {
	return t.frame.get(func() []mir.Reg { return physicals(t.table.List("frame")) })
}

// StackPointer returns the first of FrameRegisters, or NoReg.
func (t *Target) StackPointer() mir.Reg {
	if frame := t.FrameRegisters(); len(frame) > 0 {
		return frame[0]
	}
	return mir.NoReg
}

// IsLandingMarker reports whether an indirect branch must land on i. Beyond the
// opcodes with that property, it knows those whose first operand decides.
func (t *Target) IsLandingMarker(i *mir.Instr) bool {
	if op := t.Opcode(i.Op); op != nil && op.Is(IsLandingMarker) {
		return true
	}
	operands := *t.landings.get(i.Op, func(op mir.Sym) *[]string { return new(t.table.Find("landing", op.String()).Words(0)) })
	switch {
	case len(operands) == 0 || len(i.Ops) == 0:
		return false
	case i.Ops[0].Reg.IsPhysical():
		return slices.Contains(operands, i.Ops[0].Reg.Name().String())
	}
	return i.Ops[0].IsInt() && slices.Contains(operands, strconv.FormatInt(i.Ops[0].Imm, 10))
}
