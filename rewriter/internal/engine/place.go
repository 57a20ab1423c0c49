package engine

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// place checks what can be known before the change, makes it, and leaves obligations for the rest.
func (b *builder) place() *failure {
	b.slideBelowPHIs()
	if why := b.inherit(); why != nil {
		return why
	}
	inner, explicit := b.inner(), len(b.going)
	for _, i := range inner {
		if b.diesHere(i) {
			b.going = append(b.going, i)
		}
	}
	if why := b.checkMotion(inner, explicit); why != nil {
		return why
	}
	if why := b.checkBundle(); why != nil {
		return why
	}
	if b.Target.ClearsUpperBits() {
		if why := b.checkCopyInPlace(); why != nil {
			return why
		}
	}
	for line, i := range b.built {
		if why := cmp.Or(b.checkParts(i, line), b.obligeResults(i)); why != nil {
			return why
		}
	}
	for _, i := range b.going[:explicit] {
		b.obligeDrops(i)
	}
	for _, i := range b.built {
		i.Bundled = b.replaced != nil && b.replaced.Bundled
		b.insert(i, b.block, b.belowPHIs(i))
		b.caseChecks = append(b.caseChecks, b.oblige(placed, i, nil))
		if b.outcome().steers(i) || b.is(i, targets.IsCall) {
			b.ruleChecks = append(b.ruleChecks, b.oblige(steers, i, nil))
		}
	}
	for _, i := range b.going {
		b.Fn.Remove(i)
	}
	for _, i := range b.built {
		for k := range i.Ops {
			if o := &i.Ops[k]; o.IsUse() && o.Flags&mir.Undef == 0 {
				b.revive(o)
			}
		}
	}
	for _, i := range inner {
		b.ruleChecks = append(b.ruleChecks, b.oblige(unused, i, nil))
	}
	return nil
}

// slideBelowPHIs takes "after a PHI" to mean after all of them, unless a PHI is to go there.
func (b *builder) slideBelowPHIs() {
	above := b.block.Last
	if b.next != nil {
		above = b.next.Prev
	}
	isPHI := func(i *mir.Instr) bool { return b.is(i, targets.IsPHI) }
	if b.after && b.replaced == nil && above != nil && isPHI(above) && !slices.ContainsFunc(b.built, isPHI) {
		b.next = b.Analyses().Start(b.block)
	}
}

// belowPHIs returns what a new instruction goes before. PHIs must head their
// block, so what replaces one goes below the rest unless it is a PHI too.
func (b *builder) belowPHIs(i *mir.Instr) *mir.Instr {
	if b.replaced == nil || !b.is(b.replaced, targets.IsPHI) {
		return b.next
	} else if b.is(i, targets.IsPHI) {
		return b.replaced
	} else if b.next != nil && (b.is(b.next, targets.IsPHI) || b.is(b.next, targets.IsLabel)) {
		b.next = b.Analyses().Start(b.block)
	}
	return b.next
}

func (m *Machine) insert(i *mir.Instr, b *mir.Block, next *mir.Instr) {
	m.Spend(100)
	m.Fn.Insert(i, b, next)
	m.searches.seenOpcodes.add(i.Op)
	if listed, ok := m.byOpcode[blockOpcode{b, i.Op}]; ok {
		m.byOpcode[blockOpcode{b, i.Op}] = append(listed, i)
	}
}

// removable reports whether i does nothing but compute its results.
func (m *Machine) removable(i *mir.Instr) bool {
	return !m.Analyses().HasEffects(i) && !m.is(i, targets.IsTerminator) && !m.Analyses().IsMarker(i) && !hasBindingAnnotation(i)
}

