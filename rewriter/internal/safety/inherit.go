package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// inherit gives the new instructions what the old ones carry beyond their
// opcodes' descriptions, and so beyond what a rule can see.
func (c *Change) inherit() *transaction.Failure {
	for line, i := range c.Built {
		if c.leaves(i) {
			if why := c.inheritConvention(line); why != nil {
				return why
			}
		}
	}
	for _, s := range c.sources {
		c.inheritFromSource(s)
	}
	for k, old := range c.Going {
		if len(c.Built) > 0 {
			c.handOver(old, c.Built, old == c.Replaced)
		}
		if k == 0 && len(c.Built) > 0 && !c.leaves(old) {
			c.inheritImplicit(old)
		}
	}
	return nil
}

// leaves reports whether i is a call, a return or both.
func (j *Judge) leaves(i *mir.Instr) bool {
	op := j.Target.Opcode(i.Op)
	return op != nil && (op.Is(targets.IsCall) || op.Is(targets.IsReturn))
}

// isExtra reports whether o is a register operand of its instruction i that a pass or a calling convention has added.
func (j *Judge) isExtra(i *mir.Instr, o *mir.Operand) bool {
	op := j.Target.Opcode(i.Op)
	if op == nil || o.Kind != mir.Register || o.Reg == mir.NoReg || o.Flags&mir.Implicit == 0 {
		return false
	}
	own := op.ImplicitUses
	if o.IsDef() {
		own = op.ImplicitDefs
	}
	return !slices.ContainsFunc(own, func(r mir.Reg) bool { return r == o.Reg || j.Subtarget.ImplicitRegister(r) == o.Reg })
}

// adopt adds a register operand to a new instruction as an implicit one, and reports whether it lacked it.
func adopt(i *mir.Instr, o *mir.Operand) bool {
	if slices.ContainsFunc(i.Ops, func(have mir.Operand) bool {
		return have.Same(o) && have.IsDef() == o.IsDef() && (have.Flags&mir.Undef == 0 || o.Flags&mir.Undef != 0)
	}) {
		return false
	}
	i.Ops = append(i.Ops, mir.Operand{Kind: mir.Register, Reg: o.Reg, Sub: o.Sub, Flags: o.Flags&^(mir.Killed|mir.Renamable) | mir.Implicit})
	return true
}

// inheritConvention gives a new call or return the register mask, arguments and results of the one that it stands for.
func (c *Change) inheritConvention(line int) *transaction.Failure {
	i, before := c.Built[line], c.Built[:line]
	olds := slices.Clone(c.Going)
	for _, s := range c.sources {
		olds = append(olds, s.operand.Parent)
	}
	olds = append(olds, c.Origin())
	kind := targets.IsReturn
	if c.Is(i, targets.IsCall) {
		kind = targets.IsCall
	}
	at := slices.IndexFunc(olds, func(old *mir.Instr) bool { return c.Is(old, kind) })
	if at < 0 && kind == targets.IsReturn {
		return nil
	} else if at < 0 {
		return c.Refuse(dsl.Structure, "%s takes the place of no call, so its arguments and what it may change are not known", i.Op)
	}
	old := olds[at]
	if kind == targets.IsCall {
		c.Fn.SetOrigin(i, old)
		if why := c.inheritMask(i, old); why != nil {
			return why
		}
	}
	described := len(c.Target.Opcode(old.Op).Operands)
	becomesTailCall := c.Is(i, targets.IsReturn) && !c.Is(old, targets.IsReturn)
	for k := range old.Ops {
		o := &old.Ops[k]
		byConvention := c.isExtra(old, o) || k >= described && o.Flags&mir.Implicit == 0 && o.Reg.IsPhysical()
		if !byConvention || o.IsDef() && becomesTailCall || !adopt(i, o) || o.IsDef() {
			continue
		}
		if writer := c.firstWriter(before, o.Reg); writer != nil && !c.goingWrites(o.Reg, old) {
			return c.Refuse(dsl.Liveness, "%s would overwrite %s, which %s passes on", writer.Op, c.RegName(o.Reg), c.Describe(old))
		}
	}
	for _, earlier := range before {
		for _, def := range earlier.Ops {
			if def.IsDef() && c.Analyses().GivesBack(i, def.Reg) && !c.leaves(earlier) && !c.goingWrites(def.Reg, old) {
				return c.Refuse(dsl.Liveness, "%s would overwrite %s, which the caller counts on", earlier.Op, c.RegName(def.Reg))
			}
		}
	}
	if c.Is(old, targets.IsReturn) && !c.Is(i, targets.IsReturn) {
		return c.Refuse(dsl.Structure, "it would turn the tail call %s into a call, for which nothing has been prepared", c.Describe(old))
	}
	return nil
}

// goingWrites reports whether an instruction that goes, other than except, writes r.
func (c *Change) goingWrites(r mir.Reg, except *mir.Instr) bool {
	return slices.ContainsFunc(c.Going, func(i *mir.Instr) bool { return i != except && c.Analyses().Writes(i, r) })
}

