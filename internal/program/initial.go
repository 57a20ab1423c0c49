package program

import (
	"slices"

	"github.com/rewrite/rewrite/internal/semantics"
)

// start puts a step before all others that gives the named registers their initial values, if one of those is an input.
func (p *Program) start(inputs []Input) error {
	m, err := p.Semantics.Initial(p.cpu, p.Function, p.WaveSize)
	isInput := func(r semantics.Result) bool {
		return slices.ContainsFunc(inputs, func(in Input) bool { return in.Reg == p.Semantics.Registers[r.Slot] })
	}
	busy := slices.IndexFunc(p.Blocks, func(b Block) bool { return len(b.Steps) > 0 })
	if err != nil || busy < 0 || !slices.ContainsFunc(m.Results, isInput) {
		return err
	}
	first := Step{Meaning: m, Instr: p.Blocks[busy].Steps[0].Instr, Target: -1, Auxiliary: true, isStart: true}
	for _, r := range p.Semantics.Registers {
		first.Places = append(first.Places, p.named(r))
	}
	p.Blocks[0].Steps = slices.Insert(p.Blocks[0].Steps, 0, first)
	p.Blocks[0].Terminators++
	return nil
}

// Start returns the step that gives the named registers their initial values, or nil. It is the first of the first block.
func (p *Program) Start() *Step {
	if len(p.Blocks) == 0 || len(p.Blocks[0].Steps) == 0 || !p.Blocks[0].Steps[0].isStart {
		return nil
	}
	return &p.Blocks[0].Steps[0]
}
