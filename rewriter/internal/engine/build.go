package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// builder makes the instructions of one step and puts them in place of others.
type builder struct {
	*Machine
	frame   *dsl.Frame
	matched *dsl.Matched

	block    *mir.Block
	next     *mir.Instr   // the place is before this
	replaced *mir.Instr   // the instruction that stands at the place and goes
	going    []*mir.Instr // all that go
	built    []*mir.Instr
	reads    []read
	sources  []source
	carried  []*mir.Instr // by ".."
	after    bool         // the place was given as that after an instruction

	instr  *mir.Instr // being built
	opcode *targets.Opcode
}

// read is a register that a new instruction takes over from a matched one.
type read struct {
	reg    mir.Reg
	source *mir.Operand
	line   int // how many new instructions precede the reader
}

// source is an operand that an old instruction reads, and that a new one takes from it.
type source struct {
	operand *mir.Operand
	line    int
}

// newBuilder returns a builder that is to be given back with done.
func (m *Machine) newBuilder(f *dsl.Frame, matched *dsl.Matched, block *mir.Block, next *mir.Instr) *builder {
	if len(m.builders) == 0 {
		m.builders = append(m.builders, new(builder))
	}
	b := m.builders[len(m.builders)-1]
	m.builders = m.builders[:len(m.builders)-1]
	*b = builder{Machine: m, frame: f, matched: matched, block: block, next: next, going: b.going[:0], built: b.built[:0], reads: b.reads[:0],
		sources: b.sources[:0], carried: b.carried[:0]}
	return b
}

func (b *builder) done() { b.builders = append(b.builders, b) }

func (m *Machine) build(f *dsl.Frame, s *dsl.Build) *failure {
	b := m.newBuilder(f, &s.Matched, nil, nil)
	defer b.done()
	if why := b.locate(s); why != nil {
		return why
	}
	before := m.mark()
	for _, line := range s.Lines {
		if why := b.line(line); why != nil {
			return why
		}
	}
	if s.Mode == dsl.Replace {
		b.joinTuples(s)
		b.inheritMemory(s)
	}
	if s.Mode == dsl.Ensure && b.reuse(s.Lines[0], before) {
		return nil
	}
	return b.place()
}

func (b *builder) slot(k int) *mir.Instr { return b.frame.Slots[k].Instr() }

// locate finds the place of a step, and what it replaces.
func (b *builder) locate(s *dsl.Build) *failure {
	if s.Mode == dsl.Replace {
		for _, slot := range append([]int{s.Root}, s.Redefines...) {
			if i := b.slot(slot); i.Removed {
				return failf("%s has been replaced already", b.describe(i))
			} else if !slices.Contains(b.going, i) {
				b.going = append(b.going, i)
			}
		}
	}
	if s.Place == nil {
		b.block, b.next = b.going[0].Block, b.going[0]
	} else if at := s.Place.Eval(b.frame); at.IsNil() {
		return failf("the place `%s` is nil", s.Place.Text)
	} else if b.block, b.next = at.Place(); s.After && b.next == at.Instr() {
		b.next, b.after = b.next.Next, true
	}
	if b.next != nil && slices.Contains(b.going, b.next) {
		b.replaced, b.next = b.next, b.next.Next
	}
	return nil
}

// origin returns the instruction that new ones take their line and debug location from.
func (b *builder) origin() *mir.Instr {
	if b.matched.Root != dsl.NoSlot {
		return b.slot(b.matched.Root)
	}
	return b.root
}

func (b *builder) begin(op *targets.Opcode) {
	from := b.origin()
	size := len(op.Operands) + len(op.ImplicitDefs) + len(op.ImplicitUses)
	b.opcode, b.instr = op, &mir.Instr{Op: op.Name, Ops: make([]mir.Operand, 0, size), Line: from.Line, DebugLoc: from.DebugLoc}
	if b.is(from, targets.IsPHI) && !op.Is(targets.IsPHI) {
		b.instr.DebugLoc = "" // a PHI's location is that of no code that runs
	}
}

