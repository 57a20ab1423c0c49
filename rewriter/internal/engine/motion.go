package engine

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/targets"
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
	matched := len(moved)
	moved = b.withCopied(moved)
	for k, i := range moved {
		if i == b.replaced {
			continue
		}
		if why := b.checkRepeat(i); why != nil {
			return why
		}
		if why := b.checkControl(i); why != nil {
			return why
		}
		if why := b.checkAmbient(i); why != nil {
			return why
		}
		if why := b.checkEffects(i, k >= matched); why != nil {
			return why
		}
		if why := b.checkUnnamed(i); why != nil {
			return why
		}
	}
	if why := b.checkEchoes(moved[:matched]); why != nil {
		return why
	}
	b.addImplicitReads(moved)
	return b.checkReads()
}

// withCopied adds to moved the other instructions whose work a new one does again,
// however the rule came by them: those that it carries over, and those that give a like line all their sources.
func (b *builder) withCopied(moved []*mir.Instr) []*mir.Instr {
	add := func(i *mir.Instr) {
		if i != b.replaced && !slices.Contains(moved, i) && !slices.Contains(b.built, i) && !b.is(i, targets.IsDeclaration) {
			moved = append(slices.Clip(moved), i)
		}
	}
	for _, i := range b.carried {
		add(i)
	}
	for _, s := range b.sources {
		if from := s.operand.Parent; from != b.replaced && !slices.Contains(moved, from) && b.repeats(s.line, from) {
			add(from)
		}
	}
	return moved
}

