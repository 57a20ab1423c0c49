package program

import (
	"slices"

	"github.com/rewrite/rewrite/internal/semantics"
)

// start has both versions begin by giving the named registers their initial values, if one of those is read.
// Such a register is an input even if only a formula reads it, and no operand.
func (p *Pair) start() error {
	m, err := p.Semantics.Initial(p.cpu, p.Versions[0].Function, p.WaveSize)
	if err != nil {
		return err
	}
	needed := false
	for _, result := range m.Results {
		r := p.Semantics.Registers[result.Slot]
		if slices.ContainsFunc(p.Inputs, func(in Input) bool { return in.Reg == r }) {
			needed = true
		} else if p.Versions[0].readsNamed(result.Slot) || p.Versions[1].readsNamed(result.Slot) {
			needed, p.Inputs = true, append(p.Inputs, Input{Reg: r, IsExposed: true})
		}
	}
	if needed {
		p.Versions[0].beginWith(m)
		p.Versions[1].beginWith(m)
	}
	return nil
}

// readsNamed reports whether a formula reads one of the named registers.
func (p *Program) readsNamed(number int) bool {
	return slices.ContainsFunc(p.Blocks, func(b Block) bool {
		return slices.ContainsFunc(b.Steps, func(st Step) bool { return slices.Contains(st.Reads, len(st.Instr.Ops)+number) })
	})
}

func (p *Program) beginWith(m *semantics.Meaning) {
	busy := slices.IndexFunc(p.Blocks, func(b Block) bool { return len(b.Steps) > 0 })
	if busy < 0 {
		return
	}
	first := Step{Meaning: m, Instr: p.Blocks[busy].Steps[0].Instr, Target: -1, Auxiliary: true, isStart: true}
	for _, r := range p.Semantics.Registers {
		first.Places = append(first.Places, p.named(r))
	}
	p.Blocks[0].Steps = slices.Insert(p.Blocks[0].Steps, 0, first)
	p.Blocks[0].Terminators++
}

// Start returns the step that gives the named registers their initial values, or nil. It is the first of the first block.
func (p *Program) Start() *Step {
	if len(p.Blocks) == 0 || len(p.Blocks[0].Steps) == 0 || !p.Blocks[0].Steps[0].isStart {
		return nil
	}
	return &p.Blocks[0].Steps[0]
}
