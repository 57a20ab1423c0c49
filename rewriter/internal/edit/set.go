package edit

import (
	"cmp"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/safety"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets/mir"
)

// setOperand changes an operand in place.
func (e *Editor) setOperand(f *dsl.Frame, s *dsl.SetOperand) *transaction.Failure {
	current, v := s.Operand.Eval(f), s.Value.Eval(f)
	o := current.Source()
	if o == nil || o.Parent == nil || o.Parent.Removed || v.IsNil() {
		return transaction.Failf("`%s` is %s and `%s` is %s", s.Operand.Text, e.Format(current), s.Value.Text, e.Format(v))
	}
	if current.Equal(v) {
		return nil
	}
	i := o.Parent
	b := e.newBuilder(f, nil, i.Block, i)
	defer b.done()
	b.instr, b.opcode = i, e.Target.Opcode(i.Op)
	to, why := b.operand(v, safety.Position(o), o.IsDef(), false)
	if why != nil {
		return why
	}
	if to.Kind == mir.Register {
		to.Flags, to.Tied = to.Flags|o.Flags&(mir.Implicit|mir.EarlyClobber), o.Tied
		if o.Reg.IsPhysical() && o.Flags&mir.Renamable == 0 {
			to.Flags &^= mir.Renamable
		}
		if why = b.CheckReads(); why != nil {
			return why
		}
	}
	if why = cmp.Or(b.CheckSet(o, &to, v.Source()), b.CheckForwarding(i, 0)); why != nil {
		return why
	}
	e.ObligeEdges(i, i.Block)
	e.Fn.SetOperand(o, to)
	if to.IsUse() {
		e.Revive(o)
	}
	e.CaseChecks = append(e.CaseChecks, e.Oblige(transaction.Encodable, i, nil))
	return nil
}
