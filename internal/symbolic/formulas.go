package symbolic

import (
	"fmt"
	"math/bits"

	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/term"
)

// number is the value of a term: an integer of a word, or the bits of a float in the
// narrowest format that is known to hold it. The other two are truth values.
type number struct{ bits, poison, unknown *smt.Expr }

// formulas evaluates the terms of one step.
type formulas struct {
	*smt.Builder
	word, lanes int
	// slot gives an operand in a lane, and choose gives bits that may be any.
	slot   func(slot, lane int) number
	choose func(usual *smt.Expr) *smt.Expr
	// part tells apart the pieces of an opaque result.
	part string
	// varies says that some term has asked for its lane, and guessed that it used an unknown function.
	varies, guessed bool
	done            map[inLane]number
}

type inLane struct {
	*term.Term
	lane int
}

func (f *formulas) plain(bits *smt.Expr) number { return number{bits, f.False, f.False} }

// frozen gives any bits in place of poison.
func (f *formulas) frozen(n number) number {
	if n.poison.IsZero() {
		return n
	}
	return number{f.If(n.poison, f.Resize(f.choose(nil), n.bits.Width), n.bits), f.False, n.unknown}
}

// from gives bits that are poison, or unknown, if one of their sources is.
func (f *formulas) from(bits *smt.Expr, sources ...number) number {
	n := f.plain(bits)
	for _, s := range sources {
		n.poison, n.unknown = f.Or(n.poison, s.poison), f.Or(n.unknown, s.unknown)
	}
	return n
}

func (f *formulas) integer(n int64) *smt.Expr { return f.Int(n, f.word) }

func (f *formulas) value(t *term.Term, lane int) number {
	switch t.Op {
	case term.Undefined:
		return f.plain(f.choose(nil))
	case term.Name:
		return f.slot(t.Slot, lane)
	}
	n, ok := f.done[inLane{t, lane}]
	if !ok {
		if n = f.compute(t, lane); t.Type != term.Float {
			n.bits = f.Resize(n.bits, f.word)
		}
		f.done[inLane{t, lane}] = n
	}
	return n
}

// test gives a term as one bit.
func (f *formulas) test(t *term.Term, lane int) number {
	n := f.value(t, lane)
	n.bits = f.Any(n.bits)
	return n
}

func (f *formulas) compute(t *term.Term, lane int) number {
	arg := func(k int) func() number { return func() number { return f.value(t.Args[k], lane) } }
	truth := func(holds bool) func() number { return func() number { return f.plain(f.Bool(holds)) } }
	second := func() number { return f.test(t.Args[1], lane) }
	switch t.Op {
	case term.Literal, term.Absent:
		if t.Type == term.Float {
			return f.plain(f.floatLiteral(t.Int))
		}
		return f.plain(f.integer(t.Int))
	case term.Poison:
		return number{f.integer(0), f.True, f.False}
	case term.Unknown:
		return number{f.integer(0), f.False, f.True}
	case term.Lane:
		f.varies = true
		return f.plain(f.integer(int64(lane)))
	case term.If:
		return f.choice(f.test(t.Args[0], lane), arg(1), arg(2))
	case term.And:
		return f.choice(f.test(t.Args[0], lane), second, truth(false))
	case term.Or:
		return f.choice(f.test(t.Args[0], lane), truth(true), second)
	case term.InLane:
		at := arg(1)()
		n := f.pick(t.Args[0], f.Trim(f.Extract(at.bits, 0, bits.Len(63))), 0)
		return f.from(n.bits, n, at)
	case term.Freeze:
		return f.frozen(arg(0)())
	case term.Loosen:
		a, mask := arg(0)(), arg(1)()
		return number{f.Or(f.And(a.bits, f.Not(mask.bits)), f.And(f.choose(a.bits), mask.bits)), a.poison, f.Or(a.unknown, mask.unknown)}
	case term.Encode:
		n := f.rounded(t.Args[0], int(t.Int), lane)
		n.bits = f.anyNaN(n.bits)
		return n
	case term.Digest:
		return f.unknownFunction(fmt.Sprint(t.Int, f.part), f.word, f.values(t.Args[0].Args, lane))
	case term.ShiftLeft:
		if t.Args[0].Op == term.Undefined { // the same values, with each chosen bit where it ends up
			n := arg(1)()
			return f.from(f.And(f.choose(nil), f.Row(t.Op, f.integer(-1), n.bits)), n)
		}
	}
	args := f.values(t.Args, lane)
	if t.Op > term.ClampWidth {
		return f.onFloats(t, args)
	}
	n := f.from(f.Row(t.Op, bitsOf(args)...), args...)
	if t.Op.Meaning().Refusal != nil {
		n.bits = f.If(f.Any(args[1].bits), n.bits, f.choose(nil))
	}
	return n
}

func (f *formulas) values(terms []*term.Term, lane int) []number {
	all := make([]number, len(terms))
	for k, t := range terms {
		all[k] = f.value(t, lane)
	}
	return all
}

func bitsOf(numbers []number) []*smt.Expr {
	all := make([]*smt.Expr, len(numbers))
	for k, n := range numbers {
		all[k] = n.bits
	}
	return all
}

func (f *formulas) unknownFunction(name string, width int, args []number) number {
	f.guessed = true
	return f.from(f.Apply(name, width, bitsOf(args)...), args...)
}

// choice gives yes or no by a condition. Poison in the arm that is not chosen does no harm.
func (f *formulas) choice(c number, yes, no func() number) number {
	var n number
	switch {
	case c.bits.IsOnes():
		n = yes()
	case c.bits.IsZero():
		n = no()
	default:
		x, y := yes(), no()
		width := max(x.bits.Width, y.bits.Width) // only floats differ in that
		n = number{f.If(c.bits, f.convert(x.bits, width), f.convert(y.bits, width)), f.If(c.bits, x.poison, y.poison), f.If(c.bits, x.unknown, y.unknown)}
	}
	return f.from(n.bits, n, c)
}

// pick gives a term in the lane whose number is the sum of some bits and a base.
func (f *formulas) pick(t *term.Term, at *smt.Expr, base int) number {
	if n := at.Value(); n != nil {
		return f.value(t, (base+int(n.Int64()))%f.lanes)
	}
	rest := f.False
	if at.Width > 1 {
		rest = f.Extract(at, 0, at.Width-1)
	}
	return f.choice(f.plain(f.Sign(at)), func() number { return f.pick(t, rest, base+1<<(at.Width-1)) }, func() number { return f.pick(t, rest, base) })
}
