package mir

import "strconv"

// OperandString spells an operand for a message, without flags or class.
func (f *Function) OperandString(o *Operand) string { return string(f.appendValue(nil, o)) }

// InstrString spells an instruction as one line of MIR, even if it is in no
// block. The number of a new register may change when the function is printed.
func (f *Function) InstrString(i *Instr) string { return string(f.appendInstr(nil, i, nil)) }

// appendInstr spells i. The operands in declare state their class and type
// even where llc would not.
func (f *Function) appendInstr(out []byte, i *Instr, declare map[*Operand]bool) []byte {
	defs := int(i.NumDefs)
	for k := range defs {
		if k > 0 {
			out = append(out, ", "...)
		}
		out = f.appendOperand(out, &i.Ops[k], true, declare[&i.Ops[k]])
	}
	if defs > 0 {
		out = append(out, " = "...)
	}
	for bit := 0; i.Flags>>bit != 0 && bit < len(InstrFlagNames); bit++ {
		if i.Flags>>bit&1 != 0 {
			out = append(append(out, InstrFlagNames[bit]...), ' ')
		}
	}
	out = append(out, i.Op.String()...)
	separator := " "
	for k := defs; k < len(i.Ops); k++ {
		out = f.appendOperand(append(out, separator...), &i.Ops[k], false, declare[&i.Ops[k]])
		separator = ", "
	}
	if i.Attrs != "" {
		out = append(append(out, separator...), i.Attrs...)
		separator = ", "
	}
	if i.DebugLoc != "" {
		out = append(append(append(out, separator...), "debug-location "...), i.DebugLoc...)
	}
	if i.Mem != "" {
		out = append(append(out, " :: "...), i.Mem...)
	}
	return out
}

// appendOperand spells o in full. A result stands left of "=".
func (f *Function) appendOperand(out []byte, o *Operand, result, declare bool) []byte {
	if o.Kind != Register {
		return f.appendValue(out, o)
	}
	flags := o.Flags
	if result && flags&Implicit == 0 {
		flags &^= Def
	}
	for k := 0; flags != 0 && k < len(regFlagWords); k++ {
		if w := &regFlagWords[k]; flags&w.regFlag == w.regFlag {
			out, flags = append(append(out, w.name...), ' '), flags&^w.regFlag
		}
	}
	out = f.appendValue(out, o)
	tied := o.Tied != 0 && o.Flags&Def == 0
	if o.Reg.IsVirtual() && int(o.Reg) < len(f.VRegs) {
		v := &f.VRegs[o.Reg]
		if (declare || result || o.Flags&Def != 0 || v.NumDefs == 0) && v.Class|v.Type != 0 {
			out = append(append(out, ':'), v.className()...)
			if v.Type != 0 && !tied {
				out = append(append(append(out, '('), v.Type.String()...), ')')
			}
		}
	}
	if tied {
		out = append(strconv.AppendInt(append(out, "(tied-def "...), int64(o.Tied-1), 10), ')')
	}
	return out
}

func (v *VReg) className() string {
	if v.Class == 0 {
		return "_"
	}
	return v.Class.String()
}

func (f *Function) appendValue(out []byte, o *Operand) []byte {
	switch o.Kind {
	case Register:
		if out = f.appendReg(out, o.Reg); o.Sub != 0 {
			out = append(append(out, '.'), o.Sub.String()...)
		}
		return out
	case Immediate:
		return strconv.AppendInt(out, o.Imm, 10)
	case TypedInt:
		out = append(strconv.AppendInt(append(out, 'i'), int64(o.Bits), 10), ' ')
		if o.Bits == 1 {
			return strconv.AppendBool(out, o.Imm&1 != 0)
		}
		return strconv.AppendInt(out, o.Imm, 10)
	case Float:
		return appendFloat(out, o.Sub.String(), uint64(o.Imm))
	case BlockRef:
		number := o.Imm
		if uint64(number) < uint64(len(f.Blocks)) {
			number = int64(f.Blocks[number].Number)
		}
		return strconv.AppendInt(append(out, "%bb."...), number, 10)
	case SubRegIndex:
		return append(append(out, "%subreg."...), o.Sub.String()...)
	}
	return append(out, o.Text...)
}

func (f *Function) appendReg(out []byte, r Reg) []byte {
	switch {
	case r == NoReg:
		return append(out, "$noreg"...)
	case r.IsPhysical():
		return append(append(out, '$'), r.Name().String()...)
	case int(r) < len(f.VRegs) && f.VRegs[r].Name != "":
		return append(append(out, '%'), f.VRegs[r].Name...)
	}
	return strconv.AppendInt(append(out, '%'), f.nextNumber+int64(r-f.readVRegs), 10)
}
