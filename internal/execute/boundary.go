package execute

import (
	"slices"

	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

func newSetting(set *semantics.Set, cpu *targets.Subtarget, versions [2]*mir.Function) (s *setting, err error) {
	s = &setting{semantics: set, cpu: cpu, copied: map[mir.Reg]int{}}
	if s.waveSize, err = set.Lanes(cpu); err != nil {
		return nil, err
	}
	for _, f := range versions {
		for i := range f.Instrs() {
			s.generic = s.generic || s.is(i, targets.IsGeneric)
			if s.is(i, targets.IsCopy) && i.NumExplicit == 2 {
				if physical, virtual := min(i.Ops[0].Reg, i.Ops[1].Reg), max(i.Ops[0].Reg, i.Ops[1].Reg); physical.IsPhysical() && virtual.IsVirtual() {
					s.copied[physical] = max(s.copied[physical], s.shapeOf(&f.VRegs[virtual]).bits)
				}
			}
		}
	}
	if s.lanes = s.waveSize; s.generic {
		s.lanes = 1
	}
	return s, nil
}

// input is a physical register that gets a value before a run.
type input struct {
	reg mir.Reg
	// typed is the shape of the typed value that is copied from it, if it has no other use.
	typed place
	// isExposed says that it may be read before it is written.
	isExposed bool
}

// findInputs lists the physical registers that are read, wider ones first. A
// function reads some of them only after it has written them, which does no harm.
func (s *setting) findInputs(versions [2]*mir.Function) (inputs []input) {
	index := map[mir.Reg]int{}
	for _, f := range versions {
		var written []mir.Reg
		for i := range f.Instrs() {
			for k := range i.Ops {
				o := &i.Ops[k]
				if !o.IsUse() || !o.Reg.IsPhysical() || i.Debug || s.overlap(o.Reg, s.semantics.Wave.Mask) {
					continue
				}
				var typed place
				if result := i.Ops[0].Reg; s.generic && s.is(i, targets.IsCopy) && result.IsVirtual() && f.VRegs[result].Type != 0 {
					typed = s.shapeOf(&f.VRegs[result])
				}
				at, seen := index[o.Reg]
				if !seen {
					at, index[o.Reg], inputs = len(inputs), len(inputs), append(inputs, input{reg: o.Reg, typed: typed})
				}
				if inputs[at].typed.bits != typed.bits {
					inputs[at].typed = place{}
				}
				covers := func(r mir.Reg) bool { return r == o.Reg || s.semantics.Target.Covers(r, o.Reg) }
				inputs[at].isExposed = inputs[at].isExposed || !slices.ContainsFunc(written, covers)
			}
			for k := range i.Ops {
				if o := &i.Ops[k]; o.IsDef() && o.Reg.IsPhysical() && !slices.Contains(written, o.Reg) {
					written = append(written, o.Reg)
				}
			}
		}
	}
	units := func(in input) int {
		if r := s.semantics.Target.Register(in.reg); r != nil {
			return len(r.Units)
		}
		return 0
	}
	slices.SortStableFunc(inputs, func(a, b input) int { return units(b) - units(a) })
	return inputs
}

func (in input) placeIn(p *program) place {
	whole := p.register(in.reg)
	if in.typed.bits > 0 && in.typed.bits <= whole.bits {
		whole = whole.part(0, in.typed.bits)
		whole.elements = in.typed.elements
	}
	return whole
}

// output is a register that counts as a result, as each version numbers it.
type output [2]mir.Reg

// findOutputs lists the results that nothing reads, which is how a fragment of
// code shows what it computes: virtual registers that both versions define, and
// physical ones where a block ends with no return and no successor.
func (s *setting) findOutputs(versions [2]*mir.Function) (outputs []output) {
	before, after := versions[0], versions[1]
	survivors := map[string]mir.Reg{}
	for r, v := range after.VRegs {
		if v.NumDefs > 0 {
			survivors[v.Name] = mir.Reg(r)
		}
	}
	isRead := func(o mir.Operand) bool { return o.IsDef() && o.Reg.IsVirtual() && before.VRegs[o.Reg].NumUses > 0 }
	for i := range before.Instrs() {
		if i.NumDefs > 0 && i.Ops[0].Reg.IsVirtual() && i.Ops[0].Flags&mir.Dead == 0 && !slices.ContainsFunc(i.Ops, isRead) {
			if twin, ok := survivors[before.VRegs[i.Ops[0].Reg].Name]; ok {
				outputs = append(outputs, output{i.Ops[0].Reg, twin})
			}
		}
	}
	for _, b := range before.Blocks {
		if len(b.Succs) > 0 || b.Last == nil || s.is(b.Last, targets.IsReturn) {
			continue
		}
		var later []mir.Reg
		for i := b.Last; i != nil; i = i.Prev {
			for _, o := range i.Ops[:i.NumDefs] {
				if o.Reg.IsPhysical() && o.Flags&mir.Dead == 0 && !slices.ContainsFunc(later, func(r mir.Reg) bool { return s.overlap(r, o.Reg) }) {
					outputs = append(outputs, output{o.Reg, o.Reg})
				}
			}
			for _, o := range i.Ops {
				if o.Kind == mir.Register && o.Reg.IsPhysical() && !i.Debug && !slices.Contains(later, o.Reg) {
					later = append(later, o.Reg)
				}
			}
		}
	}
	return outputs
}

// findConstants lists a function's immediates.
func findConstants(versions [2]*mir.Function) (constants []uint64) {
	for _, f := range versions {
		for i := range f.Instrs() {
			for k := range i.Ops {
				if i.Ops[k].IsInt() {
					constants = append(constants, uint64(i.Ops[k].Imm))
				}
			}
		}
	}
	slices.Sort(constants)
	return slices.Compact(constants)
}
