package builtin

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

func registers() []*dsl.Function {
	reg, regs := []dsl.Param{param("r", dsl.Reg)}, dsl.ListOf(dsl.Reg)
	test := func(of dsl.Type, name, doc string, holds func(x value) bool) *dsl.Function {
		return member(of, name, dsl.Bool, watched, doc, func(_ *frame, x value) value { return dsl.BoolValue(holds(x)) })
	}
	flagged := func(flag mir.RegFlags) func(value) bool {
		return func(r value) bool { return r.Source() != nil && r.Source().Flags&flag != 0 }
	}
	return []*dsl.Function{
		member(dsl.Reg, "def", dsl.Inst, watched, "The one instruction whose definition reaches this operand, or nil.", func(f *frame, r value) value {
			if def := f.Host.Definition(r); def != nil {
				return dsl.InstValue(def.Parent)
			}
			return value{}
		}),
		member(dsl.Reg, "users", dsl.ListOf(dsl.Inst), watched, "The instructions that read any part of a virtual register, in layout order.", users),
		member(dsl.Reg, "useBlocks", dsl.ListOf(dsl.Block), watched, "The blocks of its users.", func(f *frame, r value) value {
			var blocks []*mir.Block
			for user := range users(f, r).All() {
				if b := user.Instr().Block; len(blocks) == 0 || blocks[len(blocks)-1] != b {
					blocks = append(blocks, b)
				}
			}
			return listOf(dsl.Block, blocks)
		}),
		function("useCount", reg, dsl.Int, watched,
			"How many operands read any part of the register. Outside SSA, those that read its reaching definition; nil if it may be read in another block.", useCount),
		function("oneUse", reg, dsl.Bool, watched, "Whether `useCount` is 1.", func(f *frame, a []value) value { return dsl.BoolValue(useCount(f, a).Int == 1) }),
		function("overlap", []dsl.Param{param("a", regs), param("b", regs)}, dsl.Bool, watched,
			"Whether a register of a shares a bit with one of b. Physical registers go by units, virtual ones by sub-register.", overlap),
		member(dsl.Reg, "class", dsl.Class, watched, "The class or bank of a virtual register, or the class of its sub-register.",
			func(f *frame, r value) value { return dsl.Pointer(dsl.Class, f.ClassOf(r)) }),
		member(dsl.Reg, "type", dsl.LLT, watched, "Its low-level type.", func(f *frame, r value) value { return dsl.TypeValue(f.TypeOf(r)) }),
		member(dsl.Reg, "bits", dsl.Int, watched, "Its whole width, by its type, sub-register, class or name.", regBits),
		member(dsl.Reg, "file", dsl.String, watched, "The register file that it is in, or nil.", regFile),
		member(dsl.Reg, "index", dsl.Int, watched, "The number of a physical register's first part in its file, or nil.", func(f *frame, r value) value {
			if known := f.Target.Register(r.Reg()); known != nil && known.Index >= 0 {
				return integer(known.Index)
			}
			return value{}
		}),
		member(dsl.Reg, "whole", dsl.Reg, watched, "The register without its sub-register index.",
			func(_ *frame, r value) value { return dsl.RegValue(r.Reg(), 0).ReadFrom(r.Source()) }),
		member(dsl.Reg, "asUndef", dsl.Reg, watched, "The same register, which a new instruction will read as `undef`.", func(_ *frame, r value) value {
			return r.ReadFrom(&mir.Operand{Kind: mir.Register, Reg: r.Reg(), Sub: r.Sub(), Flags: mir.Undef})
		}),
		member(dsl.Reg, "sub", dsl.String, watched, `Its sub-register index, or "".`, func(_ *frame, r value) value { return dsl.StringValue(r.Sub().String()) }),
		function("subreg", append(reg, naming("sub-register")), dsl.Reg, watched, "A part of the register, or nil.",
			func(f *frame, a []value) value { return f.SubRegister(a[0], a[1].Symbol()) }),
		function("superreg", append(reg, naming("sub-register"), param("c", dsl.Class)), dsl.Reg, watched,
			"The register of that class which has the physical register r as that part, or nil.", func(f *frame, a []value) value {
				if !a[0].Reg().IsPhysical() {
					return value{}
				}
				return physical(f.Target.SuperRegister(a[0].Reg(), a[1].Symbol(), a[2].Class()))
			}),
		function("register", []dsl.Param{param("file", dsl.String), param("index", dsl.Int), param("bits", dsl.Int)}, dsl.Reg, pure,
			"The physical register of that width which starts at that index of a file, or nil.", func(f *frame, a []value) value {
				return physical(f.Target.RegisterAt(a[0].Text(), int(a[1].Int), int(a[2].Int)))
			}),
		test(dsl.Reg, "isVirtual", "Whether it is virtual.", func(r value) bool { return r.Reg().IsVirtual() }),
		test(dsl.Reg, "isPhysical", "Whether it is physical.", func(r value) bool { return r.Reg().IsPhysical() }),
		test(dsl.Reg, "isUndef", "Whether its operand is marked `undef`.", flagged(mir.Undef)),
		test(dsl.Reg, "isImplicit", "Whether its operand is implicit.", flagged(mir.Implicit)),
		test(dsl.Operand, "isReg", "Whether it is a register.", func(o value) bool { return o.Kind == dsl.Reg }),
		test(dsl.Operand, "isInt", "Whether it is an integer.", func(o value) bool { return o.Kind == dsl.Int }),
		test(dsl.Operand, "isFloat", "Whether it is a typed float, such as `float 1.0`.", func(o value) bool { return o.Source() != nil && o.Source().Kind == mir.Float }),
		test(dsl.Operand, "isGlobal", "Whether it is the address of a global, such as `@table + 4`.", isGlobal),
		function("addOffset", []dsl.Param{param("address", dsl.Operand), param("bytes", dsl.Int)}, dsl.Operand, watched,
			"The address of a global, that many bytes further on. Nil for any other operand.", addOffset),
		function("literal", []dsl.Param{param("text", dsl.String)}, dsl.Operand, pure,
			"The operand that MIR spells so, such as `literal(\"intpred(eq)\")`. Nil if there is none, or if it names a block or a virtual register.",
			func(_ *frame, a []value) value {
				o, err := mir.ParseOperand(a[0].Text())
				if err != nil || o.Kind == mir.BlockRef {
					return value{}
				}
				return dsl.OperandValue(&o, 0)
			}),
		member(dsl.Operand, "asFloat", dsl.Float, watched,
			"The value of a typed float, or of an immediate's bits at its operand's width. Nil for anything else, and for a packed operand.",
			func(f *frame, o value) value { return f.FloatOf(o) }),
		member(dsl.Operand, "text", dsl.String, watched, "The operand as MIR spells it, without flags.",
			func(f *frame, o value) value { return dsl.StringValue(f.Format(o)) }),
		member(dsl.Operand, "sub", dsl.String, watched, "The sub-register index of a register, or the one that `%subreg.NAME` names.", func(_ *frame, o value) value {
			if o.Kind == dsl.Reg {
				return dsl.StringValue(o.Sub().String())
			}
			if o.Kind == dsl.Operand && o.Source().Kind == mir.SubRegIndex {
				return dsl.StringValue(o.Source().Sub.String())
			}
			return value{}
		}),
	}
}

