package engine

import (
	"slices"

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
	if def == nil || i.Debug || use.Flags&mir.Undef != 0 || m.is(i, targets.IsPHI) || m.is(def.Parent, targets.IsDeclaration) || m.dominates(def.Parent, i) {
		return nil
	}
	return &failure{dsl.Liveness, "%s would read %s before %s defines it", []any{m.describe(i), m.name(use.Reg), m.describe(def.Parent)}}
}

// checkInputs holds what a case has built to stand below the definitions that it reads.
func (m *Machine) checkInputs(o *obligation) *failure {
	if o.kind != encodable || o.instr.Removed || o.waived&dsl.Liveness != 0 || !m.Fn.IsSSA() {
		return nil
	}
	for k := range o.instr.Ops {
		if use := &o.instr.Ops[k]; use.IsUse() && use.Reg.IsVirtual() {
			if why := m.checkReaches(use); why != nil {
				return why
			}
		}
	}
	return nil
}

// checkEdits keeps the function in SSA form, and debug instructions off dead registers.
func (m *Machine) checkEdits() *failure {
	checks := m.Fn.IsSSA() && m.waived&dsl.Liveness == 0
	for _, e := range m.Fn.Edits() {
		switch {
		case e.Kind == mir.Removed:
			m.forgetInDebug(e.Instr)
		case !checks || e.Instr != nil && e.Instr.Removed:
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

// forgetInDebug takes the registers that lost their definition out of debug instructions.
func (m *Machine) forgetInDebug(removed *mir.Instr) {
	for k := range removed.Ops {
		def := &removed.Ops[k]
		switch {
		case !m.hasDebug || !def.IsDef() || def.Reg == mir.NoReg:
		case def.Reg.IsVirtual() && m.Fn.VRegs[def.Reg].NumDefs == 0:
			for use := range m.Fn.Uses(def.Reg) {
				if use.Parent.Debug {
					m.forget(use)
				}
			}
		case !m.inSSAForm(def.Reg) && !m.writtenAbove(def):
			m.forgetUntilWritten(def)
		}
	}
}

func (m *Machine) forget(use *mir.Operand) {
	m.Fn.SetOperand(use, mir.Operand{Kind: mir.Register, Flags: use.Flags & mir.DebugUse})
}

// writtenAbove reports whether the rule has built a write of all that a removed def wrote, no later than that stood.
func (m *Machine) writtenAbove(def *mir.Operand) bool {
	b, next := dsl.InstValue(def.Parent).Place()
	return slices.ContainsFunc(m.Fn.Edits(), func(e mir.Edit) bool {
		return e.Kind == mir.Inserted && !e.Instr.Removed && e.Instr.Block == b && (next == nil || e.Instr.Before(next)) &&
			m.definitionIn(e.Instr, dsl.OperandValue(def, 0)) != nil
	})
}

// forgetUntilWritten clears the debug operands that saw a removed def, to the end of its block.
func (m *Machine) forgetUntilWritten(def *mir.Operand) {
	for _, i := dsl.InstValue(def.Parent).Place(); i != nil && m.definitionIn(i, dsl.OperandValue(def, 0)) == nil; i = i.Next {
		for k := range i.Ops {
			if o := &i.Ops[k]; i.Debug && o.IsUse() && m.overlap(o.Reg, def.Reg) {
				m.forget(o)
			}
		}
	}
}