// diesHere reports whether an inner instruction outside SSA has no reader but those that go.
func (b *builder) diesHere(i *mir.Instr) bool {
	if len(b.going) == 0 || i.NumDefs == 0 || b.inSSAForm(i.Ops[0].Reg) || !b.removable(i) || i.Block != b.going[0].Block || bundled(i) {
		return false
	} else if i.Flags&mir.FrameFlags&^b.going[0].Flags != 0 {
		return false
	}
	for k := range i.Ops {
		def := &i.Ops[k]
		if !def.IsDef() {
			continue
		}
		if b.neededAfter(def) || b.startsParts(def) || slices.ContainsFunc(b.built, func(reader *mir.Instr) bool { return b.takesFrom(reader, def) }) {
			return false
		}
	}
	return true
}

func bundled(i *mir.Instr) bool { return i.Bundled || i.Next != nil && i.Next.Bundled }

// neededAfter reports whether an instruction that stays reads what def writes.
func (b *builder) neededAfter(def *mir.Operand) bool {
	last := def.Parent
	for _, i := range b.going {
		if i.Block == last.Block && last.Before(i) {
			last = i
		}
	}
	code, needed := b.Analyses(), false
	decides := code.Way(def.Parent, last.Block, last.Next).Toucher(def.Reg, func(i *mir.Instr) bool {
		goes := slices.Contains(b.going, i)
		needed = !goes && code.Reads(i, def.Reg)
		return needed || b.definitionIn(i, dsl.OperandValue(def, 0)) != nil && !(goes && b.leavesAlone(def.Reg))
	})
	if decides != nil {
		return needed
	}
	return code.LiveBefore(def.Reg, last.Block, last.Next)
}

// leavesAlone reports whether the new code preserves r by not writing it, so that an earlier write shows through.
func (b *builder) leavesAlone(r mir.Reg) bool {
	return b.preserves(r) && builtin.FirstWriter(b.Analyses(), slices.Values(b.built), r) == nil
}

// takesFrom reports whether a new instruction may read what def writes: it
// reads the register, and not as the value from before def.
func (b *builder) takesFrom(reader *mir.Instr, def *mir.Operand) bool {
	uses := 0
	for _, o := range reader.Ops {
		if o.IsUse() && b.overlap(o.Reg, def.Reg) {
			uses++
		}
	}
	for _, r := range b.reads {
		if b.built[r.line] == reader && b.overlap(r.reg, def.Reg) && r.source.IsUse() && !def.Parent.Before(r.source.Parent) {
			uses--
		}
	}
	return uses > 0
}

// revive clears the kill and dead flags that a new use makes false.
func (m *Machine) revive(use *mir.Operand) {
	r := use.Reg
	if r.IsVirtual() {
		m.reviveVirtual(r)
	} else if r.IsPhysical() && !m.Target.Reserved(r) {
		m.revivePhysical(r, use.Parent.Block, use.Parent)
	}
}

func (m *Machine) reviveVirtual(r mir.Reg) {
	for def := range m.Fn.Defs(r) {
		m.Fn.SetFlags(def, def.Flags&^mir.Dead)
	}
	for use := range m.Fn.Uses(r) {
		if m.Fn.VRegs[r].NumKills == 0 {
			break
		}
		m.Fn.SetFlags(use, use.Flags&^mir.Killed)
	}
}

// revivePhysical goes back from a place to r's definition, or to a use that shows r to be alive.
func (m *Machine) revivePhysical(r mir.Reg, b *mir.Block, next *mir.Instr) {
	i := b.Last
	if next != nil {
		i = next.Prev
	}
	for done := false; i != nil && !done; i = i.Prev {
		defined := m.definitionIn(i, dsl.RegValue(r, 0)) != nil
		for k := range i.Ops {
			o := &i.Ops[k]
			if o.Kind != mir.Register || i.Debug || !m.overlap(o.Reg, r) || defined && o.IsUse() {
				continue
			}
			m.Fn.SetFlags(o, o.Flags&^(mir.Killed|mir.Dead))
			done = done || o.Flags&mir.Undef == 0 && m.covers(o, r, 0) && !i.Bundled
		}
	}
}
