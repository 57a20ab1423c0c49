package edit

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/safety"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// builder makes the instructions of one step, for a change that puts them in place of others.
type builder struct {
	safety.Change
	editor *Editor
	instr  *mir.Instr // being built
	opcode *targets.Opcode
}

// newBuilder returns a builder that is to be given back with done.
func (e *Editor) newBuilder(f *dsl.Frame, matched *dsl.Matched, block *mir.Block, next *mir.Instr) *builder {
	if len(e.builders) == 0 {
		e.builders = append(e.builders, &builder{editor: e})
	}
	b := e.builders[len(e.builders)-1]
	e.builders = e.builders[:len(e.builders)-1]
	b.Reset(e.Judge, f, matched, block, next)
	b.instr, b.opcode = nil, nil
	return b
}

func (b *builder) done() { b.editor.builders = append(b.editor.builders, b) }

func (e *Editor) build(f *dsl.Frame, s *dsl.Build) *transaction.Failure {
	b := e.newBuilder(f, &s.Matched, nil, nil)
	defer b.done()
	if why := b.locate(s); why != nil {
		return why
	}
	before := e.Mark()
	for _, line := range s.Lines {
		if why := b.line(line); why != nil {
			return why
		}
	}
	if s.Mode == dsl.Replace {
		b.JoinTuples(s)
		b.InheritMemory(s)
	}
	if s.Mode == dsl.Ensure && b.reuse(s.Lines[0], before) {
		return nil
	}
	return b.Place()
}

// locate finds the place of a step, and what it replaces.
func (b *builder) locate(s *dsl.Build) *transaction.Failure {
	if s.Mode == dsl.Replace {
		for _, slot := range append([]int{s.Root}, s.Redefines...) {
			if i := b.Slot(slot); i.Removed {
				return transaction.Failf("%s has been replaced already", b.Describe(i))
			} else if !slices.Contains(b.Going, i) {
				b.Going = append(b.Going, i)
			}
		}
	}
	if s.Place == nil {
		b.Block, b.Next = b.Going[0].Block, b.Going[0]
	} else if at := s.Place.Eval(b.Frame); at.IsNil() {
		return transaction.Failf("the place `%s` is nil", s.Place.Text)
	} else if b.Block, b.Next = at.Place(); s.After && b.Next == at.Instr() {
		b.Next, b.After = b.Next.Next, true
	}
	if b.Next != nil && slices.Contains(b.Going, b.Next) {
		b.Replaced, b.Next = b.Next, b.Next.Next
	}
	return nil
}

func (b *builder) begin(op *targets.Opcode) {
	from := b.Origin()
	size := len(op.Operands) + len(op.ImplicitDefs) + len(op.ImplicitUses)
	b.opcode, b.instr = op, &mir.Instr{Op: op.Name, Ops: make([]mir.Operand, 0, size), Line: from.Line, DebugLoc: from.DebugLoc}
	if b.Is(from, targets.IsPHI) && !op.Is(targets.IsPHI) {
		b.instr.DebugLoc = "" // a PHI's location is that of no code that runs
	}
}

func (b *builder) line(line *dsl.BuildLine) (why *transaction.Failure) {
	op := b.OpcodeOf(line.Opcode.Eval(b.Frame))
	if op == nil {
		return transaction.Failf("the opcode `%s` is nil", line.Opcode.Text)
	}
	// A generic rule names the generic target's opcode.
	b.begin(b.Target.Opcode(op.Name))
	i := b.instr
	var carried *dsl.View
	if line.Carry != dsl.NoSlot {
		if b.Slot(line.Carry) == nil {
			return transaction.Failf("the instruction to carry over is nil")
		}
		carried = new(b.View(b.Frame.Slots[line.Carry]))
		i.Flags, b.Carried = carried.Instr.Flags, append(b.Carried, carried.Instr)
		if b.Analyses().AccessesMemory(i) {
			i.Mem = carried.Instr.Mem
		}
	}
	switch {
	case line.Lanewise:
		why = b.lanewise(line, b.opcode)
	case line.ByName:
		why = b.byName(line, carried)
	default:
		why = b.byPosition(line)
	}
	if i = b.instr; why != nil {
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
		i.Mem = line.Mem.Eval(b.Frame).Text()
	}
	b.Built, b.Frame.Slots[line.Inst] = append(b.Built, i), dsl.InstValue(i)
	i.Block = b.Block
	return nil
}

func (b *builder) commonFlags(slots []int) (flags mir.InstrFlags) {
	for k, slot := range slots {
		if i := b.Slot(slot); i == nil {
			return 0
		} else if k == 0 {
			flags = i.Flags
		} else {
			flags &= i.Flags
		}
	}
	return flags
}

