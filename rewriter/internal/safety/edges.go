package safety

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// The edges follow the branches when a rule ends. By then all else has been judged on the graph as it was, so
// what remains is to turn one valid function into another: to drop edges, to add short cuts, and to remove
// the blocks that nothing reaches.

// Steers reports whether i has a say in where control goes from its block.
func (j *Judge) Steers(i *mir.Instr) bool {
	return j.Is(i, targets.IsTerminator) || j.Is(i, targets.IsInlineAsm) && analysis.NamesBlock(i)
}

// ObligeEdges is to be called before i is inserted into b, removed or changed.
func (j *Judge) ObligeEdges(i *mir.Instr, b *mir.Block) {
	if j.Steers(i) {
		o := j.Oblige(transaction.Steers, i, nil)
		o.Exits = j.exits(b)
		o.Exits.Preserved = slices.Clone(j.Preserved)
		j.RuleChecks = append(j.RuleChecks, o)
	}
}

func (j *Judge) exits(b *mir.Block) *transaction.Exits {
	e := &transaction.Exits{Block: b}
	for i := b.First; i != nil; i = i.Next {
		if !j.Steers(i) {
			continue
		}
		for k := range i.Ops {
			if i.Ops[k].Kind == mir.BlockRef {
				e.To = append(e.To, j.Fn.Blocks[i.Ops[k].Imm])
			}
		}
		e.Indirect = e.Indirect || j.jumpsUnseen(i)
		e.Returns = e.Returns || j.Is(i, targets.IsReturn)
		e.Stops = e.Stops || j.Is(i, targets.IsBarrier)
	}
	return e
}

// jumpsUnseen reports whether i may lead to a block that is not plainly its operand.
func (j *Judge) jumpsUnseen(i *mir.Instr) bool {
	return j.Is(i, targets.IsIndirectBranch) || j.Is(i, targets.IsBranch) && !j.Is(i, targets.IsReturn) && !analysis.NamesBlock(i)
}

// followBranches gives each block whose branches the rule has changed the edges that they now have.
// If that would break a condition which the rule waives, the graph stays as it was.
func (j *Judge) followBranches() *transaction.Failure {
	var changed []*transaction.Exits
	var lost []*mir.Block
	var why *transaction.Failure
	before, waived := j.Mark(), ^dsl.Safety(0)
	for _, o := range j.RuleChecks {
		if o.Kind != transaction.Steers {
			continue
		}
		waived &= o.Waived
		if why == nil && !slices.ContainsFunc(changed, func(e *transaction.Exits) bool { return e.Block == o.Exits.Block }) {
			changed = append(changed, o.Exits)
			old := o.Exits.Block.Succs
			why = j.reroute(o.Exits, o.Waived)
			lost = append(lost, without(old, o.Exits.Block.Succs)...)
		}
	}
	if why == nil && len(lost) > 0 {
		why = j.removeStranded(changed, lost)
	}
	if why != nil && waived&why.Broken != 0 {
		j.Rollback(before)
		return nil
	}
	for k := 0; why == nil && len(lost) > 0 && k < len(changed); k++ {
		j.trimLiveIns(changed[k].Block)
	}
	return why
}

// ways lists where the branches of a block led and where they lead now, each block once for each way to it.
func (j *Judge) ways(was, now *transaction.Exits) (before, after []*mir.Block, why *transaction.Failure) {
	b := was.Block
	before, after, next := slices.Clip(was.To), slices.Clip(now.To), j.Fn.BlockAfter(b)
	// Without an edge to the next block, control does not come to the end of this one.
	fell := !was.Stops && slices.Contains(b.Succs, next) && !j.Analyses().IsLandingPad(next)
	if fell {
		before = append(before, next)
	}
	switch {
	case now.Stops || !fell && !was.Stops:
	case next == nil:
		why = transaction.Breach(dsl.Structure, "control would run off the end of the function")
	case !fell && (j.Analyses().IsLandingPad(next) || j.attribute(b, "bbsections") != j.attribute(next, "bbsections")):
		why = transaction.Breach(dsl.Structure, "bb.%d cannot fall into bb.%d", b.Number, next.Number)
	default:
		after = append(after, next)
	}
	return before, after, why
}

// attribute returns the one in the label of b that starts with a word, or "".
func (j *Judge) attribute(b *mir.Block, word string) string {
	for _, attribute := range j.Fn.BlockAttributes(b) {
		if strings.HasPrefix(attribute, word) {
			return attribute
		}
	}
	return ""
}

