package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets/mir"
)

// LoopDepth returns the number of natural loops that hold b. Back edges to one
// header make one loop, and a cycle with several entries makes none.
func (a *Function) LoopDepth(b *mir.Block) int {
	loops := a.naturalLoops()
	if header := loops.header[b.Index]; header != none {
		return int(loops.depth[header])
	}
	return 0
}

// LoopHeader returns the header of the innermost natural loop that holds b, or nil.
func (a *Function) LoopHeader(b *mir.Block) *mir.Block {
	return a.block(a.naturalLoops().header[b.Index])
}

type naturalLoops struct {
	header []node  // of each block's innermost loop, or none
	depth  []int32 // by header
}

// naturalLoops collects inner loops first, so that an outer loop steps over
// each of them at its header.
func (a *Function) naturalLoops() *naturalLoops {
	if a.natural != nil {
		return a.natural
	}
	dom, preds := a.dominators(), a.flow().preds
	loops := &naturalLoops{slices.Repeat([]node{none}, len(preds)), make([]int32, len(preds))}
	outer, outermost := slices.Repeat([]node{none}, len(preds)), newShortcuts(len(preds))
	var work []node
	for _, header := range slices.Backward(dom.preorder) {
		for _, latch := range preds[header] {
			if dom.has(latch) && dom.above(header, latch) {
				loops.header[header] = header
				work = append(work, latch)
			}
		}
		for len(work) > 0 {
			n := outermost.find(pop(&work))
			if n == header || !dom.has(n) {
				continue
			}
			outermost[n], outer[n] = header, header
			if loops.header[n] == none {
				loops.header[n] = header
			}
			work = append(work, preds[n]...)
		}
	}
	for _, n := range dom.preorder {
		if loops.header[n] == n {
			loops.depth[n] = 1
			if outer[n] != none {
				loops.depth[n] += loops.depth[outer[n]]
			}
		}
	}
	a.natural = loops
	return loops
}