// repeats reports whether a line takes every register that i reads, for the same operation or kind of access.
func (b *builder) repeats(line int, i *mir.Instr) bool {
	both := func(p targets.Property) bool { return b.is(i, p) && b.is(b.built[line], p) }
	if !both(targets.MayLoad) && !both(targets.MayStore) && (i.Op != b.built[line].Op || i.NumDefs == 0) {
		return false
	}
	for k := range i.Explicit() {
		if o := &i.Ops[k]; o.IsUse() && o.Reg != mir.NoReg && !slices.Contains(b.sources, source{o, line}) {
			return false
		}
	}
	return true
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

// way returns the way from i to the place.
func (b *builder) way(i *mir.Instr) analysis.Way { return b.Analyses().Way(i, b.block, b.next) }

// stays reports whether an instruction on the way is one that runs, and that the step leaves there.
func (b *builder) stays(i *mir.Instr) bool {
	return !i.Debug && !b.isBundleHeader(i) && !slices.Contains(b.going, i)
}

// writerSince returns an instruction between i and the place that writes r, or nil.
func (b *builder) writerSince(i *mir.Instr, r mir.Reg) *mir.Instr { return b.way(i).Writer(r, b.stays) }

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
// A plain store may be copied, as only the rule can have asked for that.
func (b *builder) checkEffects(i *mir.Instr, copied bool) *failure {
	code := b.Analyses()
	if code.IsMarker(i) && slices.ContainsFunc(b.built, code.IsMarker) {
		return b.refuse(dsl.Motion, "it would move or repeat %s, which marks its place", b.describe(i))
	}
	if !code.IsOrdered(i) || !slices.ContainsFunc(b.built, code.IsOrdered) {
		return nil
	}
	repeated := !i.Removed && !slices.Contains(b.going, i)
	if code.HasEffects(i) && (repeated && !copied || i.Block != b.block) || b.is(i, targets.IsCall) && some(b.way(i).All(), b.stays) {
		return b.refuse(dsl.Motion, "it would move or repeat the side effect of %s", b.describe(i))
	}
	if repeated && code.IsVolatile(i) {
		b.ruleChecks = append(b.ruleChecks, b.oblige(moves, i, nil))
	}
	if other := b.way(i).Obstacle(i, func(other *mir.Instr) bool { return other != i && b.stays(other) }); other != nil {
		return b.refuse(dsl.Motion, "it would move %s across %s", b.describe(i), b.describe(other))
	}
	return nil
}

// checkControl keeps a convergent instruction among the same threads, and one that may trap off the paths that it was not on.
func (b *builder) checkControl(i *mir.Instr) *failure {
	code := b.Analyses()
	if code.IsConvergent(i) && slices.ContainsFunc(b.built, code.IsConvergent) {
		if i.Block != b.block {
			return b.refuse(dsl.Motion, "it would move the convergent %s to another block", b.describe(i))
		}
		// Until the mask of threads is an operand, any side effect may change it.
		if masked := slices.ContainsFunc(b.Target.Ambient(), func(r mir.Reg) bool { return code.Reads(i, r) }); !masked {
			if other := b.way(i).Barrier(b.stays); other != nil {
				return b.refuse(dsl.Motion, "it would move the convergent %s across %s", b.describe(i), b.describe(other))
			}
		}
	}
	below := i.Block == b.block && (b.next == nil || i.Before(b.next)) || i.Block != b.block && code.Dominates(i.Block, b.block)
	if below || !code.MayTrap(i) || !slices.ContainsFunc(b.built, code.MayTrap) {
		return nil
	}
	if i.Block != b.block && !code.PostDominates(i.Block, b.block) || b.way(i).Barrier(b.stays) != nil {
		return b.refuse(dsl.Motion, "it would run %s, which may trap, where it might not have run", b.describe(i))
	}
	return nil
}

// checkEchoes makes sure that a name which two lines read has one value at both.
func (b *builder) checkEchoes(moved []*mir.Instr) *failure {
	for _, echo := range b.matched.Echoes {
		reg, early, late := b.frame.Slots[echo.Slot], b.slot(echo.First), b.slot(echo.Second)
		if reg.Kind != dsl.Reg || b.inSSAForm(reg.Reg()) || b.Target.Constant(reg.Reg()) || early.Removed || late.Removed {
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
			writer = b.Analyses().Way(early, late.Block, late).Writer(reg.Reg(), nil)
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
	if b.Target.Constant(r.reg) {
		if r.source.IsDef() && r.source.Flags&mir.Implicit == 0 && slices.Contains(b.reads, r) {
			return b.refuse(dsl.Motion, "it would read the result of %s from %s, which keeps no value", b.describe(from), b.name(r.reg))
		}
		return nil
	}
	if slices.Contains(b.built, from) {
		return nil
	}
	writer := b.writerSince(from, r.reg)
	if r.source.IsUse() && writer == nil {
		writer = cmp.Or(b.overwrites(r), b.goingWriter(r), b.loopWriter(r))
	}
	if writer != nil {
		return b.refuse(dsl.Motion, "it would read %s, which %s changes", b.name(r.reg), b.describe(writer))
	}
	if why := b.checkSplit(from, r.reg); why != nil {
		return why
	}
	if r.reg.IsPhysical() && from.Block != b.block && !b.Target.Reserved(r.reg) && !b.liveOnEntry(r.reg) {
		return b.refuse(dsl.Motion, "it would read %s in bb.%d, where it is not live", b.name(r.reg), b.block.Number)
	}
	return nil
}

// checkSplit refuses to keep r alive between i and the place, if the block may be cut in two there.
func (b *builder) checkSplit(i *mir.Instr, r mir.Reg) *failure {
	if other := b.way(i).Splitter(r, b.stays); other != nil {
		return b.refuse(dsl.Motion, "it would keep %s alive across %s, which may become a branch", b.name(r), b.describe(other))
	}
	return nil
}

// liveOnEntry reports whether all of a physical register is live at the start of the block.
func (b *builder) liveOnEntry(r mir.Reg) bool {
	var listed []*mir.Operand
	for _, in := range b.block.LiveIns {
		if b.overlap(in, r) {
			listed = append(listed, &mir.Operand{Kind: mir.Register, Reg: in})
		}
	}
	return b.Analyses().LiveBefore(r, b.block, b.block.First) && (listed == nil || b.coverAll(listed, &mir.Operand{Kind: mir.Register, Reg: r}))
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

// loopWriter returns an instruction that goes and writes r, if r is read in another block than before. A loop
// may then hold only one of the two places, so that the read would see another number of those writes.
func (b *builder) loopWriter(r read) *mir.Instr {
	from := r.source.Parent
	if from.Block == b.block {
		return nil
	} else if b.Analyses().Writes(from, r.reg) {
		return from
	}
	return b.way(from).Writer(r.reg, func(i *mir.Instr) bool {
		// The way ends with the replaced instruction even without a loop.
		return slices.Contains(b.going, i) && (i != b.replaced || b.Analyses().Repeats(from.Block, b.block))
	})
}

// goingWriter returns the instruction whose value r was read for, if that goes.
func (b *builder) goingWriter(r read) *mir.Instr {
	from := r.source.Parent
	for _, i := range b.going {
		if i != from && i.Block == from.Block && !from.Removed && i.Before(from) && b.Analyses().Writes(i, r.reg) {
			covers := func(later *mir.Instr) bool { return b.definitionIn(later, dsl.RegValue(r.reg, 0)) != nil }
			if b.Analyses().Way(i, from.Block, from).Writer(r.reg, covers) == nil {
				return i
			}
		}
	}
	return nil
}