func (b *builder) line(line *dsl.BuildLine) (why *failure) {
	op := b.OpcodeOf(line.Opcode.Eval(b.frame))
	if op == nil {
		return failf("the opcode `%s` is nil", line.Opcode.Text)
	}
	// A generic rule names the generic target's opcode.
	b.begin(b.Target.Opcode(op.Name))
	i := b.instr
	var carried *dsl.View
	if line.Carry != dsl.NoSlot {
		if b.slot(line.Carry) == nil {
			return failf("the instruction to carry over is nil")
		}
		carried = new(b.View(b.frame.Slots[line.Carry]))
		i.Flags, b.carried = carried.Instr.Flags, append(b.carried, carried.Instr)
		if b.Analyses().AccessesMemory(i) {
			i.Mem = carried.Instr.Mem
		}
	}
	if line.ByName {
		why = b.byName(line, carried)
	} else {
		why = b.byPosition(line)
	}
	if why != nil {
		return why
	}
	b.addImplicit(carried)
	for k := range line.Implicit {
		if why = b.add(&line.Implicit[k], line.Implicit[k].Flags&mir.Def != 0); why != nil {
			return why
		}
	}
	i.Flags |= line.Flags | b.commonFlags(line.FlagsOf)
	if line.Mem != nil {
		i.Mem = line.Mem.Eval(b.frame).Text()
	}
	b.built, b.frame.Slots[line.Inst] = append(b.built, i), dsl.InstValue(i)
	i.Block = b.block
	return nil
}

func (b *builder) commonFlags(slots []int) (flags mir.InstrFlags) {
	for k, slot := range slots {
		if i := b.slot(slot); i == nil {
			return 0
		} else if k == 0 {
			flags = i.Flags
		} else {
			flags &= i.Flags
		}
	}
	return flags
}

func (b *builder) byPosition(line *dsl.BuildLine) *failure {
	for k := range line.Defs {
		if why := b.add(&line.Defs[k], true); why != nil {
			return why
		}
	}
	b.instr.NumDefs = int32(len(b.instr.Ops))
	for k := range line.Uses {
		if why := b.add(&line.Uses[k], false); why != nil {
			return why
		}
	}
	return nil
}

func (b *builder) byName(line *dsl.BuildLine, carried *dsl.View) (why *failure) {
	op, i := b.opcode, b.instr
	for k := range line.Uses {
		if use := &line.Uses[k]; op.OperandIndex(use.Field) < 0 {
			return failf("%s has no operand %s", op.Name, use.Field)
		}
	}
	count := len(op.Operands)
	if i.NumDefs = int32(op.NumDefs); carried != nil && op.Is(targets.IsVariadic) {
		count, i.NumDefs = int(carried.Instr.NumExplicit), carried.Instr.NumDefs
	}
	if len(line.Defs) > int(i.NumDefs) {
		return failf("%s does not have %d results", op.Name, len(line.Defs))
	}
	for k := 0; k < count && why == nil; k++ {
		info, isDef := b.info(k), k < int(i.NumDefs)
		if use := named(line, info.Name); use != nil {
			why = b.add(use, isDef)
		} else if k < len(line.Defs) {
			why = b.add(&line.Defs[k], true)
		} else if v := carry(carried, info.Name, k); !v.IsNil() {
			why = b.addValue(v, isDef, true, 0)
		} else if info.Default != nil {
			why = b.addValue(dsl.IntValue(*info.Default), false, false, 0)
		} else {
			why = failf("nothing gives operand %d (%s) of %s", k, info.Name, op.Name)
		}
	}
	return why
}

func named(line *dsl.BuildLine, name mir.Sym) *dsl.BuildOperand {
	for k := range line.Uses {
		if line.Uses[k].Field == name {
			return &line.Uses[k]
		}
	}
	return nil
}

