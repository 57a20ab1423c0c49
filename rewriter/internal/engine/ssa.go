package engine

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// checkUses holds the uses of an SSA register, whose definition old went, to the one that it has now.
func (m *Machine) checkUses(old *mir.Operand) *failure {
	def := m.Fn.Def(old.Reg)
	if def != nil && def.Parent.Block == old.Parent.Block && (old.Parent.Next == nil || def.Parent.Order <= old.Parent.Next.Order) {
		return nil
	}
	for use := range m.Fn.Uses(old.Reg) {
		if use.Parent.Debug || use.Flags&mir.Undef != 0 {
			continue
		}
		if m.Fn.VRegs[old.Reg].NumDefs == 0 {
			return &failure{dsl.Liveness, "it would drop the definition of %s, which %s still reads", []any{m.name(old.Reg), m.describe(use.Parent)}}
		}
		if why := m.checkReaches(use); why != nil {
			return why
		}
	}
	return nil
}

// checkReaches holds a use in SSA to come after its definition.
func (m *Machine) checkReaches(use *mir.Operand) *failure {
	def, i := m.Fn.Def(use.Reg), use.Parent
	if def == nil || i.Debug || use.Flags&mir.Undef != 0 || m.is(def.Parent, targets.IsDeclaration) {
		return nil
	}
	if at := position(use) + 1; !m.is(i, targets.IsPHI) {
		if m.dominates(def.Parent, i) && (def.Parent.Block == i.Block || !m.skips(def, i.Block)) {
			return nil
		}
	} else if at == len(i.Ops) || i.Ops[at].Kind != mir.BlockRef {
		return nil
	} else if from := m.Fn.Blocks[i.Ops[at].Imm]; m.Analyses().Dominates(def.Parent.Block, from) {
		if def.Parent.Block == from && !m.Analyses().IsSideEntry(i.Block) || !m.skips(def, from) {
			return nil
		}
	}
	return &failure{dsl.Liveness, "%s would read %s before %s defines it", []any{m.describe(i), m.name(use.Reg), m.describe(def.Parent)}}
}

// skips reports whether control may leave the block of def above it, and so come to b or its end.
func (m *Machine) skips(def *mir.Operand, b *mir.Block) bool {
	code, home := m.Analyses(), def.Parent.Block
	if exit := code.SideExit(home); exit == nil || !exit.Before(def.Parent) {
		return false
	}
	return b == home || code.ReachedBySideEntry(home, b)
}

// checkInputs holds what a case has built to stand below the definitions that it reads.
func (m *Machine) checkInputs(o *obligation) *failure {
	if o.waived&dsl.Liveness != 0 || !m.Fn.IsSSA() {
		return nil
	}
	for k := range o.instr.Ops {
		if use := &o.instr.Ops[k]; use.IsUse() && use.Reg.IsVirtual() && !m.is(o.instr, targets.IsPHI) {
			if why := m.checkReaches(use); why != nil {
				return why
			}
		}
	}
	return nil
}

// checkEdits keeps the function in SSA form.
func (m *Machine) checkEdits() *failure {
	for _, e := range m.Fn.Edits() {
		switch {
		case e.Instr != nil && e.Instr.Removed:
		case e.Kind == mir.RegAdded:
			if reg := m.Fn.VRegs[e.Reg]; reg.NumDefs == 0 && reg.NumUses > 0 {
				if why := m.checkUses(&mir.Operand{Reg: e.Reg}); why != nil {
					return why
				}
			}
		case e.Kind == mir.OperandSet && e.Old.Reg != e.Operand.Reg:
			if why := m.checkOperand(e.Operand); why != nil {
				return why
			}
			if e.Old.IsDef() && e.Old.Reg.IsVirtual() && m.Fn.VRegs[e.Old.Reg].NumDefs == 0 {
				if why := m.checkUses(&e.Old); why != nil {
					return why
				}
			}
		case e.Kind == mir.Inserted:
			for k := range e.Instr.Ops {
				if why := m.checkOperand(&e.Instr.Ops[k]); why != nil {
					return why
				}
			}
		}
	}
	return nil
}

func (m *Machine) checkOperand(o *mir.Operand) *failure {
	switch {
	case o.Kind != mir.Register || !o.Reg.IsVirtual():
		return nil
	case o.IsUse():
		return m.checkReaches(o)
	case m.Fn.VRegs[o.Reg].NumDefs > 1:
		return &failure{dsl.Liveness, "it would define %s twice", []any{m.name(o.Reg)}}
	}
	return nil
}
