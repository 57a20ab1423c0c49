package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/targets/mir"
)

type obligationKind uint8

const (
	encodable obligationKind = iota // the CPU can encode instr
	clobbers                        // what def overwrites is dead at the place
	drops                           // what the removed def wrote is dead at the place, or written anew
	unused                          // instr goes if nothing reads it
)

// obligation is a check that waits for the end state.
type obligation struct {
	kind      obligationKind
	waived    dsl.Safety
	preserved bool
	instr     *mir.Instr
	def       *mir.Operand
	place     dsl.Value
}

func (m *Machine) oblige(kind obligationKind, i *mir.Instr, def *mir.Operand) obligation {
	o := obligation{kind: kind, waived: m.waived, instr: i, def: def}
	o.preserved = def != nil && m.preserves(def.Reg)
	return o
}

func (m *Machine) preserves(r mir.Reg) bool {
	return slices.ContainsFunc(m.preserved, func(kept mir.Reg) bool { return m.overlap(kept, r) })
}

func (m *Machine) liveAt(r mir.Reg, place dsl.Value) bool {
	b, next := place.Place()
	return m.Analyses().LiveBefore(r, b, next)
}

// obligeResults looks at what a new instruction writes outside SSA.
func (b *builder) obligeResults(i *mir.Instr) *failure {
	place := dsl.PlaceValue(b.block, b.next)
	for k := range i.Ops {
		def := &i.Ops[k]
		if !def.IsDef() || def.Reg == mir.NoReg || b.inSSAForm(def.Reg) {
			continue
		}
		o := b.oblige(clobbers, i, def)
		if def.Flags&mir.Implicit != 0 {
			o.def = &mir.Operand{Reg: b.Subtarget.ImplicitRegister(def.Reg)}
		}
		if o.place = place; o.preserved || b.waived&dsl.Liveness != 0 {
			continue
		}
		if taken, why := b.takesOver(o.def); why != nil {
			return why
		} else if !taken && b.liveAt(o.def.Reg, place) {
			b.caseChecks = append(b.caseChecks, o)
		}
	}
	return nil
}

// takesOver reports whether the instructions that go wrote all that def does.
// It refuses if one of them stood elsewhere, and something between needs the register.
func (b *builder) takesOver(def *mir.Operand) (bool, *failure) {
	var written []*mir.Operand
	for _, i := range b.going {
		for k := range i.Ops {
			old := &i.Ops[k]
			if !old.IsDef() || !b.overlap(old.Reg, def.Reg) || i != b.replaced && old.Flags&mir.Implicit != 0 {
				continue
			}
			if written = append(written, old); i == b.replaced || b.replaced != nil && b.definitionIn(b.replaced, dsl.OperandValue(old, 0)) != nil {
				continue
			}
			for other := range b.crossed(i) {
				if b.Analyses().Reads(other, old.Reg) || b.Analyses().Writes(other, old.Reg) {
					return false, b.refuse(dsl.Liveness, "it would move the write of %s across %s", b.name(old.Reg), b.describe(other))
				}
			}
		}
	}
	return b.coverAll(written, def), nil
}

// coverAll reports whether operands together name all of def's register.
func (m *Machine) coverAll(operands []*mir.Operand, def *mir.Operand) bool {
	if slices.ContainsFunc(operands, func(o *mir.Operand) bool { return m.covers(o, def.Reg, def.Sub) }) {
		return true
	}
	whole := m.Target.Register(def.Reg)
	return whole != nil && !slices.ContainsFunc(whole.Units, func(unit uint16) bool {
		return !slices.ContainsFunc(operands, func(o *mir.Operand) bool {
			part := m.Target.Register(o.Reg)
			return part != nil && slices.Contains(part.Units, unit)
		})
	})
}

// obligeDrops looks at what an instruction that goes wrote.
func (b *builder) obligeDrops(i *mir.Instr) {
	for k := range i.Ops {
		if def := &i.Ops[k]; def.IsDef() && def.Reg != mir.NoReg {
			o := b.oblige(drops, i, def)
			o.place = dsl.PlaceValue(i.Block, i.Next)
			b.ruleChecks = append(b.ruleChecks, o)
		}
	}
}

