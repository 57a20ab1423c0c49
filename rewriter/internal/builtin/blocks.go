package builtin

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

func blocks() []*dsl.Function {
	ofBlock := func(name string, result dsl.Type, depends dsl.Dependence, doc string, get func(f *frame, b *mir.Block) value) *dsl.Function {
		return member(dsl.Block, name, result, depends, doc, func(f *frame, b value) value { return get(f, b.Block()) })
	}
	blockList, instList := dsl.ListOf(dsl.Block), dsl.ListOf(dsl.Inst)
	return []*dsl.Function{
		function("entry", nil, dsl.Block, watched, "The function's first block.", func(f *frame, _ []value) value {
			if len(f.Fn.Blocks) == 0 {
				return value{}
			}
			return dsl.Pointer(dsl.Block, f.Fn.Blocks[0])
		}),
		function("blocks", nil, blockList, watched, "All blocks, in layout order.", func(f *frame, _ []value) value {
			return listOf(dsl.Block, slices.DeleteFunc(slices.Clone(f.Fn.Blocks), func(b *mir.Block) bool { return b.Removed }))
		}),
		function("declarations", nil, instList, global, "The instructions with the property `isDeclaration`, such as SPIR-V's types, in layout order.",
			func(f *frame, _ []value) value { return host(f).Declarations() }),
		ofBlock("number", dsl.Int, watched, "The N of `bb.N`.", func(_ *frame, b *mir.Block) value { return integer(b.Number) }),
		ofBlock("next", dsl.Block, watched, "The block below it in the layout, or nil.", func(f *frame, b *mir.Block) value { return dsl.Pointer(dsl.Block, f.Fn.BlockAfter(b)) }),
		ofBlock("preds", blockList, watched, "Its predecessors.", func(f *frame, b *mir.Block) value { return listOf(dsl.Block, b.Preds) }),
		ofBlock("succs", blockList, watched, "Its successors.", func(f *frame, b *mir.Block) value { return listOf(dsl.Block, b.Succs) }),
		ofBlock("first", dsl.Inst, global, "Its first instruction that is no label, or nil.", func(f *frame, b *mir.Block) value {
			i := b.First
			for i != nil && (i.Debug || Is(f.Target, i, targets.IsLabel)) {
				i = i.Next
			}
			return dsl.InstValue(i)
		}),
		ofBlock("last", dsl.Inst, global, "Its last instruction, or nil.", func(_ *frame, b *mir.Block) value { return backwards(b.Last) }),
		ofBlock("instrs", instList, global, "Its instructions.", func(f *frame, b *mir.Block) value { return instrsFrom(f, b.First) }),
		ofBlock("terminators", instList, global, "Its terminators.", func(f *frame, b *mir.Block) value { return instrsFrom(f, firstTerminator(f, b)) }),
		ofBlock("start", dsl.Place, global, "The place after its PHIs, its leading labels and what an indirect branch must land on.",
			func(f *frame, b *mir.Block) value { return dsl.PlaceValue(b, analyses(f).Start(b)) }),
		ofBlock("end", dsl.Place, global, "The place before its terminators.", func(f *frame, b *mir.Block) value { return dsl.PlaceValue(b, firstTerminator(f, b)) }),
		member(dsl.Operand, "destination", dsl.Block, watched, "The block that it names, or nil.", func(f *frame, o value) value {
			if source := o.Source(); source != nil && source.Kind == mir.BlockRef {
				return dsl.Pointer(dsl.Block, f.Fn.Blocks[source.Imm])
			}
			return value{}
		}),
		member(dsl.Place, "block", dsl.Block, watched, "The block that it is in.", func(_ *frame, p value) value {
			b, _ := p.Place()
			return dsl.Pointer(dsl.Block, b)
		}),
		member(dsl.Place, "next", dsl.Inst, global, "The instruction after the place, or nil at its block's end.", func(_ *frame, p value) value {
			_, next := p.Place()
			return forwards(next)
		}),
	}
}

func instrsFrom(f *frame, i *mir.Instr) value {
	var elems []value
	for ; i != nil; i = i.Next {
		if !i.Debug {
			elems = append(elems, dsl.InstValue(i))
		}
	}
	f.Spend(len(elems))
	return dsl.ListValue(elems)
}

func firstTerminator(f *frame, b *mir.Block) (first *mir.Instr) {
	for i := b.Last; i != nil && (i.Debug || Is(f.Target, i, targets.IsTerminator)); i = i.Prev {
		if !i.Debug {
			first = i
		}
	}
	return first
}
