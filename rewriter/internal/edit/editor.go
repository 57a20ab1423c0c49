package edit

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/safety"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Editor runs the steps that change the function or its facts.
type Editor struct {
	*safety.Judge
	builders []*builder                   // that no step is using
	byOpcode map[blockOpcode][]*mir.Instr // for "ensure"
}

// Begin is for the start of a function.
func (e *Editor) Begin() {
	e.Judge.Begin()
	e.byOpcode = nil
}

// Apply runs a step, and returns why it failed, or nil. The caller undoes what a failed step has done.
func (e *Editor) Apply(f *dsl.Frame, step dsl.Step) *transaction.Failure {
	switch s := step.(type) {
	case *dsl.Build:
		return e.build(f, s)
	case *dsl.Redirect:
		return e.redirect(f, s)
	case *dsl.Erase:
		return e.erase(f, s)
	case *dsl.Bundle:
		return e.bundle(f, s)
	case *dsl.Unbundle:
		return e.unbundle(f, s)
	case *dsl.NewReg:
		return e.newReg(f, s)
	case *dsl.Retype:
		return e.retype(f, s)
	case *dsl.SetOperand:
		return e.setOperand(f, s)
	case *dsl.SetFact:
		reg := s.Reg.Eval(f)
		if !reg.Reg().IsVirtual() {
			return transaction.Failf("a fact is about a virtual register, and %s is none", e.Format(reg))
		}
		e.SetFact(s.Fact, reg.Reg(), s.Value.Eval(f))
	case *dsl.Var:
		return e.newVariable(f, s)
	case *dsl.Define:
		variable, reg, block := s.Variable.Eval(f), s.Value.Eval(f), s.Block.Eval(f)
		if variable.IsNil() || block.IsNil() || !reg.Reg().IsVirtual() || reg.Sub() != 0 {
			return transaction.Failf("define needs a variable, a whole virtual register and a block")
		}
		dsl.Deref[analysis.Variable](variable).Define(block.Block(), reg.Reg())
	}
	return nil
}

// kindOf evaluates a class and type. What spec leaves out is as given.
func (e *Editor) kindOf(f *dsl.Frame, spec *dsl.RegSpec, class, llt mir.Sym) (_, _ mir.Sym, why *transaction.Failure) {
	if spec.Like != nil {
		like := spec.Like.Eval(f)
		if !like.Reg().IsVirtual() {
			return 0, 0, transaction.Failf("like(%s) needs a virtual register, but it is %s", spec.Like.Text, e.Format(like))
		}
		class = e.Fn.VRegs[like.Reg()].Class
		if part := e.ClassOf(like); part != nil {
			class = part.Name
		}
		return class, e.TypeOf(like), nil
	}
	if spec.NoClass {
		class = 0
	} else if spec.Class != nil {
		known := spec.Class.Eval(f).Class()
		if known == nil {
			return 0, 0, transaction.Failf("the class `%s` is nil", spec.Class.Text)
		}
		class = known.Name
	}
	if spec.Type != nil {
		if llt = mir.Sym(spec.Type.Eval(f).Int); llt == 0 {
			return 0, 0, transaction.Failf("the type `%s` is nil", spec.Type.Text)
		}
	}
	return class, llt, nil
}

func (e *Editor) newKind(f *dsl.Frame, spec *dsl.RegSpec) (class, llt mir.Sym, why *transaction.Failure) {
	if e.Fn.NoVRegs() && e.allocated() {
		if why = e.Refuse(dsl.Encoding, "it would make a virtual register after register allocation"); why != nil {
			return 0, 0, why
		}
	}
	return e.kindOf(f, spec, 0, 0)
}

// allocated tells a function after allocation from one that just has no virtual register yet.
func (e *Editor) allocated() bool {
	value, present := e.Fn.Property("noVRegs")
	return value || !present
}

func (e *Editor) newReg(f *dsl.Frame, s *dsl.NewReg) *transaction.Failure {
	class, llt, why := e.newKind(f, &s.Spec)
	if why == nil {
		f.Slots[s.Slot] = dsl.RegValue(e.Fn.NewVReg(class, llt), 0)
	}
	return why
}

func (e *Editor) retype(f *dsl.Frame, s *dsl.Retype) *transaction.Failure {
	reg := s.Reg.Eval(f)
	if !reg.Reg().IsVirtual() {
		return transaction.Failf("only a virtual register can be retyped, and %s is none", e.Format(reg))
	}
	e.Watch(reg.Reg())
	old := e.Fn.VRegs[reg.Reg()]
	class, llt, why := e.kindOf(f, &s.Spec, old.Class, old.Type)
	if why == nil {
		e.Fn.Retype(reg.Reg(), class, llt)
	}
	return why
}