// reroute gives one block its edges. One that no branch accounted for, as to a landing pad, stays.
func (j *Judge) reroute(was *transaction.Exits, waived dsl.Safety) *transaction.Failure {
	b, now := was.Block, j.exits(was.Block)
	before, after, why := j.ways(was, now)
	if why != nil {
		return why
	}
	for _, succ := range b.Succs {
		if was.Indirect && !now.Indirect && !slices.Contains(after, succ) && !j.Analyses().IsSideEntry(succ) {
			return transaction.Breach(dsl.Structure, "bb.%d would lose the indirect branch that may lead to bb.%d", b.Number, succ.Number)
		}
	}
	// left are the successors that have lost a way.
	left := filter(b.Succs, func(succ *mir.Block) bool { return count(after, succ) < count(before, succ) })
	lost, gained := without(left, after), without(after, b.Succs)
	if now.Indirect {
		lost = nil
	}
	if len(lost)+len(gained) > 0 && now.Returns != was.Returns {
		return transaction.Breach(dsl.Structure, "a return cannot take the place of an edge of bb.%d, nor an edge that of a return", b.Number)
	}
	var cuts []*shortCut
	for k, to := range after {
		// A second way to a successor is a short cut as well, if it replaces a way that led there by other blocks.
		joins := len(left) > 0 && count(after, to) > max(1, count(before, to))
		if slices.Index(after, to) < k || !joins && !slices.Contains(gained, to) {
			continue
		}
		cut, why := j.findShortCut(was, left, to)
		if why != nil {
			return why
		} else if cut != nil {
			cuts = append(cuts, cut)
		}
	}
	if len(lost)+len(gained) > 0 {
		j.Fn.SetSuccs(b, exchange(b.Succs, lost, gained))
	}
	for _, succ := range lost {
		j.dropInputs(succ, func(pred *mir.Block) bool { return pred == b })
	}
	for _, cut := range cuts {
		why = cmp.Or(why, j.takeShortCut(cut, waived))
	}
	return why
}

// exchange puts each gained block in the place of a lost one, whose probability it so takes.
func exchange(succs, lost, gained []*mir.Block) (result []*mir.Block) {
	add := func() {
		result = append(result, gained[0])
		gained = without(gained, gained[:1])
	}
	for _, succ := range succs {
		if !slices.Contains(lost, succ) {
			result = append(result, succ)
		} else if len(gained) > 0 {
			add()
		}
	}
	for len(gained) > 0 {
		add()
	}
	return result
}

// phis returns those of b.
func (j *Judge) phis(b *mir.Block) (phis []*mir.Instr) {
	for i := b.First; i != nil && (i.Debug || j.Is(i, targets.IsPHI)); i = i.Next {
		if !i.Debug {
			phis = append(phis, i)
		}
	}
	return phis
}

// inputFrom returns the operand by which a PHI reads what comes from a block, or nil.
func inputFrom(phi *mir.Instr, pred *mir.Block) *mir.Operand {
	for k := 1; k+1 < int(phi.NumExplicit); k += 2 {
		if from := &phi.Ops[k+1]; from.Kind == mir.BlockRef && int(from.Imm) == pred.Index {
			return &phi.Ops[k]
		}
	}
	return nil
}

// dropInputs has the PHIs of b forget some predecessors.
func (j *Judge) dropInputs(b *mir.Block, gone func(*mir.Block) bool) {
	for _, phi := range j.phis(b) {
		ops := append(make([]mir.Operand, 0, len(phi.Ops)), phi.Ops[0])
		for k := 1; k+1 < len(phi.Ops); k += 2 {
			if from := &phi.Ops[k+1]; from.Kind != mir.BlockRef || !gone(j.Fn.Blocks[from.Imm]) {
				ops = append(ops, phi.Ops[k], *from)
			}
		}
		if len(ops) < len(phi.Ops) {
			j.rebuildPHI(phi, ops)
		}
	}
}

func (j *Judge) rebuildPHI(phi *mir.Instr, ops []mir.Operand) {
	for k := range ops {
		ops[k] = ops[k].Detached()
	}
	j.Fn.Insert(&mir.Instr{
		Op: phi.Op, Flags: phi.Flags, Ops: ops, NumDefs: 1, NumExplicit: int32(len(ops)), Attrs: phi.Attrs, DebugLoc: phi.DebugLoc, Line: phi.Line,
	}, phi.Block, phi)
	j.Fn.Remove(phi)
}

func filter[T any](list []T, keeps func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(elem T) bool { return !keeps(elem) })
}

func without(blocks, others []*mir.Block) []*mir.Block {
	return filter(blocks, func(b *mir.Block) bool { return !slices.Contains(others, b) })
}

func count(blocks []*mir.Block, b *mir.Block) (n int) {
	for _, each := range blocks {
		if each == b {
			n++
		}
	}
	return n
}
