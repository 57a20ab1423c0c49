package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rewrite/rewrite/targets/mir"
)

// position is the point in a block before an instruction, or at its end.
type position struct {
	block *mir.Block
	next  *mir.Instr
}

func (p position) following() []position {
	if p.next != nil {
		return []position{{p.block, p.next.Next}}
	}
	var starts []position
	for _, s := range p.block.Succs {
		starts = append(starts, position{s, s.First})
	}
	return starts
}

// slowWalk returns the positions that start leads to without passing an
// instruction for which stop holds.
func slowWalk(start position, stop func(*mir.Instr) bool) map[position]bool {
	seen := map[position]bool{}
	for work := []position{start}; len(work) > 0; {
		if p := pop(&work); !seen[p] {
			if seen[p] = true; p.next == nil || !stop(p.next) {
				work = append(work, p.following()...)
			}
		}
	}
	return seen
}

func somePosition(a *Function, random *rand.Rand) position {
	b := someBlocks(a, random, 1)[0]
	next := b.First
	for next != nil && random.IntN(2) == 0 {
		next = next.Next
	}
	return position{b, next}
}

func TestLivenessAgreesWithAWalkWhileTheCodeChanges(t *testing.T) {
	forRandomGraphs(t, func(t *testing.T, a *Function, random *rand.Rand) {
		// The low half, the high half and the whole of a physical and a virtual register.
		pair := a.f.NewVReg(mask, 0)
		a.f.Commit()
		names := [2][3]mir.Operand{
			{operand(physical("sgpr4"), 0), operand(physical("sgpr5"), 0), operand(physical("sgpr4_sgpr5"), 0)},
			{{Kind: mir.Register, Reg: pair, Sub: mir.Intern("sub0")}, {Kind: mir.Register, Reg: pair, Sub: mir.Intern("sub1")}, operand(pair, 0)},
		}
		someOperand := func() mir.Operand {
			o := names[random.IntN(2)][random.IntN(3)]
			o.Flags = []mir.RegFlags{mir.Def, mir.Def | mir.Dead, mir.Killed, mir.Undef}[random.IntN(4)]
			return o
		}
		for range 40 {
			switch p := somePosition(a, random); {
			case random.IntN(10) == 0:
				a.f.Rollback(random.IntN(len(a.f.Edits()) + 1))
			case p.next == nil || random.IntN(2) == 0:
				a.f.Insert(instr("KILL", someOperand(), someOperand()), p.block, p.next)
			case random.IntN(2) == 0:
				a.f.Remove(p.next)
			default:
				a.f.SetOperand(&p.next.Ops[0], someOperand())
			}
			p, register, want := somePosition(a, random), names[random.IntN(2)], false
			for _, half := range register[:2] {
				does := func(i *mir.Instr, flag mir.RegFlags) bool {
					return slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.Flags&flag != 0 && (o.Same(&half) || o.Same(&register[2])) })
				}
				for q := range slowWalk(p, func(i *mir.Instr) bool { return does(i, mir.Def) }) {
					want = want || q.next != nil && does(q.next, mir.Killed)
				}
			}
			if a.LiveBefore(register[2].Reg, p.block, p.next) != want {
				t.Errorf("register %d in block %d: want %v", register[2].Reg, p.block.Index, want)
			}
		}
	})
}

func TestLiveness(t *testing.T) {
	read := func(name string, flags mir.RegFlags) *mir.Instr { return instr("KILL", operand(physical(name), flags)) }
	write := func(name string) *mir.Instr { return read(name, mir.Def) }
	call := func() *mir.Instr { return instr("SI_CALL", mir.Operand{Kind: mir.RegMask, Text: "csr_amdgpu"}) }
	bundled := func(i *mir.Instr) *mir.Instr { i.Bundled = true; return i }
	debug := func(i *mir.Instr) *mir.Instr { i.Debug = true; return i }
	for name, c := range map[string]struct {
		reg    string
		code   []*mir.Instr
		liveIn string
		want   bool
	}{
		"reserved":                {reg: "exec_lo", want: true},
		"listed by a successor":   {reg: "vcc", liveIn: "vcc_hi", want: true},
		"listed but written":      {reg: "vcc_hi", code: []*mir.Instr{write("vcc")}, liveIn: "vcc_hi"},
		"debug use":               {reg: "scc", code: []*mir.Instr{debug(read("scc", 0))}},
		"lost in a call":          {reg: "vgpr39", code: []*mir.Instr{call(), read("vgpr39", 0)}},
		"half kept in a call":     {reg: "vgpr39_vgpr40", code: []*mir.Instr{call(), read("vgpr40", 0)}, want: true},
		"half lost in a call":     {reg: "vgpr39_vgpr40", code: []*mir.Instr{call(), read("vgpr39", 0)}},
		"read beside its write":   {reg: "scc", code: []*mir.Instr{write("scc"), bundled(read("scc", 0))}, want: true},
		"read inside the bundle":  {reg: "scc", code: []*mir.Instr{write("scc"), bundled(read("scc", mir.Internal))}},
		"unknown to the target":   {reg: "r9", code: []*mir.Instr{call(), read("r9", 0)}, want: true},
		"unknown and overwritten": {reg: "r9", code: []*mir.Instr{write("r9"), read("r9", 0)}},
	} {
		a := newFunction([]int{1}, nil)
		b := a.f.Blocks[0]
		for _, i := range c.code {
			a.f.Insert(i, b, nil)
		}
		if c.liveIn != "" {
			a.f.Blocks[1].LiveIns = []mir.Reg{physical(c.liveIn)}
		}
		if a.LiveBefore(physical(c.reg), b, b.First) != c.want {
			t.Errorf("%s: want %v", name, c.want)
		}
	}
}

func TestReadsAndWrites(t *testing.T) {
	a := newFunction(nil)
	i := instr("SI_CALL", operand(physical("vgpr40_vgpr41"), mir.Def), operand(physical("vcc"), 0),
		operand(physical("m0"), mir.Undef), mir.Operand{Kind: mir.RegMask, Text: "csr_amdgpu"})
	for name, want := range map[string][2]bool{"vgpr41": {false, true}, "vgpr42": {}, "vcc_lo": {true, true}, "m0": {false, true}} {
		if got := [2]bool{a.Reads(i, physical(name)), a.Writes(i, physical(name))}; got != want {
			t.Errorf("%s: reads, writes %v", name, got)
		}
	}
}

func TestBetweenAgreesWithAWalk(t *testing.T) {
	forRandomGraphs(t, func(t *testing.T, a *Function, random *rand.Rand) {
		for _, b := range someBlocks(a, random, 12) {
			a.f.Insert(instr("KILL"), b, nil)
		}
		all := slices.Collect(a.f.Instrs())
		from, to := all[random.IntN(len(all))], somePosition(a, random)
		isFrom := func(i *mir.Instr) bool { return i == from }
		after := slowWalk(position{from.Block, from.Next}, isFrom)
		want := slices.DeleteFunc(all, func(i *mir.Instr) bool {
			return i == from || !after[position{i.Block, i}] || !slowWalk(position{i.Block, i.Next}, isFrom)[to]
		})
		got := slices.Collect(a.Between(from, to.block, to.next))
		if len(got) != len(want) || slices.ContainsFunc(want, func(i *mir.Instr) bool { return !slices.Contains(got, i) }) {
			t.Errorf("from block %d to %d: %d instructions, want %d", from.Block.Index, to.block.Index, len(got), len(want))
		}
	})
}
