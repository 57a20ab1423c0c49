package bitflow

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets/mir"
)

func must[T any](result T, err error) T {
	if err != nil {
		panic(err)
	}
	return result
}

func use(r mir.Reg) *mir.Operand { return &mir.Operand{Kind: mir.Register, Reg: r} }

func (g *generator) given() execute.Given {
	seed, style := g.Uint64(), g.IntN(3)
	draw := func(a, b uint64) formula.Value {
		return formula.Value{Bits: number(rand.New(rand.NewPCG(formula.Mix(seed, a), b)))}
	}
	return execute.Given{
		Active: []uint64{all, g.Uint64() | 1, 1}[style] & formula.Mask(g.lanes),
		Register: func(r mir.Reg, at, lane int) formula.Value {
			return draw(formula.Hash(r.Name().String()), uint64(at<<6|lane))
		},
		Memory: func(_, address, _ uint64) formula.Value { return draw(0, address) },
	}
}

// Wherever a random function stops, each register that is not poison must have the bits that are known of it.
func TestKnownBitsHoldInTheExecutor(t *testing.T) {
	eachGenerator(t, func(t *testing.T, g *generator) {
		claimed := 0
		for _, lines := range g.functions {
			f := g.parse(lines)
			a, p := g.model.Analyse(f), must(program.NewPair(g.set, g.cpu, f, f)).Versions[0]
			for range 12 {
				given := g.given()
				state := execute.Run(p, given, 500)
				for r := mir.Reg(1); int(r) < len(f.VRegs) && state.Finished(); r++ {
					k, shape := must(a.Known(use(r))), p.ShapeOf(&f.VRegs[r])
					v := state.Register(r, 0, 0)
					if v.Poison != 0 || k == (Bits{Sign: 1}) {
						continue
					}
					// An undefined bit has one of the values that it may take.
					if claimed++; v.Bits&k.Zeros != 0 || ^v.Bits&k.Ones != 0 ||
						term.Signed(int64(v.Bits), int64(shape.Bits)) != term.Signed(int64(v.Bits), int64(shape.Bits-k.Sign+1)) {
						t.Fatalf("%%%s is %#x, but %+x is known of it in\n%s", f.VRegs[r].Name, v, k, f.AppendText(nil))
					}
				}
			}
		}
		if claimed < 5*len(g.functions) {
			t.Errorf("only %d claims were tried", claimed)
		}
	})
}

// A function must do the same if all the bits that are not demanded are scrambled at once.
func TestUndemandedBitsChangeNothing(t *testing.T) {
	eachGenerator(t, func(t *testing.T, g *generator) {
		scrambled := 0
		for _, lines := range g.functions {
			f := g.parse(lines)
			a := g.model.Analyse(f)
			var changed []line
			for _, l := range lines {
				r := mir.Reg(slices.IndexFunc(f.VRegs, func(v mir.VReg) bool { return v.Name == l.result }))
				if changed = append(changed, l); l.result == "" || strings.Contains(l.text, "PHI") {
					continue
				} else if free := ^must(a.Demanded(use(r))) & a.shape(r).mask(); free != 0 {
					changed[len(changed)-1].result += "_old"
					scramble := g.scramble
					if a.shape(r).kind == program.Vector {
						scramble = g.scrambleLanes
					}
					changed = append(changed, line{l.result, l.shape, fmt.Sprintf(scramble, "%"+l.result+"_old", int64(free&(g.Uint64()|g.Uint64())))})
					scrambled++
				}
			}
			pair := must(program.NewPair(g.set, g.cpu, f, g.parse(changed)))
			for range 2 {
				if result := execute.Replay(pair, g.given()); result.Verdict == execute.Refuted {
					t.Fatalf("%v\n%s", result.Counterexample, pair.Versions[1].Function.AppendText(nil))
				} else if strings.Contains(result.Reason, "semantics") {
					t.Fatal(result.Reason)
				}
			}
		}
		if scrambled < len(g.functions)/2 {
			t.Errorf("only %d registers were scrambled", scrambled)
		}
	})
}

// After edits and their undoing, the answers must be those of a fresh start or, with no allowance left, no bolder.
func TestAnswersFollowEdits(t *testing.T) {
	eachGenerator(t, func(t *testing.T, g *generator) {
		for n, lines := range g.functions[:len(g.functions)/2] {
			if slices.ContainsFunc(lines, func(l line) bool { return strings.Contains(l.text, "G_ASSERT") }) {
				continue // all is true of one that cannot hold, and what is found depends on the order
			}
			f := g.parse(lines)
			a, repairs := g.model.Analyse(f), n%2 == 1
			if repairs {
				a.known.allowance, a.demanded.allowance = -1<<30, -1<<30
			}
			for range 10 {
				g.edit(f)
				fresh := g.model.Analyse(f)
				for range 8 {
					r := mir.Reg(1 + g.IntN(len(f.VRegs)-1))
					got, want := must(a.Known(use(r))), must(fresh.Known(use(r)))
					demanded, least := must(a.Demanded(use(r))), must(fresh.Demanded(use(r)))
					if got.Zeros&^want.Zeros != 0 || got.Ones&^want.Ones != 0 || got.Sign > want.Sign || !repairs && (got != want || demanded != least) {
						t.Fatalf("%%%s has %+x and %#x, and afresh %+x and %#x in\n%s", f.VRegs[r].Name, got, demanded, want, least, f.AppendText(nil))
					}
					if equations := a.demanded.equations; a.tracks(r) && equations.evaluate(r)&a.shape(r).mask()&^demanded != 0 {
						t.Fatalf("%#x is less than the readers of %%%s demand in\n%s", demanded, f.VRegs[r].Name, f.AppendText(nil))
					}
				}
			}
		}
	})
}

// edit gives an instruction another source of the same shape, or undoes or commits such edits.
func (g *generator) edit(f *mir.Function) {
	instrs := slices.Collect(f.Instrs())
	switch g.IntN(6) {
	case 0:
		f.Rollback(g.IntN(len(f.Edits()) + 1))
		return
	case 1:
		f.Commit()
	}
	for range 50 {
		at := 1 + g.IntN(len(instrs)-1)
		i, other := instrs[at], instrs[g.IntN(at)]
		if len(i.Ops) == 0 || other.NumDefs == 0 || !other.Ops[0].Reg.IsVirtual() {
			continue
		}
		o, to := &i.Ops[g.IntN(len(i.Ops))], f.VRegs[other.Ops[0].Reg]
		if o.IsUse() && o.Reg.IsVirtual() && o.Sub == 0 && f.VRegs[o.Reg].Class == to.Class && f.VRegs[o.Reg].Type == to.Type {
			f.SetOperand(o, *use(other.Ops[0].Reg))
			return
		}
	}
}
