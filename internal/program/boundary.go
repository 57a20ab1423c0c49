package program

import (
	"slices"

	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// NewSetting returns the setting of a CPU, in which to ask about registers. An error is a fault in the semantics.
func NewSetting(set *semantics.Set, cpu *targets.Subtarget) (s *Setting, err error) {
	s = &Setting{Semantics: set, cpu: cpu, copied: map[mir.Reg]int{}}
	if s.WaveSize, err = set.Lanes(cpu); err != nil {
		return nil, err
	}
	s.widths, err = set.Widths(cpu)
	return s, err
}

func newSetting(set *semantics.Set, cpu *targets.Subtarget, versions [2]*mir.Function) (s *Setting, err error) {
	if s, err = NewSetting(set, cpu); err != nil {
		return nil, err
	}
	for _, f := range versions {
		for i := range f.Instrs() {
			s.Generic = s.Generic || s.Is(i, targets.IsGeneric)
			if s.Is(i, targets.IsCopy) && i.NumExplicit == 2 {
				if physical, virtual := min(i.Ops[0].Reg, i.Ops[1].Reg), max(i.Ops[0].Reg, i.Ops[1].Reg); physical.IsPhysical() && virtual.IsVirtual() {
					s.copied[physical] = max(s.copied[physical], s.ShapeOf(&f.VRegs[virtual]).Bits)
				}
			}
		}
	}
	if s.Lanes = s.WaveSize; s.Generic {
		s.Lanes = 1
	}
	return s, nil
}

// Input is a physical register that gets a value before a run.
type Input struct {
	Reg mir.Reg
	// typed is the shape of the typed value that is copied from it, if it has no other use.
	typed Place
	// IsExposed says that it may be read before it is written.
	IsExposed bool
}

// findInputs lists the physical registers that are read, wider ones first. A
// Function reads some of them only after it has written them, which does no harm.
func (s *Setting) findInputs(versions [2]*mir.Function) (inputs []Input) {
	index := map[mir.Reg]int{}
	for _, f := range versions {
		var written []mir.Reg
		for i := range f.Instrs() {
			for k := range i.Ops {
				o := &i.Ops[k]
				if !o.IsUse() || !o.Reg.IsPhysical() || i.Debug || s.Overlap(o.Reg, s.Semantics.Wave.Mask) || slices.Contains(s.Semantics.Zero, o.Reg) {
					continue
				}
				var typed Place
				if result := i.Ops[0].Reg; s.Generic && s.Is(i, targets.IsCopy) && result.IsVirtual() && f.VRegs[result].Type != 0 {
					typed = s.ShapeOf(&f.VRegs[result])
				}
				at, seen := index[o.Reg]
				if !seen {
					at, index[o.Reg], inputs = len(inputs), len(inputs), append(inputs, Input{Reg: o.Reg, typed: typed})
				}
				if inputs[at].typed.Bits != typed.Bits {
					inputs[at].typed = Place{}
				}
				covers := func(r mir.Reg) bool { return r == o.Reg || s.Semantics.Target.Covers(r, o.Reg) }
				inputs[at].IsExposed = inputs[at].IsExposed || !slices.ContainsFunc(written, covers)
			}
			for k := range i.Ops {
				if o := &i.Ops[k]; o.IsDef() && o.Reg.IsPhysical() && !slices.Contains(written, o.Reg) {
					written = append(written, o.Reg)
				}
			}
		}
	}
	size := func(in Input) int {
		if r := s.Semantics.Target.Register(in.Reg); r != nil {
			return len(r.Units)<<16 + r.Bits
		}
		return 0
	}
	slices.SortStableFunc(inputs, func(a, b Input) int { return size(b) - size(a) })
	return inputs
}

// IsTyped reports whether generic code takes a value of one type from it.
func (in Input) IsTyped() bool { return in.typed.Bits > 0 }

func (in Input) placeIn(p *Program) Place {
	whole := p.Register(in.Reg)
	if in.typed.Bits > 0 && in.typed.Bits <= whole.Bits {
		whole = whole.Part(0, in.typed.Bits)
		whole.Elements = in.typed.Elements
	}
	return whole
}

// Output is a register that counts as a result, as each version numbers it.
type Output [2]mir.Reg

// findOutputs lists the results that nothing reads, which is how a fragment of
// code shows what it computes: virtual registers that both versions define, and
// physical ones where a block ends with no return and no successor.
func (s *Setting) findOutputs(versions [2]*mir.Function) (outputs []Output) {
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
				outputs = append(outputs, Output{i.Ops[0].Reg, twin})
			}
		}
	}
	for _, b := range before.Blocks {
		if len(b.Succs) > 0 || b.Last == nil || s.Is(b.Last, targets.IsReturn) {
			continue
		}
		var later []mir.Reg
		for i := b.Last; i != nil; i = i.Prev {
			for _, o := range i.Ops[:i.NumDefs] {
				if o.Reg.IsPhysical() && o.Flags&mir.Dead == 0 && !slices.Contains(s.Semantics.Zero, o.Reg) && !slices.ContainsFunc(later, func(r mir.Reg) bool { return s.Overlap(r, o.Reg) }) {
					outputs = append(outputs, Output{o.Reg, o.Reg})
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
