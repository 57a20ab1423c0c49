package execute

import (
	"slices"

	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Inspection is what the semantics say about a function that is not run.
type Inspection struct {
	// Malformed counts the instructions that no valid MIR holds.
	Malformed int
	// Flags has those that mean something on each instruction.
	Flags map[*mir.Instr]mir.InstrFlags
}

// Inspect looks at each instruction of f. An error is a fault in the semantics.
func Inspect(set *semantics.Set, cpu *targets.Subtarget, f *mir.Function) (Inspection, error) {
	found := Inspection{Flags: map[*mir.Instr]mir.InstrFlags{}}
	s, err := newSetting(set, cpu, [2]*mir.Function{f, {}})
	if err != nil {
		return found, err
	}
	p, err := compile(f, s, &changes{})
	if err != nil {
		return found, err
	}
	for _, b := range p.blocks {
		for k := range b.steps {
			st := &b.steps[k]
			found.Flags[st.instr] = st.Flags
			if _, err := cpu.Check(f, st.instr); err != nil || st.Malformed || p.misfits(st) || p.isUntyped(st) {
				found.Malformed++
			}
		}
		for _, t := range b.exports {
			if p.cannotCopy(t.to, t.from) {
				found.Malformed++
			}
		}
	}
	return found, nil
}

// isUntyped reports whether a generic instruction has a register with no type.
func (p *program) isUntyped(st *step) bool {
	return p.is(st.instr, targets.IsGeneric) && slices.ContainsFunc(st.instr.Explicit(), func(o mir.Operand) bool {
		return o.Kind == mir.Register && (!o.Reg.IsVirtual() || p.function.VRegs[o.Reg].Type == 0)
	})
}

// misfits reports whether a move's sources do not make up its results.
func (p *program) misfits(st *step) bool {
	operands := st.places[:st.instr.NumExplicit]
	switch st.Move {
	case semantics.Copy:
		return len(operands) != 2 || p.cannotCopy(operands[0], operands[1]) && !(p.generic && operands[0].isVirtual != operands[1].isVirtual)
	case semantics.Sequence, semantics.Insert:
		for k := 2; k < len(operands); k++ {
			if st.instr.Ops[k].Kind == mir.SubRegIndex && p.cannotCopy(operands[k], operands[k-1]) {
				return true
			}
		}
	case semantics.GetElement:
		return operands[1].elements == 0 || operands[1].elementBits() != operands[0].bits
	case semantics.SetElement:
		return operands[1].elements == 0 || operands[1].elementBits() != operands[2].bits || p.cannotCopy(operands[0], operands[1])
	case semantics.Repack:
		balance := 0
		for k, o := range operands {
			if balance += o.bits; k < int(st.instr.NumDefs) {
				balance -= 2 * o.bits
			}
		}
		return balance != 0
	}
	return false
}

func (p *program) cannotCopy(to, from place) bool {
	if to.kind == boolean || from.kind == boolean {
		return max(to.bits, from.bits) > p.waveSize || min(to.bits, from.bits) < wordSize
	}
	return to.bits != from.bits || to.elements != from.elements || to.kind == shared && from.kind == vector
}
