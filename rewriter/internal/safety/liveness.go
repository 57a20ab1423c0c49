package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

func (j *Judge) liveAt(r mir.Reg, place dsl.Value) bool {
	b, next := place.Place()
	return j.Analyses().LiveBefore(r, b, next)
}

// obligeResults looks at what a new instruction writes outside SSA.
func (c *Change) obligeResults(i *mir.Instr) *transaction.Failure {
	place := dsl.PlaceValue(c.Block, c.Next)
	for k := range i.Ops {
		def := &i.Ops[k]
		if !def.IsDef() || def.Reg == mir.NoReg || c.InSSAForm(def.Reg) || c.Target.Constant(def.Reg) {
			continue
		}
		o := c.Oblige(transaction.Clobbers, i, def)
		if def.Flags&mir.Implicit != 0 {
			o.Def = &mir.Operand{Reg: c.Subtarget.ImplicitRegister(def.Reg)}
		}
		if o.Place = place; o.Preserved || c.Waived&dsl.Liveness != 0 {
			continue
		}
		written, why := c.takenOver(o.Def)
		if why != nil {
			return why
		} else if c.coverAll(written, o.Def) {
			continue
		}
		for _, o.Def = range c.freshParts(o.Def, written) {
			if c.liveAt(o.Def.Reg, place) {
				c.CaseChecks = append(c.CaseChecks, o)
			}
		}
	}
	return nil
}

// takenOver returns the operands by which the instructions that go wrote any of what def does.
// It refuses if one of them stood elsewhere, and something between needs the register.
func (c *Change) takenOver(def *mir.Operand) (written []*mir.Operand, _ *transaction.Failure) {
	for _, i := range c.Going {
		for k := range i.Ops {
			old := &i.Ops[k]
			if !old.IsDef() || !c.Overlap(old.Reg, def.Reg) || i != c.Replaced && old.Flags&mir.Implicit != 0 {
				continue
			}
			if explicit := def.IsDef() && def.Flags&mir.Implicit == 0; explicit && c.passesThrough(old) {
				continue
			}
			if i.Block != c.Block && !c.Analyses().Dominates(i.Block, c.Block) {
				continue // other paths from the place may need the register
			}
			if written = append(written, old); i == c.Replaced || c.Replaced != nil && c.DefinitionIn(c.Replaced, dsl.OperandValue(old, 0)) != nil {
				continue
			}
			if other := c.way(i).Toucher(old.Reg, c.stays); other != nil {
				return nil, c.Refuse(dsl.Liveness, "it would move the write of %s across %s", c.RegName(old.Reg), c.Describe(other))
			}
			if why := c.checkSplit(i, old.Reg); why != nil {
				return nil, why
			}
		}
	}
	return written, nil
}

// coverAll reports whether operands together name all of def's register.
func (j *Judge) coverAll(operands []*mir.Operand, def *mir.Operand) bool {
	if slices.ContainsFunc(operands, func(o *mir.Operand) bool { return j.Covers(o, def.Reg, def.Sub) }) {
		return true
	}
	whole := j.Target.Register(def.Reg)
	return whole != nil && !slices.ContainsFunc(whole.Units, func(unit uint16) bool {
		return !slices.ContainsFunc(operands, func(o *mir.Operand) bool {
			part := j.Target.Register(o.Reg)
			return part != nil && slices.Contains(part.Units, unit)
		})
	})
}

// obligeDrops looks at what an instruction that goes did, and what it wrote.
func (c *Change) obligeDrops(i *mir.Instr) {
	c.RuleChecks = append(c.RuleChecks, c.Oblige(transaction.Goes, i, nil))
	for k := range i.Ops {
		if def := &i.Ops[k]; def.IsDef() && def.Reg != mir.NoReg {
			o := c.Oblige(transaction.Drops, i, def)
			o.Place, o.Heir = dsl.PlaceValue(i.Block, i.Next), c.heirOf(def)
			c.RuleChecks = append(c.RuleChecks, o)
		}
	}
}

func (j *Judge) whoReads(r mir.Reg, place dsl.Value) string {
	b, next := place.Place()
	reads := func(i *mir.Instr) bool { return j.Analyses().Reads(i, r) }
	if next != nil && !reads(next) {
		next = j.Analyses().Way(next, b, nil).Toucher(r, reads)
	}
	if next != nil {
		return j.Describe(next) + " still reads"
	}
	return "is still live"
}

func (j *Judge) isDead(i *mir.Instr) bool {
	if i.NumDefs == 0 || !j.InSSAForm(i.Ops[0].Reg) || !j.Removable(i) || Bundled(i) {
		return false
	}
	return !slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && j.InSSAForm(o.Reg) && j.Fn.VRegs[o.Reg].NumUses > 0 }) &&
		!slices.ContainsFunc(i.Ops, func(o mir.Operand) bool {
			return o.IsDef() && o.Reg.IsPhysical() && j.Analyses().LiveBefore(o.Reg, i.Block, i.Next)
		})
}