func (e *Editor) newVariable(f *dsl.Frame, s *dsl.Var) *transaction.Failure {
	class, llt, why := e.newKind(f, &s.Spec)
	if why != nil {
		return why
	}
	variable := e.Analyses().NewVariable(class, llt)
	if s.Undefined != nil {
		for b := range s.Undefined.Eval(f).All() {
			if !b.IsNil() {
				variable.Undefine(b.Block())
			}
		}
	}
	f.Slots[s.Slot] = dsl.Pointer(dsl.Variable, variable)
	return nil
}

func (e *Editor) erase(f *dsl.Frame, s *dsl.Erase) *transaction.Failure {
	i := s.Inst.Eval(f).Instr()
	if i == nil {
		return transaction.Failf("`%s` is nil", s.Inst.Text)
	} else if i.Removed {
		return nil
	}
	b := e.newBuilder(f, &s.Matched, i.Block, i.Next)
	defer b.done()
	b.Going = append(b.Going, i)
	return b.Place()
}

// redirect sends the uses of one register to another.
func (e *Editor) redirect(f *dsl.Frame, s *dsl.Redirect) *transaction.Failure {
	from := s.Reg.Eval(f)
	if s.With == nil {
		return e.undefine(from)
	}
	to := s.With.Eval(f)
	if from.IsNil() || to.IsNil() || from.Equal(to) && (e.InSSAForm(to.Reg()) || to.Source() == nil || to.Source().IsDef()) {
		return transaction.Failf("%s cannot be replaced with %s", e.Format(from), e.Format(to))
	}
	def := e.Definition(from)
	if def == nil || def.Reg != from.Reg() || def.Sub != from.Sub() {
		return transaction.Failf("%s has no single definition", e.Format(from))
	}
	if a, b := e.TypeOf(from), e.TypeOf(to); a != b && a != 0 && b != 0 {
		if why := e.Refuse(dsl.Encoding, "%s is %s, but %s is %s", e.Format(from), a, e.Format(to), b); why != nil {
			return why
		}
	}
	i := def.Parent
	b := e.newBuilder(f, &s.Matched, i.Block, i.Next)
	defer b.done()
	if from.Equal(to) {
		return b.leaveUnwritten(def, to)
	}
	if !e.standsIn(to, from) {
		if e.Is(i, targets.IsCopy) && to.Equal(dsl.OperandValue(&i.Ops[len(i.Explicit())-1], 0)) {
			return transaction.Failf("the classes need the COPY that is there")
		}
		return b.copyInPlaceOf(def, to)
	}
	if why := b.Place(); why != nil {
		return why
	}
	e.moveUses(from.Reg(), to.Reg())
	o := e.Oblige(transaction.Unused, i, def)
	o.Heir = e.Fn.Def(to.Reg())
	e.RuleChecks = append(e.RuleChecks, o)
	return nil
}

// standsIn reports whether every operand that reads old can read reg instead.
func (e *Editor) standsIn(reg, old dsl.Value) bool {
	if !e.InSSAForm(reg.Reg()) || !e.InSSAForm(old.Reg()) || reg.Sub() != 0 || e.TypeOf(reg) != e.TypeOf(old) {
		return false
	}
	if source := reg.Source(); source != nil && source.IsUse() && source.Flags&mir.Undef != 0 {
		return false
	}
	want, have := e.Fn.VRegs[old.Reg()].Class, e.Fn.VRegs[reg.Reg()].Class
	class := e.ClassOf(old)
	return want == have || want == 0 || class != nil && e.InClass(reg, class)
}

func (e *Editor) moveUses(from, to mir.Reg) {
	var last *mir.Operand
	for use := range e.Fn.Uses(from) {
		moved := use.Detached()
		moved.Reg, moved.Text, moved.Flags = to, "", use.Flags&^mir.Killed
		e.Fn.SetOperand(use, moved)
		last = use
	}
	if last != nil {
		e.ReviveVirtual(to)
	}
}

func (e *Editor) undefine(reg dsl.Value) *transaction.Failure {
	if !reg.Reg().IsVirtual() {
		return transaction.Failf("%s is no virtual register, so its uses are not known", e.Format(reg))
	}
	e.Watch(reg.Reg())
	for use := range e.Fn.Uses(reg.Reg()) {
		if !use.Parent.Debug {
			e.Fn.SetFlags(use, use.Flags&^mir.Killed|mir.Undef)
		}
	}
	return nil
}
