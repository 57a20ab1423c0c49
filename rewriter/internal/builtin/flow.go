package builtin

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/targets/mir"
)

func flow() []*dsl.Function {
	blockList := dsl.ListOf(dsl.Block)
	pair, some := []dsl.Param{param("a", dsl.Block), param("b", dsl.Block)}, []dsl.Param{param("blocks", blockList)}
	loop, variable := dsl.Deref[analysis.Loop], dsl.Deref[analysis.Variable]
	read := []dsl.Param{param("v", dsl.Variable), param("b", dsl.Block)}
	return append([]*dsl.Function{
		function("dominates", pair, dsl.Bool, watched, "Whether every path from the entry to b passes a: `dominates(x.def.block, i.block)`.",
			func(f *frame, a []value) value {
				return dsl.BoolValue(analyses(f).Dominates(a[0].Block(), a[1].Block()))
			}),
		function("postDominates", pair, dsl.Bool, watched, "Whether every path from b to an exit passes a: `postDominates(user.block, i.block)`.",
			func(f *frame, a []value) value {
				return dsl.BoolValue(analyses(f).PostDominates(a[0].Block(), a[1].Block()))
			}),
		variadic(function("commonDominator", some, dsl.Block, watched, "The nearest block that dominates all of them: `commonDominator(d.useBlocks)`.",
			func(f *frame, a []value) value {
				return dsl.Pointer(dsl.Block, analyses(f).CommonDominator(blocksOf(a...)))
			})),
		variadic(function("commonPostDominator", some, dsl.Block, watched,
			"The nearest block that post-dominates all of them, or nil if their paths never meet: `commonPostDominator(i.block, d.useBlocks)`.",
			func(f *frame, a []value) value {
				return dsl.Pointer(dsl.Block, analyses(f).CommonPostDominator(blocksOf(a...)))
			})),
		member(dsl.Block, "domOrder", dsl.Int, watched, "Its number in a preorder of the dominator tree: `sortBy(phi.inputs, #.block.domOrder)`.",
			func(f *frame, b value) value { return integer(analyses(f).DomOrder(b.Block())) }),
		member(dsl.Block, "divergent", dsl.Bool, global, "Whether lanes may part at its end.",
			func(f *frame, b value) value { return dsl.BoolValue(analyses(f).DivergentBranch(b.Block())) }),
		function("loopDepth", pair[1:], dsl.Int, watched, "The number of natural loops around a block: `loopDepth(x.def.block) < loopDepth(i.block)`.",
			func(f *frame, a []value) value { return integer(analyses(f).LoopDepth(a[0].Block())) }),
		takingNil(function("loopBefore", []dsl.Param{param("def", dsl.Block), param("bound", dsl.Block)}, dsl.Loop, watched,
			"The loop by which control can come back to def without passing bound, or nil. A nil bound is the function's exit: "+
				"`loopBefore(i.block, commonPostDominator(i.block, d.useBlocks))`.", func(f *frame, a []value) value {
				if a[0].IsNil() {
					return value{}
				}
				return dsl.Pointer(dsl.Loop, analyses(f).LoopBefore(a[0].Block(), a[1].Block()))
			})),
		member(dsl.Loop, "entries", blockList, watched, "The blocks from which it is entered: `var v: like(%d) undefined at loop.entries`.",
			func(f *frame, l value) value { return listOf(dsl.Block, loop(l).Entries(nil)) }),
		function("entriesWith", append([]dsl.Param{param("l", dsl.Loop)}, some...), blockList, watched, "Its entries, with more blocks counted as part of it.",
			func(f *frame, a []value) value { return listOf(dsl.Block, loop(a[0]).Entries(blocksOf(a[1]))) }),
		member(dsl.Loop, "uniform", dsl.Bool, global, "Whether all of its branches are uniform, so that no lane can leave it early.",
			func(_ *frame, l value) value { return dsl.BoolValue(loop(l).Uniform()) }),
		function("uniformBetween", some, dsl.Bool, global, "Whether every branch on the way between these blocks is uniform.",
			func(f *frame, a []value) value { return dsl.BoolValue(analyses(f).UniformBetween(blocksOf(a[0]))) }),
		function("reachable", []dsl.Param{param("from", blockList), param("barrier", blockList)}, blockList, watched,
			"The blocks that one or more edges lead to, never entering a barrier.",
			func(f *frame, a []value) value {
				return listOf(dsl.Block, analyses(f).Reachable(blocksOf(a[0]), blocksOf(a[1])))
			}),
		function("predecessors", some, blockList, watched, "The blocks with an edge to one of these, each once: `predecessors(reachable(b, []))`.", predecessors),
		function("onEntry", read, dsl.Reg, global, "The register that holds a variable at the start of a block: `v.onEntry(b)`.",
			func(_ *frame, a []value) value { return dsl.RegValue(variable(a[0]).OnEntry(a[1].Block()), 0) }),
		function("atExit", read, dsl.Reg, global, "The register that holds a variable at the end of a block: `v.atExit(b)`.",
			func(_ *frame, a []value) value { return dsl.RegValue(variable(a[0]).AtExit(a[1].Block()), 0) }),
	}, motion()...)
}

func predecessors(f *frame, a []value) value {
	var preds []*mir.Block
	for _, b := range blocksOf(a[0]) {
		preds = append(preds, b.Preds...)
	}
	slices.SortFunc(preds, func(x, y *mir.Block) int { return x.Index - y.Index })
	return listOf(dsl.Block, slices.Compact(preds))
}

func blocksOf(lists ...value) (blocks []*mir.Block) {
	for _, list := range lists {
		for b := range list.All() {
			if !b.IsNil() {
				blocks = append(blocks, b.Block())
			}
		}
	}
	return blocks
}
