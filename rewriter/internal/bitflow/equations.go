package bitflow

import (
	"slices"

	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/targets/mir"
)

// sources visits the virtual registers that r's definitions read.
func (a *Analysis) sources(r mir.Reg, visit func(mir.Reg)) {
	if int(r) >= len(a.f.VRegs) {
		return // its making was undone
	}
	for def := range a.f.Defs(r) {
		visitRegisters(def.Parent, false, visit)
	}
}

// results visits the virtual registers that r's readers write.
func (a *Analysis) results(r mir.Reg, visit func(mir.Reg)) {
	if int(r) >= len(a.f.VRegs) {
		return
	}
	for use := range a.f.Uses(r) {
		if i := use.Parent; a.isPHI(i) { // which may be long
			visit(i.Ops[0].Reg)
		} else {
			visitRegisters(i, true, visit)
		}
	}
}

func visitRegisters(i *mir.Instr, defs bool, visit func(mir.Reg)) {
	for k := range i.Ops {
		if o := &i.Ops[k]; o.Kind == mir.Register && o.Reg.IsVirtual() && o.IsDef() == defs && !i.Debug {
			visit(o.Reg)
		}
	}
}

// read gives what is known of a source, zero-extended.
func (a *Analysis) read(o *mir.Operand, p part) known {
	switch {
	case o.Flags&mir.Undef != 0 && o.IsUse():
	case slices.Contains(a.setting.Semantics.Zero, o.Reg):
		return exactly(0)
	case o.Reg.IsVirtual() && p.isPlain:
		k := a.known.value(o.Reg)
		if k == never || p.bits == 64 {
			return k
		}
		return k.shiftRight(p.offset).zeroExtend(p.bits)
	}
	return known{}.zeroExtend(p.bits)
}

// readSome is read, but knows nothing of a register that only a cycle defines.
func (a *Analysis) readSome(o *mir.Operand) known {
	if k := a.read(o, a.part(o)); k != never {
		return k
	}
	return known{}
}

// gather fills in what is known of a step's sources. It reports false if one has no value.
func (a *Analysis) gather(i *mir.Instr, st *step, values []known) (occurs bool) {
	occurs = true
	for _, s := range st.sources {
		k := known{}
		if s.slot < len(i.Ops) && i.Ops[s.slot].IsUse() { // a result's old value is unknown
			p := st.operands[s.slot].part
			if k = k.zeroExtend(p.bits); p.kind != program.Vector || st.ownLane && st.perLane {
				k = a.read(&i.Ops[s.slot], p)
			}
		}
		if k == never {
			k, occurs = known{}, false
		}
		values[s.node] = k
	}
	return occurs
}

// forwards are the equations of what is known.
type forwards struct {
	*Analysis
	values *[]known // by node
}

func (forwards) start() known { return never }

func (forwards) join(a, b known) known { return a.either(b) }

func (e forwards) inputs(r mir.Reg, visit func(mir.Reg)) {
	if e.tracks(r) && !e.step(e.f.Def(r).Parent).readsNothing() {
		e.sources(r, visit)
	}
}

func (e forwards) dependents(r mir.Reg, visit func(mir.Reg)) { e.results(r, visit) }

// changed tells the other sources of r's readers, as what is demanded of them can depend on r.
func (e forwards) changed(r mir.Reg) {
	if int(r) >= len(e.f.VRegs) || len(e.demanded.cells) == 0 {
		return
	}
	for use := range e.f.Uses(r) {
		if !e.isPHI(use.Parent) {
			visitRegisters(use.Parent, false, e.demanded.touch)
		}
	}
}

func (e forwards) evaluate(r mir.Reg) known {
	if !e.tracks(r) {
		return known{}
	}
	def := e.f.Def(r)
	i, st := def.Parent, e.step(def.Parent)
	slot := slotOf(def)
	p := st.operands[slot].part
	nothing := known{}.zeroExtend(p.bits)
	switch {
	case p.kind == program.Vector && e.looseMask || st.readsNothing():
		return nothing
	case st.forwards:
		k := never
		for at := 1; at < int(i.NumExplicit); at++ {
			if i.Ops[at].IsUse() {
				k = k.either(e.read(&i.Ops[at], st.operands[at].part))
			}
		}
		return k
	case st.isLaneMask(slot) || e.assumesTooMuch(i):
		return nothing
	}
	*e.values = container.Grown(*e.values, len(st.nodes))
	if !e.gather(i, st, *e.values) {
		return never
	}
	st.runPromised(*e.values)
	for _, result := range slices.Backward(st.results) {
		if result.slot == slot {
			return (*e.values)[result.node].zeroExtend(p.bits)
		}
	}
	return nothing
}

