package engine

import (
	"cmp"
	"iter"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/targets/mir"
)

// refuse returns the failure of a safety condition, or nil if the running cases waive it.
func (m *Machine) refuse(condition dsl.Safety, format string, args ...any) *failure {
	if m.waived&condition != 0 {
		return nil
	}
	return &failure{condition, format, args}
}

// checkMotion holds a change to the first safety condition. What the matched
// instructions computed where they stood must come out the same at the place.
func (b *builder) checkMotion(inner []*mir.Instr, explicit int) *failure {
	if b.waived&dsl.Motion != 0 {
		return nil
	}
	moved := inner
	if len(b.built) > 0 {
		moved = slices.Concat(inner, b.going[:explicit])
	}
	for _, i := range moved {
		if i == b.replaced {
			continue
		}
		if why := b.checkAmbient(i); why != nil {
			return why
		}
		if why := b.checkEffects(i); why != nil {
			return why
		}
		if why := b.checkUnnamed(i); why != nil {
			return why
		}
	}
	if why := b.checkEchoes(moved); why != nil {
		return why
	}
	b.addImplicitReads(moved)
	return b.checkReads()
}

// addImplicitReads takes each implicit use of a new instruction for that of the matched ones, unless new
// code writes the register first. If the instruction at the place read it, that is the one.
func (b *builder) addImplicitReads(moved []*mir.Instr) {
	for line, i := range b.built {
		for _, o := range i.Ops[i.NumExplicit:] {
			if !o.IsUse() || !o.Reg.IsPhysical() || o.Flags&mir.Undef != 0 ||
				builtin.FirstWriter(b.Analyses(), slices.Values(b.built[:line]), o.Reg) != nil {
				continue
			}
			if b.replaced != nil && b.Analyses().Reads(b.replaced, o.Reg) {
				continue
			}
			for _, from := range moved {
				for k := int(from.NumExplicit); k < len(from.Ops); k++ {
					if source := &from.Ops[k]; source.IsUse() && b.overlap(source.Reg, o.Reg) {
						b.reads = append(b.reads, read{source.Reg, source, line})
					}
				}
			}
		}
	}
}

// crossed yields the instructions that stay between i and the place.
func (b *builder) crossed(i *mir.Instr) iter.Seq[*mir.Instr] {
	return func(yield func(*mir.Instr) bool) {
		for other := range builtin.Crossed(b.Analyses(), i, b.block, b.next) {
			if !other.Debug && !b.isBundleHeader(other) && !slices.Contains(b.going, other) && !yield(other) {
				return
			}
		}
	}
}

// writerSince returns an instruction between i and the place that writes r, or nil.
func (b *builder) writerSince(i *mir.Instr, r mir.Reg) *mir.Instr {
	for other := range b.crossed(i) {
		if b.Analyses().Writes(other, r) {
			return other
		}
	}
	return nil
}

func (b *builder) checkAmbient(i *mir.Instr) *failure {
	for _, r := range b.Target.Ambient() {
		if !b.readsImplicitly(i, r) {
			continue
		}
		if writer := b.writerSince(i, r); writer != nil {
			return b.refuse(dsl.Motion, "%s computes under %s, which %s changes", b.describe(i), b.name(r), b.describe(writer))
		}
	}
	return nil
}

// checkUnnamed covers the physical registers of i that no name carries to the
// place: the new code reads them as implicit operands or as literals.
func (b *builder) checkUnnamed(i *mir.Instr) *failure {
	for k := range i.Ops {
		o := &i.Ops[k]
		if o.Kind != mir.Register || !o.Reg.IsPhysical() || o.IsUse() && o.Flags&mir.Undef != 0 {
			continue
		}
		atRoot := b.matched.Root != dsl.NoSlot && b.origin() != i && b.readsImplicitly(b.origin(), o.Reg)
		if o.IsDef() && atRoot {
			continue // the new code reads what the root read, wherever that came from
		}
		line := b.unnamedReader(o.Reg)
		if line < 0 && o.IsDef() && b.showsThrough(o) {
			line = len(b.built)
		}
		if line >= 0 {
			if why := b.checkRead(read{o.Reg, o, line}); why != nil {
				return why
			}
		} else if atRoot && o.Flags&mir.Implicit != 0 {
			if writer := b.writerSince(i, o.Reg); writer != nil {
				return b.refuse(dsl.Motion, "%s reads %s, which %s changes", b.describe(i), b.name(o.Reg), b.describe(writer))
			}
		}
	}
	return nil
}

// showsThrough reports whether later code is to read an inner def in place of a write that goes.
func (b *builder) showsThrough(def *mir.Operand) bool {
	return b.leavesAlone(def.Reg) && b.matched.Root != dsl.NoSlot && b.origin() != def.Parent && slices.Contains(b.going, b.origin()) &&
		b.Analyses().Writes(b.origin(), def.Reg) && b.liveAt(def.Reg, dsl.PlaceValue(b.block, b.next))
}

