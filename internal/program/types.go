package program

import (
	"slices"

	"github.com/rewrite/rewrite/targets/mir"
)

// TypesFit reports whether LLVM's verifier lets a generic opcode have registers of these types, results first.
// Their widths are left to the semantics.
func TypesFit(op mir.Sym, types []mir.LLT) bool {
	if len(types) == 0 {
		return true
	}
	first, last := types[0], types[len(types)-1]
	all := func(types []mir.LLT, test func(mir.LLT) bool) bool {
		return !slices.ContainsFunc(types, func(t mir.LLT) bool { return !test(t) })
	}
	isInteger := func(t mir.LLT) bool { return !t.Pointer }
	isScalar := func(t mir.LLT) bool { return t.Lanes == 0 && !t.Pointer }
	isAddress := func(t mir.LLT) bool { return t.Lanes == 0 && t.Pointer }
	inStep := all(types, func(t mir.LLT) bool { return t.Lanes == first.Lanes })
	switch op.String() {
	case "G_FREEZE", "G_IMPLICIT_DEF", "G_PHI", "G_CONSTANT_FOLD_BARRIER":
		return true
	case "G_CONSTANT":
		return first.Lanes == 0
	case "G_FCONSTANT", "G_BRCOND":
		return isScalar(first)
	case "G_FRAME_INDEX", "G_GLOBAL_VALUE":
		return isAddress(first)
	case "G_SELECT":
		return len(types) > 1 && isInteger(types[1]) && (inStep || types[1].Lanes == 0)
	case "G_ICMP", "G_UCMP", "G_SCMP":
		return inStep && isInteger(first)
	case "G_PTR_ADD", "G_PTRMASK", "G_INTTOPTR":
		return inStep && first.Pointer && isInteger(last)
	case "G_PTRTOINT":
		return inStep && isInteger(first) && last.Pointer
	case "G_LOAD", "G_STORE":
		return isAddress(last)
	case "G_ZEXTLOAD", "G_SEXTLOAD":
		return isAddress(last) && isScalar(first)
	case "G_BITCAST":
		return first != last && all(types, isInteger)
	case "G_MERGE_VALUES":
		return len(types) > 2 && all(types, isScalar)
	case "G_UNMERGE_VALUES":
		return len(types) > 2 && (all(types, isScalar) || last.Lanes > 0 && element(first) == element(last))
	case "G_BUILD_VECTOR":
		return first.Lanes == len(types)-1 && element(first) == last
	case "G_CONCAT_VECTORS", "G_SHUFFLE_VECTOR":
		return len(types) > 2 && first.Lanes > 0 && last.Lanes > 0 && element(first) == element(last)
	case "G_EXTRACT_VECTOR_ELT":
		return len(types) == 3 && types[1].Lanes > 0 && first == element(types[1]) && isScalar(last)
	case "G_INSERT_VECTOR_ELT":
		return len(types) == 4 && first.Lanes > 0 && types[2] == element(first) && isScalar(last)
	}
	return inStep && all(types, isInteger)
}

func element(t mir.LLT) mir.LLT {
	t.Lanes, t.Scalable = 0, false
	return t
}

// mistyped reports whether a generic instruction has a register with no type, or with one that does not fit.
func (p *Program) mistyped(st *Step) bool {
	var types []mir.LLT
	opcode, byIndex := p.Semantics.Target.Opcode(st.Instr.Op), map[int]mir.Sym{}
	for k, o := range st.Instr.Explicit() {
		if o.Kind != mir.Register {
			continue
		} else if !o.Reg.IsVirtual() || p.Function.VRegs[o.Reg].Type == 0 {
			return true
		}
		llt := p.Function.VRegs[o.Reg].Type
		if types = append(types, mir.TypeOf(llt)); len(opcode.Operands) == int(st.Instr.NumExplicit) && opcode.Operands[k].TypeIndex >= 0 {
			if index := opcode.Operands[k].TypeIndex; byIndex[index] == 0 {
				byIndex[index] = llt
			} else if byIndex[index] != llt {
				return true
			}
		}
	}
	return p.Semantics.Describes(st.Instr.Op) && !TypesFit(st.Instr.Op, types)
}
