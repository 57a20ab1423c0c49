package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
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
func (j *Judge) tiesRewritten() bool {
	if j.tied == nil {
		rewritten, stated := j.Fn.Property("tiedOpsRewritten")
		if !stated {
			rewritten = !j.Fn.IsSSA() && !some(j.Fn.Source(), j.hasOpenTie)
		}
		j.tied = &rewritten
	}
	return *j.tied
}

// hasOpenTie reports whether i, as it was before the rule, has tied operands in different registers.
func (j *Judge) hasOpenTie(i *mir.Instr) bool {
	op := j.Target.Opcode(i.Op)
	for k := 0; op != nil && k < len(i.Ops); k++ {
		if def := tiedTo(op, i, k); def != nil && def.Reg != i.Ops[k].Reg {
			return !slices.ContainsFunc(j.Fn.Edits(), func(e mir.Edit) bool { return e.Instr == i && e.Kind == mir.OperandSet && !e.Old.Same(e.Operand) })
		}
	}
	return false
}

// copiesLowered reports whether the pass that turns each COPY into code has run. Unless the
// header says, that is so if the frame is lowered and the function was read with no COPY.
func (j *Judge) copiesLowered() bool {
	if j.lowered == nil && !j.Fn.FrameLowered() {
		j.lowered = new(false)
	} else if j.lowered == nil {
		lowered, stated := j.Fn.Property("copiesLowered")
		if !stated {
			lowered = !some(j.Fn.Source(), func(i *mir.Instr) bool { return i.Op == CopyOpcode })
		}
		j.lowered = &lowered
	}
	return *j.lowered
}

var subregisterOpcodes = []mir.Sym{mir.Intern("INSERT_SUBREG"), mir.Intern("EXTRACT_SUBREG"), mir.Intern("REG_SEQUENCE")}

// checkStage refuses a new instruction that only a pass which has run already could turn into code.
func (j *Judge) checkStage(i *mir.Instr) *transaction.Failure {
	if r := j.Analyses().SplitsAcross(i); r != mir.NoReg {
		return transaction.Breach(dsl.Encoding, "%s may become a branch, so it cannot stand where %s is live", i.Op, j.RegName(r))
	}
	var late bool
	switch {
	case i.Op == CopyOpcode || j.Is(i, targets.AssumesUpperBits):
		late = j.copiesLowered()
	case slices.Contains(subregisterOpcodes, i.Op):
		late = j.tiesRewritten() && !some(j.Fn.Source(), func(old *mir.Instr) bool { return slices.Contains(subregisterOpcodes, old.Op) })
	case j.Is(i, targets.IsGeneric) && !j.Is(i, targets.IsPHI):
		late, _ = j.Fn.Property("selected")
	case j.Is(i, targets.IsInlineAsm) && slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.Kind == mir.Register }):
		return transaction.Breach(dsl.Encoding, "the constraints of inline assembly on its registers are not known")
	}
	if late {
		return transaction.Breach(dsl.Encoding, "the pass that would turn %s into code has run already", i.Op)
	}
	return nil
}

// CheckForwarding refuses to let an instruction in SSA form read what it must have through a COPY. LLVM's passes take
// its registers for virtual ones and, where registers are no tuples, drop a sub-register index when they combine it.
func (c *Change) CheckForwarding(reader *mir.Instr, line int) *transaction.Failure {
	for _, s := range c.sources {
		o := s.operand
		if s.line != line || !c.Is(o.Parent, targets.IsCopy) || !c.InSSAForm(o.Parent.Ops[0].Reg) || c.Is(reader, targets.IsCopy) {
			continue
		}
		lowers := c.matched != nil && c.Origin() == o.Parent // the COPY itself becomes a computation
		if o.Sub != 0 && c.Target.ClearsUpperBits() && c.Analyses().Computes(reader) || o.Reg.IsPhysical() && !c.Target.Reserved(o.Reg) && !lowers {
			return c.Refuse(dsl.Encoding, "in SSA form, %s must read %s through a COPY", reader.Op, c.Fn.OperandString(o))
		}
	}
	if op := c.Target.Opcode(reader.Op); op != nil && c.Replaced != nil && c.Is(c.Replaced, targets.IsCopy) {
		for k := range reader.Ops {
			if def := tiedTo(op, reader, k); def != nil && def.Reg.IsPhysical() && reader.Ops[k].Reg.IsVirtual() {
				return c.Refuse(dsl.Encoding, "%s must write %s through a COPY, since its result is tied to a virtual register", reader.Op, c.RegName(def.Reg))
			}
		}
	}
	return nil
}

// checkOperands holds the registers of a new or changed instruction to what the
// function's stage demands, which is more than the CPU does.
func (j *Judge) checkOperands(i *mir.Instr) *transaction.Failure {
	op := j.Target.Opcode(i.Op)
	if op == nil || i.NumDefs == 0 && !j.Is(i, targets.IsInlineAsm) {
		return nil
	}
	for k := range i.Ops {
		o := &i.Ops[k]
		if !o.IsUse() || o.Reg == mir.NoReg {
			continue
		}
		def := tiedTo(op, i, k)
		if def != nil && !def.Same(o) && (def.Reg.IsPhysical() && o.Reg.IsPhysical() || j.tiesRewritten()) {
			return transaction.Breach(dsl.Encoding, "%s of %s is tied to its result %s, and no later pass will join them", j.Fn.OperandString(o), i.Op, j.Fn.OperandString(def))
		}
		if o.Flags&mir.Undef != 0 || def != nil {
			continue
		}
		early := func(result mir.Operand) bool {
			return result.Flags&mir.EarlyClobber != 0 && j.Overlap(result.Reg, o.Reg) && j.Target.LanesOverlap(result.Sub, o.Sub)
		}
		if o.Flags&mir.Implicit == 0 && slices.ContainsFunc(i.Ops, early) && !j.isAlsoTied(op, i, o) {
			return transaction.Breach(dsl.Encoding, "%s would write %s before it has read it", i.Op, j.RegName(o.Reg))
		}
		if op.Is(targets.IsMeta) && k < int(i.NumExplicit) && o.Reg.IsPhysical() && i.Ops[0].Reg.IsPhysical() && !j.Overlap(i.Ops[0].Reg, o.Reg) {
			return transaction.Breach(dsl.Encoding, "%s emits no code, so it cannot take %s to %s", i.Op, j.RegName(o.Reg), j.RegName(i.Ops[0].Reg))
		}
	}
	return nil
}

func (j *Judge) isAlsoTied(op *targets.Opcode, i *mir.Instr, use *mir.Operand) bool {
	for k := range i.Ops {
		if tiedTo(op, i, k) != nil && i.Ops[k].Same(use) {
			return true
		}
	}
	return false
}

// CopyOpcode is that of a plain copy.
var CopyOpcode = mir.Intern("COPY")
