package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// On some targets, an instruction that writes the low part of a register clears
// the rest, and later code counts on that. A COPY promises nothing of the kind,
// for it may come to emit no code.

// Computes reports whether i writes its result by code of its own, as COPY, PHI
// and the other pseudo instructions that all targets share do not.
func (a *Function) Computes(i *mir.Instr) bool {
	op := a.target.Opcode(i.Op)
	return op != nil && !op.Is(targets.IsMeta) && (op.Is(targets.IsGeneric) || targets.Generic().Opcode(i.Op) == nil)
}

// Forwards reports whether i only passes on the registers that it reads.
func (a *Function) Forwards(i *mir.Instr) bool {
	return i.NumDefs == 1 && (a.is(i, targets.IsCopy) || a.is(i, targets.IsPHI))
}

// Widens reports whether i makes a wider value of its source without computing the upper bits.
func (a *Function) Widens(i *mir.Instr) bool {
	if a.is(i, targets.AssumesUpperBits) {
		return true
	}
	// This is the form that it takes once the function has left SSA.
	return a.Forwards(i) && i.Ops[0].Sub != 0 && i.Ops[0].Flags&mir.Undef != 0 && a.readWhole(i.Ops[0].Reg)
}

func (a *Function) readWhole(r mir.Reg) bool {
	for use := range a.f.Uses(r) {
		if use.Sub == 0 && !use.Parent.Debug {
			return true
		}
	}
	return false
}

// UpperBitsCleared reports whether what use reads is sure to come from instructions that compute it.
func (a *Function) UpperBitsCleared(use *mir.Operand) bool {
	seen := map[mir.Reg]bool{}
	for work := []*mir.Operand{use}; len(work) > 0; {
		o := pop(&work)
		if !o.Reg.IsVirtual() || o.Sub != 0 || o.Flags&mir.Undef != 0 {
			return false
		} else if seen[o.Reg] {
			continue
		}
		seen[o.Reg] = true
		for def := range a.f.Defs(o.Reg) {
			i := def.Parent
			if def.Sub != 0 || !a.Forwards(i) && !a.Computes(i) {
				return false
			}
			for k := 1; a.Forwards(i) && k < int(i.NumExplicit); k++ {
				if i.Ops[k].IsUse() {
					work = append(work, &i.Ops[k])
				}
			}
		}
	}
	return true
}

// UpperBitsReader returns an instruction that may count on what def does to the rest of its register, or nil.
func (a *Function) UpperBitsReader(def *mir.Operand) *mir.Instr {
	if def.Reg.IsPhysical() {
		return a.widerReader(def)
	}
	seen := map[mir.Reg]bool{def.Reg: true}
	for work := []mir.Reg{def.Reg}; len(work) > 0; {
		for use := range a.f.Uses(pop(&work)) {
			switch i := use.Parent; {
			case i.Debug || use.Sub != 0:
			case a.Widens(i) || def.Sub != 0 && def.Flags&mir.Undef != 0:
				return i
			case a.Forwards(i) && i.Ops[0].Reg.IsVirtual() && !seen[i.Ops[0].Reg]:
				seen[i.Ops[0].Reg], work = true, append(work, i.Ops[0].Reg)
			}
		}
	}
	return nil
}

// widerReader follows a physical register through its block. If a wider one may
// be read beyond that, it returns the block's last instruction.
func (a *Function) widerReader(def *mir.Operand) *mir.Instr {
	r, b := def.Reg, def.Parent.Block
	narrow := a.target.Register(r)
	wider := func(other mir.Reg) bool {
		wide := a.target.Register(other)
		return narrow != nil && wide != nil && wide.Bits > narrow.Bits && a.overlap(other, r)
	}
	var reader *mir.Instr
	last := a.Way(def.Parent, b, nil).Toucher(r, func(i *mir.Instr) bool {
		widens := a.Reads(i, r) && (a.is(i, targets.AssumesUpperBits) || !a.Computes(i) && slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && wider(o.Reg) }))
		if widens || slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return isRead(i, &o) && wider(o.Reg) }) {
			reader = i
		}
		return reader != nil || slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && a.target.Covers(o.Reg, r) })
	})
	if last != nil {
		return reader
	}
	for _, succ := range b.Succs {
		if slices.ContainsFunc(succ.LiveIns, wider) || !a.listsLiveIn(succ, r) && a.LiveBefore(r, succ, succ.First) {
			return b.Last
		}
	}
	return nil
}