// meet checks the obligations of a case that ends.
func (m *Machine) meet(obligations []obligation) *failure {
	for _, o := range obligations {
		if why := m.checkInputs(&o); why != nil {
			return why
		}
		switch {
		case o.instr.Removed:
		case o.kind == clobbers && m.liveAt(o.def.Reg, o.place):
			return &failure{dsl.Liveness, "%s would overwrite %s, which %s", []any{o.instr.Op, m.name(o.def.Reg), m.whoReads(o.def.Reg, o.place)}}
		case o.kind == encodable && o.waived&dsl.Encoding == 0:
			narrow, err := m.Subtarget.Check(m.Fn, o.instr)
			if err != nil {
				return &failure{dsl.Encoding, "the CPU cannot encode the new %s: %v", []any{o.instr.Op, err}}
			}
			for _, n := range narrow {
				m.Fn.Retype(n.Reg, n.To.Name, m.Fn.VRegs[n.Reg].Type)
			}
		}
	}
	return nil
}

func (m *Machine) whoReads(r mir.Reg, place dsl.Value) string {
	for _, i := place.Place(); i != nil; i = i.Next {
		if m.Analyses().Reads(i, r) {
			return m.describe(i) + " still reads"
		}
	}
	return "is still live"
}

// settle removes the inner instructions that a rule has left unused, and judges its end state.
func (m *Machine) settle() *failure {
	if len(m.Fn.Edits()) == 0 {
		return nil
	}
	for again := true; again; {
		again = false
		for _, o := range m.ruleChecks {
			if o.kind == unused && !o.instr.Removed && m.isDead(o.instr) {
				m.Fn.Remove(o.instr)
				again = true
			}
		}
	}
	for _, o := range m.ruleChecks {
		if o.kind == drops {
			if why := m.checkDrop(&o); why != nil && o.waived&dsl.Liveness == 0 {
				return why
			}
		}
	}
	return m.checkEdits()
}

func (m *Machine) isDead(i *mir.Instr) bool {
	if i.NumDefs == 0 || !m.inSSAForm(i.Ops[0].Reg) || !m.removable(i) || bundled(i) {
		return false
	}
	return !slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && m.inSSAForm(o.Reg) && m.Fn.VRegs[o.Reg].NumUses > 0 }) &&
		!slices.ContainsFunc(i.Ops, func(o mir.Operand) bool {
			return o.IsDef() && o.Reg.IsPhysical() && m.Analyses().LiveBefore(o.Reg, i.Block, i.Next)
		})
}

func (m *Machine) checkDrop(o *obligation) *failure {
	r := o.def.Reg
	if m.inSSAForm(r) {
		return m.checkUses(o.def)
	}
	if !m.liveAt(r, o.place) {
		return nil
	}
	if b, next := o.place.Place(); o.preserved {
		m.revivePhysical(r, b, next)
		return nil
	}
	var anew []*mir.Operand
	var other *mir.Instr
	for _, e := range m.Fn.Edits() {
		if e.Kind != mir.Inserted || e.Instr.Removed || !m.reaches(e.Instr, r, o.place) {
			continue
		}
		for k := range e.Instr.Ops {
			switch def := &e.Instr.Ops[k]; {
			case !def.IsDef() || !m.overlap(def.Reg, r):
			case (def.Flags|o.def.Flags)&mir.Implicit == 0 || m.sameOperation(e.Instr, o.instr):
				anew = append(anew, def)
			default:
				other = e.Instr
			}
		}
	}
	if m.coverAll(anew, o.def) {
		return nil
	} else if other != nil {
		return &failure{dsl.Liveness, "%s, which %s, would come from %s and not from %s; if the value is the same, say `preserves %[1]s`",
			[]any{m.name(r), m.whoReads(r, o.place), other.Op, o.instr.Op}}
	}
	return &failure{dsl.Liveness, "it would drop the write of %s by %s, which %s", []any{m.name(r), m.describe(o.instr), m.whoReads(r, o.place)}}
}

// reaches reports whether the new instruction i writes r above a place, and no old one does so between them.
func (m *Machine) reaches(i *mir.Instr, r mir.Reg, place dsl.Value) bool {
	b, next := place.Place()
	if !m.Analyses().Writes(i, r) || i.Block == b && next != nil && !i.Before(next) {
		return false
	}
	for other := range builtin.Crossed(m.Analyses(), i, b, next) {
		isNew := func(e mir.Edit) bool { return e.Kind == mir.Inserted && e.Instr == other }
		if m.Analyses().Writes(other, r) && !m.isBundleHeader(other) && !slices.ContainsFunc(m.Fn.Edits(), isNew) {
			return false
		}
	}
	return true
}

func (m *Machine) sameOperation(a, b *mir.Instr) bool {
	op := m.Target.Opcode(a.Op)
	return a.Op == b.Op || op != nil && op.Partner() == b.Op
}
