package safety

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// checkMotion holds a change to the first safety condition. What the matched
// instructions computed where they stood must come out the same at the place.
func (c *Change) checkMotion(inner []*mir.Instr, explicit int) *transaction.Failure {
	if c.Waived&dsl.Motion != 0 {
		return nil
	}
	moved := inner
	if len(c.Built) > 0 {
		moved = slices.Concat(inner, c.Going[:explicit])
	}
	matched := len(moved)
	moved = c.withCopied(moved)
	for k, i := range moved {
		if i == c.Replaced {
			continue
		}
		if why := c.checkRepeat(i); why != nil {
			return why
		}
		if k >= len(inner) {
			if why := c.checkRebuilt(i); why != nil {
				return why
			}
		}
		if why := c.checkControl(i); why != nil {
			return why
		}
		if why := c.checkAmbient(i); why != nil {
			return why
		}
		if why := c.checkEffects(i, k >= matched); why != nil {
			return why
		}
		if why := c.checkUnnamed(i); why != nil {
			return why
		}
	}
	if why := c.checkEchoes(moved[:matched]); why != nil {
		return why
	}
	c.addImplicitReads(moved)
	return c.CheckReads()
}

// withCopied adds to moved the other instructions whose work a new one does again,
// however the rule came by them: those that it carries over, and those that give a like line all their sources.
func (c *Change) withCopied(moved []*mir.Instr) []*mir.Instr {
	add := func(i *mir.Instr) {
		if i != c.Replaced && !slices.Contains(moved, i) && !slices.Contains(c.Built, i) && !c.Is(i, targets.IsDeclaration) {
			moved = append(slices.Clip(moved), i)
		}
	}
	for _, i := range c.Carried {
		add(i)
	}
	for _, s := range c.sources {
		if from := s.operand.Parent; from != c.Replaced && !slices.Contains(moved, from) && c.repeats(s.line, from) {
			add(from)
		}
	}
	return moved
}

// repeats reports whether a line takes every register that i reads, for the same operation or kind of access.
func (c *Change) repeats(line int, i *mir.Instr) bool {
	both := func(p targets.Property) bool { return c.Is(i, p) && c.Is(c.Built[line], p) }
	if !both(targets.MayLoad) && !both(targets.MayStore) && (i.Op != c.Built[line].Op || i.NumDefs == 0) {
		return false
	}
	if a := c.Analyses(); a.UnlistedMask(i) != mir.NoReg && a.UnlistedMask(c.Built[line]) == mir.NoReg {
		return false // a copy of a whole scalar register is other work than a copy to some lanes
	}
	for k := range i.Explicit() {
		if o := &i.Ops[k]; o.IsUse() && o.Reg != mir.NoReg && !slices.Contains(c.sources, source{o, line}) {
			return false
		}
	}
	return true
}

// addImplicitReads takes each implicit use of a new instruction for that of the matched ones, unless new
// code writes the register first. If the instruction at the place read it, that is the one.
func (c *Change) addImplicitReads(moved []*mir.Instr) {
	for line, i := range c.Built {
		for _, o := range i.Ops[i.NumExplicit:] {
			if !o.IsUse() || !o.Reg.IsPhysical() || o.Flags&mir.Undef != 0 || c.firstWriter(c.Built[:line], o.Reg) != nil {
				continue
			}
			if c.Replaced != nil && c.Analyses().Reads(c.Replaced, o.Reg) {
				continue
			}
			for _, from := range moved {
				for k := int(from.NumExplicit); k < len(from.Ops); k++ {
					if source := &from.Ops[k]; source.IsUse() && c.Overlap(source.Reg, o.Reg) {
						c.reads = append(c.reads, read{source.Reg, source, line})
					}
				}
			}
		}
	}
}

// way returns the way from i to the place.
func (c *Change) way(i *mir.Instr) analysis.Way { return c.Analyses().Way(i, c.Block, c.Next) }

// stays reports whether an instruction on the way is one that runs, and that the step leaves there.
func (c *Change) stays(i *mir.Instr) bool {
	return !i.Debug && !c.IsBundleHeader(i) && !slices.Contains(c.Going, i)
}

// WriterSince returns an instruction between i and the place that writes r, or nil.
func (c *Change) WriterSince(i *mir.Instr, r mir.Reg) *mir.Instr { return c.way(i).Writer(r, c.stays) }

