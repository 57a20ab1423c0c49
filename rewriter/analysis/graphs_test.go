package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// newFunction returns the analyses of empty blocks with the given successors.
func newFunction(succs ...[]int) *Function {
	f := &mir.Function{VRegs: make([]mir.VReg, 1)}
	for n := range succs {
		f.Blocks = append(f.Blocks, &mir.Block{Index: n, Number: n})
	}
	for n, b := range f.Blocks {
		for _, s := range succs[n] {
			if to := f.Blocks[s]; !slices.Contains(b.Succs, to) {
				b.Succs, to.Preds = append(b.Succs, to), append(to.Preds, b)
			}
		}
	}
	return New(f, targets.Lookup("amdgpu"))
}

// forRandomGraphs checks seeded graphs with several exits, endless loops,
// unreachable blocks and irreducible cycles. Mostly short edges make them nest.
func forRandomGraphs(t *testing.T, check func(t *testing.T, a *Function, random *rand.Rand)) {
	for seed := range uint64(1500) {
		random := rand.New(rand.NewPCG(seed, 0))
		succs := make([][]int, 1+random.IntN(14))
		for n := range succs {
			if n+1 < len(succs) && random.IntN(8) > 0 {
				succs[n] = []int{n + 1}
			}
			for range []int{0, 0, 0, 1, 1, 2}[random.IntN(6)] {
				reach := []int{2, 3, len(succs)}[random.IntN(3)]
				succs[n] = append(succs[n], min(max(n-reach+random.IntN(2*reach+1), 0), len(succs)-1))
			}
			random.Shuffle(len(succs[n]), func(i, j int) { succs[n][i], succs[n][j] = succs[n][j], succs[n][i] })
		}
		if check(t, newFunction(succs...), random); t.Failed() {
			t.Fatalf("seed %d, successors %v", seed, succs)
		}
	}
}

type blockSet map[*mir.Block]bool

// slowReach returns start and all that it reaches without leaving stop.
func slowReach(start, stop *mir.Block) blockSet {
	found := blockSet{}
	var visit func(*mir.Block)
	visit = func(b *mir.Block) {
		if found[b] {
			return
		}
		if found[b] = true; b != stop {
			for _, s := range b.Succs {
				visit(s)
			}
		}
	}
	visit(start)
	return found
}

func someBlocks(a *Function, random *rand.Rand, count int) []*mir.Block {
	blocks := make([]*mir.Block, count)
	for k := range blocks {
		blocks[k] = a.f.Blocks[random.IntN(len(a.f.Blocks))]
	}
	return blocks
}

func indices(blocks ...*mir.Block) []int {
	list := make([]int, len(blocks))
	for k, b := range blocks {
		if list[k] = -1; b != nil {
			list[k] = b.Index
		}
	}
	return list
}

func instr(op string, ops ...mir.Operand) *mir.Instr {
	return &mir.Instr{Op: mir.Intern(op), Ops: ops}
}

func physical(name string) mir.Reg { return mir.Physical(mir.Intern(name)) }

func operand(r mir.Reg, flags mir.RegFlags) mir.Operand {
	return mir.Operand{Kind: mir.Register, Reg: r, Flags: flags}
}

func TestReachable(t *testing.T) {
	a := newFunction([]int{1, 2}, []int{3}, []int{4}, []int{0}, nil)
	b := a.f.Blocks
	if got := indices(a.Reachable(b[:1], b[2:3])...); !slices.Equal(got, []int{0, 1, 3}) {
		t.Errorf("round a loop and up to a barrier: %v", got)
	}
	if got := indices(a.Reachable(b[2:3], b[2:3])...); !slices.Equal(got, []int{4}) {
		t.Errorf("out of a barrier: %v", got)
	}
}
