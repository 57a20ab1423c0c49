package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// shortCut is a new way from one block to another, to which a path led before.
type shortCut struct {
	from    *transaction.Exits
	to      *mir.Block
	skipped []*mir.Block  // the blocks of that path
	inputs  []mir.Operand // what each PHI of to got along it
}

// findShortCut looks, before the edges change, for the path that a new way stands for. That starts at a successor which
// has lost a way, if it can. There need be none for a block that is a successor already, and then the result is nil.
func (j *Judge) findShortCut(from *transaction.Exits, left []*mir.Block, to *mir.Block) (*shortCut, *transaction.Failure) {
	b, code := from.Block, j.Analyses()
	starts, isNew := left, !slices.Contains(b.Succs, to)
	if isNew && (to.Index == 0 || code.IsSideEntry(to)) {
		return nil, transaction.Breach(dsl.Structure, "no new branch may lead to bb.%d", to.Number)
	}
	cut := &shortCut{from: from, to: to, skipped: code.Path(starts, to, b)}
	if cut.skipped == nil && isNew {
		starts = b.Succs
		cut.skipped = code.Path(starts, to, b)
	}
	if cut.skipped == nil && isNew {
		return nil, transaction.Breach(dsl.Structure, "bb.%d would lead to bb.%d, to which no path led from there", b.Number, to.Number)
	} else if cut.skipped == nil {
		return nil, nil
	}
	phis := j.phis(to)
	if len(phis) > 0 && !j.isOnlyPath(cut, starts) {
		return nil, transaction.Breach(dsl.Structure, "several paths led from bb.%d to bb.%d, so the inputs of its PHIs are in doubt", b.Number, to.Number)
	}
	for _, phi := range phis {
		input := j.inputAlong(phi, cut)
		if input == nil {
			return nil, transaction.Breach(dsl.Structure, "%s would lack an input, as bb.%d would skip what computes it", j.Describe(phi), b.Number)
		}
		if had := inputFrom(phi, b); had != nil && (!had.Same(input) || had.Flags&^input.Flags&mir.Undef != 0) {
			return nil, transaction.Breach(dsl.Structure, "%s would need two inputs from bb.%d", j.Describe(phi), b.Number)
		}
		cut.inputs = append(cut.inputs, input.Detached())
	}
	return cut, nil
}

// isOnlyPath reports whether no other leads from one of the starts to the end of a short cut.
func (j *Judge) isOnlyPath(cut *shortCut, starts []*mir.Block) bool {
	if len(starts) == 1 && !slices.ContainsFunc(cut.skipped, func(b *mir.Block) bool { return len(b.Succs) > 1 }) {
		return true
	}
	ends := []*mir.Block{cut.from.Block, cut.to}
	starts = without(starts, ends)
	between := append(j.Analyses().Reachable(starts, ends), starts...)
	for k, b := range append(slices.Clip(cut.skipped), cut.to) {
		if len(b.Preds)-len(without(b.Preds, between)) != min(k, 1) {
			return false
		}
	}
	return true
}

// inputAlong returns the operand whose value came to a PHI along the skipped path, or nil if that path computed it.
func (j *Judge) inputAlong(phi *mir.Instr, cut *shortCut) *mir.Operand {
	path := append([]*mir.Block{cut.from.Block}, cut.skipped...)
	input := inputFrom(phi, path[len(path)-1])
	for k := len(path) - 1; k > 0 && input != nil && input.Reg.IsVirtual(); k-- {
		def := j.Fn.Def(input.Reg)
		if def == nil || def.Parent.Block != path[k] {
			continue
		}
		if !slices.Contains(j.phis(path[k]), def.Parent) || input.Sub != 0 {
			return nil
		}
		if input = inputFrom(def.Parent, path[k-1]); input != nil && (!input.Reg.IsVirtual() || !j.SameKind(input.Reg, def.Reg)) {
			return nil
		}
	}
	return input
}

