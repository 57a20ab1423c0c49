package shape

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// builtin answers for one that looks at the code. It reports false for one that its own body can answer.
func (r *reading) builtin(f *dsl.Function, args []value) (value, bool) {
	if f.Depends == dsl.OnSubtarget {
		if len(args) == 1 && args[0].Kind == dsl.Opcode {
			r.has(dsl.Deref[targets.Opcode](args[0].Value))
		}
		return value{}, false
	}
	for k, arg := range args {
		if arg.IsNil() && !f.TakesNil && !f.Params[min(k, len(f.Params)-1)].Type.IsList() {
			return value{}, true
		}
	}
	if len(args) == 0 {
		return r.guess(f.Name), true
	}
	v := args[0]
	switch {
	case v.inst != nil && v.inst.opcode != nil:
		return r.ofInstruction(f.Name, v, args[1:]), true
	case f.Name == "isReg" || f.Name == "isInt":
		return r.boolValue(r.Bool(v.Kind == map[string]dsl.Type{"isReg": dsl.Reg, "isInt": dsl.Int}[f.Name])), true
	case f.Name == "asFloat":
		return r.asFloat(v), true
	case f.Name == "isFloat":
		return r.boolValue(r.Bool(v.Kind == dsl.Operand && v.operand.Kind == mir.Float)), true
	case v.Kind == dsl.Operand && slices.Contains([]string{"text", "sub", "mask"}, f.Name):
		return value{}, false
	case v.Kind == dsl.Reg && slices.Contains([]string{"type", "class", "file", "bits"}, f.Name):
		return value{}, false
	case v.Kind == dsl.Reg:
		return r.ofRegister(f.Name, v, args[1:]), true
	}
	return r.guess(f.Name), true
}

func (r *reading) ofInstruction(name string, inst value, args []value) value {
	i := inst.inst
	_, written := r.view(inst)
	var list []value
	switch name {
	case "operands":
		for k := range i.explicit {
			list = append(list, r.operandValue(i, written(k)))
		}
		return listValue(list)
	case "defs", "uses", "explicitDefs", "explicitUses":
		if form, _ := r.CPU.Commuted(i.opcode); form != nil && name[len(name)-4:] != "defs" && name != "explicitDefs" {
			break // their order depends on whether it matched commuted
		}
		isDef := name == "defs" || name == "explicitDefs"
		for k, o := range i.operands[:i.explicit] {
			if o.Kind == mir.Register && o.Reg != mir.NoReg && o.IsDef() == isDef {
				list = append(list, r.operandValue(i, k))
			}
		}
		for _, reg := range map[string][]mir.Reg{"defs": i.opcode.ImplicitDefs, "uses": i.opcode.ImplicitUses}[name] {
			list = append(list, plain(dsl.RegValue(r.CPU.ImplicitRegister(reg), 0)))
		}
		return listValue(list)
	case "hasFlag":
		flag := mir.InstrFlag(args[0].Text())
		if flag&semantics.Licences != 0 && i.original != nil && i.flags&flag == 0 && r.branch(r.hasFlags(i, flag)) {
			i.flags, i.original.flags = i.flags|flag, i.original.flags|flag
		}
		return r.boolValue(r.hasFlags(i, flag))
	case "mem":
		return plain(dsl.StringValue(i.mem))
	case "memSize":
		if memory := (&mir.Instr{Mem: i.mem}).MemOperands(); len(memory) == 1 {
			return plain(dsl.IntValue(memory[0].Size))
		}
	}
	return r.guess(name)
}

func (r *reading) ofRegister(question string, v value, args []value) value {
	reg := r.registerOf(v)
	switch {
	case reg == nil && question == "unchangedBetween" && args[0].inst != nil && args[1].inst != nil:
		return r.isUnchanged(v.Reg(), args[0].inst, args[1].inst)
	case reg == nil && question == "unchangedUntilUses" && r.registerOf(args[0]) != nil && r.registerOf(args[0]).def != nil:
		return r.isUnchanged(v.Reg(), r.registerOf(args[0]).def, nil)
	case reg == nil || reg.isNew || v.Sub() != 0 || r.edits > 0 && question != "def":
	case question == "def" && reg.def != nil && !reg.def.removed:
		if form, _ := r.CPU.Commuted(reg.def.opcode); form == nil {
			return instValue(reg.def)
		}
	case question == "useCount" || question == "oneUse":
		if reg.others.Value() != nil {
			reg.others = r.variable("uses", 8)
			r.small = append(r.small, r.Below(reg.others, r.Int(2, 8)))
		}
		// More of the pattern may come to read it, which the number of the others then takes in.
		count := r.Add(r.Int(int64(reg.readers), 64), r.Resize(reg.others, 64))
		if question == "oneUse" {
			return r.boolValue(r.Equal(count, r.Int(1, 64)))
		}
		return r.intValue(count)
	case question == "constants":
		return r.constantsOf(reg)
	case question == "knownZeros" || question == "knownOnes" || question == "signBits" || question == "demandedBits":
		return r.bitsKnown(question, reg, r.bitsOf(regOperand(reg.Reg, 0)))
	}
	return r.guess(question)
}