// firstWriter returns the first of instrs that writes any part of r, or nil.
func (c *Change) firstWriter(instrs []*mir.Instr, r mir.Reg) *mir.Instr {
	return builtin.FirstWriter(c.Analyses(), slices.Values(instrs), r)
}

func (c *Change) checkAmbient(i *mir.Instr) *transaction.Failure {
	for _, r := range c.Target.Ambient() {
		if !c.readsImplicitly(i, r) {
			continue
		}
		if writer := c.WriterSince(i, r); writer != nil {
			return c.Refuse(dsl.Motion, "%s computes under %s, which %s changes", c.Describe(i), c.RegName(r), c.Describe(writer))
		}
	}
	return nil
}

// checkRebuilt holds an instruction that is built again at the place to its bundle and to its lanes.
func (c *Change) checkRebuilt(i *mir.Instr) *transaction.Failure {
	if Bundled(i) && c.buildsLike(i) && !c.staysBundled(i) {
		return c.Refuse(dsl.Motion, "it would take %s out of its bundle", c.Describe(i))
	}
	return c.checkLanes(i)
}

// staysBundled reports whether the place is in the bundle of i.
func (c *Change) staysBundled(i *mir.Instr) bool {
	at := cmp.Or(c.Replaced, c.Next)
	return at != nil && at.Bundled && analysis.BundleHead(at) == analysis.BundleHead(i)
}

// checkLanes refuses to do the work of a COPY to a vector register under another mask of lanes.
func (c *Change) checkLanes(i *mir.Instr) *transaction.Failure {
	if mask := c.Analyses().UnlistedMask(i); mask != mir.NoReg {
		if writer := c.WriterSince(i, mask); writer != nil {
			return c.Refuse(dsl.Motion, "%s copies under %s, which %s changes", c.Describe(i), c.RegName(mask), c.Describe(writer))
		}
	}
	return nil
}

// checkUnnamed covers the physical registers of i that no name carries to the
// place: the new code reads them as implicit operands or as literals.
func (c *Change) checkUnnamed(i *mir.Instr) *transaction.Failure {
	for k := range i.Ops {
		o := &i.Ops[k]
		if o.Kind != mir.Register || !o.Reg.IsPhysical() || o.IsUse() && o.Flags&mir.Undef != 0 {
			continue
		}
		atRoot := c.matched.Root != dsl.NoSlot && c.Origin() != i && c.readsImplicitly(c.Origin(), o.Reg)
		if o.IsDef() && atRoot {
			continue // the new code reads what the root read, wherever that came from
		}
		line := c.unnamedReader(o.Reg)
		if line < 0 && o.IsDef() && c.showsThrough(o) {
			line = len(c.Built)
		}
		if line >= 0 {
			if why := c.checkRead(read{o.Reg, o, line}); why != nil {
				return why
			}
		} else if atRoot && o.Flags&mir.Implicit != 0 {
			if writer := c.WriterSince(i, o.Reg); writer != nil {
				return c.Refuse(dsl.Motion, "%s reads %s, which %s changes", c.Describe(i), c.RegName(o.Reg), c.Describe(writer))
			}
		}
	}
	return nil
}

// showsThrough reports whether later code is to read an inner def in place of a write that goes.
func (c *Change) showsThrough(def *mir.Operand) bool {
	return c.leavesAlone(def.Reg) && c.matched.Root != dsl.NoSlot && c.Origin() != def.Parent && slices.Contains(c.Going, c.Origin()) &&
		c.Analyses().Writes(c.Origin(), def.Reg) && c.liveAt(def.Reg, dsl.PlaceValue(c.Block, c.Next))
}

func (c *Change) readsImplicitly(i *mir.Instr, r mir.Reg) bool {
	return slices.ContainsFunc(i.Ops[i.NumExplicit:], func(o mir.Operand) bool { return o.IsUse() && c.Overlap(o.Reg, r) })
}

// unnamedReader returns the first new line that reads r other than through a
// matched operand, or -1 if there is none or the new code writes r before it.
func (c *Change) unnamedReader(r mir.Reg) int {
	for line, i := range c.Built {
		for _, o := range i.Ops {
			named := func(taken read) bool { return taken.line == line && taken.reg == o.Reg }
			if o.IsUse() && o.Flags&mir.Undef == 0 && c.Overlap(o.Reg, r) && (o.Flags&mir.Implicit != 0 || !slices.ContainsFunc(c.reads, named)) {
				return line
			}
		}
		if c.DefinitionIn(i, dsl.RegValue(r, 0)) != nil {
			break
		}
	}
	return -1
}

