package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// CheckSet refuses to give o the value to, which was read from source if that is not nil.
func (c *Change) CheckSet(o, to, source *mir.Operand) *transaction.Failure {
	i := o.Parent
	backed := func(use *mir.Operand) bool {
		return use != nil && use.Parent != nil && slices.ContainsFunc(use.Parent.Ops[use.Parent.NumExplicit:], func(extra mir.Operand) bool { return c.backs(&extra, use) })
	}
	switch {
	case o.IsDef() && (!c.InSSAForm(o.Reg) || !c.InSSAForm(to.Reg)):
		return c.Refuse(dsl.Liveness, "it would change a result outside SSA in place; replace the instruction instead")
	case c.isFixed(o, to):
		return c.Refuse(dsl.Encoding, "%s needs %s as that operand", c.Describe(i), c.Fn.OperandString(o))
	case backed(source) && to.Flags&mir.Undef != 0:
		return c.Refuse(dsl.Liveness, "%s has its value only with an implicit operand of %s", c.RegName(source.Reg), c.Describe(source.Parent))
	case c.Target.ClearsUpperBits() && c.Is(i, targets.IsCopy) && i.Ops[0].Reg.IsPhysical() && c.Overlap(i.Ops[0].Reg, to.Reg) && c.Waived&dsl.Liveness == 0:
		if reader := c.Analyses().UpperBitsReader(&i.Ops[0]); reader != nil {
			return upperBitsLost(c.Describe(reader))
		}
	}
	header, above := c.bundleAbove()
	if header == nil {
		return nil
	}
	return c.checkMember(to, header, above)
}

// isFixed reports whether something other than the opcode's description prescribes o, so that
// nothing can tell whether to would do: a calling convention, a constraint of inline assembly, a marker.
func (c *Change) isFixed(o, to *mir.Operand) bool {
	i, op := o.Parent, c.Target.Opcode(o.Parent.Op)
	switch {
	case op == nil:
		return false
	case o.Kind == mir.RegMask || c.Analyses().IsMarker(i) && o.Kind != mir.Register:
		return true
	case c.Is(i, targets.IsInlineAsm):
		return !o.Reg.IsVirtual() || !to.Reg.IsVirtual() || to.Sub != o.Sub || !c.SameKind(o.Reg, to.Reg)
	}
	described := Position(o) < len(op.Operands)
	return o.Reg.IsPhysical() && (o.Flags&mir.Implicit != 0 || !described && (c.leaves(i) || c.IsBundleHeader(i) || op.Is(targets.IsMeta) && i.NumDefs > 0))
}