func (b *builder) readsImplicitly(i *mir.Instr, r mir.Reg) bool {
	return slices.ContainsFunc(i.Ops[i.NumExplicit:], func(o mir.Operand) bool { return o.IsUse() && b.overlap(o.Reg, r) })
}

// unnamedReader returns the first new line that reads r other than through a
// matched operand, or -1 if there is none or the new code writes r before it.
func (b *builder) unnamedReader(r mir.Reg) int {
	for line, i := range b.built {
		for _, o := range i.Ops {
			named := func(taken read) bool { return taken.line == line && taken.reg == o.Reg }
			if o.IsUse() && o.Flags&mir.Undef == 0 && b.overlap(o.Reg, r) && (o.Flags&mir.Implicit != 0 || !slices.ContainsFunc(b.reads, named)) {
				return line
			}
		}
		if b.definitionIn(i, dsl.RegValue(r, 0)) != nil {
			break
		}
	}
	return -1
}

// checkEffects refuses to move or double a memory access or other side effect.
func (b *builder) checkEffects(i *mir.Instr) *failure {
	touches := func(i *mir.Instr) bool { return builtin.AccessesMemory(b.Target, i) || builtin.HasEffects(b.Target, i) }
	if !touches(i) || !slices.ContainsFunc(b.built, touches) {
		return nil
	}
	if builtin.HasEffects(b.Target, i) && (!slices.Contains(b.going, i) || i.Block != b.block) {
		return b.refuse(dsl.Motion, "it would move or repeat the side effect of %s", b.describe(i))
	}
	for other := range b.crossed(i) {
		if builtin.Conflict(b.Target, i, other) {
			return b.refuse(dsl.Motion, "it would move %s across %s", b.describe(i), b.describe(other))
		}
	}
	return nil
}

// checkEchoes makes sure that a name which two lines read has one value at both.
func (b *builder) checkEchoes(moved []*mir.Instr) *failure {
	for _, echo := range b.matched.Echoes {
		reg, early, late := b.frame.Slots[echo.Slot], b.slot(echo.First), b.slot(echo.Second)
		if reg.Kind != dsl.Reg || b.inSSAForm(reg.Reg()) || early.Removed || late.Removed {
			continue
		}
		if !slices.Contains(moved, early) && !slices.Contains(moved, late) {
			continue
		}
		if slices.Contains(moved, late) && !slices.Contains(moved, early) || early.Block == late.Block {
			if early.Block != late.Block || late.Before(early) {
				early, late = late, early
			}
		}
		writer := early
		if !b.Analyses().Writes(early, reg.Reg()) {
			writer = builtin.FirstWriter(b.Analyses(), builtin.Crossed(b.Analyses(), early, late.Block, late), reg.Reg())
		}
		if writer != nil {
			return b.refuse(dsl.Motion, "%s is not one value at lines %d and %d, as %s writes it", b.Format(reg), early.Line, late.Line, b.describe(writer))
		}
	}
	return nil
}

// checkReads makes sure that each register taken from a matched instruction has the same value at the place.
func (b *builder) checkReads() *failure {
	for _, r := range b.reads {
		if why := b.checkRead(r); why != nil {
			return why
		}
	}
	return nil
}

func (b *builder) checkRead(r read) *failure {
	from := r.source.Parent
	if slices.Contains(b.built, from) {
		return nil
	}
	writer := b.writerSince(from, r.reg)
	if r.source.IsUse() && writer == nil {
		writer = cmp.Or(b.overwrites(r), b.goingWriter(r))
	}
	if writer != nil {
		return b.refuse(dsl.Motion, "it would read %s, which %s changes", b.name(r.reg), b.describe(writer))
	}
	if r.reg.IsPhysical() && from.Block != b.block && !b.Target.Reserved(r.reg) && !b.Analyses().LiveBefore(r.reg, b.block, b.block.First) {
		return b.refuse(dsl.Motion, "it would read %s in bb.%d, where it is not live", b.name(r.reg), b.block.Number)
	}
	return nil
}

// overwrites returns the instruction that r was read by, or an earlier new one, if that writes r before the new reader runs.
func (b *builder) overwrites(r read) *mir.Instr {
	from := r.source.Parent
	runsFirst := from.Block != b.block || b.next == nil || from.Before(b.next)
	if runsFirst && !from.Removed && !slices.Contains(b.going, from) && b.Analyses().Writes(from, r.reg) {
		return from
	}
	return builtin.FirstWriter(b.Analyses(), slices.Values(b.built[:r.line]), r.reg)
}

// goingWriter returns the instruction whose value r was read for, if that goes.
func (b *builder) goingWriter(r read) *mir.Instr {
	from := r.source.Parent
	for _, i := range b.going {
		if i != from && i.Block == from.Block && !from.Removed && i.Before(from) && b.Analyses().Writes(i, r.reg) {
			covers := func(later *mir.Instr) bool { return b.definitionIn(later, dsl.RegValue(r.reg, 0)) != nil }
			if !slices.ContainsFunc(slices.Collect(builtin.Crossed(b.Analyses(), i, from.Block, from)), covers) {
				return i
			}
		}
	}
	return nil
}
