package engine

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// setOperand changes an operand in place.
func (m *Machine) setOperand(f *dsl.Frame, s *dsl.SetOperand) *failure {
	current, v := s.Operand.Eval(f), s.Value.Eval(f)
	o := current.Source()
	if o == nil || o.Parent == nil || o.Parent.Removed || v.IsNil() {
		return failf("`%s` is %s and `%s` is %s", s.Operand.Text, m.Format(current), s.Value.Text, m.Format(v))
	}
	if current.Equal(v) {
		return nil
	}
	i := o.Parent
	b := m.newBuilder(f, nil, i.Block, i)
	defer b.done()
	b.instr, b.opcode = i, m.Target.Opcode(i.Op)
	to, why := b.operand(v, position(o), o.IsDef(), false)
	if why != nil {
		return why
	}
	if to.Kind == mir.Register {
		to.Flags, to.Tied = to.Flags|o.Flags&(mir.Implicit|mir.EarlyClobber), o.Tied
		if o.Reg.IsPhysical() && o.Flags&mir.Renamable == 0 {
			to.Flags &^= mir.Renamable
		}
		if why = b.checkReads(); why != nil {
			return why
		}
	}
	if why = cmp.Or(b.checkSet(o, &to, v.Source()), b.checkParts(i, 0)); why != nil {
		return why
	}
	m.Fn.SetOperand(o, to)
	if to.IsUse() {
		m.revive(o)
	}
	m.caseChecks = append(m.caseChecks, m.oblige(encodable, i, nil))
	if m.outcome().steers(i) {
		m.ruleChecks = append(m.ruleChecks, m.oblige(steers, i, nil))
	}
	return nil
}

// checkSet refuses to give o the value to, which was read from source if that is not nil.
func (b *builder) checkSet(o, to, source *mir.Operand) *failure {
	i := o.Parent
	backed := func(use *mir.Operand) bool {
		return use != nil && use.Parent != nil && slices.ContainsFunc(use.Parent.Ops[use.Parent.NumExplicit:], func(extra mir.Operand) bool { return b.backs(&extra, use) })
	}
	switch {
	case o.IsDef() && (!b.inSSAForm(o.Reg) || !b.inSSAForm(to.Reg)):
		return b.refuse(dsl.Liveness, "it would change a result outside SSA in place; replace the instruction instead")
	case b.isFixed(o, to):
		return b.refuse(dsl.Encoding, "%s needs %s as that operand", b.describe(i), b.Fn.OperandString(o))
	case backed(source) && to.Flags&mir.Undef != 0:
		return b.refuse(dsl.Liveness, "%s has its value only with an implicit operand of %s", b.name(source.Reg), b.describe(source.Parent))
	case b.Target.ClearsUpperBits() && b.is(i, targets.IsCopy) && i.Ops[0].Reg.IsPhysical() && b.overlap(i.Ops[0].Reg, to.Reg) && b.waived&dsl.Liveness == 0:
		if reader := b.Analyses().UpperBitsReader(&i.Ops[0]); reader != nil {
			return upperBitsLost(b.describe(reader))
		}
	}
	header, above := b.bundleAbove()
	if header == nil {
		return nil
	}
	return b.checkMember(to, header, above)
}

// isFixed reports whether something other than the opcode's description prescribes o, so that
// nothing can tell whether to would do: a calling convention, a constraint of inline assembly, a marker.
func (b *builder) isFixed(o, to *mir.Operand) bool {
	i := o.Parent
	switch {
	case b.opcode == nil:
		return false
	case o.Kind == mir.RegMask || b.Analyses().IsMarker(i) && o.Kind != mir.Register:
		return true
	case b.is(i, targets.IsInlineAsm):
		return !o.Reg.IsVirtual() || !to.Reg.IsVirtual() || to.Sub != o.Sub || !b.sameKind(o.Reg, to.Reg)
	}
	described := position(o) < len(b.opcode.Operands)
	return o.Reg.IsPhysical() && (o.Flags&mir.Implicit != 0 || !described && (b.leaves(i) || b.isBundleHeader(i) || b.opcode.Is(targets.IsMeta) && i.NumDefs > 0))
}