func (c *Change) inheritMask(call, old *mir.Instr) *transaction.Failure {
	isMask := func(o mir.Operand) bool { return o.Kind == mir.RegMask }
	was, is := slices.IndexFunc(old.Ops, isMask), slices.IndexFunc(call.Ops, isMask)
	switch {
	case was < 0:
	case is < 0:
		call.Ops = slices.Insert(call.Ops, int(call.NumExplicit), old.Ops[was].Detached())
		call.NumExplicit++
	case !call.Ops[is].Same(&old.Ops[was]):
		return c.Refuse(dsl.Liveness, "it would change the register mask of %s", c.Describe(old))
	}
	return nil
}

// inheritImplicit hands on the extra operands of an instruction that is replaced.
func (c *Change) inheritImplicit(old *mir.Instr) {
	for k := int(old.NumExplicit); k < len(old.Ops); k++ {
		o := &old.Ops[k]
		if !c.isExtra(old, o) || !o.Reg.IsPhysical() && !c.Analyses().IsConvergent(old) {
			continue
		}
		names := func(e mir.Operand) bool { return e.Kind == mir.Register && c.Overlap(e.Reg, o.Reg) }
		switch part := slices.IndexFunc(old.Explicit(), names); {
		case part >= 0 && old.Ops[part].IsDef():
			// The result is part of a register that it starts, or whose other parts live on.
			if heir := c.heirOf(&old.Ops[part]); heir != nil && c.widens(old, old.Ops[part].Reg) {
				adopt(heir.Parent, o)
			}
		case part >= 0 || o.IsDef():
		case !c.isAmbient(o.Reg):
			adopt(c.Built[len(c.Built)-1], o)
		case c.Analyses().Computes(old):
			for _, i := range c.Built {
				// An opcode that names any ambient register is taken to name all that it needs.
				if c.Analyses().Computes(i) && !slices.ContainsFunc(c.Target.Opcode(i.Op).ImplicitUses, c.isAmbient) {
					adopt(i, o)
				}
			}
		}
	}
}

func (j *Judge) isAmbient(r mir.Reg) bool {
	return slices.ContainsFunc(j.Target.Ambient(), func(ambient mir.Reg) bool { return j.Overlap(ambient, r) })
}

// widens reports whether i has an extra definition of a register that overlaps r.
func (j *Judge) widens(i *mir.Instr, r mir.Reg) bool {
	return slices.ContainsFunc(i.Ops[i.NumExplicit:], func(o mir.Operand) bool { return o.IsDef() && j.Overlap(o.Reg, r) && j.isExtra(i, &o) })
}

// lastWriter returns the last new operand that defines just what def does, or nil. Its Parent is set.
func (c *Change) lastWriter(def *mir.Operand) *mir.Operand {
	for _, i := range slices.Backward(c.Built) {
		for k := range i.Ops {
			if o := &i.Ops[k]; o.IsDef() && o.Same(def) {
				o.Parent = i
				return o
			}
		}
	}
	return nil
}

// inheritFromSource gives the line that takes an operand the extra uses which belong with that.
func (c *Change) inheritFromSource(s source) {
	from, i := s.operand.Parent, c.Built[s.line]
	for k := int(from.NumExplicit); k < len(from.Ops); k++ {
		if o := &from.Ops[k]; c.backs(o, s.operand) && adopt(i, o) {
			c.reads = append(c.reads, read{o.Reg, o, s.line})
		} else if from.Op == i.Op && o.IsUse() && c.isAmbient(o.Reg) && c.Analyses().Computes(i) && c.isExtra(from, o) {
			adopt(i, o)
		}
	}
}

// backs reports whether the implicit operand o reads the part that matters of a use which is marked undef.
func (j *Judge) backs(o, use *mir.Operand) bool {
	return use.Flags&mir.Undef != 0 && use.Reg.IsPhysical() && o.IsUse() && o.Flags&mir.Undef == 0 && j.Overlap(o.Reg, use.Reg)
}

// InheritMemory keeps the memory operands when one access replaces one.
func (c *Change) InheritMemory(s *dsl.Build) {
	if !slices.ContainsFunc(c.Built, func(i *mir.Instr) bool { return c.Analyses().AccessesMemory(i) }) {
		return
	}
	accesses := func(instrs []*mir.Instr) []*mir.Instr {
		return slices.DeleteFunc(slices.Clone(instrs), func(i *mir.Instr) bool { return !c.Analyses().AccessesMemory(i) })
	}
	fresh := accesses(c.Built)
	if len(fresh) != 1 || fresh[0].Mem != "" || slices.ContainsFunc(s.Lines, func(l *dsl.BuildLine) bool { return l.Mem != nil }) {
		return
	}
	old := accesses(c.Going)
	if len(old) == 0 {
		old = accesses(c.inner())
	}
	if len(old) == 1 {
		fresh[0].Mem = old[0].Mem
	}
}
