package edit

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets/mir"
)

func (e *Editor) bundle(f *dsl.Frame, s *dsl.Bundle) *transaction.Failure {
	first, why := e.standing(f, s.First)
	if why != nil {
		return why
	}
	last, why := e.standing(f, s.Last)
	if why != nil {
		return why
	}
	return e.Bundle(first, last)
}

func (e *Editor) unbundle(f *dsl.Frame, s *dsl.Unbundle) *transaction.Failure {
	i, why := e.standing(f, s.Inst)
	if why != nil {
		return why
	}
	return e.Unbundle(i)
}

// standing evaluates an instruction that must be in its block, and whose neighbours matter.
func (e *Editor) standing(f *dsl.Frame, x *dsl.Expr) (*mir.Instr, *transaction.Failure) {
	e.WatchAll()
	i := x.Eval(f).Instr()
	if i == nil || i.Removed {
		return nil, transaction.Failf("`%s` is nil, or has been removed", x.Text)
	}
	return i, nil
}
