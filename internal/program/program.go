// Package program makes machine functions ready to run: it lays their registers out
// in cells, gives each instruction its meaning, and finds what goes into two versions
// of a function and what comes out. It runs nothing. Package execute runs a program
// on numbers, and package symbolic on unknowns.
package program

import (
	"slices"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Program is a function made ready to run.
type Program struct {
	layout
	Blocks  []Block
	Mask    Place
	Inputs  []Source // as Pair.Inputs
	Outputs []Place  // as Pair.Outputs
	Slots   int      // the most that a step needs
}

// Source is where a program keeps an input.
type Source struct {
	Reg mir.Reg
	Place
}

// Step is an instruction with its meaning.
type Step struct {
	*semantics.Meaning
	Instr   *mir.Instr
	Places  []Place // by slot
	Target  int     // the block that it may jump to, or -1
	Hoisted bool    // its OnEntry results take effect at the start of the block
	Returns bool
	// Leaves says that it may send control somewhere unknown.
	Leaves bool
	// Auxiliary says that another step of the same instruction is its chief one.
	Auxiliary bool
	isStart   bool
	Unread    bool // nothing reads its first result
	// Coin is not 0 for a comparison that both versions hold, and is the same in both.
	Coin uint64
}

// Transfer is a copy on behalf of a PHI.
type Transfer struct{ To, From Place }

// Block runs as the code would after PHIs have become copies. A PHI of shared
// registers takes the value of the edge that the wave came along. For any other,
// each predecessor exports a value from the lanes that are on at its end, and the
// lanes that are on at the start of the block import what they last exported.
type Block struct {
	Edges            map[int][]Transfer // by predecessor
	Arrivals         []Transfer         // after an edge's transfers, so that all PHIs read before any writes
	Imports, Exports []Transfer
	Steps            []Step
	Terminators      int // the first of them, in steps
	Next             int // the block that it falls into, or -1
}

// compile prepares one version of a function.
func compile(f *mir.Function, s *Setting, c *changes) (*Program, error) {
	p := &Program{
		layout: layout{Setting: s, Function: f, virtual: make([]Place, len(f.VRegs)), physical: map[[2]int]int32{}},
		Blocks: make([]Block, len(f.Blocks)),
	}
	p.Mask = p.named(s.Semantics.Wave.Mask)
	var named []Place
	for _, r := range s.Semantics.Registers {
		named = append(named, p.named(r))
	}
	for at, source := range f.Blocks {
		b := &p.Blocks[at]
		if b.Next = -1; at+1 < len(f.Blocks) && slices.Contains(source.Succs, f.Blocks[at+1]) {
			b.Next = at + 1
		}
		for i := source.First; i != nil; i = i.Next {
			if i.Debug {
				continue
			}
			if s.Is(i, targets.IsPHI) && i.NumDefs == 1 {
				p.addPHI(b, i)
				continue
			}
			st, err := p.step(i, named, c)
			if err != nil {
				return nil, err
			}
			if b.Steps = append(b.Steps, p.parts(st)...); !s.Is(i, targets.IsTerminator) {
				b.Terminators = len(b.Steps)
			}
		}
	}
	return p, nil
}

func (s *Setting) Is(i *mir.Instr, property targets.Property) bool {
	opcode := s.Semantics.Target.Opcode(i.Op)
	return opcode != nil && opcode.Is(property)
}

func (p *Program) addPHI(b *Block, phi *mir.Instr) {
	result := p.operand(&phi.Ops[0])
	passed := p.allocate(result)
	if result.Kind == Shared {
		b.Arrivals = append(b.Arrivals, Transfer{result, passed})
	} else {
		b.Imports = append(b.Imports, Transfer{result, passed})
	}
	for k := 1; k+1 < len(phi.Ops) && phi.Ops[k+1].Kind == mir.BlockRef; k += 2 {
		from, t := int(phi.Ops[k+1].Imm), Transfer{passed, p.operand(&phi.Ops[k])}
		if result.Kind != Shared {
			p.Blocks[from].Exports = append(p.Blocks[from].Exports, t)
			continue
		}
		if b.Edges == nil {
			b.Edges = map[int][]Transfer{}
		}
		b.Edges[from] = append(b.Edges[from], t)
	}
}

func (p *Program) step(i *mir.Instr, named []Place, c *changes) (st Step, err error) {
	st = Step{Instr: i, Target: -1, Places: make([]Place, 0, len(i.Ops)+len(named))}
	in := semantics.Instance{Instr: i, Lanes: p.WaveSize, Widths: make([]int, len(i.Ops)), Extension: p.Extension(p.Function, i)}
	// Far from a change, a target instruction's flags would only make values
	// undefined, since random inputs have no reason to keep their promises.
	if p.open != nil {
		in.Open, in.OpenFlags = p.open(i)
		in.Flags, in.OpenFlags = i.Flags&^semantics.Licences, in.OpenFlags&^semantics.Licences
	} else if c.Changed[i] {
		in.Flags = i.Flags | c.Licences&semantics.Reorderings
	} else if p.Generic || c.Near[i] {
		in.Flags = i.Flags
	}
	for k := range i.Ops {
		st.Places = append(st.Places, p.operand(&i.Ops[k]))
		in.Widths[k] = st.Places[k].ElementBits()
		if i.Ops[k].Kind == mir.BlockRef {
			st.Target = int(i.Ops[k].Imm)
		}
	}
	st.Places = append(st.Places, named...)
	if st.Meaning, err = p.Semantics.Meaning(p.cpu, in); err != nil {
		return st, err
	}
	if st.Move == semantics.Sequence || st.Move == semantics.Insert {
		// Each sub-register index gets the place that it selects.
		for k := range i.Ops {
			if o := &i.Ops[k]; o.Kind == mir.SubRegIndex {
				st.Places[k] = p.subRegister(st.Places[0], o.Sub)
			} else if o.Kind != mir.Register {
				st.Meaning = &semantics.Meaning{Effect: true}
			}
		}
	}
	isTest := p.Is(i, targets.IsCompare) || p.Is(i, targets.IsGeneric) && i.NumDefs == 1 && st.Places[0].Bits == 1
	if isTest && !c.Changed[i] && !st.Effect {
		st.Coin = formula.Hash(c.Spelt[i]) | 1
	}
	st.Returns = p.Is(i, targets.IsReturn)
	st.Leaves = st.Effect && (st.Target >= 0 || p.Is(i, targets.IsBranch)) || st.Jump != nil && st.Target < 0
	st.Hoisted = len(st.OnEntry) > 0 && !p.readsLocalResult(i)
	st.Unread = i.NumDefs > 0 && i.Ops[0].Reg.IsVirtual() && p.Function.VRegs[i.Ops[0].Reg].NumUses == 0
	return st, nil
}

// readsLocalResult reports whether an instruction above i, other than a PHI, writes a source of i.
func (p *Program) readsLocalResult(i *mir.Instr) bool {
	for j := i.Prev; j != nil && !p.Is(j, targets.IsPHI); j = j.Prev {
		for _, use := range i.Explicit() {
			if use.IsUse() && slices.ContainsFunc(j.Ops, func(o mir.Operand) bool { return o.IsDef() && p.Overlap(o.Reg, use.Reg) }) {
				return true
			}
		}
	}
	return false
}

func (s *Setting) Overlap(a, b mir.Reg) bool {
	return a == b || a.IsPhysical() && b.IsPhysical() && s.Semantics.Target.Overlap(a, b)
}
