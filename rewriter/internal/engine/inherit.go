package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// inherit gives the new instructions what the old ones carry beyond their
// opcodes' descriptions, and so beyond what a rule can see.
func (b *builder) inherit() *failure {
	for line, i := range b.built {
		if b.leaves(i) {
			if why := b.inheritConvention(line); why != nil {
				return why
			}
		}
	}
	for _, s := range b.sources {
		b.inheritFromSource(s)
	}
	for k, old := range b.going {
		if len(b.built) > 0 {
			b.outcome().handOver(old, b.built, old == b.replaced)
		}
		if k == 0 && len(b.built) > 0 && !b.leaves(old) {
			b.inheritImplicit(old)
		}
	}
	return nil
}

// leaves reports whether i is a call, a return or both.
func (m *Machine) leaves(i *mir.Instr) bool {
	op := m.Target.Opcode(i.Op)
	return op != nil && (op.Is(targets.IsCall) || op.Is(targets.IsReturn))
}

// isExtra reports whether o is a register operand of its instruction i that a pass or a calling convention has added.
func (m *Machine) isExtra(i *mir.Instr, o *mir.Operand) bool {
	op := m.Target.Opcode(i.Op)
	if op == nil || o.Kind != mir.Register || o.Reg == mir.NoReg || o.Flags&mir.Implicit == 0 {
		return false
	}
	own := op.ImplicitUses
	if o.IsDef() {
		own = op.ImplicitDefs
	}
	return !slices.ContainsFunc(own, func(r mir.Reg) bool { return r == o.Reg || m.Subtarget.ImplicitRegister(r) == o.Reg })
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
func (b *builder) inheritConvention(line int) *failure {
	i, before := b.built[line], b.built[:line]
	olds := slices.Clone(b.going)
	for _, s := range b.sources {
		olds = append(olds, s.operand.Parent)
	}
	olds = append(olds, b.origin())
	kind := targets.IsReturn
	if b.is(i, targets.IsCall) {
		kind = targets.IsCall
	}
	at := slices.IndexFunc(olds, func(old *mir.Instr) bool { return b.is(old, kind) })
	if at < 0 && kind == targets.IsReturn {
		return nil
	} else if at < 0 {
		return b.refuse(dsl.Structure, "%s takes the place of no call, so its arguments and what it may change are not known", i.Op)
	}
	old := olds[at]
	if kind == targets.IsCall {
		b.Fn.SetOrigin(i, old)
		if why := b.inheritMask(i, old); why != nil {
			return why
		}
	}
	described := len(b.Target.Opcode(old.Op).Operands)
	becomesTailCall := b.is(i, targets.IsReturn) && !b.is(old, targets.IsReturn)
	for k := range old.Ops {
		o := &old.Ops[k]
		byConvention := b.isExtra(old, o) || k >= described && o.Flags&mir.Implicit == 0 && o.Reg.IsPhysical()
		if !byConvention || o.IsDef() && becomesTailCall || !adopt(i, o) || o.IsDef() {
			continue
		}
		if writer := builtin.FirstWriter(b.Analyses(), slices.Values(before), o.Reg); writer != nil && !b.goingWrites(o.Reg, old) {
			return b.refuse(dsl.Liveness, "%s would overwrite %s, which %s passes on", writer.Op, b.name(o.Reg), b.describe(old))
		}
	}
	for _, earlier := range before {
		for _, def := range earlier.Ops {
			if def.IsDef() && b.Analyses().GivesBack(i, def.Reg) && !b.leaves(earlier) && !b.goingWrites(def.Reg, old) {
				return b.refuse(dsl.Liveness, "%s would overwrite %s, which the caller counts on", earlier.Op, b.name(def.Reg))
			}
		}
	}
	if b.is(old, targets.IsReturn) && !b.is(i, targets.IsReturn) {
		return b.refuse(dsl.Structure, "it would turn the tail call %s into a call, for which nothing has been prepared", b.describe(old))
	}
	return nil
}

// goingWrites reports whether an instruction that goes, other than except, writes r.
func (b *builder) goingWrites(r mir.Reg, except *mir.Instr) bool {
	return slices.ContainsFunc(b.going, func(i *mir.Instr) bool { return i != except && b.Analyses().Writes(i, r) })
}

func (b *builder) inheritMask(call, old *mir.Instr) *failure {
	isMask := func(o mir.Operand) bool { return o.Kind == mir.RegMask }
	was, is := slices.IndexFunc(old.Ops, isMask), slices.IndexFunc(call.Ops, isMask)
	switch {
	case was < 0:
	case is < 0:
		call.Ops = slices.Insert(call.Ops, int(call.NumExplicit), old.Ops[was].Detached())
		call.NumExplicit++
	case !call.Ops[is].Same(&old.Ops[was]):
		return b.refuse(dsl.Liveness, "it would change the register mask of %s", b.describe(old))
	}
	return nil
}

// inheritImplicit hands on the extra operands of an instruction that is replaced.
func (b *builder) inheritImplicit(old *mir.Instr) {
	for k := int(old.NumExplicit); k < len(old.Ops); k++ {
		o := &old.Ops[k]
		if !b.isExtra(old, o) || !o.Reg.IsPhysical() && !b.Analyses().IsConvergent(old) {
			continue
		}
		names := func(e mir.Operand) bool { return e.Kind == mir.Register && b.overlap(e.Reg, o.Reg) }
		switch part := slices.IndexFunc(old.Explicit(), names); {
		case part >= 0 && old.Ops[part].IsDef():
			// The result is part of a register that it starts, or whose other parts live on.
			if heir := b.lastWriter(&old.Ops[part]); heir != nil && b.widens(old, old.Ops[part].Reg) {
				adopt(heir.Parent, o)
			}
		case part >= 0 || o.IsDef():
		case !b.isAmbient(o.Reg):
			adopt(b.built[len(b.built)-1], o)
		case b.Analyses().Computes(old):
			for _, i := range b.built {
				// An opcode that names any ambient register is taken to name all that it needs.
				if b.Analyses().Computes(i) && !slices.ContainsFunc(b.Target.Opcode(i.Op).ImplicitUses, b.isAmbient) {
					adopt(i, o)
				}
			}
		}
	}
}

func (m *Machine) isAmbient(r mir.Reg) bool {
	return slices.ContainsFunc(m.Target.Ambient(), func(ambient mir.Reg) bool { return m.overlap(ambient, r) })
}

// widens reports whether i has an extra definition of a register that overlaps r.
func (m *Machine) widens(i *mir.Instr, r mir.Reg) bool {
	return slices.ContainsFunc(i.Ops[i.NumExplicit:], func(o mir.Operand) bool { return o.IsDef() && m.overlap(o.Reg, r) && m.isExtra(i, &o) })
}

// lastWriter returns the last new operand that defines just what def does, or nil. Its Parent is set.
func (b *builder) lastWriter(def *mir.Operand) *mir.Operand {
	for _, i := range slices.Backward(b.built) {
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
func (b *builder) inheritFromSource(s source) {
	from, i := s.operand.Parent, b.built[s.line]
	for k := int(from.NumExplicit); k < len(from.Ops); k++ {
		if o := &from.Ops[k]; b.backs(o, s.operand) && adopt(i, o) {
			b.reads = append(b.reads, read{o.Reg, o, s.line})
		} else if from.Op == i.Op && o.IsUse() && b.isAmbient(o.Reg) && b.Analyses().Computes(i) && b.isExtra(from, o) {
			adopt(i, o)
		}
	}
}

// backs reports whether the implicit operand o reads the part that matters of a use which is marked undef.
func (m *Machine) backs(o, use *mir.Operand) bool {
	return use.Flags&mir.Undef != 0 && use.Reg.IsPhysical() && o.IsUse() && o.Flags&mir.Undef == 0 && m.overlap(o.Reg, use.Reg)
}
