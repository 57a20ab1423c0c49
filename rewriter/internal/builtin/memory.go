package builtin

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

func memory() []*dsl.Function {
	access := func(name string, result dsl.Type, doc string, get func(m mir.MemOperand) value) *dsl.Function {
		return member(dsl.Inst, name, result, watched, doc+" Nil unless it has one memory operand.", func(_ *frame, i value) value {
			if all := i.Instr().MemOperands(); len(all) == 1 {
				return get(all[0])
			}
			return value{}
		})
	}
	some := func(name, doc string, holds func(m mir.MemOperand) bool) *dsl.Function {
		return member(dsl.Inst, name, dsl.Bool, watched, doc, func(_ *frame, i value) value {
			return dsl.BoolValue(slices.ContainsFunc(i.Instr().MemOperands(), holds))
		})
	}
	return []*dsl.Function{
		member(dsl.Inst, "mem", dsl.String, watched, "Its memory operands, for use after `::`.", func(_ *frame, i value) value { return dsl.StringValue(i.Instr().Mem) }),
		function("merge", []dsl.Param{param("a", dsl.Inst), param("b", dsl.Inst)}, dsl.String, watched,
			"The memory operand of one access to a's bytes and then b's, for use after `::`.",
			func(_ *frame, a []value) value { return dsl.StringValue(mir.MergeMem(a[0].Instr(), a[1].Instr())) }),
		access("memSize", dsl.Int, "The bytes that it accesses.", func(m mir.MemOperand) value { return positive(m.Size) }),
		access("memAlign", dsl.Int, "The alignment of its access, in bytes.", func(m mir.MemOperand) value { return positive(m.Align) }),
		access("addrSpace", dsl.Int, "The address space that it accesses.", func(m mir.MemOperand) value { return integer(m.AddrSpace) }),
		member(dsl.Inst, "memObject", dsl.String, watched,
			"A name for the IR value that its address is derived from by offsets and casts. Nil unless it has one memory operand with such a value.",
			func(f *frame, i value) value {
				if all := i.Instr().MemOperands(); len(all) == 1 {
					if object := analyses(f).Object(all[0].Base); object != "" {
						return dsl.StringValue(object)
					}
				}
				return value{}
			}),
		some("isVolatile", "Whether a memory operand is volatile.", func(m mir.MemOperand) bool { return m.Volatile }),
		some("isAtomic", "Whether a memory operand is atomic.", func(m mir.MemOperand) bool { return m.Atomic }),
	}
}