// takeShortCut feeds the PHIs at the end of a new edge, and holds what the edge skips to the conditions for erasing it.
func (j *Judge) takeShortCut(cut *shortCut, waived dsl.Safety) *transaction.Failure {
	b := cut.from.Block
	for k, phi := range j.phis(cut.to) {
		if inputFrom(phi, b) == nil {
			j.rebuildPHI(phi, append(slices.Clone(phi.Ops), cut.inputs[k], mir.Operand{Kind: mir.BlockRef, Imm: int64(b.Index)}))
			j.ReviveVirtual(cut.inputs[k].Reg)
		}
	}
	for _, skipped := range cut.skipped {
		if j.Fn.HeaderNames("frameInfo", skipped) {
			return transaction.Breach(dsl.Structure, "bb.%d would skip bb.%d, where the frame is made or given up", b.Number, skipped.Number)
		}
		for i := skipped.First; i != nil; i = i.Next {
			if j.Analyses().IsMarker(i) && !j.Target.IsLandingMarker(i) || i.Flags&mir.FrameFlags != 0 || j.Is(i, targets.IsReturn) {
				return transaction.Breach(dsl.Structure, "bb.%d would skip %s, which marks its place or is part of the frame", b.Number, j.Describe(i))
			}
			for k := range i.Ops {
				if why := j.skipWrite(cut, &i.Ops[k]); why != nil && waived&why.Broken == 0 {
					return why
				}
			}
		}
	}
	return nil
}

// skipWrite refuses to skip a definition that is read after the short cut.
func (j *Judge) skipWrite(cut *shortCut, def *mir.Operand) *transaction.Failure {
	b, r, code := cut.from.Block, def.Reg, j.Analyses()
	switch {
	case !def.IsDef() || r == mir.NoReg:
		return nil
	case j.InSSAForm(r):
		if j.readBeyond(def, cut.to) == nil {
			return nil
		}
	case !code.LiveBefore(r, cut.to, cut.to.First):
		return nil
	case slices.ContainsFunc(cut.from.Preserved, func(kept mir.Reg) bool { return j.Overlap(kept, r) }) || j.writesAnew(b, def):
		return j.keepAlive(r, b)
	}
	return transaction.Breach(dsl.Liveness, "bb.%d would skip the write of %s by %s, which is live in bb.%d", b.Number, j.RegName(r), j.Describe(def.Parent), cut.to.Number)
}

// readBeyond returns a use that a path from the start of a block comes to without passing the definition, or nil.
// Debug instructions on such a path forget the register.
func (j *Judge) readBeyond(def *mir.Operand, from *mir.Block) *mir.Operand {
	var beyond []*mir.Block
	for use := range j.Fn.Uses(def.Reg) {
		at := use.Parent.Block
		if k := Position(use) + 1; slices.Contains(j.phis(at), use.Parent) && k < len(use.Parent.Ops) && use.Parent.Ops[k].Kind == mir.BlockRef {
			at = j.Fn.Blocks[use.Parent.Ops[k].Imm]
		}
		if at == def.Parent.Block {
			continue
		} else if beyond == nil {
			beyond = append(j.Analyses().Reachable([]*mir.Block{from}, []*mir.Block{def.Parent.Block}), from)
		}
		if !slices.Contains(beyond, at) {
			continue
		} else if !use.Parent.Debug {
			return use
		}
		j.forget(use)
	}
	return nil
}

// writesAnew reports whether the last write in b of the register that def names is one that the rule has built to the same end.
func (j *Judge) writesAnew(b *mir.Block, def *mir.Operand) bool {
	last := b.Last
	for last != nil && !j.Analyses().Writes(last, def.Reg) {
		last = last.Prev
	}
	if !some(j.Added(), func(i *mir.Instr) bool { return i == last }) {
		return false
	}
	anew := j.DefinitionIn(last, dsl.OperandValue(def, 0))
	return anew != nil && ((anew.Flags|def.Flags)&mir.Implicit == 0 || j.sameOperation(last, def.Parent))
}
