package analysis

import (
	"math/rand/v2"
	"testing"

	"github.com/rewrite/rewrite/targets/mir"
)

var mask = mir.Intern("sreg_64")

// slowValues places PHIs by iteration. It returns a name for the value on entry
// to each reachable block: the index of the block whose definition it is, a
// negative number for a block's PHI, or len(blocks) for the initial value.
func slowValues(a *Function, defined blockSet) map[*mir.Block]int {
	reachable, entry := slowReach(a.f.Blocks[0], nil), a.f.Blocks[0]
	phis := blockSet{}
	for grown := true; grown; {
		grown = false
		for x := range reachable {
			for y := range reachable {
				for _, p := range y.Preds {
					inFrontier := reachable[p] && a.Dominates(x, p) && (x == y || !a.Dominates(x, y))
					if (defined[x] || phis[x]) && inFrontier && !phis[y] {
						phis[y], grown = true, true
					}
				}
			}
		}
	}
	values := map[*mir.Block]int{}
	for b := range reachable {
		up := b
		for !phis[up] && up != entry {
			if up = a.block(a.dominators().parent[up.Index]); defined[up] {
				break
			}
		}
		switch {
		case up != b && defined[up]:
			values[b] = up.Index
		case phis[up]:
			values[b] = -1 - up.Index
		default:
			values[b] = len(a.f.Blocks)
		}
	}
	return values
}

func TestVariablesAgreeWithDominanceFrontiers(t *testing.T) {
	forRandomGraphs(t, func(t *testing.T, a *Function, random *rand.Rand) {
		v, defined := a.NewVariable(mask, 0), blockSet{}
		for _, b := range someBlocks(a, random, random.IntN(4)) {
			if defined[b] = true; random.IntN(3) > 0 {
				v.Define(b, a.f.NewVReg(mask, 0))
			}
			v.Undefine(b)
		}
		a.f.Commit()
		want := slowValues(a, defined)
		name := func(r mir.Reg) int {
			for n, def := range v.defs {
				if def == r || def == mir.NoReg && v.undefs[point{n, true}].reg == r && v.undefs[point{n, true}].exists() {
					return int(n)
				}
			}
			if i := a.f.Def(r).Parent; i.Op == phi.selected {
				return -1 - i.Block.Index
			}
			return len(a.f.Blocks)
		}
		for _, b := range someBlocks(a, random, 6) {
			mark := len(a.f.Edits())
			got := v.OnEntry(b)
			if value, reachable := want[b]; reachable && name(got) != value {
				t.Errorf("defined %v, on entry to %d: value %d, want %d", v.defs, b.Index, name(got), value)
			}
			if random.IntN(3) == 0 {
				a.f.Rollback(mark)
			}
		}
		seen := blockSet{}
		for i := range a.f.Instrs() {
			if i.Op != phi.selected {
				continue
			}
			if seen[i.Block] || len(i.Ops) != 1+2*len(i.Block.Preds) {
				t.Fatalf("block %d has a second or an incomplete PHI", i.Block.Index)
			}
			seen[i.Block] = true
			for k, pred := range i.Block.Preds {
				value, reachable := want[pred]
				if defined[pred] {
					value = pred.Index
				}
				if reachable && name(i.Ops[1+2*k].Reg) != value || int(i.Ops[2+2*k].Imm) != pred.Index {
					t.Errorf("the PHI of %d has the wrong input from %d", i.Block.Index, pred.Index)
				}
			}
		}
	})
}

func TestOneRegisterNeedsNoPHI(t *testing.T) {
	a := newFunction([]int{1, 2}, []int{3}, []int{3}, nil)
	b, r, v := a.f.Blocks, a.f.NewVReg(mask, 0), a.NewVariable(mask, 0)
	v.Undefine(b[0])
	v.Define(b[1], r)
	v.Define(b[2], r)
	if v.AtExit(b[3]) != r || a.f.NumInstrs != 0 {
		t.Errorf("made %d instructions", a.f.NumInstrs)
	}
}

func TestUndefinedBeforeTheTerminators(t *testing.T) {
	a := newFunction([]int{1}, nil)
	b, v := a.f.Blocks, a.NewVariable(0, mir.Intern("s32"))
	a.f.Insert(instr("G_BR"), b[0], nil)
	v.Undefine(b[0])
	if def := a.f.Def(v.OnEntry(b[1])).Parent; def != b[0].First || def.Op != implicitDef.generic {
		t.Errorf("%v in block %d", def.Op, def.Block.Index)
	}
}

func TestAnEqualPHIIsReused(t *testing.T) {
	a := newFunction([]int{1, 2}, []int{2}, nil)
	b, x, y := a.f.Blocks, a.f.NewVReg(mask, 0), a.f.NewVReg(mask, 0)
	join := func(class string, first, second mir.Reg) mir.Reg {
		v := a.NewVariable(mir.Intern(class), 0)
		v.Define(b[0], first)
		v.Define(b[1], second)
		return v.OnEntry(b[2])
	}
	made := join("sreg_64_xexec", x, y)
	if join("sreg_64", x, y) != made || join("sreg_64", y, x) == made || join("vreg_64", x, y) == made {
		t.Error("only the same inputs in a class that fits may share a PHI")
	}
}
