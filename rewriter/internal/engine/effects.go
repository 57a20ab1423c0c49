package engine

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// effect runs a step that changes something, and returns why it failed, or nil.
func (m *Machine) effect(a *activation, step dsl.Step) *failure {
	f := a.frame
	switch s := step.(type) {
	case *dsl.Do:
		return m.do(a, s)
	case *dsl.Each:
		return m.each(a, s)
	case *dsl.Build:
		return m.build(f, s)
	case *dsl.Redirect:
		return m.redirect(f, s)
	case *dsl.Erase:
		return m.erase(f, s)
	case *dsl.NewReg:
		return m.newReg(f, s)
	case *dsl.Retype:
		return m.retype(f, s)
	case *dsl.SetOperand:
		return m.setOperand(f, s)
	case *dsl.SetFact:
		reg := s.Reg.Eval(f)
		if !reg.Reg().IsVirtual() {
			return failf("a fact is about a virtual register, and %s is none", m.Format(reg))
		}
		m.setFact(s.Fact, reg.Reg(), s.Value.Eval(f))
	case *dsl.Var:
		return m.newVariable(f, s)
	case *dsl.Define:
		variable, reg, block := s.Variable.Eval(f), s.Value.Eval(f), s.Block.Eval(f)
		if variable.IsNil() || block.IsNil() || !reg.Reg().IsVirtual() || reg.Sub() != 0 {
			return failf("define needs a variable, a whole virtual register and a block")
		}
		dsl.Deref[analysis.Variable](variable).Define(block.Block(), reg.Reg())
	}
	return nil
}

// kindOf evaluates a class and type. What spec leaves out is as given.
func (m *Machine) kindOf(f *dsl.Frame, spec *dsl.RegSpec, class, llt mir.Sym) (_, _ mir.Sym, why *failure) {
	if spec.Like != nil {
		like := spec.Like.Eval(f)
		if !like.Reg().IsVirtual() {
			return 0, 0, failf("like(%s) needs a virtual register, but it is %s", spec.Like.Text, m.Format(like))
		}
		class = m.Fn.VRegs[like.Reg()].Class
		if part := m.ClassOf(like); part != nil {
			class = part.Name
		}
		return class, m.TypeOf(like), nil
	}
	if spec.NoClass {
		class = 0
	} else if spec.Class != nil {
		known := spec.Class.Eval(f).Class()
		if known == nil {
			return 0, 0, failf("the class `%s` is nil", spec.Class.Text)
		}
		class = known.Name
	}
	if spec.Type != nil {
		if llt = mir.Sym(spec.Type.Eval(f).Int); llt == 0 {
			return 0, 0, failf("the type `%s` is nil", spec.Type.Text)
		}
	}
	return class, llt, nil
}

func (m *Machine) newKind(f *dsl.Frame, spec *dsl.RegSpec) (class, llt mir.Sym, why *failure) {
	if m.Fn.NoVRegs() && m.allocated() {
		if why = m.refuse(dsl.Encoding, "it would make a virtual register after register allocation"); why != nil {
			return 0, 0, why
		}
	}
	return m.kindOf(f, spec, 0, 0)
}

// allocated tells a function after allocation from one that just has no virtual register yet.
func (m *Machine) allocated() bool {
	value, present := m.Fn.Property("noVRegs")
	return value || !present
}

func (m *Machine) newReg(f *dsl.Frame, s *dsl.NewReg) *failure {
	class, llt, why := m.newKind(f, &s.Spec)
	if why == nil {
		f.Slots[s.Slot] = dsl.RegValue(m.Fn.NewVReg(class, llt), 0)
	}
	return why
}

func (m *Machine) retype(f *dsl.Frame, s *dsl.Retype) *failure {
	reg := s.Reg.Eval(f)
	if !reg.Reg().IsVirtual() {
		return failf("only a virtual register can be retyped, and %s is none", m.Format(reg))
	}
	m.Watch(reg.Reg())
	old := m.Fn.VRegs[reg.Reg()]
	class, llt, why := m.kindOf(f, &s.Spec, old.Class, old.Type)
	if why == nil {
		m.Fn.Retype(reg.Reg(), class, llt)
	}
	return why
}

