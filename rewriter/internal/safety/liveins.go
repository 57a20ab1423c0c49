package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets/mir"
)

// keepAlive makes r live at the end of b, and from there back to whatever writes it.
func (j *Judge) keepAlive(r mir.Reg, b *mir.Block) *transaction.Failure {
	if r.IsVirtual() {
		j.ReviveVirtual(r)
		return nil
	} else if j.Target.Reserved(r) {
		return nil
	}
	lacks := transaction.Breach(dsl.Liveness, "%s may have no value at the end of bb.%d", j.RegName(r), b.Number)
	seen := map[*mir.Block]bool{}
	for work := []*mir.Block{b}; len(work) > 0; work = work[1:] {
		if b = work[0]; seen[b] {
			continue
		}
		seen[b] = true
		j.revivePhysical(r, b, nil)
		writer := b.Last
		for writer != nil && !j.Analyses().Writes(writer, r) {
			writer = writer.Prev
		}
		listed := slices.ContainsFunc(b.LiveIns, func(in mir.Reg) bool { return j.Target.Covers(in, r) })
		switch {
		case writer != nil && j.DefinitionIn(writer, dsl.RegValue(r, 0)) == nil:
			return lacks
		case writer != nil || listed:
		case b.Index == 0 || j.Analyses().IsSideEntry(b):
			return lacks
		default:
			if work = append(work, b.Preds...); j.tracksLiveness() {
				j.Fn.SetLiveIns(b, append(slices.Clip(b.LiveIns), r))
			}
		}
	}
	return nil
}

// trimLiveIns takes from a block that has lost an edge, and from those above it, the live-in registers that only passed through to there.
func (j *Judge) trimLiveIns(b *mir.Block) {
	if !j.tracksLiveness() {
		return
	}
	for work := []*mir.Block{b}; len(work) > 0; work = work[1:] {
		if b = work[0]; b.Index == 0 || len(b.Succs) == 0 || j.Analyses().IsSideEntry(b) {
			continue
		}
		if needed := filter(b.LiveIns, func(r mir.Reg) bool { return j.Analyses().NeedsLiveIn(b, r) }); len(needed) < len(b.LiveIns) {
			j.Fn.SetLiveIns(b, needed)
			work = append(work, b.Preds...)
		}
	}
}
