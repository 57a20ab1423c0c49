package smt

import (
	"math/big"
	"math/rand/v2"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/rewrite/rewrite/internal/term"
)

// tree is an expression, with its value as the table gives it.
type tree struct {
	expr  *Expr
	value int64
}

// grower makes trees on variables that are narrower than the word, as those of formulas are.
type grower struct {
	*Builder
	*rand.Rand
	values map[*Expr]*Expr
}

func (g *grower) number() int64 {
	return []int64{int64(g.Uint64()) >> g.IntN(64), int64(g.IntN(70)), 1 << g.IntN(64), 1<<g.IntN(64) - 1, -int64(g.IntN(3))}[g.IntN(5)]
}

func (g *grower) grow(depth int) tree {
	if depth == 0 || g.IntN(5) == 0 {
		n, width := g.number(), []int{1, 3, 8, 32, 64}[g.IntN(5)]
		v := g.Var(string(rune('a'+g.IntN(2))), width)
		if g.values[v] == nil {
			g.values[v] = g.Builder.Int(n, width)
		}
		bits := int64(g.values[v].Value().Uint64())
		return []tree{{g.Builder.Int(n, 64), n}, {g.Resize(v, 64), bits}, {g.SignExtend(v, 64), term.Signed(bits, int64(width))}}[g.IntN(3)]
	}
	x := [4]tree{g.grow(depth - 1), g.grow(depth - 1), g.grow(0), g.grow(0)}
	if g.IntN(8) == 0 {
		return tree{g.If(g.Any(x[2].expr), x[0].expr, x[1].expr), x[map[bool]int{false: 1}[x[2].value != 0]].value}
	}
	op := term.Not + term.Op(g.IntN(int(term.ClampWidth-term.Not)+1))
	m, operands := op.Meaning(), term.Operands{Width: 64, A: x[0].value, B: x[1].value, C: x[2].value, D: x[3].value}
	if op == term.Power || m.Refusal != nil && m.Refusal(operands) != "" {
		return x[0]
	}
	return tree{g.Resize(g.Row(op, []*Expr{x[0].expr, x[1].expr, x[2].expr, x[3].expr}[:len(m.Params)]...), 64), m.Eval(operands)}
}

func TestSimplifyingKeepsValues(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for k := range 6000 {
		g := &grower{NewBuilder(), random, map[*Expr]*Expr{}}
		tree := g.grow(3)
		if got := g.Substitute(tree.expr, g.values).Value(); got == nil || int64(got.Uint64()) != tree.value {
			t.Fatalf("tree %d is %v, want %#x:\n%s", k, got, tree.value, &newScript(Query{Condition: g.Any(tree.expr)}).text)
		}
	}
}

func TestTheSolverReadsExpressionsAsTheTableDoes(t *testing.T) {
	solver, err := NewSolver("")
	if _, missing := exec.LookPath("z3"); missing != nil && os.Getenv("CI") == "" {
		t.Skip("z3 is not installed")
	} else if err != nil {
		t.Fatal(err)
	}
	defer solver.Close()
	random := rand.New(rand.NewPCG(3, 4))
	for k := range 400 {
		g := &grower{NewBuilder(), random, map[*Expr]*Expr{}}
		tree := g.grow(2)
		differs := g.Not(g.Equal(tree.expr, g.Builder.Int(tree.value, 64)))
		for _, v := range Variables(differs) {
			differs = g.And(differs, g.Equal(v, g.values[v]))
		}
		if answer, _, err := solver.Solve(Query{Condition: differs}, time.Minute); answer != None {
			t.Fatalf("tree %d has another value: %v\n%s", k, err, &newScript(Query{Condition: differs}).text)
		}
	}
}

func TestWideRowsAgreeWithTheTable(t *testing.T) {
	g := &grower{Rand: rand.New(rand.NewPCG(5, 6))}
	for op := term.Not; op < term.ClampWidth; op++ {
		for range 500 {
			m, x := op.Meaning(), term.Operands{Width: 64, A: g.number(), B: g.number()}
			if op == term.SignExtend || op == term.ZeroExtend {
				x.B = int64(1 + g.IntN(64)) // as formulas clamp it
			}
			got := op.Wide(64, new(big.Int).SetUint64(uint64(x.A)), new(big.Int).SetUint64(uint64(x.B)))
			if !m.GuardsOnly && (m.Refusal == nil || m.Refusal(x) == "") && (got == nil || int64(got.Uint64()) != m.Eval(x)) {
				t.Fatalf("%s of %d and %d is %v, want %d", m.Name, x.A, x.B, got, m.Eval(x))
			}
		}
	}
}
