package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// tiedTo returns the result that operand k of i must share a register with, or nil.
func tiedTo(op *targets.Opcode, i *mir.Instr, k int) *mir.Operand {
	at := int(i.Ops[k].Tied) - 1
	if at < 0 && k < len(op.Operands) {
		at = op.Operands[k].TiedTo
	}
	if at < 0 || at >= len(i.Ops) || !i.Ops[k].IsUse() || i.Ops[k].Reg == mir.NoReg {
		return nil
	}
	return &i.Ops[at]
}

// tiesRewritten reports whether tied operands have been given one register, so that no later pass will do that.
// Unless the header says, that is so outside SSA if the function was read with no tie between two registers.
func (m *Machine) tiesRewritten() bool {
	if m.tied == nil {
		rewritten, stated := m.Fn.Property("tiedOpsRewritten")
		if !stated {
			rewritten = !m.Fn.IsSSA() && !some(m.Fn.Source(), m.hasOpenTie)
		}
		m.tied = &rewritten
	}
	return *m.tied
}

// hasOpenTie reports whether i, as it was before the rule, has tied operands in different registers.
func (m *Machine) hasOpenTie(i *mir.Instr) bool {
	op := m.Target.Opcode(i.Op)
	for k := 0; op != nil && k < len(i.Ops); k++ {
		if def := tiedTo(op, i, k); def != nil && def.Reg != i.Ops[k].Reg {
			return !slices.ContainsFunc(m.Fn.Edits(), func(e mir.Edit) bool { return e.Instr == i && e.Kind == mir.OperandSet && !e.Old.Same(e.Operand) })
		}
	}
	return false
}

// copiesLowered reports whether the pass that turns each COPY into code has run. Unless the
// header says, that is so if the frame is lowered and the function was read with no COPY.
func (m *Machine) copiesLowered() bool {
	if m.lowered == nil && !m.Fn.FrameLowered() {
		m.lowered = new(false)
	} else if m.lowered == nil {
		lowered, stated := m.Fn.Property("copiesLowered")
		if !stated {
			lowered = !some(m.Fn.Source(), func(i *mir.Instr) bool { return i.Op == copyOpcode })
		}
		m.lowered = &lowered
	}
	return *m.lowered
}

var subregisterOpcodes = []mir.Sym{mir.Intern("INSERT_SUBREG"), mir.Intern("EXTRACT_SUBREG"), mir.Intern("REG_SEQUENCE")}

// checkStage refuses a new instruction that only a pass which has run already could turn into code.
func (m *Machine) checkStage(i *mir.Instr) *failure {
	if r := m.Analyses().SplitsAcross(i); r != mir.NoReg {
		return breach(dsl.Encoding, "%s may become a branch, so it cannot stand where %s is live", i.Op, m.name(r))
	}
	var late bool
	switch {
	case i.Op == copyOpcode || m.is(i, targets.AssumesUpperBits):
		late = m.copiesLowered()
	case slices.Contains(subregisterOpcodes, i.Op):
		late = m.tiesRewritten() && !some(m.Fn.Source(), func(old *mir.Instr) bool { return slices.Contains(subregisterOpcodes, old.Op) })
	case m.is(i, targets.IsGeneric) && !m.is(i, targets.IsPHI):
		late, _ = m.Fn.Property("selected")
	case m.is(i, targets.IsInlineAsm) && slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.Kind == mir.Register }):
		return breach(dsl.Encoding, "the constraints of inline assembly on its registers are not known")
	}
	if late {
		return breach(dsl.Encoding, "the pass that would turn %s into code has run already", i.Op)
	}
	return nil
}

// checkParts refuses to let an instruction read a sub-register in place of a COPY of it. Where registers
// are no tuples, passes on SSA form count on that COPY, and drop the index when they combine instructions.
func (b *builder) checkParts(reader *mir.Instr, line int) *failure {
	if !b.Target.ClearsUpperBits() || !b.Analyses().Computes(reader) {
		return nil
	}
	for _, s := range b.sources {
		if o := s.operand; s.line == line && o.Sub != 0 && b.inSSAForm(o.Reg) && b.is(o.Parent, targets.IsCopy) {
			return b.refuse(dsl.Encoding, "in SSA form, %s must read %s through a COPY", reader.Op, b.Fn.OperandString(o))
		}
	}
	return nil
}

// checkOperands holds the registers of a new or changed instruction to what the
// function's stage demands, which is more than the CPU does.
func (m *Machine) checkOperands(i *mir.Instr) *failure {
	op := m.Target.Opcode(i.Op)
	if op == nil || i.NumDefs == 0 && !m.is(i, targets.IsInlineAsm) {
		return nil
	}
	for k := range i.Ops {
		o := &i.Ops[k]
		if !o.IsUse() || o.Reg == mir.NoReg {
			continue
		}
		def := tiedTo(op, i, k)
		if def != nil && !def.Same(o) && (def.Reg.IsPhysical() && o.Reg.IsPhysical() || m.tiesRewritten()) {
			return breach(dsl.Encoding, "%s of %s is tied to its result %s, and no later pass will join them", m.Fn.OperandString(o), i.Op, m.Fn.OperandString(def))
		}
		if o.Flags&mir.Undef != 0 || def != nil {
			continue
		}
		early := func(result mir.Operand) bool {
			return result.Flags&mir.EarlyClobber != 0 && m.overlap(result.Reg, o.Reg) && m.Target.LanesOverlap(result.Sub, o.Sub)
		}
		if o.Flags&mir.Implicit == 0 && slices.ContainsFunc(i.Ops, early) && !m.isAlsoTied(op, i, o) {
			return breach(dsl.Encoding, "%s would write %s before it has read it", i.Op, m.name(o.Reg))
		}
		if op.Is(targets.IsMeta) && k < int(i.NumExplicit) && o.Reg.IsPhysical() && i.Ops[0].Reg.IsPhysical() && !m.overlap(i.Ops[0].Reg, o.Reg) {
			return breach(dsl.Encoding, "%s emits no code, so it cannot take %s to %s", i.Op, m.name(o.Reg), m.name(i.Ops[0].Reg))
		}
	}
	return nil
}

func (m *Machine) isAlsoTied(op *targets.Opcode, i *mir.Instr, use *mir.Operand) bool {
	for k := range i.Ops {
		if tiedTo(op, i, k) != nil && i.Ops[k].Same(use) {
			return true
		}
	}
	return false
}
