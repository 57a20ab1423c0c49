package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets/mir"
)

// checkUpperBits is for targets on which a write of a register's low part clears the rest. Code that
// counts on that must still get its source from an instruction that computes it, and not from a copy.
func (j *Judge) checkUpperBits() *transaction.Failure {
	for _, e := range j.Fn.Edits() {
		i := e.Instr
		if e.Kind != mir.Inserted && (e.Kind != mir.OperandSet || e.Old.Same(e.Operand)) || i.Removed || i.Debug || i.NumDefs != 1 || j.Analyses().Computes(i) {
			continue
		}
		rebuilt := func(old *mir.Instr) bool {
			return old.Op == i.Op && slices.EqualFunc(old.Explicit(), i.Explicit(), func(a, b mir.Operand) bool { return a.Same(&b) })
		}
		if some(j.Removed(), rebuilt) {
			continue
		}
		var reader *mir.Instr
		if j.Analyses().Widens(i) {
			reader = i
		} else if i.Ops[0].Reg.IsVirtual() {
			reader = j.Analyses().UpperBitsReader(&i.Ops[0])
		}
		if reader != nil && !j.passesCleared(i) {
			return upperBitsLost(j.Describe(reader))
		}
	}
	return nil
}

func upperBitsLost(reader string) *transaction.Failure {
	return transaction.Breach(dsl.Liveness, "%s counts on the upper bits of a register being cleared, which a copy does not promise", reader)
}

// passesCleared reports whether i only hands on values whose upper bits are cleared.
func (j *Judge) passesCleared(i *mir.Instr) bool {
	return (j.Analyses().Forwards(i) || j.Analyses().Widens(i)) &&
		!slices.ContainsFunc(i.Explicit(), func(o mir.Operand) bool { return o.IsUse() && !j.Analyses().UpperBitsCleared(&o) })
}

// checkCopyInPlace is checkUpperBits outside SSA, where a result has readers of its own, and a
// copy emits code only if it is from another register. It runs before the step's change.
func (c *Change) checkCopyInPlace() *transaction.Failure {
	code := c.Analyses()
	for _, old := range c.Going {
		for k := range old.Ops[:old.NumDefs] {
			def := &old.Ops[k]
			heir := c.lastWriter(def)
			if c.InSSAForm(def.Reg) || heir == nil || code.Computes(heir.Parent) || !code.Computes(old) && (!c.copiesItself(heir.Parent) || c.copiesItself(old)) {
				continue
			}
			if reader := code.UpperBitsReader(def); reader != nil && c.Waived&dsl.Liveness == 0 {
				return upperBitsLost(c.Describe(reader))
			}
		}
	}
	return nil
}

func (j *Judge) copiesItself(i *mir.Instr) bool {
	return i.NumExplicit == 2 && i.Ops[1].IsUse() && j.Overlap(i.Ops[0].Reg, i.Ops[1].Reg)
}