// checkEffects refuses to move or double a memory access or other side effect.
// A plain store may be copied, as only the rule can have asked for that.
func (c *Change) checkEffects(i *mir.Instr, copied bool) *transaction.Failure {
	code := c.Analyses()
	if code.IsMarker(i) && slices.ContainsFunc(c.Built, code.IsMarker) {
		return c.Refuse(dsl.Motion, "it would move or repeat %s, which marks its place", c.Describe(i))
	}
	if !code.IsOrdered(i) || !slices.ContainsFunc(c.Built, code.IsOrdered) {
		return nil
	}
	repeated := !i.Removed && !slices.Contains(c.Going, i)
	if code.HasEffects(i) && (repeated && !copied || i.Block != c.Block) || c.Is(i, targets.IsCall) && some(c.way(i).All(), c.stays) {
		return c.Refuse(dsl.Motion, "it would move or repeat the side effect of %s", c.Describe(i))
	}
	if repeated && code.IsVolatile(i) {
		c.RuleChecks = append(c.RuleChecks, c.Oblige(transaction.Moves, i, nil))
	}
	if other := c.way(i).Obstacle(i, func(other *mir.Instr) bool { return other != i && c.stays(other) }); other != nil {
		return c.Refuse(dsl.Motion, "it would move %s across %s", c.Describe(i), c.Describe(other))
	}
	return nil
}

// checkControl keeps a convergent instruction among the same threads, and one that may trap off the paths that it was not on.
func (c *Change) checkControl(i *mir.Instr) *transaction.Failure {
	code := c.Analyses()
	if code.IsConvergent(i) && slices.ContainsFunc(c.Built, code.IsConvergent) {
		if i.Block != c.Block {
			return c.Refuse(dsl.Motion, "it would move the convergent %s to another block", c.Describe(i))
		}
		// Until the mask of threads is an operand, any side effect may change it.
		if masked := slices.ContainsFunc(c.Target.Ambient(), func(r mir.Reg) bool { return code.Reads(i, r) }); !masked {
			if other := c.way(i).Barrier(c.stays); other != nil {
				return c.Refuse(dsl.Motion, "it would move the convergent %s across %s", c.Describe(i), c.Describe(other))
			}
		}
	}
	below := i.Block == c.Block && (c.Next == nil || i.Before(c.Next)) || i.Block != c.Block && code.Dominates(i.Block, c.Block)
	if below || !code.MayTrap(i) || !slices.ContainsFunc(c.Built, code.MayTrap) {
		return nil
	}
	if i.Block != c.Block && !code.PostDominates(i.Block, c.Block) || c.way(i).Barrier(c.stays) != nil {
		return c.Refuse(dsl.Motion, "it would run %s, which may trap, where it might not have run", c.Describe(i))
	}
	return nil
}