func (m *Machine) newVariable(f *dsl.Frame, s *dsl.Var) *failure {
	class, llt, why := m.newKind(f, &s.Spec)
	if why != nil {
		return why
	}
	variable := m.Analyses().NewVariable(class, llt)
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

func (m *Machine) erase(f *dsl.Frame, s *dsl.Erase) *failure {
	i := s.Inst.Eval(f).Instr()
	if i == nil {
		return failf("`%s` is nil", s.Inst.Text)
	} else if i.Removed {
		return nil
	}
	b := m.newBuilder(f, &s.Matched, i.Block, i.Next)
	defer b.done()
	b.going = append(b.going, i)
	return b.place()
}

// redirect sends the uses of one register to another.
func (m *Machine) redirect(f *dsl.Frame, s *dsl.Redirect) *failure {
	from := s.Reg.Eval(f)
	if s.With == nil {
		return m.undefine(from)
	}
	to := s.With.Eval(f)
	if from.IsNil() || to.IsNil() || from.Equal(to) && (m.inSSAForm(to.Reg()) || to.Source() == nil || to.Source().IsDef()) {
		return failf("%s cannot be replaced with %s", m.Format(from), m.Format(to))
	}
	def := m.Definition(from)
	if def == nil || def.Reg != from.Reg() || def.Sub != from.Sub() {
		return failf("%s has no single definition", m.Format(from))
	}
	if a, b := m.TypeOf(from), m.TypeOf(to); a != b && a != 0 && b != 0 {
		if why := m.refuse(dsl.Encoding, "%s is %s, but %s is %s", m.Format(from), a, m.Format(to), b); why != nil {
			return why
		}
	}
	i := def.Parent
	b := m.newBuilder(f, &s.Matched, i.Block, i.Next)
	defer b.done()
	if from.Equal(to) {
		return b.leaveUnwritten(def, to)
	}
	if !m.standsIn(to, from) {
		if m.is(i, targets.IsCopy) && to.Equal(dsl.OperandValue(&i.Ops[len(i.Explicit())-1], 0)) {
			return failf("the classes need the COPY that is there")
		}
		return b.copyInPlaceOf(def, to)
	}
	if why := b.place(); why != nil {
		return why
	}
	m.moveUses(from.Reg(), to.Reg())
	o := m.oblige(unused, i, def)
	o.heir = m.Fn.Def(to.Reg())
	m.ruleChecks = append(m.ruleChecks, o)
	return nil
}

// standsIn reports whether every operand that reads old can read reg instead.
func (m *Machine) standsIn(reg, old dsl.Value) bool {
	if !m.inSSAForm(reg.Reg()) || !m.inSSAForm(old.Reg()) || reg.Sub() != 0 || m.TypeOf(reg) != m.TypeOf(old) {
		return false
	}
	if source := reg.Source(); source != nil && source.IsUse() && source.Flags&mir.Undef != 0 {
		return false
	}
	want, have := m.Fn.VRegs[old.Reg()].Class, m.Fn.VRegs[reg.Reg()].Class
	class := m.ClassOf(old)
	return want == have || want == 0 || class != nil && m.InClass(reg, class)
}

func (m *Machine) moveUses(from, to mir.Reg) {
	var last *mir.Operand
	for use := range m.Fn.Uses(from) {
		moved := use.Detached()
		moved.Reg, moved.Text, moved.Flags = to, "", use.Flags&^mir.Killed
		m.Fn.SetOperand(use, moved)
		last = use
	}
	if last != nil {
		m.reviveVirtual(to)
	}
}

func (m *Machine) undefine(reg dsl.Value) *failure {
	if !reg.Reg().IsVirtual() {
		return failf("%s is no virtual register, so its uses are not known", m.Format(reg))
	}
	m.Watch(reg.Reg())
	for use := range m.Fn.Uses(reg.Reg()) {
		if !use.Parent.Debug {
			m.Fn.SetFlags(use, use.Flags&^mir.Killed|mir.Undef)
		}
	}
	return nil
}
