package safety

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// removeStranded removes the blocks that nothing reaches now that some have lost an edge into them.
func (j *Judge) removeStranded(changed []*transaction.Exits, lost []*mir.Block) *transaction.Failure {
	// No path to a block needs an edge that leaves it, so if just one block has changed, that is reached as before.
	reached := j.Fn.Blocks[0]
	if len(changed) == 1 {
		reached = changed[0].Block
	}
	var gone, bereft []*mir.Block
	isBereft, first := map[*mir.Block]bool{}, len(j.Fn.Edits())
	for ; len(lost) > 0; lost = lost[1:] {
		if lost[0].Removed {
			continue
		}
		for _, b := range j.Analyses().Stranded(lost[0], reached) {
			if why := j.checkRemoval(b); why != nil {
				return why
			}
			for _, succ := range b.Succs {
				if lost = append(lost, succ); !isBereft[succ] {
					bereft, isBereft[succ] = append(bereft, succ), true
				}
			}
			gone = append(gone, b)
			j.Fn.RemoveBlock(b)
		}
	}
	removals := slices.Clip(j.Fn.Edits()[first:])
	for _, b := range bereft {
		j.dropInputs(b, func(pred *mir.Block) bool { return pred.Removed })
	}
	for _, b := range gone {
		if j.Fn.IsNamed(b) {
			return transaction.Breach(dsl.Structure, "nothing would reach bb.%d, which an instruction or the header still names", b.Number)
		}
	}
	for _, e := range removals {
		if e.Kind != mir.Removed {
			continue
		} else if why := j.checkStrandedResults(e.Instr); why != nil {
			return why
		}
	}
	return nil
}

// harmless are the attributes of a block that nothing outside it depends on.
var harmless = []string{"%ir-block.", "align ", "landing-pad", "call-frame-size ", "bb_id "}

// checkRemoval refuses to remove a block that the function's tables or unwind information need.
func (j *Judge) checkRemoval(b *mir.Block) *transaction.Failure {
	if pinned, _ := j.Fn.Property("blocksPinned"); pinned {
		return transaction.Breach(dsl.Structure, "nothing would reach bb.%d, and no block can go between two rounds of register allocation", b.Number)
	}
	for _, attribute := range j.Fn.BlockAttributes(b) {
		if !slices.ContainsFunc(harmless, func(word string) bool { return strings.HasPrefix(attribute, word) }) {
			return transaction.Breach(dsl.Structure, "nothing would reach bb.%d, which cannot go as it has `%s`", b.Number, attribute)
		}
	}
	for i := b.First; i != nil; i = i.Next {
		// Unwind information holds for the blocks below as well, and a jump table would outlive its targets.
		if j.isUnwindInfo(i) || j.Is(i, targets.IsIndirectBranch) && len(b.Succs) > 0 {
			return transaction.Breach(dsl.Structure, "nothing would reach bb.%d, which cannot go as it has %s", b.Number, j.Describe(i))
		}
	}
	return nil
}

// checkStrandedResults refuses to leave a reader of a register or a symbol that went with its block.
func (j *Judge) checkStrandedResults(old *mir.Instr) *transaction.Failure {
	for k := range old.Ops {
		def := &old.Ops[k]
		if !def.IsDef() || !def.Reg.IsVirtual() || j.Fn.VRegs[def.Reg].NumDefs > 0 {
			continue
		} else if why := j.checkUses(def); why != nil {
			return why
		}
		j.forgetUnreached(def.Reg)
	}
	for name, symbol := range old.Annotations() {
		refers := func(i *mir.Instr) bool {
			return slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return strings.Contains(o.Text, symbol) })
		}
		if (name == mir.PreSymbol || name == mir.PostSymbol) && some(j.Fn.Instrs(), refers) {
			return transaction.Breach(dsl.Structure, "it would lose the %s of %s", name, j.Describe(old))
		}
	}
	return nil
}