// checkEchoes makes sure that a name which two lines read has one value at both.
func (c *Change) checkEchoes(moved []*mir.Instr) *transaction.Failure {
	for _, echo := range c.matched.Echoes {
		reg, early, late := c.Frame.Slots[echo.Slot], c.Slot(echo.First), c.Slot(echo.Second)
		if reg.Kind != dsl.Reg || c.InSSAForm(reg.Reg()) || c.Target.Constant(reg.Reg()) || early.Removed || late.Removed {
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
		if !c.Analyses().Writes(early, reg.Reg()) {
			writer = c.Analyses().Way(early, late.Block, late).Writer(reg.Reg(), nil)
		}
		if writer != nil {
			return c.Refuse(dsl.Motion, "%s is not one value at lines %d and %d, as %s writes it", c.Format(reg), early.Line, late.Line, c.Describe(writer))
		}
	}
	return nil
}

// CheckReads makes sure that each register taken from a matched instruction has the same value at the place.
func (c *Change) CheckReads() *transaction.Failure {
	for _, r := range c.reads {
		if why := c.checkRead(r); why != nil {
			return why
		}
	}
	return nil
}

func (c *Change) checkRead(r read) *transaction.Failure {
	from := r.source.Parent
	if c.Target.Constant(r.reg) {
		if r.source.IsDef() && r.source.Flags&mir.Implicit == 0 && slices.Contains(c.reads, r) {
			return c.Refuse(dsl.Motion, "it would read the result of %s from %s, which keeps no value", c.Describe(from), c.RegName(r.reg))
		}
		return nil
	}
	if slices.Contains(c.Built, from) {
		return nil
	}
	writer := c.WriterSince(from, r.reg)
	if r.source.IsUse() && writer == nil {
		writer = cmp.Or(c.overwrites(r), c.goingWriter(r), c.loopWriter(r))
	}
	if writer != nil {
		return c.Refuse(dsl.Motion, "it would read %s, which %s changes", c.RegName(r.reg), c.Describe(writer))
	}
	// Outside SSA, the lanes that a COPY leaves out keep an earlier value, which its source does not have.
	if from != c.Replaced && r.source.IsUse() && from.NumDefs > 0 && !c.InSSAForm(from.Ops[0].Reg) {
		if why := c.checkLanes(from); why != nil {
			return why
		}
	}
	if why := c.checkSplit(from, r.reg); why != nil {
		return why
	}
	if r.reg.IsPhysical() && from.Block != c.Block && !c.Target.Reserved(r.reg) && !c.liveOnEntry(r.reg) {
		return c.Refuse(dsl.Motion, "it would read %s in bb.%d, where it is not live", c.RegName(r.reg), c.Block.Number)
	}
	return nil
}

// checkSplit refuses to keep r alive between i and the place, if the block may be cut in two there.
func (c *Change) checkSplit(i *mir.Instr, r mir.Reg) *transaction.Failure {
	if other := c.way(i).Splitter(r, c.stays); other != nil {
		return c.Refuse(dsl.Motion, "it would keep %s alive across %s, which may become a branch", c.RegName(r), c.Describe(other))
	}
	return nil
}

// liveOnEntry reports whether all of a physical register is live at the start of the block, and listed there if it has to be.
func (c *Change) liveOnEntry(r mir.Reg) bool {
	var listed []*mir.Operand
	for _, in := range c.Block.LiveIns {
		if c.Overlap(in, r) {
			listed = append(listed, &mir.Operand{Kind: mir.Register, Reg: in})
		}
	}
	return c.Analyses().LiveBefore(r, c.Block, c.Block.First) && (listed == nil && !c.tracksLiveness() || c.coverAll(listed, &mir.Operand{Kind: mir.Register, Reg: r}))
}

// overwrites returns the instruction that r was read by, or an earlier new one, if that writes r before the new reader runs.
func (c *Change) overwrites(r read) *mir.Instr {
	from := r.source.Parent
	runsFirst := from.Block != c.Block || c.Next == nil || from.Before(c.Next)
	if runsFirst && !from.Removed && !slices.Contains(c.Going, from) && c.Analyses().Writes(from, r.reg) {
		return from
	}
	return c.firstWriter(c.Built[:r.line], r.reg)
}

// loopWriter returns an instruction that goes and writes r, if r is read in another block than before. A loop
// may then hold only one of the two places, so that the read would see another number of those writes.
func (c *Change) loopWriter(r read) *mir.Instr {
	from := r.source.Parent
	if from.Block == c.Block {
		return nil
	} else if c.Analyses().Writes(from, r.reg) {
		return from
	}
	return c.way(from).Writer(r.reg, func(i *mir.Instr) bool {
		// The way ends with the replaced instruction even without a loop.
		return slices.Contains(c.Going, i) && (i != c.Replaced || c.Analyses().Repeats(from.Block, c.Block))
	})
}

// goingWriter returns the instruction whose value r was read for, if that goes.
func (c *Change) goingWriter(r read) *mir.Instr {
	from := r.source.Parent
	for _, i := range c.Going {
		if i != from && i.Block == from.Block && !from.Removed && i.Before(from) && c.Analyses().Writes(i, r.reg) {
			covers := func(later *mir.Instr) bool { return c.DefinitionIn(later, dsl.RegValue(r.reg, 0)) != nil }
			if c.Analyses().Way(i, from.Block, from).Writer(r.reg, covers) == nil {
				return i
			}
		}
	}
	return nil
}