// carry returns the operand of that name or, where operands have no names, at that position.
func carry(from *dsl.View, name mir.Sym, at int) dsl.Value {
	if from == nil {
		return dsl.Value{}
	}
	if name != 0 && from.Opcode != nil && len(from.Opcode.Operands) > 0 && from.Opcode.Operands[0].Name != 0 {
		at = from.Index(name)
	}
	return from.Operand(at)
}

// addImplicit ends the explicit operands and adds the implicit ones. They are
// spelt as the matched instruction spells them, and dead if its are.
func (b *builder) addImplicit(carried *dsl.View) {
	i := b.instr
	i.NumExplicit = int32(len(i.Ops))
	if carried != nil && carried.Name == i.Op {
		for _, o := range carried.Instr.Ops[carried.Instr.NumExplicit:] {
			o = o.Detached()
			o.Flags, o.Text = o.Flags&^mir.Killed, keptText(&o)
			i.Ops = append(i.Ops, o)
		}
		return
	}
	old := b.origin()
	add := func(regs []mir.Reg, flags mir.RegFlags) {
		for _, r := range regs {
			o := mir.Operand{Kind: mir.Register, Reg: r, Flags: flags}
			for _, like := range old.Ops[old.NumExplicit:] {
				if like.Kind == mir.Register && like.Flags&mir.Def == flags&mir.Def && (like.Reg == r || like.Reg == b.Subtarget.ImplicitRegister(r)) {
					if o.Reg = like.Reg; carried == nil && old == b.replaced {
						o.Flags |= like.Flags & mir.Dead
					}
				}
			}
			i.Ops = append(i.Ops, o)
		}
	}
	add(b.opcode.ImplicitDefs, mir.Implicit|mir.Def)
	add(b.opcode.ImplicitUses, mir.Implicit)
}

// inheritMemory keeps the memory operands when one access replaces one.
func (b *builder) inheritMemory(s *dsl.Build) {
	if !slices.ContainsFunc(b.built, func(i *mir.Instr) bool { return b.Analyses().AccessesMemory(i) }) {
		return
	}
	accesses := func(instrs []*mir.Instr) []*mir.Instr {
		return slices.DeleteFunc(slices.Clone(instrs), func(i *mir.Instr) bool { return !b.Analyses().AccessesMemory(i) })
	}
	fresh := accesses(b.built)
	if len(fresh) != 1 || fresh[0].Mem != "" || slices.ContainsFunc(s.Lines, func(l *dsl.BuildLine) bool { return l.Mem != nil }) {
		return
	}
	old := accesses(b.going)
	if len(old) == 0 {
		old = accesses(b.inner())
	}
	if len(old) == 1 {
		fresh[0].Mem = old[0].Mem
	}
}

// inner returns the inner instructions of the case's patterns and its callers', readers first.
func (b *builder) inner() (instrs []*mir.Instr) {
	add := func(i *mir.Instr) {
		if !i.Removed && !slices.Contains(instrs, i) && !slices.Contains(b.going, i) {
			instrs = append(instrs, i)
		}
	}
	for _, slot := range b.matched.Inner {
		add(b.slot(slot))
	}
	for _, i := range b.callersInner {
		add(i)
	}
	return instrs
}

