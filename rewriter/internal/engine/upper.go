package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// checkUpperBits is for targets on which a write of a register's low part clears the rest. Code that
// counts on that must still get its source from an instruction that computes it, and not from a copy.
func (c outcome) checkUpperBits() *failure {
	for _, e := range c.Fn.Edits() {
		i := e.Instr
		if e.Kind != mir.Inserted && (e.Kind != mir.OperandSet || e.Old.Same(e.Operand)) || i.Removed || i.Debug || i.NumDefs != 1 || c.code.Computes(i) {
			continue
		}
		rebuilt := func(old *mir.Instr) bool {
			return old.Op == i.Op && slices.EqualFunc(old.Explicit(), i.Explicit(), func(a, b mir.Operand) bool { return a.Same(&b) })
		}
		if some(c.removed(), rebuilt) {
			continue
		}
		var reader *mir.Instr
		if c.code.Widens(i) {
			reader = i
		} else if i.Ops[0].Reg.IsVirtual() {
			reader = c.code.UpperBitsReader(&i.Ops[0])
		}
		if reader != nil && !c.passesCleared(i) {
			return upperBitsLost(c.describe(reader))
		}
	}
	return nil
}

func upperBitsLost(reader string) *failure {
	return breach(dsl.Liveness, "%s counts on the upper bits of a register being cleared, which a copy does not promise", reader)
}

// passesCleared reports whether i only hands on values whose upper bits are cleared.
func (c outcome) passesCleared(i *mir.Instr) bool {
	return (c.code.Forwards(i) || c.code.Widens(i)) &&
		!slices.ContainsFunc(i.Explicit(), func(o mir.Operand) bool { return o.IsUse() && !c.code.UpperBitsCleared(&o) })
}

// checkCopyInPlace is checkUpperBits outside SSA, where a result has readers of its own, and a
// copy emits code only if it is from another register. It runs before the step's change.
func (b *builder) checkCopyInPlace() *failure {
	code := b.Analyses()
	for _, old := range b.going {
		for k := range old.Ops[:old.NumDefs] {
			def := &old.Ops[k]
			heir := b.lastWriter(def)
			if b.inSSAForm(def.Reg) || heir == nil || code.Computes(heir.Parent) || !code.Computes(old) && (!b.copiesItself(heir.Parent) || b.copiesItself(old)) {
				continue
			}
			if reader := code.UpperBitsReader(def); reader != nil && b.waived&dsl.Liveness == 0 {
				return upperBitsLost(b.describe(reader))
			}
		}
	}
	return nil
}

func (m *Machine) copiesItself(i *mir.Instr) bool {
	return i.NumExplicit == 2 && i.Ops[1].IsUse() && m.overlap(i.Ops[0].Reg, i.Ops[1].Reg)
}
