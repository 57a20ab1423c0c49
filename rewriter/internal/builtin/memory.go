package builtin

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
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
		some("isVolatile", "Whether a memory operand is volatile.", func(m mir.MemOperand) bool { return m.Volatile }),
		some("isAtomic", "Whether a memory operand is atomic.", func(m mir.MemOperand) bool { return m.Atomic }),
	}
}

// AccessesMemory reports whether i may load or store.
func AccessesMemory(t *targets.Target, i *mir.Instr) bool {
	op := t.Opcode(i.Op)
	return op == nil || op.Is(targets.MayLoad) || op.Is(targets.MayStore)
}

var inlineAsm = []mir.Sym{mir.Intern("INLINEASM"), mir.Intern("INLINEASM_BR")}

// isBarrier reports whether nothing that touches memory may cross i.
func isBarrier(t *targets.Target, i *mir.Instr) bool {
	op := t.Opcode(i.Op)
	return op == nil || op.Is(targets.HasSideEffects) || op.Is(targets.IsCall) || slices.Contains(inlineAsm, i.Op) ||
		slices.ContainsFunc(i.MemOperands(), func(m mir.MemOperand) bool { return m.Volatile || m.Atomic })
}

// HasEffects reports whether i may do more than compute its results from registers and memory.
func HasEffects(t *targets.Target, i *mir.Instr) bool {
	return isBarrier(t, i) || Is(t, i, targets.MayStore)
}

// Conflict reports whether the order of a and b may matter, registers aside.
func Conflict(t *targets.Target, a, b *mir.Instr) bool {
	readsChanging := func(i *mir.Instr) bool {
		all := i.MemOperands()
		return AccessesMemory(t, i) && (len(all) == 0 || slices.ContainsFunc(all, func(m mir.MemOperand) bool { return !m.Invariant }))
	}
	effectsA, effectsB := HasEffects(t, a), HasEffects(t, b)
	return (effectsA && (effectsB || readsChanging(b)) || effectsB && readsChanging(a)) && !apart(t, a, b)
}

// apart reports whether a and b are plain accesses whose memory operands show that they share no byte.
func apart(t *targets.Target, a, b *mir.Instr) bool {
	as, bs := a.MemOperands(), b.MemOperands()
	if len(as) != 1 || len(bs) != 1 || isBarrier(t, a) || isBarrier(t, b) {
		return false
	}
	x, y := as[0], bs[0]
	const slot = "%stack."
	switch {
	case t.DisjointSpaces(x.AddrSpace, y.AddrSpace):
		return true
	case x.Base != y.Base:
		return strings.HasPrefix(x.Base, slot) && strings.HasPrefix(y.Base, slot)
	}
	// In another block, the same IR pointer may be that of another iteration.
	return x.Base != "" && a.Block == b.Block && x.Size > 0 && y.Size > 0 && (x.Offset+x.Size <= y.Offset || y.Offset+y.Size <= x.Offset)
}