func (r *reading) isUnchanged(reg mir.Reg, from, to *instr) value {
	s := stretch{reg, from, to, r.variable("unchanged", 1)}
	r.unchanged = append(r.unchanged, s)
	return r.boolValue(s.holds)
}

// constantsOf gives the constant of each lane, or nil. Inputs that could be constants are made so in one reading, and not in another.
func (r *reading) constantsOf(reg *register) value {
	if reg.def == nil {
		return r.guess("constants")
	}
	lanes := []*register{reg}
	if reg.def.opcode.Name.String() == "G_BUILD_VECTOR" {
		lanes = nil
		for _, o := range reg.def.operands[1:] {
			lanes = append(lanes, r.registers[o.Reg])
		}
	}
	if slices.ContainsFunc(lanes, func(lane *register) bool { return lane.def == nil }) && r.choose(2) == 1 {
		return value{}
	}
	var list []value
	for _, lane := range lanes {
		if lane.def == nil {
			m := &making{reading: r, instr: &instr{opcode: r.opcode(pick(r, []string{"G_CONSTANT", "G_FCONSTANT"})), defs: 1, explicit: 2}}
			m.operands = []operand{regOperand(lane.Reg, mir.Def)}
			m.operands = append(m.operands, m.constant(1, new(dsl.PatternOperand)))
			m.complete(false)
		}
		if name := lane.def.opcode.Name.String(); name != "G_CONSTANT" && name != "G_FCONSTANT" {
			return value{}
		}
		list = append(list, r.operandValue(lane.def, 1))
	}
	return listValue(list)
}

// bitsKnown gives an answer of the analysis of bits as an unknown, of which what the analysis promises is assumed.
func (r *reading) bitsKnown(question string, reg *register, width int) value {
	if t := r.typeOf(reg.Reg); t.Lanes > 0 || t.Pointer || width > 64 || width == 0 {
		nothing := map[string]int64{"signBits": 1, "demandedBits": -1}
		return plain(dsl.IntValue(nothing[question]))
	} else if question == "demandedBits" && (reg.readers > 0 || reg.def == nil) {
		return r.guess("the demanded bits of a source")
	} else if reg.bits == nil {
		reg.bits = map[string]*smt.Expr{}
	}
	if reg.bits[question] == nil {
		answer := r.variable(question, map[bool]int{false: width, true: 7}[question == "signBits"])
		reg.bits[question] = answer
		var holds func(x *smt.Expr) *smt.Expr
		switch question {
		case "knownZeros":
			holds = func(x *smt.Expr) *smt.Expr { return r.Not(r.Any(r.And(x, answer))) }
		case "knownOnes":
			holds = func(x *smt.Expr) *smt.Expr { return r.Not(r.Any(r.And(r.Not(x), answer))) }
		case "signBits":
			count := r.Resize(answer, 64)
			r.assume(r.Below(r.Sub(count, r.Int(1, 64)), r.Int(int64(width), 64)))
			holds = func(x *smt.Expr) *smt.Expr {
				top := r.Not(r.Row(term.UnsignedShiftRight, r.Int(-1, width), answer))
				return r.Not(r.Any(r.And(top, r.Xor(x, r.SignExtend(r.Sign(x), width)))))
			}
		}
		if holds != nil {
			r.facts = append(r.facts, symbolic.Fact{Registers: []string{name(reg.Reg)}, Holds: func(bits []*smt.Expr) *smt.Expr { return holds(bits[0]) }})
		}
		if none := r.Int(0, width); question != "signBits" {
			r.assume(r.Not(r.Any(r.And(cmp.Or(reg.bits["knownZeros"], none), cmp.Or(reg.bits["knownOnes"], none)))))
		}
	}
	return r.intValue(r.Resize(reg.bits[question], 64))
}
