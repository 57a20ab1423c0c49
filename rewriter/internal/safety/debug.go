package safety

import (
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// succession says which operand now defines the value that a numbered instruction did.
type succession struct{ old, heir *mir.Operand }

// keepDebugNumbers lets the references to numbered instructions find their
// values again. The results of one instruction stand together in the list.
func (j *Judge) keepDebugNumbers(all []succession) {
	for len(all) > 0 {
		count := 1
		for count < len(all) && all[count].old.Parent == all[0].old.Parent {
			count++
		}
		j.keepDebugNumber(all[0].old.Parent, all[:count])
		all = all[count:]
	}
}

// keepDebugNumber moves the number of old to a new instruction that has its
// results at the same positions, and otherwise adds a substitution for each.
func (j *Judge) keepDebugNumber(old *mir.Instr, results []succession) {
	text := old.Attr(mir.DebugInstrNumber)
	number, err := strconv.Atoi(text)
	if err != nil {
		return
	}
	heir := results[0].heir.Parent
	alike := heir.Attr(mir.DebugInstrNumber) == "" && !j.Fn.WasRead(heir)
	for k := range old.Ops {
		same := func(s succession) bool { return s.old == &old.Ops[k] && s.heir.Parent == heir && Position(s.heir) == k }
		alike = alike && (!isLiveResult(old.Ops[k]) || slices.ContainsFunc(results, same))
	}
	if alike {
		j.Fn.SetAttrs(heir, heir.AttrsWith(mir.DebugInstrNumber, text))
		return
	}
	for _, s := range results {
		to, err := strconv.Atoi(s.heir.Parent.Attr(mir.DebugInstrNumber))
		if err != nil {
			to = j.Fn.NewInstrNumber()
			j.Fn.SetAttrs(s.heir.Parent, s.heir.Parent.AttrsWith(mir.DebugInstrNumber, strconv.Itoa(to)))
		}
		j.Fn.Substitute(mir.Substitution{SrcInst: number, SrcOp: Position(s.old), DstInst: to, DstOp: Position(s.heir)})
	}
}

// Position returns the index of an operand in its instruction.
func Position(o *mir.Operand) (at int) {
	for &o.Parent.Ops[at] != o {
		at++
	}
	return at
}

// successions lists the heirs of the numbered instructions that the rule has removed.
func (j *Judge) successions() (all []succession) {
	for _, o := range j.RuleChecks {
		if o.Kind != transaction.Drops && o.Kind != transaction.Unused || o.Def == nil || o.Instr.Attrs == "" || !o.Instr.Removed || o.Def.Flags&mir.Dead != 0 {
			continue
		}
		heir := o.Heir
		if (heir == nil || heir.Parent.Removed) && j.InSSAForm(o.Def.Reg) {
			heir = j.Fn.Def(o.Def.Reg)
		}
		// References lead past copies, which later passes remove.
		for n := 0; n < maxCopies && heir != nil && j.Is(heir.Parent, targets.IsCopy) && j.isWholeSSA(&heir.Parent.Ops[1]); n++ {
			heir = j.Fn.Def(heir.Parent.Ops[1].Reg)
		}
		if heir != nil && !heir.Parent.Removed && !slices.ContainsFunc(all, func(s succession) bool { return s.old == o.Def }) {
			all = append(all, succession{o.Def, heir})
		}
	}
	return all
}

const maxCopies = 8

func (j *Judge) isWholeSSA(o *mir.Operand) bool { return j.InSSAForm(o.Reg) && o.Sub == 0 }

// updateDebug keeps debug instructions true: none names a register that no longer has the value which it meant.
func (j *Judge) updateDebug() {
	j.keepDebugNumbers(j.successions())
	if !j.HasDebug() {
		return
	}
	for _, e := range j.Fn.Edits() {
		if e.Kind != mir.Removed && (e.Kind != mir.Inserted || e.Instr.Removed) {
			continue
		}
		for k := range e.Instr.Ops {
			switch def := &e.Instr.Ops[k]; {
			case !def.IsDef() || def.Reg == mir.NoReg || j.Target.Constant(def.Reg):
			case j.InSSAForm(def.Reg) || def.Reg.IsVirtual() && j.Fn.VRegs[def.Reg].NumDefs == 0:
				j.forgetUnreached(def.Reg)
			case e.Kind == mir.Inserted || !j.writtenAbove(def):
				j.forgetBelow(def)
			}
		}
	}
}

func (j *Judge) forget(use *mir.Operand) {
	j.Fn.SetOperand(use, mir.Operand{Kind: mir.Register, Flags: use.Flags & mir.DebugUse})
}

// forgetUnreached clears the debug operands that name a virtual register above its one definition, or without any.
func (j *Judge) forgetUnreached(r mir.Reg) {
	def := j.Fn.Def(r)
	for use := range j.Fn.Uses(r) {
		if use.Parent.Debug && (def == nil || !j.Dominates(def.Parent, use.Parent)) {
			j.forget(use)
		}
	}
}

// writtenAbove reports whether the rule has built a write of all that a removed def wrote, no later than that stood.
func (j *Judge) writtenAbove(def *mir.Operand) bool {
	b, next := dsl.InstValue(def.Parent).Place()
	return some(j.Added(), func(i *mir.Instr) bool {
		return i.Block == b && (next == nil || i.Before(next)) && j.DefinitionIn(i, dsl.OperandValue(def, 0)) != nil
	})
}

// forgetBelow clears the debug operands that name the register of a new or a removed def, as far as
// the next write or the end of the block. A new def stands in for the writes that the rule has removed.
func (j *Judge) forgetBelow(def *mir.Operand) {
	from := def.Parent
	replaces := func(reg dsl.Value, above *mir.Instr) bool {
		return !from.Removed && some(j.Removed(), func(old *mir.Instr) bool {
			return old.Block == from.Block && old.Before(above) && j.DefinitionIn(old, reg) != nil
		})
	}
	reg := dsl.OperandValue(def, 0)
	_, i := dsl.PlaceValue(from.Block, from.Next).Place()
	for ; i != nil && j.DefinitionIn(i, reg) == nil && !replaces(reg, i); i = i.Next {
		for k := 0; i.Debug && k < len(i.Ops); k++ {
			if o := &i.Ops[k]; o.IsUse() && j.Overlap(o.Reg, def.Reg) && !replaces(dsl.OperandValue(o, 0), i) {
				j.forget(o)
			}
		}
	}
}
