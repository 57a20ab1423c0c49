package bitflow

import (
	"math/rand/v2"
	"testing"

	"github.com/rewrite/rewrite/internal/term"
)

// someValues draws a few related numbers, and gives what is true of them all.
func someValues(r *rand.Rand) (values []uint64, k known) {
	k, n, narrow := never, number(r), 1+r.IntN(64)
	for range 1 + r.IntN(4) {
		value := []uint64{n, n ^ 1<<r.IntN(64), number(r), uint64(term.Signed(int64(r.Uint64()), int64(1+narrow/3))) << (64 - narrow) >> (64 - narrow)}[r.IntN(4)]
		values, k = append(values, value), k.either(exactly(value))
	}
	return values, k
}

func TestEachOperationAgreesWithTheTable(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for op := term.Not; op < term.IntToFloat; op++ {
		m := op.Meaning()
		if m == nil || m.GuardsOnly || len(m.Params) > 2 {
			continue
		}
		eval := func(a, b uint64) uint64 { return uint64(m.Eval(term.Operands{Width: 64, A: int64(a), B: int64(b)})) }
		for range 20_000 * *effort {
			as, a := someValues(r)
			bs, b := someValues(r)
			switch width := uint64(r.IntN(65)); {
			case len(m.Params) == 1:
				bs, b = []uint64{0}, exactly(0)
			case op == term.ClampWidth:
				bs, b = []uint64{width & 1}, exactly(width&1)
			case op == term.SignExtend || op == term.ZeroExtend: // a formula clamps the width
				bs = []uint64{max(width, 1), max(width, 1) - width&1*(width/2)}
				b = exactly(bs[0]).either(exactly(bs[1]))
			}
			n, x, y, demanded := node{op: op, guarded: true}, as[r.IntN(len(as))], bs[r.IntN(len(bs))], number(r)
			if m.Refusal != nil && y == 0 || demanded == 0 {
				continue
			}
			if k, got := n.forward(a, b, exactly(0)), eval(x, y); k.either(exactly(got)) != k {
				t.Fatalf("%s of %#x and %#x is %#x, but from %x and %x follows %x", m.Name, x, y, got, a, b, k)
			}
			// Knowing less of an argument must not tell more, or a fixpoint would depend on the order.
			if k, wider := n.forward(a, b, exactly(0)), n.forward(a.either(exactly(number(r))), b, exactly(0)); k.either(wider) != wider {
				t.Fatalf("%s of %x and %x is %x, but %x with less known", m.Name, a, b, k, wider)
			}
			ofA, ofB, _ := n.backward(demanded, a, b)
			if otherX, otherY := x^r.Uint64()&^ofA, y^r.Uint64()&^ofB; (eval(x, y)^eval(otherX, otherY))&demanded != 0 {
				t.Fatalf("the bits %#x of %s change from %#x and %#x to %#x and %#x", demanded, m.Name, x, y, otherX, otherY)
			}
		}
	}
}