// physical is nil for NoReg.
func physical(r mir.Reg) value {
	if r == mir.NoReg {
		return value{}
	}
	return dsl.RegValue(r, 0)
}

func users(f *frame, r value) value {
	if !r.Reg().IsVirtual() {
		return value{}
	}
	return host(f).Users(r.Reg())
}

func useCount(f *frame, a []value) value {
	r := a[0].Reg()
	if r.IsVirtual() && (f.Fn.IsSSA() || f.Fn.VRegs[r].NumDefs <= 1) {
		if f.Host.Watch(r); f.Witness != nil {
			for user := range host(f).Users(r).All() {
				f.Blame(user.Instr(), "reads", r)
			}
		}
		return integer(f.Fn.VRegs[r].NumUses)
	}
	def := f.Host.Definition(a[0])
	if def == nil {
		return value{}
	}
	if f.Target.Constant(r) {
		return integer(0)
	}
	count, b := 0, def.Parent.Block
	for i := def.Parent.Next; i != nil; i = i.Next {
		overwritten := false
		if analyses(f).GivesBack(i, r) {
			return value{}
		}
		for k := range i.Ops {
			o := &i.Ops[k]
			if o.IsUse() && !i.Debug && shareBits(f, dsl.OperandValue(o, 0), dsl.OperandValue(def, 0)) {
				count++
			}
			overwritten = overwritten || o.IsDef() && (o.Reg == def.Reg && o.Sub == 0 || o.Reg.IsPhysical() && f.Target.Covers(o.Reg, def.Reg))
		}
		if overwritten {
			return integer(count)
		}
	}
	if analyses(f).LiveBefore(def.Reg, b, nil) {
		return value{}
	}
	return integer(count)
}

func overlap(f *frame, a []value) value {
	for r, k := a[0].Next(0); k != 0; r, k = a[0].Next(k) {
		if overlapsAny(f, r, a[1]) {
			return dsl.BoolValue(true)
		}
	}
	return dsl.BoolValue(false)
}

func overlapsAny(f *frame, r, regs value) bool {
	if regs.Kind != dsl.List {
		return shareBits(f, r, regs)
	} else if ops, ok := regs.Operands(); ok {
		for k := range ops {
			if o := &ops[k]; dsl.RegisterFilter(regs.Int).Selects(o) && shareBits(f, r, dsl.RegValue(o.Reg, o.Sub)) {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(regs.Elems(), func(other value) bool { return shareBits(f, r, other) })
}

func shareBits(f *frame, x, y value) bool {
	a, b := x.Reg(), y.Reg()
	if a.IsVirtual() {
		return a == b && f.Target.LanesOverlap(x.Sub(), y.Sub())
	}
	return a.IsPhysical() && b.IsPhysical() && f.Target.Overlap(a, b)
}

func regBits(f *frame, r value) value {
	if known := f.Target.Register(r.Reg()); known != nil {
		return positive(known.Bits)
	}
	if _, bits, ok := f.Target.SubRegIndex(r.Sub()); ok {
		return positive(bits)
	}
	if llt := mir.TypeOf(f.TypeOf(r)); llt.Bits > 0 {
		return integer(llt.Bits * max(1, llt.Lanes))
	}
	if class := f.ClassOf(r); class != nil {
		return positive(class.Bits)
	}
	return value{}
}

func regFile(f *frame, r value) value {
	if known := f.Target.Register(r.Reg()); known != nil {
		return dsl.StringAt(&known.File)
	}
	if class := f.ClassOf(dsl.RegValue(r.Reg(), 0)); class != nil {
		return dsl.StringAt(&class.File)
	}
	return value{}
}