func (b *builder) byPosition(line *dsl.BuildLine) *transaction.Failure {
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

func (b *builder) byName(line *dsl.BuildLine, carried *dsl.View) (why *transaction.Failure) {
	op, i := b.opcode, b.instr
	for k := range line.Uses {
		if use := &line.Uses[k]; op.OperandIndex(use.Field) < 0 {
			return transaction.Failf("%s has no operand %s", op.Name, use.Field)
		}
	}
	count := len(op.Operands)
	if i.NumDefs = int32(op.NumDefs); carried != nil && op.Is(targets.IsVariadic) {
		count, i.NumDefs = int(carried.Instr.NumExplicit), carried.Instr.NumDefs
	}
	if len(line.Defs) > int(i.NumDefs) {
		return transaction.Failf("%s does not have %d results", op.Name, len(line.Defs))
	}
	// Where names come from roles, they differ between opcodes that a line which uses none may well mean alike.
	positional := len(line.Uses) == 0 && carried != nil && b.Target.NamesByRole()
	for k := 0; k < count && why == nil; k++ {
		info, isDef := b.info(k), k < int(i.NumDefs)
		if use := named(line, info.Name); use != nil {
			why = b.add(use, isDef)
		} else if k < len(line.Defs) {
			why = b.add(&line.Defs[k], true)
		} else if v := carry(carried, info.Name, k, positional); !v.IsNil() {
			why = b.addValue(v, isDef, true, 0)
		} else if info.Default != nil {
			why = b.addValue(dsl.IntValue(*info.Default), false, false, 0)
		} else {
			why = transaction.Failf("nothing gives operand %d (%s) of %s", k, info.Name, op.Name)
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
func carry(from *dsl.View, name mir.Sym, at int, positional bool) dsl.Value {
	if from == nil {
		return dsl.Value{}
	}
	if !positional && name != 0 && from.Opcode != nil && len(from.Opcode.Operands) > 0 && from.Opcode.Operands[0].Name != 0 {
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
	old := b.Origin()
	add := func(regs []mir.Reg, flags mir.RegFlags) {
		for _, r := range regs {
			o := mir.Operand{Kind: mir.Register, Reg: r, Flags: flags}
			for _, like := range old.Ops[old.NumExplicit:] {
				if like.Kind == mir.Register && like.Flags&mir.Def == flags&mir.Def && (like.Reg == r || like.Reg == b.Subtarget.ImplicitRegister(r)) {
					if o.Reg = like.Reg; carried == nil && old == b.Replaced {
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

// copyInPlaceOf makes the register that def defines a copy of reg.
func (b *builder) copyInPlaceOf(def *mir.Operand, reg dsl.Value) *transaction.Failure {
	i, result := def.Parent, dsl.OperandValue(def, 0)
	if keep := b.InSSAForm(def.Reg) && (i.NumDefs > 1 || !b.Removable(i) || b.Is(i, targets.IsPHI)); keep {
		old := b.Fn.VRegs[def.Reg]
		if b.Watch(def.Reg); old.NumUses == 0 && !b.Removable(i) {
			return transaction.Failf("nothing reads %s, and %s has to stay", b.RegName(def.Reg), b.Describe(i))
		}
		result = dsl.RegValue(b.Fn.NewVReg(old.Class, old.Type), 0)
		if b.Is(i, targets.IsPHI) {
			b.Next = b.Analyses().Start(b.Block)
		}
		b.editor.moveUses(def.Reg, result.Reg())
		b.RuleChecks = append(b.RuleChecks, b.Oblige(transaction.Unused, i, nil))
	} else if b.Removable(i) {
		b.Replaced, b.Going = i, []*mir.Instr{i}
	} else {
		return transaction.Failf("%s has side effects, so a COPY cannot take its place", b.Describe(i))
	}
	b.begin(b.Target.Opcode(safety.CopyOpcode))
	if why := b.addValue(result, true, true, 0); why != nil {
		return why
	}
	if why := b.addValue(reg, false, true, 0); why != nil {
		return why
	}
	b.instr.NumDefs, b.instr.NumExplicit, b.Built = 1, 2, []*mir.Instr{b.instr}
	return b.Place()
}

// leaveUnwritten removes an instruction that gives its result the value that the
// register had. That is as safe as a COPY of the register to itself.
func (b *builder) leaveUnwritten(def *mir.Operand, reg dsl.Value) *transaction.Failure {
	if why := b.copyInPlaceOf(def, reg); why != nil {
		return why
	}
	if b.instr.Ops[0].Flags&mir.Undef != 0 || b.instr.Ops[1].Flags&mir.Undef != 0 || safety.Bundled(b.instr) {
		if b.Replaced.Op == b.instr.Op {
			return transaction.Failf("liveness needs the COPY that is there")
		}
		return nil
	}
	b.Fn.Remove(b.instr)
	for k := range b.RuleChecks {
		if o := &b.RuleChecks[k]; o.Def == def {
			o.Preserved = true
		}
	}
	return nil
}