// copyInPlaceOf makes the register that def defines a copy of reg.
func (b *builder) copyInPlaceOf(def *mir.Operand, reg dsl.Value) *failure {
	i, result := def.Parent, dsl.OperandValue(def, 0)
	if keep := b.inSSAForm(def.Reg) && (i.NumDefs > 1 || !b.removable(i) || b.is(i, targets.IsPHI)); keep {
		old := b.Fn.VRegs[def.Reg]
		if b.Watch(def.Reg); old.NumUses == 0 && !b.removable(i) {
			return failf("nothing reads %s, and %s has to stay", b.name(def.Reg), b.describe(i))
		}
		result = dsl.RegValue(b.Fn.NewVReg(old.Class, old.Type), 0)
		if b.is(i, targets.IsPHI) {
			b.next = b.Analyses().Start(b.block)
		}
		b.moveUses(def.Reg, result.Reg())
		b.ruleChecks = append(b.ruleChecks, b.oblige(unused, i, nil))
	} else if b.removable(i) {
		b.replaced, b.going = i, []*mir.Instr{i}
	} else {
		return failf("%s has side effects, so a COPY cannot take its place", b.describe(i))
	}
	b.begin(b.Target.Opcode(copyOpcode))
	if why := b.addValue(result, true, true, 0); why != nil {
		return why
	}
	if why := b.addValue(reg, false, true, 0); why != nil {
		return why
	}
	b.instr.NumDefs, b.instr.NumExplicit, b.built = 1, 2, []*mir.Instr{b.instr}
	return b.place()
}

// leaveUnwritten removes an instruction that gives its result the value that the
// register had. That is as safe as a COPY of the register to itself.
func (b *builder) leaveUnwritten(def *mir.Operand, reg dsl.Value) *failure {
	if why := b.copyInPlaceOf(def, reg); why != nil {
		return why
	}
	if b.instr.Ops[0].Flags&mir.Undef != 0 || b.instr.Ops[1].Flags&mir.Undef != 0 || bundled(b.instr) {
		if b.replaced.Op == b.instr.Op {
			return failf("liveness needs the COPY that is there")
		}
		return nil
	}
	b.Fn.Remove(b.instr)
	for k := range b.ruleChecks {
		if o := &b.ruleChecks[k]; o.def == def {
			o.preserved = true
		}
	}
	return nil
}

type blockOpcode struct {
	block  *mir.Block
	opcode mir.Sym
}

// reuse binds the names of an "ensure" to an equal instruction, if there is one.
func (b *builder) reuse(line *dsl.BuildLine, before mark) bool {
	b.WatchAll()
	key := blockOpcode{b.block, b.instr.Op}
	if b.byOpcode == nil {
		b.byOpcode = map[blockOpcode][]*mir.Instr{}
	}
	if _, listed := b.byOpcode[key]; !listed {
		b.byOpcode[key] = nil
		for i := b.block.First; i != nil; i = i.Next {
			if i.Op == key.opcode {
				b.byOpcode[key] = append(b.byOpcode[key], i)
			}
		}
	}
	at := slices.IndexFunc(b.byOpcode[key], b.canReuse)
	if at < 0 {
		return false
	}
	found := b.byOpcode[key][at]
	b.rollback(before)
	b.frame.Slots[line.Inst] = dsl.InstValue(found)
	for k, def := range line.Defs {
		b.frame.Slots[def.New.Slot] = dsl.OperandValue(&found.Ops[k], 0)
	}
	return true
}

// canReuse reports whether i has computed, at the place, what the new instruction would.
func (b *builder) canReuse(i *mir.Instr) bool {
	want := b.instr
	if i.Removed || i.Flags != want.Flags || i.NumDefs != want.NumDefs || i.NumExplicit != want.NumExplicit {
		return false
	}
	for k := range i.Explicit() {
		have, o := &i.Ops[k], &want.Ops[k]
		if !o.IsDef() && !have.Same(o) || o.IsDef() && (!b.inSSAForm(have.Reg) || !b.sameKind(have.Reg, o.Reg)) {
			return false
		}
	}
	if b.is(i, targets.IsDeclaration) {
		return true
	}
	return (b.next == nil || i.Before(b.next)) && b.removable(i) && !b.Analyses().AccessesMemory(i) &&
		!slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsUse() && !b.inSSAForm(o.Reg) && b.writerSince(i, o.Reg) != nil })
}

func (m *Machine) sameKind(a, b mir.Reg) bool {
	x, y := &m.Fn.VRegs[a], &m.Fn.VRegs[b]
	return x.Class == y.Class && x.Type == y.Type
}
