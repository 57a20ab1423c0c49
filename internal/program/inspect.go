package program

import (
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
	for _, b := range p.Blocks {
		for k := range b.Steps {
			st := &b.Steps[k]
			if st.Auxiliary {
				continue
			}
			found.Flags[st.Instr] = st.Flags
			if _, err := cpu.Check(f, st.Instr); err != nil || p.isMisshapen(st) {
				found.Malformed++
			}
		}
		for _, t := range b.Exports {
			if p.cannotCopy(t.To, t.From) {
				found.Malformed++
			}
		}
	}
	return found, nil
}

func (p *Program) isMisshapen(st *Step) bool {
	return !st.Auxiliary && (st.Malformed || p.Is(st.Instr, targets.IsGeneric) && p.mistyped(st) || p.misfits(st))
}

// Misshapen returns an instruction that no valid MIR holds for the sizes or types of its operands, or nil.
func (p *Program) Misshapen() *mir.Instr {
	for _, b := range p.Blocks {
		for k := range b.Steps {
			if p.isMisshapen(&b.Steps[k]) {
				return b.Steps[k].Instr
			}
		}
	}
	return nil
}

// misfits reports whether a move's sources do not make up its results.
func (p *Program) misfits(st *Step) bool {
	operands := st.Places[:st.Instr.NumExplicit]
	switch st.Move {
	case semantics.Copy:
		return len(operands) != 2 || p.cannotCopy(operands[0], operands[1]) && !(p.Generic && operands[0].IsVirtual != operands[1].IsVirtual)
	case semantics.Sequence, semantics.Insert:
		for k := 2; k < len(operands); k++ {
			if st.Instr.Ops[k].Kind == mir.SubRegIndex && p.cannotCopy(operands[k], operands[k-1]) {
				return true
			}
		}
	case semantics.GetElement:
		return operands[1].Elements == 0 || operands[1].ElementBits() != operands[0].Bits
	case semantics.SetElement:
		return operands[1].Elements == 0 || operands[1].ElementBits() != operands[2].Bits || p.cannotCopy(operands[0], operands[1])
	case semantics.Repack:
		balance := 0
		for k, o := range operands {
			if balance += o.Bits; k < int(st.Instr.NumDefs) {
				balance -= 2 * o.Bits
			}
		}
		return balance != 0
	}
	return false
}

func (p *Program) cannotCopy(to, from Place) bool {
	if to.Kind == Boolean || from.Kind == Boolean {
		return max(to.Bits, from.Bits) > p.WaveSize || min(to.Bits, from.Bits) < wordSize
	}
	return to.Bits != from.Bits || to.Elements != from.Elements || to.Kind == Shared && from.Kind == Vector
}
