package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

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
		if !def.IsDef() || def.Reg == mir.NoReg || b.inSSAForm(def.Reg) || b.Target.Constant(def.Reg) {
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
			if i.Block != b.block && !b.Analyses().Dominates(i.Block, b.block) {
				continue // other paths from the place may need the register
			}
			if written = append(written, old); i == b.replaced || b.replaced != nil && b.definitionIn(b.replaced, dsl.OperandValue(old, 0)) != nil {
				continue
			}
			if other := b.way(i).Toucher(old.Reg, b.stays); other != nil {
				return false, b.refuse(dsl.Liveness, "it would move the write of %s across %s", b.name(old.Reg), b.describe(other))
			}
			if why := b.checkSplit(i, old.Reg); why != nil {
				return false, why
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

// obligeDrops looks at what an instruction that goes did, and what it wrote.
func (b *builder) obligeDrops(i *mir.Instr) {
	b.ruleChecks = append(b.ruleChecks, b.oblige(goes, i, nil))
	for k := range i.Ops {
		if def := &i.Ops[k]; def.IsDef() && def.Reg != mir.NoReg {
			o := b.oblige(drops, i, def)
			o.place, o.heir = dsl.PlaceValue(i.Block, i.Next), b.lastWriter(def)
			b.ruleChecks = append(b.ruleChecks, o)
		}
	}
}

func (m *Machine) whoReads(r mir.Reg, place dsl.Value) string {
	b, next := place.Place()
	reads := func(i *mir.Instr) bool { return m.Analyses().Reads(i, r) }
	if next != nil && !reads(next) {
		next = m.Analyses().Way(next, b, nil).Toucher(r, reads)
	}
	if next != nil {
		return m.describe(next) + " still reads"
	}
	return "is still live"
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
		// A use that was the last may now be in a loop that the definition has left.
		if def := m.Fn.Def(r); def != nil && def.Parent.Block != o.instr.Block && m.Fn.VRegs[r].NumKills > 0 {
			m.reviveVirtual(r)
		}
		return m.checkUses(o.def)
	}
	if !m.liveAt(r, o.place) {
		if m.startsParts(o.def) && !some(m.outcome().added(), func(i *mir.Instr) bool { return m.starts(i, r) }) {
			return breach(dsl.Liveness, "it would drop the write by %s that starts %s, whose other parts are written later", m.describe(o.instr), m.name(r))
		}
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
			case (def.Flags|o.def.Flags)&mir.Implicit == 0 || m.sameOperation(e.Instr, o.instr) ||
				def.Same(o.def) && m.isExtra(e.Instr, def) && m.isExtra(o.instr, o.def):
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

// starts reports whether i defines a virtual register without reading any of its parts.
func (m *Machine) starts(i *mir.Instr, r mir.Reg) bool {
	return slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && o.Reg == r && (o.Sub == 0 || o.Flags&mir.Undef != 0) })
}

// startsParts reports whether def starts a virtual register that a write of one part may go on with.
// Such a write counts as reading the register, even if nothing needs the other parts.
func (m *Machine) startsParts(def *mir.Operand) bool {
	if !def.Reg.IsVirtual() || !m.starts(def.Parent, def.Reg) {
		return false
	}
	next := m.Analyses().Way(def.Parent, def.Parent.Block, nil).Writer(def.Reg, nil)
	if next != nil {
		return !m.starts(next, def.Reg)
	}
	for other := range m.Fn.Defs(def.Reg) {
		if !m.starts(other.Parent, def.Reg) {
			return true
		}
	}
	return false
}

// reaches reports whether the new instruction i writes r above a place, and no old one does so between them.
func (m *Machine) reaches(i *mir.Instr, r mir.Reg, place dsl.Value) bool {
	b, next := place.Place()
	if !m.Analyses().Writes(i, r) || i.Block == b && next != nil && !i.Before(next) {
		return false
	}
	// No edit adds to a block's liveins, so a physical register must be among them already.
	if i.Block != b && (!m.Analyses().Dominates(i.Block, b) || r.IsPhysical() && !slices.Contains(b.LiveIns, r) && m.tracksLiveness()) {
		return false
	}
	return m.Analyses().Way(i, b, next).Writer(r, func(other *mir.Instr) bool {
		return !m.isBundleHeader(other) && !some(m.outcome().added(), func(added *mir.Instr) bool { return added == other })
	}) == nil
}

func (m *Machine) tracksLiveness() bool {
	tracks, _ := m.Fn.Property("tracksRegLiveness")
	return tracks
}

func (m *Machine) sameOperation(a, b *mir.Instr) bool {
	op := m.Target.Opcode(a.Op)
	return a.Op == b.Op || op != nil && op.Partner() == b.Op || m.is(a, targets.IsCall) && m.is(b, targets.IsCall)
}

// checkSideExit refuses to move a write outside SSA below the call by which a landing pad got its value.
func (m *Machine) checkSideExit(o *obligation) *failure {
	if o.heir == nil || o.heir.Parent.Removed || m.inSSAForm(o.def.Reg) {
		return nil
	}
	b := o.heir.Parent.Block
	if exit := m.Analyses().SideExit(b); exit == nil || o.instr.Block == b && exit.Before(o.instr) {
		return nil
	}
	if missed := m.Analyses().MissedBySideEntry(o.heir); missed != nil {
		return breach(dsl.Liveness, "bb.%d would be reached before %s is written", missed.Number, m.name(o.def.Reg))
	}
	return nil
}
