package inlineasm

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/internal/lift"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// replay does to a function what rules have done to its copy.
type replay struct {
	*shadow
	copied *mir.Function
	again  bool // the copy was not what the function is now
	// inside has the instructions for which something was inserted within a statement, and stuck those for which that is not only padding.
	inside, stuck map[*node]bool
	moves         map[*node]bool // of those, the ones whose padding goes around the statement
}

// mostTries is how often padding goes around a statement for one instruction before that counts as no help.
const mostTries = 2

// isOutside reports whether the place before or after an item is also that of its holder.
func (it item) isOutside(after bool) bool {
	if it.own != nil {
		return true
	}
	n, st := it.node, it.node.in
	if after {
		return n == st.nodes[len(st.nodes)-1] && !st.exit.isGoal && slices.Equal(n.succs, []*node{st.exit})
	}
	return n == st.nodes[0] && !n.isGoal
}

// isPadding reports whether an instruction leaves every register as it is, and so may stand anywhere.
func isPadding(i *mir.Instr) bool {
	op := lift.Target.Opcode(i.Op)
	if op.Is(targets.IsMoveImmediate) && i.NumExplicit == 2 && i.Ops[0].Same(&i.Ops[1]) {
		return true
	}
	return !op.Is(targets.IsTerminator) && !slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && !lift.Target.Constant(o.Reg) })
}

// sort decides for each instruction of a statement what becomes of its repairs, and tells of the firings.
func (r *replay) sort(repairs []lift.Repair) {
	r.inside, r.stuck, r.moves = map[*node]bool{}, map[*node]bool{}, map[*node]bool{}
	for _, repair := range repairs {
		it := r.items[repair.Ordinal]
		if it.node != nil && (repair.Now != nil || repair.Erased) {
			r.stuck[it.node] = true
		}
		for k, i := range slices.Concat(repair.Before, repair.After) {
			if !it.isOutside(k >= len(repair.Before)) {
				cause := cmp.Or(r.at(int(i.Line)).node, it.node)
				r.inside[cause], r.stuck[cause] = true, r.stuck[cause] || !isPadding(i)
			}
		}
	}
	var faulty []*node
	for _, firing := range r.firings {
		it := r.at(firing.Line)
		n, isFault, fromOutside := it.node, false, false
		firing.Reasons = slices.Clone(firing.Reasons)
		for k := range firing.Reasons {
			var outside bool
			firing.Reasons[k], outside = r.reword(firing.Reasons[k], it)
			fromOutside = fromOutside || outside
		}
		if r.inside[n] || r.stuck[n] {
			canMove := !r.alone && !r.stuck[n] && n.tries < mostTries
			r.moves[n] = r.moves[n] || canMove && (fromOutside || !n.faulty)
			isFault = !r.moves[n]
		}
		if isFault && (r.alone || fromOutside || !n.faulty) && !it.standIn {
			for _, reason := range firing.Reasons {
				r.fault(Fault{n.in.Instr, n.row(), firing.Rule, reason + ", at " + r.quote(n) + " within this inline assembly", false})
			}
		} else if firing.Line = int(it.holder().Line); !isFault && !r.alone && r.options.OnFiring != nil && r.isNew(firing.Line, firing.Rule, firing.Reasons) {
			r.options.OnFiring(firing)
		}
		if isFault {
			r.again, faulty = r.again || !n.faulty, append(faulty, n)
		}
	}
	for _, n := range faulty {
		n.faulty = true
	}
	for n, moves := range r.moves {
		if moves {
			n.tries, r.again = n.tries+1, true
		}
	}
}

// apply makes the edits that can be made.
func (r *replay) apply(repairs []lift.Repair) {
	source := slices.Collect(r.copied.Source())
	behind := map[*mir.Instr]*mir.Instr{} // what followed each instruction at first
	for _, it := range r.items {
		behind[it.holder()] = it.holder().Next
	}
	var erased []*mir.Instr
	for _, repair := range repairs {
		it := r.items[repair.Ordinal]
		holder := it.holder()
		for k, i := range slices.Concat(repair.Before, repair.After) {
			isAfter, cause := k >= len(repair.Before), r.at(int(i.Line))
			isOutside := it.isOutside(isAfter)
			if n := cmp.Or(cause.node, it.node); it.standIn || r.stuck[cause.node] || !isOutside && !r.moves[n] {
				continue
			} else if !isOutside {
				isAfter = isAfter || repair.Ordinal > lift.Ordinal(int(i.Line))
			}
			next := holder
			if isAfter {
				next = behind[holder]
			}
			r.Insert(r.clone(i, cause.holder()), holder.Block, next)
		}
		for k := 0; it.own != nil && repair.Now != nil && k < len(holder.Ops); k++ {
			if o := r.operand(&repair.Now.Ops[k]); !o.Same(&holder.Ops[k]) || o.Flags != holder.Ops[k].Flags {
				r.SetOperand(&holder.Ops[k], o)
			}
		}
		// A wait may have been merged into one that has not stayed where it was put.
		if it.own != nil && repair.Erased && (len(r.inside) == 0 || !isPadding(holder)) {
			erased = append(erased, holder)
		}
	}
	for _, i := range erased {
		r.Remove(i)
	}
	for k, it := range r.items {
		if it.own != nil && !it.own.Removed && !source[k].Removed { // a bundle may have got a new header
			it.own.Bundled = source[k].Bundled
		}
	}
	r.Commit()
}

// clone returns an instruction of the copy for the function. What one reads for a statement may have no value that LLVM knows of.
func (r *replay) clone(i, cause *mir.Instr) *mir.Instr {
	clone := &mir.Instr{
		Op: i.Op, Flags: i.Flags, NumDefs: i.NumDefs, NumExplicit: i.NumExplicit, Attrs: i.Attrs, Mem: i.Mem,
		DebugLoc: i.DebugLoc, Line: cause.Line, Bundled: i.Bundled,
	}
	isForStatement := r.statements[cause] != nil
	for k := range i.Ops {
		o := r.operand(&i.Ops[k])
		if isForStatement && o.IsUse() && k < int(i.NumExplicit) {
			o.Flags, o.Text = o.Flags|mir.Undef, ""
		}
		clone.Ops = append(clone.Ops, o)
	}
	if isForStatement {
		clone.DebugLoc = cause.DebugLoc
	}
	return clone
}

func (r *replay) operand(o *mir.Operand) mir.Operand {
	detached := o.Detached()
	if o.Kind == mir.BlockRef {
		number := r.copied.Blocks[o.Imm].Number
		detached.Imm = int64(slices.IndexFunc(r.Blocks, func(b *mir.Block) bool { return b.Number == number }))
	}
	return detached
}
