package builtin

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

func instructions() []*dsl.Function {
	inst := param("i", dsl.Inst)
	regs := func(name string, filter dsl.RegisterFilter, doc string) *dsl.Function {
		return member(dsl.Inst, name, dsl.ListOf(dsl.Reg), watched, doc, func(_ *frame, i value) value { return dsl.Registers(i.Instr(), filter) })
	}
	return []*dsl.Function{
		member(dsl.Opcode, "opcode", dsl.Opcode, pure, "The opcode of an instruction.", func(_ *frame, op value) value { return op }),
		member(dsl.Opcode, "name", dsl.String, pure, "The opcode as MIR spells it.",
			func(f *frame, op value) value { return dsl.StringValue(f.OpcodeOf(op).Name.String()) }),
		member(dsl.Inst, "line", dsl.Int, watched, "Its line in the file, or that of the instruction that it was made from.",
			func(_ *frame, i value) value { return integer(i.Instr().Line) }),
		member(dsl.Inst, "block", dsl.Block, watched, "Its block.", func(_ *frame, i value) value { return dsl.Pointer(dsl.Block, i.Instr().Block) }),
		member(dsl.Inst, "next", dsl.Inst, global, "The instruction after it in its block, or nil.",
			func(_ *frame, i value) value { return forwards(i.Instr().Next) }),
		member(dsl.Inst, "prev", dsl.Inst, global, "The instruction before it in its block, or nil.",
			func(_ *frame, i value) value { return backwards(i.Instr().Prev) }),
		member(dsl.Inst, "bundled", dsl.Bool, global, "Whether it is bundled with the instruction before it.",
			func(_ *frame, i value) value { return dsl.BoolValue(i.Instr().Bundled) }),
		member(dsl.Inst, "operands", dsl.ListOf(dsl.Operand), watched, "Its explicit operands, results first.", operands),
		regs("defs", dsl.Defs, "The registers that it writes, implicit ones included."),
		regs("uses", dsl.Uses, "The registers that it reads, implicit ones included."),
		regs("explicitDefs", dsl.Defs|dsl.ExplicitOnly, "The registers that it writes explicitly."),
		regs("explicitUses", dsl.Uses|dsl.ExplicitOnly, "The registers that it reads explicitly."),
		member(dsl.Inst, "inputs", dsl.ListOf(dsl.Input), watched, "The inputs of a PHI.", inputs),
		member(dsl.Input, "reg", dsl.Reg, watched, "The register that comes in.", func(_ *frame, in value) value { return dsl.OperandValue(in.Source(), 0) }),
		member(dsl.Input, "block", dsl.Block, watched, "The block that it comes from.",
			func(f *frame, in value) value { return dsl.Pointer(dsl.Block, f.Fn.Blocks[in.Int]) }),
		function("hasFlag", []dsl.Param{inst, naming("flag")}, dsl.Bool, watched, "Whether it has a flag such as `nsw`.",
			func(_ *frame, a []value) value {
				return dsl.BoolValue(a[0].Instr().Flags&mir.InstrFlag(a[1].Text()) != 0)
			}),
		function("hasOperand", []dsl.Param{param("op", dsl.Opcode), naming("operand")}, dsl.Bool, pure, "Whether an opcode has the operand, or the group of operands, of that name.",
			func(f *frame, a []value) value {
				return dsl.BoolValue(f.OpcodeOf(a[0]).HasOperand(a[1].Symbol()))
			}),
		function("clobbers", []dsl.Param{inst, param("r", dsl.Reg)}, dsl.Bool, watched, "Whether it writes any part of r, by an operand or a call's register mask.",
			func(f *frame, a []value) value { return dsl.BoolValue(analyses(f).Writes(a[0].Instr(), a[1].Reg())) }),
	}
}

// forwards returns the first instruction from i on that rules can see.
func forwards(i *mir.Instr) value {
	for i != nil && (i.Debug || i.Removed) {
		i = i.Next
	}
	return dsl.InstValue(i)
}

func backwards(i *mir.Instr) value {
	for i != nil && (i.Debug || i.Removed) {
		i = i.Prev
	}
	return dsl.InstValue(i)
}

func operands(f *frame, i value) value {
	view := f.View(i)
	elems := make([]value, int(view.Instr.NumExplicit))
	for k := range elems {
		elems[k] = view.Operand(k)
	}
	return dsl.ListValue(elems)
}

func inputs(f *frame, phi value) value {
	var elems []value
	if i := phi.Instr(); Is(f.Target, i, targets.IsPHI) {
		for k := 1; k+1 < int(i.NumExplicit); k += 2 {
			if i.Ops[k].Kind == mir.Register && i.Ops[k+1].Kind == mir.BlockRef {
				elems = append(elems, value{Kind: dsl.Input, Int: i.Ops[k+1].Imm}.ReadFrom(&i.Ops[k]))
			}
		}
	}
	return dsl.ListValue(elems)
}

// Is reports whether i's opcode is known to have a property.
func Is(t *targets.Target, i *mir.Instr, p targets.Property) bool {
	op := t.Opcode(i.Op)
	return op != nil && op.Is(p)
}
