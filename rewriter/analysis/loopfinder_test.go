package analysis

import (
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rewrite/rewrite/targets/mir"
)

func postParent(a *Function, b *mir.Block) *mir.Block {
	return a.block(a.postDominators().parent[b.Index])
}

// slowLoop grows the search a post-dominator at a time, and returns the blocks
// of the first level that holds an edge back to def.
func slowLoop(a *Function, def, bound *mir.Block) blockSet {
	for end := def; end != bound; {
		end = postParent(a, end)
		blocks := slowReach(def, end)
		if slices.ContainsFunc(def.Preds, func(p *mir.Block) bool { return blocks[p] && p != end }) {
			return blocks
		}
	}
	return nil
}

func slowEntries(a *Function, blocks blockSet, with []*mir.Block) []*mir.Block {
	for _, b := range with {
		blocks[b] = true
	}
	top := a.CommonDominator(slices.Collect(maps.Keys(blocks)))
	if top == nil {
		return nil
	}
	if !blocks[top] {
		return []*mir.Block{top}
	}
	return slices.DeleteFunc(slices.Clone(top.Preds), func(p *mir.Block) bool { return blocks[p] })
}

func TestLoopFinderAgreesWithASearchByLevels(t *testing.T) {
	forRandomGraphs(t, func(t *testing.T, a *Function, random *rand.Rand) {
		for _, def := range a.f.Blocks {
			for bound := def; ; bound = postParent(a, bound) {
				blocks, loop := slowLoop(a, def, bound), a.LoopBefore(def, bound)
				with := someBlocks(a, random, random.IntN(3))
				if (loop != nil) != (blocks != nil) {
					t.Errorf("def, bound %v: loop %v", indices(def, bound), loop != nil)
				} else if loop != nil {
					if got, want := loop.Entries(with), slowEntries(a, blocks, with); !slices.Equal(got, want) {
						t.Errorf("def %d with %v: entries %v, want %v", def.Index, indices(with...), indices(got...), indices(want...))
					}
				}
				if bound == nil {
					break
				}
			}
		}
	})
}

func TestTwoBackEdgesToOneHeader(t *testing.T) {
	const entry, A, B, C, exit = 0, 1, 2, 3, 4
	a := newFunction([]int{A}, []int{B}, []int{A, C}, []int{A, exit}, nil)
	b := a.f.Blocks
	if a.LoopHeader(b[B]) != b[A] || a.LoopHeader(b[C]) != b[A] {
		t.Error("B and C are in one natural loop")
	}
	loop := a.LoopBefore(b[B], a.CommonPostDominator(b[B:C+1]))
	if loop == nil {
		t.Fatal("lanes leave B for C in different iterations")
	}
	if got := indices(loop.Entries(nil)...); !slices.Equal(got, []int{entry}) {
		t.Errorf("entries %v", got)
	}
	if a.LoopBefore(b[A], b[B]) != nil {
		t.Error("all lanes go from A to B at once")
	}
}

func TestUniformityAgreesWithASearch(t *testing.T) {
	forRandomGraphs(t, func(t *testing.T, a *Function, random *rand.Rand) {
		divergent := someBlocks(a, random, random.IntN(3))
		for _, b := range divergent {
			a.f.Insert(instr("SI_LOOP"), b, nil)
		}
		uniform := func(from, bound *mir.Block) bool {
			if bound != nil && slowLoop(a, bound, postParent(a, bound)) != nil {
				bound = postParent(a, bound)
			}
			blocks := slowReach(from, bound)
			return !slices.ContainsFunc(divergent, func(b *mir.Block) bool { return blocks[b] && b != bound })
		}
		for def := range slowReach(a.f.Blocks[0], nil) {
			for _, use := range a.f.Blocks {
				bound := a.CommonPostDominator([]*mir.Block{def, use})
				if loop := a.LoopBefore(def, bound); loop != nil && loop.Uniform() != uniform(def, bound) {
					t.Errorf("def, bound %v, divergent %v: uniform %v", indices(def, bound), indices(divergent...), loop.Uniform())
				}
				top := a.CommonDominator([]*mir.Block{def, use})
				bound = a.CommonPostDominator([]*mir.Block{def, use, top})
				if want := uniform(top, bound) && uniform(def, bound) && uniform(use, bound); a.UniformBetween([]*mir.Block{def, use}) != want {
					t.Errorf("between %v, divergent %v: want %v", indices(def, use), indices(divergent...), want)
				}
			}
		}
	})
}

func TestDivergentBranch(t *testing.T) {
	for _, c := range []struct {
		branch *mir.Instr
		want   bool
	}{
		{instr("SI_IF"), true},
		{instr("S_XOR_B32_term", operand(physical("exec_lo"), mir.Def)), true},
		{instr("S_CBRANCH_EXECNZ", operand(physical("exec"), mir.Implicit)), true},
		{instr("S_CBRANCH_VCCNZ", operand(physical("vcc"), mir.Implicit)), false},
		{instr("V_NOP_e32", operand(physical("exec"), mir.Implicit)), false},
	} {
		a := newFunction([]int{0, 1}, nil)
		a.f.Insert(c.branch, a.f.Blocks[0], nil)
		a.f.Insert(instr("S_BRANCH"), a.f.Blocks[0], nil)
		if a.DivergentBranch(a.f.Blocks[0]) != c.want {
			t.Errorf("%v: want %v", c.branch.Op, c.want)
		}
	}
}

// BenchmarkLoops lowers a value in each of 100,000 loops.
func BenchmarkLoops(b *testing.B) {
	const loops = 100_000
	for name, succs := range map[string]func(n int) []int{
		"nested": func(n int) []int { return []int{n + 1, max(2*loops-n, 1)}[:1+n/loops] },
		"row":    func(n int) []int { return []int{n + 1, n}[:1+n%2] },
		"breaks": func(n int) []int { return []int{n + 1, []int{2 * loops, n}[n%2]} },
	} {
		graph := make([][]int, 2*loops+1)
		for n := range 2 * loops {
			graph[n] = succs(n)
		}
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				a := newFunction(graph...)
				for _, def := range a.f.Blocks {
					if loop := a.LoopBefore(def, nil); loop != nil {
						v := a.NewVariable(mask, 0)
						for _, entry := range loop.Entries(nil) {
							v.Undefine(entry)
						}
						v.Define(def, a.f.NewVReg(mask, 0))
						v.OnEntry(def)
						a.f.Commit()
					}
				}
			}
		})
	}
}
