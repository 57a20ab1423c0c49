package safety

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Place checks what can be known before the change, makes it, and leaves obligations for the rest.
func (c *Change) Place() *transaction.Failure {
	if c.Block.Removed {
		return transaction.Failf("bb.%d has been removed", c.Block.Number)
	}
	c.slideBelowPHIs()
	if why := c.inherit(); why != nil {
		return why
	}
	inner, explicit := c.inner(), len(c.Going)
	for _, i := range inner {
		if c.diesHere(i) {
			c.Going = append(c.Going, i)
		}
	}
	if why := c.checkMotion(inner, explicit); why != nil {
		return why
	}
	if why := c.checkBundle(); why != nil {
		return why
	}
	if c.Target.ClearsUpperBits() {
		if why := c.checkCopyInPlace(); why != nil {
			return why
		}
	}
	for line, i := range c.Built {
		if why := cmp.Or(c.CheckForwarding(i, line), c.obligeResults(i)); why != nil {
			return why
		}
	}
	for _, i := range c.Going[:explicit] {
		c.obligeDrops(i)
		c.ObligeEdges(i, i.Block)
	}
	for _, i := range c.Built {
		i.Bundled = c.Replaced != nil && c.Replaced.Bundled
		c.Spend(100)
		c.ObligeEdges(i, c.Block)
		c.Fn.Insert(i, c.Block, c.belowPHIs(i))
		c.CaseChecks = append(c.CaseChecks, c.Oblige(transaction.Placed, i, nil))
		if c.Is(i, targets.IsCall) {
			c.RuleChecks = append(c.RuleChecks, c.Oblige(transaction.Calls, i, nil))
		}
	}
	for _, i := range c.Going {
		c.Fn.Remove(i)
	}
	for _, i := range c.Built {
		for k := range i.Ops {
			if o := &i.Ops[k]; o.IsUse() && o.Flags&mir.Undef == 0 {
				c.Revive(o)
			}
		}
	}
	for _, i := range inner {
		c.RuleChecks = append(c.RuleChecks, c.Oblige(transaction.Unused, i, nil))
	}
	return nil
}

// slideBelowPHIs takes "after a PHI" to mean after all of them, unless a PHI is to go there.
func (c *Change) slideBelowPHIs() {
	above := c.Block.Last
	if c.Next != nil {
		above = c.Next.Prev
	}
	isPHI := func(i *mir.Instr) bool { return c.Is(i, targets.IsPHI) }
	if c.After && c.Replaced == nil && above != nil && isPHI(above) && !slices.ContainsFunc(c.Built, isPHI) {
		c.Next = c.Analyses().Start(c.Block)
	}
}

// belowPHIs returns what a new instruction goes before. PHIs must head their
// block, so what replaces one goes below the rest unless it is a PHI too.
func (c *Change) belowPHIs(i *mir.Instr) *mir.Instr {
	if c.Replaced == nil || !c.Is(c.Replaced, targets.IsPHI) {
		return c.Next
	} else if c.Is(i, targets.IsPHI) {
		return c.Replaced
	} else if c.Next != nil && (c.Is(c.Next, targets.IsPHI) || c.Is(c.Next, targets.IsLabel)) {
		c.Next = c.Analyses().Start(c.Block)
	}
	return c.Next
}

// Removable reports whether i does nothing but compute its results.
func (j *Judge) Removable(i *mir.Instr) bool {
	return !j.Analyses().HasEffects(i) && !j.Is(i, targets.IsTerminator) && !j.Analyses().IsMarker(i) && !hasBindingAnnotation(i)
}

// diesHere reports whether an inner instruction outside SSA has no reader but those that go.
func (c *Change) diesHere(i *mir.Instr) bool {
	if len(c.Going) == 0 || i.NumDefs == 0 || c.InSSAForm(i.Ops[0].Reg) || !c.Removable(i) || i.Block != c.Going[0].Block || Bundled(i) {
		return false
	} else if i.Flags&mir.FrameFlags&^c.Going[0].Flags != 0 {
		return false
	}
	for k := range i.Ops {
		def := &i.Ops[k]
		if !def.IsDef() {
			continue
		}
		if c.neededAfter(def) || c.startsParts(def) || slices.ContainsFunc(c.Built, func(reader *mir.Instr) bool { return c.takesFrom(reader, def) }) {
			return false
		}
	}
	return true
}

// Bundled reports whether i is part of a bundle, if only as its first instruction.
func Bundled(i *mir.Instr) bool { return i.Bundled || i.Next != nil && i.Next.Bundled }

// neededAfter reports whether an instruction that stays reads what def writes.
func (c *Change) neededAfter(def *mir.Operand) bool {
	last := def.Parent
	for _, i := range c.Going {
		if i.Block == last.Block && last.Before(i) {
			last = i
		}
	}
	code, needed := c.Analyses(), false
	decides := code.Way(def.Parent, last.Block, last.Next).Toucher(def.Reg, func(i *mir.Instr) bool {
		goes := slices.Contains(c.Going, i)
		needed = !goes && code.Reads(i, def.Reg)
		return needed || c.DefinitionIn(i, dsl.OperandValue(def, 0)) != nil && !(goes && c.leavesAlone(def.Reg))
	})
	if decides != nil {
		return needed
	}
	return code.LiveBefore(def.Reg, last.Block, last.Next)
}

// leavesAlone reports whether the new code preserves r by not writing it, so that an earlier write shows through.
func (c *Change) leavesAlone(r mir.Reg) bool {
	return c.Preserves(r) && c.firstWriter(c.Built, r) == nil
}

// takesFrom reports whether a new instruction may read what def writes: it
// reads the register, and not as the value from before def.
func (c *Change) takesFrom(reader *mir.Instr, def *mir.Operand) bool {
	uses := 0
	for _, o := range reader.Ops {
		if o.IsUse() && c.Overlap(o.Reg, def.Reg) {
			uses++
		}
	}
	for _, r := range c.reads {
		if c.Built[r.line] == reader && c.Overlap(r.reg, def.Reg) && r.source.IsUse() && !def.Parent.Before(r.source.Parent) {
			uses--
		}
	}
	return uses > 0
}
