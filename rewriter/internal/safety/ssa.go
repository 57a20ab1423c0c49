package safety

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// checkUses holds the uses of an SSA register, whose definition old went, to the one that it has now.
func (j *Judge) checkUses(old *mir.Operand) *transaction.Failure {
	def := j.Fn.Def(old.Reg)
	if def != nil && def.Parent.Block == old.Parent.Block && (old.Parent.Next == nil || def.Parent.Order <= old.Parent.Next.Order) {
		return nil
	}
	for use := range j.Fn.Uses(old.Reg) {
		if use.Parent.Debug || use.Flags&mir.Undef != 0 {
			continue
		}
		if j.Fn.VRegs[old.Reg].NumDefs == 0 {
			return transaction.Breach(dsl.Liveness, "it would drop the definition of %s, which %s still reads", j.RegName(old.Reg), j.Describe(use.Parent))
		}
		if why := j.checkReaches(use); why != nil {
			return why
		}
	}
	return nil
}

// checkReaches holds a use in SSA to come after its definition.
func (j *Judge) checkReaches(use *mir.Operand) *transaction.Failure {
	def, i := j.Fn.Def(use.Reg), use.Parent
	if def == nil || i.Debug || use.Flags&mir.Undef != 0 || j.Is(def.Parent, targets.IsDeclaration) {
		return nil
	}
	if at := Position(use) + 1; !j.Is(i, targets.IsPHI) {
		if j.Dominates(def.Parent, i) && (def.Parent.Block == i.Block || !j.skips(def, i.Block)) {
			return nil
		}
	} else if at == len(i.Ops) || i.Ops[at].Kind != mir.BlockRef {
		return nil
	} else if from := j.Fn.Blocks[i.Ops[at].Imm]; j.Analyses().Dominates(def.Parent.Block, from) {
		if def.Parent.Block == from && !j.Analyses().IsSideEntry(i.Block) || !j.skips(def, from) {
			return nil
		}
	}
	return transaction.Breach(dsl.Liveness, "%s would read %s before %s defines it", j.Describe(i), j.RegName(use.Reg), j.Describe(def.Parent))
}

// skips reports whether control may leave the block of def above it, and so come to b or its end.
func (j *Judge) skips(def *mir.Operand, b *mir.Block) bool {
	code, home := j.Analyses(), def.Parent.Block
	if exit := code.SideExit(home); exit == nil || !exit.Before(def.Parent) {
		return false
	}
	return b == home || code.ReachedBySideEntry(home, b)
}

// checkInputs holds what a case has built to stand below the definitions that it reads.
func (j *Judge) checkInputs(o *transaction.Obligation) *transaction.Failure {
	if o.Waived&dsl.Liveness != 0 || !j.Fn.IsSSA() {
		return nil
	}
	for k := range o.Instr.Ops {
		if use := &o.Instr.Ops[k]; use.IsUse() && use.Reg.IsVirtual() && !j.Is(o.Instr, targets.IsPHI) {
			if why := j.checkReaches(use); why != nil {
				return why
			}
		}
	}
	return nil
}

// checkEdits keeps the function in SSA form.
func (j *Judge) checkEdits() *transaction.Failure {
	for _, e := range j.Fn.Edits() {
		switch {
		case e.Instr != nil && e.Instr.Removed:
		case e.Kind == mir.RegAdded:
			if reg := j.Fn.VRegs[e.Reg]; reg.NumDefs == 0 && reg.NumUses > 0 {
				if why := j.checkUses(&mir.Operand{Reg: e.Reg}); why != nil {
					return why
				}
			}
		case e.Kind == mir.OperandSet && e.Old.Reg != e.Operand.Reg:
			if why := j.checkOperand(e.Operand); why != nil {
				return why
			}
			if e.Old.IsDef() && e.Old.Reg.IsVirtual() && j.Fn.VRegs[e.Old.Reg].NumDefs == 0 {
				if why := j.checkUses(&e.Old); why != nil {
					return why
				}
			}
		case e.Kind == mir.Inserted:
			for k := range e.Instr.Ops {
				if why := j.checkOperand(&e.Instr.Ops[k]); why != nil {
					return why
				}
			}
		}
	}
	return nil
}

func (j *Judge) checkOperand(o *mir.Operand) *transaction.Failure {
	switch {
	case o.Kind != mir.Register || !o.Reg.IsVirtual():
		return nil
	case o.IsUse():
		return j.checkReaches(o)
	case j.Fn.VRegs[o.Reg].NumDefs > 1:
		return transaction.Breach(dsl.Liveness, "it would define %s twice", j.RegName(o.Reg))
	}
	return nil
}
