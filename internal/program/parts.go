package program

import (
	"slices"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// The meanings of steps with one place.
var (
	clearing   = setting(term.IntLiteral(0))
	undefining = setting(term.New(term.Undefined, term.Int))
)

func setting(value *term.Term) *semantics.Meaning {
	return &semantics.Meaning{Word: 64, Results: []semantics.Result{{Slot: 0, Value: formula.Compile(value)}}}
}

// parts gives all the steps of an instruction, of which main is the chief one. The others fill the
// zero registers that it reads, access memory, and write what it does to the rest of its results' registers.
func (p *Program) parts(main Step) []Step {
	var before, after []Step
	beside := func(m *semantics.Meaning, places ...Place) Step {
		return Step{Meaning: m, Instr: main.Instr, Places: places, Target: -1, Auxiliary: true}
	}
	for k := range main.Instr.Ops {
		o := &main.Instr.Ops[k]
		if o.Kind == mir.Register && slices.Contains(p.Semantics.Zero, o.Reg) {
			if main.Places[k] = p.allocate(main.Places[k]); o.IsUse() {
				before = append(before, beside(clearing, main.Places[k]))
			}
		} else if p.Semantics.Target.RestOf(o) == targets.RestAbandoned && main.Places[0].Offset == main.Places[k].Offset {
			after = append(after, beside(undefining, main.Places[k].Part(main.Places[0].Bits, main.Places[k].Bits)))
		} else if k >= int(main.Instr.NumDefs) || main.Move == semantics.Nothing || p.Is(main.Instr, targets.IsTerminator) {
			continue
		} else if rest := p.cleared(o); rest.Bits > 0 && main.Move == 0 {
			after = append(after, beside(clearing, rest))
		} else if rest.Bits > 0 && o.Reg.IsPhysical() { // a COPY may come to emit no code
			after = append(after, beside(undefining, rest))
		}
	}
	for range main.Temporaries {
		main.Places = append(main.Places, p.allocate(Place{Kind: main.temporaryKind(), Bits: 64}))
	}
	p.Slots = max(p.Slots, len(main.Places)+1)
	for _, part := range main.Parts() {
		if part == main.Meaning {
			before = append(before, main)
		} else {
			before = append(before, beside(part, main.Places...))
		}
	}
	return append(before, after...)
}

func (st *Step) temporaryKind() Kind {
	if st.PerLane {
		return Vector
	}
	return Shared
}

// cleared gives the bits above a result that a machine instruction clears by writing it.
func (l *layout) cleared(def *mir.Operand) Place {
	whole, written := Place{}, l.operand(def)
	if part, ok := l.Semantics.PartOf(def.Reg); ok && part.Clears {
		whole = l.Register(part.Whole)
	} else if def.Reg.IsVirtual() && def.Sub != 0 && written.Offset == 0 &&
		l.Semantics.ClearsRest(l.Semantics.Target.Class(l.Function.VRegs[def.Reg].Class), written.Bits) {
		whole = l.Register(def.Reg)
	}
	return whole.Part(written.Bits, whole.Bits)
}
