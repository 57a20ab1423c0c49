package analysis

import (
	"iter"

	"github.com/rewrite/rewrite/targets/mir"
)

// Writes reports whether i may change any part of r, by an operand or by the
// register mask of a call.
func (a *Function) Writes(i *mir.Instr, r mir.Reg) bool {
	for k := range i.Ops {
		o := &i.Ops[k]
		if o.IsDef() && a.overlap(o.Reg, r) || o.Kind == mir.RegMask && r.IsPhysical() && a.target.Clobbers(o.Text, r) {
			return true
		}
	}
	return false
}

// Reads reports whether i depends on any part of r. Undefined operands and
// those of debug instructions do not count.
func (a *Function) Reads(i *mir.Instr, r mir.Reg) bool {
	for k := range i.Ops {
		if o := &i.Ops[k]; isRead(i, o) && a.overlap(o.Reg, r) {
			return true
		}
	}
	return false
}

func isRead(i *mir.Instr, o *mir.Operand) bool {
	return o.IsUse() && !i.Debug && o.Flags&(mir.Undef|mir.DebugUse) == 0
}

func (a *Function) overlap(x, y mir.Reg) bool {
	if x.IsPhysical() && y.IsPhysical() {
		return a.target.Overlap(x, y)
	}
	return x == y && x != mir.NoReg
}

// Between yields every instruction that can run after the last run of from and
// before the point in b that precedes next, or b's end if next is nil. Each
// comes once. If the point is in a loop that from is not in, next is among them.
func (a *Function) Between(from *mir.Instr, b *mir.Block, next *mir.Instr) iter.Seq[*mir.Instr] {
	return func(yield func(*mir.Instr) bool) {
		run := func(first, stop *mir.Instr) bool {
			for i := first; i != stop; i = i.Next {
				if !yield(i) {
					return false
				}
			}
			return true
		}
		if from.Block == b && (next == nil || from.Order < next.Order) {
			run(from.Next, next)
			return
		}
		whole, connected := a.blocksBetween(from.Block, b)
		if !connected || !run(from.Next, nil) {
			return
		}
		repeats := false
		for _, inner := range whole {
			if repeats = repeats || inner == b; !run(inner.First, nil) {
				return
			}
		}
		if !repeats {
			run(b.First, next)
		}
	}
}

// blocksBetween returns the inner blocks of the paths from one block's end to
// another's start that do not pass the former, and whether there is such a path.
func (a *Function) blocksBetween(from, to *mir.Block) (inner []*mir.Block, connected bool) {
	leadsThere := map[*mir.Block]bool{}
	for work := []*mir.Block{to}; len(work) > 0; {
		for _, pred := range pop(&work).Preds {
			if pred == from {
				connected = true
			} else if !leadsThere[pred] {
				leadsThere[pred], work = true, append(work, pred)
			}
		}
	}
	for work := []*mir.Block{from}; len(work) > 0; {
		for _, succ := range pop(&work).Succs {
			if leadsThere[succ] {
				leadsThere[succ], inner, work = false, append(inner, succ), append(work, succ)
			}
		}
	}
	return inner, connected
}
