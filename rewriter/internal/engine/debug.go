package engine

import (
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// succession says which operand now defines the value that a numbered instruction did.
type succession struct{ old, heir *mir.Operand }

// keepDebugNumbers lets the references to numbered instructions find their
// values again. The results of one instruction stand together in the list.
func (c outcome) keepDebugNumbers(all []succession) {
	for len(all) > 0 {
		count := 1
		for count < len(all) && all[count].old.Parent == all[0].old.Parent {
			count++
		}
		c.keepDebugNumber(all[0].old.Parent, all[:count])
		all = all[count:]
	}
}

// keepDebugNumber moves the number of old to a new instruction that has its
// results at the same positions, and otherwise adds a substitution for each.
func (c outcome) keepDebugNumber(old *mir.Instr, results []succession) {
	text := old.Attr(mir.DebugInstrNumber)
	number, err := strconv.Atoi(text)
	if err != nil {
		return
	}
	heir := results[0].heir.Parent
	alike := heir.Attr(mir.DebugInstrNumber) == "" && !c.Fn.WasRead(heir)
	for k := range old.Ops {
		same := func(s succession) bool { return s.old == &old.Ops[k] && s.heir.Parent == heir && position(s.heir) == k }
		alike = alike && (!isLiveResult(old.Ops[k]) || slices.ContainsFunc(results, same))
	}
	if alike {
		c.Fn.SetAttrs(heir, heir.AttrsWith(mir.DebugInstrNumber, text))
		return
	}
	for _, s := range results {
		to, err := strconv.Atoi(s.heir.Parent.Attr(mir.DebugInstrNumber))
		if err != nil {
			to = c.Fn.NewInstrNumber()
			c.Fn.SetAttrs(s.heir.Parent, s.heir.Parent.AttrsWith(mir.DebugInstrNumber, strconv.Itoa(to)))
		}
		c.Fn.Substitute(mir.Substitution{SrcInst: number, SrcOp: position(s.old), DstInst: to, DstOp: position(s.heir)})
	}
}

// position returns the index of an operand in its instruction.
func position(o *mir.Operand) (at int) {
	for &o.Parent.Ops[at] != o {
		at++
	}
	return at
}

// successions lists the heirs of the numbered instructions that the rule has removed.
func (m *Machine) successions() (all []succession) {
	for _, o := range m.ruleChecks {
		if o.kind != drops && o.kind != unused || o.def == nil || o.instr.Attrs == "" || !o.instr.Removed || o.def.Flags&mir.Dead != 0 {
			continue
		}
		heir := o.heir
		if (heir == nil || heir.Parent.Removed) && m.inSSAForm(o.def.Reg) {
			heir = m.Fn.Def(o.def.Reg)
		}
		// References lead past copies, which later passes remove.
		for n := 0; n < maxCopies && heir != nil && m.is(heir.Parent, targets.IsCopy) && m.isWholeSSA(&heir.Parent.Ops[1]); n++ {
			heir = m.Fn.Def(heir.Parent.Ops[1].Reg)
		}
		if heir != nil && !heir.Parent.Removed && !slices.ContainsFunc(all, func(s succession) bool { return s.old == o.def }) {
			all = append(all, succession{o.def, heir})
		}
	}
	return all
}

const maxCopies = 8

func (m *Machine) isWholeSSA(o *mir.Operand) bool { return m.inSSAForm(o.Reg) && o.Sub == 0 }

// updateDebug keeps debug instructions true: none names a register that no longer has the value which it meant.
func (m *Machine) updateDebug() {
	m.outcome().keepDebugNumbers(m.successions())
	if !m.hasDebug {
		return
	}
	for _, e := range m.Fn.Edits() {
		if e.Kind != mir.Removed && (e.Kind != mir.Inserted || e.Instr.Removed) {
			continue
		}
		for k := range e.Instr.Ops {
			switch def := &e.Instr.Ops[k]; {
			case !def.IsDef() || def.Reg == mir.NoReg || m.Target.Constant(def.Reg):
			case m.inSSAForm(def.Reg) || def.Reg.IsVirtual() && m.Fn.VRegs[def.Reg].NumDefs == 0:
				m.forgetUnreached(def.Reg)
			case e.Kind == mir.Inserted || !m.writtenAbove(def):
				m.forgetBelow(def)
			}
		}
	}
}

func (m *Machine) forget(use *mir.Operand) {
	m.Fn.SetOperand(use, mir.Operand{Kind: mir.Register, Flags: use.Flags & mir.DebugUse})
}

// forgetUnreached clears the debug operands that name a virtual register above its one definition, or without any.
func (m *Machine) forgetUnreached(r mir.Reg) {
	def := m.Fn.Def(r)
	for use := range m.Fn.Uses(r) {
		if use.Parent.Debug && (def == nil || !m.dominates(def.Parent, use.Parent)) {
			m.forget(use)
		}
	}
}

// writtenAbove reports whether the rule has built a write of all that a removed def wrote, no later than that stood.
func (m *Machine) writtenAbove(def *mir.Operand) bool {
	b, next := dsl.InstValue(def.Parent).Place()
	return some(m.outcome().added(), func(i *mir.Instr) bool {
		return i.Block == b && (next == nil || i.Before(next)) && m.definitionIn(i, dsl.OperandValue(def, 0)) != nil
	})
}

// forgetBelow clears the debug operands that name the register of a new or a removed def, as far as
// the next write or the end of the block. A new def stands in for the writes that the rule has removed.
func (m *Machine) forgetBelow(def *mir.Operand) {
	from := def.Parent
	replaces := func(reg dsl.Value, above *mir.Instr) bool {
		return !from.Removed && some(m.outcome().removed(), func(old *mir.Instr) bool {
			return old.Block == from.Block && old.Before(above) && m.definitionIn(old, reg) != nil
		})
	}
	reg := dsl.OperandValue(def, 0)
	_, i := dsl.PlaceValue(from.Block, from.Next).Place()
	for ; i != nil && m.definitionIn(i, reg) == nil && !replaces(reg, i); i = i.Next {
		for k := 0; i.Debug && k < len(i.Ops); k++ {
			if o := &i.Ops[k]; o.IsUse() && m.overlap(o.Reg, def.Reg) && !replaces(dsl.OperandValue(o, 0), i) {
				m.forget(o)
			}
		}
	}
}