func slotOf(o *mir.Operand) (slot int) {
	for &o.Parent.Ops[slot] != o {
		slot++
	}
	return slot
}

// backwards are the equations of what is demanded.
type backwards struct {
	*Analysis
	values  []known // by node
	demands []uint64
}

// maxReaders bounds the readers that are asked, as an edit of any of them has all asked again.
const maxReaders = 256

func (*backwards) start() uint64 { return 0 }

func (*backwards) join(a, b uint64) uint64 { return a | b }

// asksReaders reports whether r may have bits that are not demanded. A result that
// nothing reads is how a fragment of code shows what it computes, unless it is marked dead.
func (e *backwards) asksReaders(r mir.Reg) bool {
	if !e.tracks(r) || e.f.VRegs[r].NumUses > maxReaders || e.f.VRegs[r].NumUses == 0 && e.f.Def(r).Flags&mir.Dead == 0 {
		return false
	}
	whole := e.shape(r).mask()
	for use := range e.f.Uses(r) {
		if !use.Parent.Debug && use.Sub == 0 && e.atLeast(use)&whole == whole {
			return false
		}
	}
	return true
}

// atLeast gives the bits that a use demands whatever is demanded of other registers.
func (e *backwards) atLeast(use *mir.Operand) uint64 {
	st := e.step(use.Parent)
	if st.readsNothing() || use.Flags&mir.Implicit != 0 {
		return all
	} else if st.forwards {
		return 0
	} else if source := st.source(slotOf(use)); source > 0 {
		return st.always[source]
	}
	return all
}

func (e *backwards) inputs(r mir.Reg, visit func(mir.Reg)) {
	if e.asksReaders(r) {
		e.results(r, visit)
	}
}

func (e *backwards) dependents(r mir.Reg, visit func(mir.Reg)) { e.sources(r, visit) }

func (*backwards) changed(mir.Reg) {}

func (e *backwards) evaluate(r mir.Reg) (demanded uint64) {
	if !e.asksReaders(r) {
		return all
	}
	whole := e.shape(r).mask()
	for use := range e.f.Uses(r) {
		if !use.Parent.Debug && demanded != whole {
			p := e.part(use)
			demanded |= e.ofUse(use) & p.mask() << p.offset & whole
		}
	}
	return demanded
}

// ofResult gives what is demanded of the slot of a result.
func (e *backwards) ofResult(i *mir.Instr, st *step, slot int) uint64 {
	if slot >= len(i.Ops) {
		named := e.setting.Semantics.Registers[slot-len(i.Ops)]
		slot = slices.IndexFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && o.Flags&mir.Dead == 0 && e.setting.Overlap(o.Reg, named) })
		if slot < 0 {
			return 0
		}
		return all
	}
	o, p := &i.Ops[slot], st.operands[slot].part
	switch {
	case o.Flags&mir.Dead != 0 && o.Reg.IsPhysical() || slices.Contains(e.setting.Semantics.Zero, o.Reg):
		return 0
	case !o.Reg.IsVirtual():
		return p.mask()
	}
	demanded := e.demanded.value(o.Reg) & p.mask()
	if demanded != 0 && !st.forwards && st.isLaneMask(slot) {
		return 1
	}
	return demanded
}

func (e *backwards) ofUse(use *mir.Operand) uint64 {
	i, st := use.Parent, e.step(use.Parent)
	if e.atLeast(use) == all {
		return all
	} else if st.forwards {
		return e.ofResult(i, st, 0)
	}
	values := st.literals
	if !st.isFixed {
		e.values = container.Grown(e.values, len(st.nodes))
		values = e.values
		e.gather(i, st, values)
		st.run(values)
	}
	e.demands = container.Grown(e.demands[:0], len(st.nodes))
	for _, result := range st.results {
		e.demands[result.node] |= e.ofResult(i, st, result.slot)
	}
	st.runBack(values, e.demands)
	return e.demands[st.source(slotOf(use))]
}