func (j *Judge) checkDrop(o *transaction.Obligation) *transaction.Failure {
	r := o.Def.Reg
	if j.InSSAForm(r) {
		// A use that was the last may now be in a loop that the definition has left.
		if def := j.Fn.Def(r); def != nil && def.Parent.Block != o.Instr.Block && j.Fn.VRegs[r].NumKills > 0 {
			j.ReviveVirtual(r)
		}
		return j.checkUses(o.Def)
	}
	if !j.liveAt(r, o.Place) {
		if j.startsParts(o.Def) && !some(j.Added(), func(i *mir.Instr) bool { return j.starts(i, r) }) {
			return transaction.Breach(dsl.Liveness, "it would drop the write by %s that starts %s, whose other parts are written later", j.Describe(o.Instr), j.RegName(r))
		}
		return nil
	}
	if b, next := o.Place.Place(); o.Preserved {
		j.revivePhysical(r, b, next)
		return nil
	}
	var anew []*mir.Operand
	var other *mir.Instr
	for _, e := range j.Fn.Edits() {
		if e.Kind != mir.Inserted || e.Instr.Removed || !j.reaches(e.Instr, r, o.Place) {
			continue
		}
		for k := range e.Instr.Ops {
			switch def := &e.Instr.Ops[k]; {
			case !def.IsDef() || !j.Overlap(def.Reg, r):
			case (def.Flags|o.Def.Flags)&mir.Implicit == 0 || j.sameOperation(e.Instr, o.Instr) ||
				def.Same(o.Def) && j.isExtra(e.Instr, def) && j.isExtra(o.Instr, o.Def) || def.Flags&mir.Implicit == 0 && j.abandons(o.Def, o.Place):
				anew = append(anew, def)
			default:
				other = e.Instr
			}
		}
	}
	if j.coverAll(anew, o.Def) {
		return nil
	} else if other != nil {
		return transaction.Breach(dsl.Liveness, "%s, which %s, would come from %s and not from %s; if the value is the same, say `preserves %[1]s`",
			j.RegName(r), j.whoReads(r, o.Place), other.Op, o.Instr.Op)
	}
	return transaction.Breach(dsl.Liveness, "it would drop the write of %s by %s, which %s", j.RegName(r), j.Describe(o.Instr), j.whoReads(r, o.Place))
}

// starts reports whether i defines a virtual register without reading any of its parts.
func (j *Judge) starts(i *mir.Instr, r mir.Reg) bool {
	return slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && o.Reg == r && (o.Sub == 0 || o.Flags&mir.Undef != 0) })
}

// startsParts reports whether def starts a virtual register that a write of one part may go on with.
// Such a write counts as reading the register, even if nothing needs the other parts.
func (j *Judge) startsParts(def *mir.Operand) bool {
	if !def.Reg.IsVirtual() || !j.starts(def.Parent, def.Reg) {
		return false
	}
	next := j.Analyses().Way(def.Parent, def.Parent.Block, nil).Writer(def.Reg, nil)
	if next != nil {
		return !j.starts(next, def.Reg)
	}
	for other := range j.Fn.Defs(def.Reg) {
		if !j.starts(other.Parent, def.Reg) {
			return true
		}
	}
	return false
}

// reaches reports whether the new instruction i writes r above a place, and no old one does so between them.
func (j *Judge) reaches(i *mir.Instr, r mir.Reg, place dsl.Value) bool {
	b, next := place.Place()
	if !j.Analyses().Writes(i, r) || i.Block == b && next != nil && !i.Before(next) {
		return false
	}
	// No edit adds to a block's liveins, so a physical register must be among them already.
	if i.Block != b && (!j.Analyses().Dominates(i.Block, b) || r.IsPhysical() && !slices.Contains(b.LiveIns, r) && j.tracksLiveness()) {
		return false
	}
	return j.Analyses().Way(i, b, next).Writer(r, func(other *mir.Instr) bool {
		return !j.IsBundleHeader(other) && !some(j.Added(), func(added *mir.Instr) bool { return added == other })
	}) == nil
}

func (j *Judge) tracksLiveness() bool {
	tracks, _ := j.Fn.Property("tracksRegLiveness")
	return tracks
}

func (j *Judge) sameOperation(a, b *mir.Instr) bool {
	op := j.Target.Opcode(a.Op)
	return a.Op == b.Op || op != nil && op.Partner() == b.Op || j.Is(a, targets.IsCall) && j.Is(b, targets.IsCall)
}

// checkSideExit refuses to move a write outside SSA below the call by which a landing pad got its value.
func (j *Judge) checkSideExit(o *transaction.Obligation) *transaction.Failure {
	if o.Heir == nil || o.Heir.Parent.Removed || j.InSSAForm(o.Def.Reg) {
		return nil
	}
	b := o.Heir.Parent.Block
	if exit := j.Analyses().SideExit(b); exit == nil || o.Instr.Block == b && exit.Before(o.Instr) {
		return nil
	}
	if missed := j.Analyses().MissedBySideEntry(o.Heir); missed != nil {
		return transaction.Breach(dsl.Liveness, "bb.%d would be reached before %s is written", missed.Number, j.RegName(o.Def.Reg))
	}
	return nil
}
