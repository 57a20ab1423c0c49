package execute

import (
	"slices"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// program is a function made ready to run.
type program struct {
	layout
	blocks  []block
	mask    place
	inputs  []place // as comparison.inputs
	outputs []place // as comparison.outputs
	slots   int     // the most that a step needs
}

// step is an instruction with its meaning.
type step struct {
	*semantics.Meaning
	instr   *mir.Instr
	places  []place // by slot
	target  int     // the block that it may jump to, or -1
	hoisted bool    // its OnEntry results take effect at the start of the block
	returns bool
	// leaves says that it may send control somewhere unknown.
	leaves bool
	unread bool // nothing reads its first result
	// coin is not 0 for a comparison that both versions hold, and is the same in both.
	coin uint64
}

// transfer is a copy on behalf of a PHI.
type transfer struct{ to, from place }

// block runs as the code would after PHIs have become copies. A PHI of shared
// registers takes the value of the edge that the wave came along. For any other,
// each predecessor exports a value from the lanes that are on at its end, and the
// lanes that are on at the start of the block import what they last exported.
type block struct {
	edges            map[int][]transfer // by predecessor
	arrivals         []transfer         // after an edge's transfers, so that all PHIs read before any writes
	imports, exports []transfer
	steps            []step
	terminators      int // the first of them, in steps
	next             int // the block that it falls into, or -1
}

// compile prepares one version of a function.
func compile(f *mir.Function, s *setting, c *changes) (*program, error) {
	p := &program{
		layout: layout{setting: s, function: f, virtual: make([]place, len(f.VRegs)), physical: map[[2]int]int32{}},
		blocks: make([]block, len(f.Blocks)),
	}
	p.mask = p.named(s.semantics.Wave.Mask)
	var named []place
	for _, r := range s.semantics.Registers {
		named = append(named, p.named(r))
	}
	for at, source := range f.Blocks {
		b := &p.blocks[at]
		if b.next = -1; at+1 < len(f.Blocks) && slices.Contains(source.Succs, f.Blocks[at+1]) {
			b.next = at + 1
		}
		for i := source.First; i != nil; i = i.Next {
			if i.Debug {
				continue
			}
			if s.is(i, targets.IsPHI) && i.NumDefs == 1 {
				p.addPHI(b, i)
				continue
			}
			st, err := p.step(i, named, c)
			if err != nil {
				return nil, err
			}
			if b.steps = append(b.steps, st); !s.is(i, targets.IsTerminator) {
				b.terminators = len(b.steps)
			}
		}
	}
	return p, nil
}

func (s *setting) is(i *mir.Instr, property targets.Property) bool {
	opcode := s.semantics.Target.Opcode(i.Op)
	return opcode != nil && opcode.Is(property)
}

func (p *program) addPHI(b *block, phi *mir.Instr) {
	result := p.operand(&phi.Ops[0])
	passed := p.allocate(result)
	if result.kind == shared {
		b.arrivals = append(b.arrivals, transfer{result, passed})
	} else {
		b.imports = append(b.imports, transfer{result, passed})
	}
	for k := 1; k+1 < len(phi.Ops) && phi.Ops[k+1].Kind == mir.BlockRef; k += 2 {
		from, t := int(phi.Ops[k+1].Imm), transfer{passed, p.operand(&phi.Ops[k])}
		if result.kind != shared {
			p.blocks[from].exports = append(p.blocks[from].exports, t)
			continue
		}
		if b.edges == nil {
			b.edges = map[int][]transfer{}
		}
		b.edges[from] = append(b.edges[from], t)
	}
}

func (p *program) step(i *mir.Instr, named []place, c *changes) (st step, err error) {
	st = step{instr: i, target: -1, places: make([]place, 0, len(i.Ops)+len(named))}
	in := semantics.Instance{Instr: i, Lanes: p.waveSize, Widths: make([]int, len(i.Ops))}
	// Far from a change, a target instruction's flags would only make values
	// undefined, since random inputs have no reason to keep their promises.
	if p.generic || c.near[i] {
		in.Flags = i.Flags
	}
	for k := range i.Ops {
		st.places = append(st.places, p.operand(&i.Ops[k]))
		in.Widths[k] = st.places[k].elementBits()
		if i.Ops[k].Kind == mir.BlockRef {
			st.target = int(i.Ops[k].Imm)
		}
	}
	st.places = append(st.places, named...)
	p.slots = max(p.slots, len(st.places)+1)
	if st.Meaning, err = p.semantics.Meaning(p.cpu, in); err != nil {
		return st, err
	}
	if st.Move == semantics.Sequence || st.Move == semantics.Insert {
		// Each sub-register index gets the place that it selects.
		for k := range i.Ops {
			if o := &i.Ops[k]; o.Kind == mir.SubRegIndex {
				st.places[k] = p.subRegister(st.places[0], o.Sub)
			} else if o.Kind != mir.Register {
				st.Meaning = &semantics.Meaning{Effect: true}
			}
		}
	}
	isTest := p.is(i, targets.IsCompare) || p.is(i, targets.IsGeneric) && i.NumDefs == 1 && st.places[0].bits == 1
	if isTest && !c.changed[i] && !st.Effect {
		st.coin = formula.Hash(c.spelt[i]) | 1
	}
	st.returns = p.is(i, targets.IsReturn)
	st.leaves = st.Effect && (st.target >= 0 || p.is(i, targets.IsBranch)) || st.Jump != nil && st.target < 0
	st.hoisted = len(st.OnEntry) > 0 && !p.readsLocalResult(i)
	st.unread = i.NumDefs > 0 && i.Ops[0].Reg.IsVirtual() && p.function.VRegs[i.Ops[0].Reg].NumUses == 0
	return st, nil
}

// readsLocalResult reports whether an instruction above i, other than a PHI, writes a source of i.
func (p *program) readsLocalResult(i *mir.Instr) bool {
	for j := i.Prev; j != nil && !p.is(j, targets.IsPHI); j = j.Prev {
		for _, use := range i.Explicit() {
			if use.IsUse() && slices.ContainsFunc(j.Ops, func(o mir.Operand) bool { return o.IsDef() && p.overlap(o.Reg, use.Reg) }) {
				return true
			}
		}
	}
	return false
}

func (s *setting) overlap(a, b mir.Reg) bool {
	return a == b || a.IsPhysical() && b.IsPhysical() && s.semantics.Target.Overlap(a, b)
}
