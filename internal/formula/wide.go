package formula

import (
	"math/big"

	"github.com/rewrite/rewrite/internal/term"
)

// WideWord is the width at which formulas compute for an instruction that 64 bits cannot hold.
const WideWord = 128

// wide is a Value of WideWord bits. Such values are rare, so they are simple rather than fast.
type wide struct {
	bits, undefined *big.Int
	poison          bool
}

var none, every = new(big.Int), term.WideMask(WideWord)

func join(low, high uint64) *big.Int {
	n := new(big.Int).SetUint64(high)
	return n.Or(n.Lsh(n, 64), new(big.Int).SetUint64(low))
}

func widen(low, high Value) wide {
	return wide{join(low.Bits, high.Bits), join(low.Undefined, high.Undefined), low.Poison|high.Poison != 0}
}

// part gives the low or the high 64 bits.
func (w wide) part(k int) Value {
	of := func(n *big.Int) uint64 {
		return new(big.Int).And(new(big.Int).Rsh(n, uint(64*k)), term.WideMask(64)).Uint64()
	}
	return Value{of(w.bits), of(w.undefined), -bit(w.poison)}
}

func (w wide) truth() Value {
	return w.part(0).Or(w.part(1)).Truth()
}

func union(masks ...*big.Int) *big.Int {
	z := new(big.Int)
	for _, mask := range masks {
		z.Or(z, mask)
	}
	return z
}

// wideRun evaluates a term on integers once. A tree may share a term many times.
type wideRun struct {
	*Env
	done map[*term.Term]wide
}

// compileWide gives the bits of a term that Env.Part selects.
func compileWide(t *term.Term) evaluator {
	return func(e *Env) Value { return wideRun{e, map[*term.Term]wide{}}.value(t).part(e.Part) }
}

func (r wideRun) value(t *term.Term) wide {
	v, ok := r.done[t]
	if !ok {
		v = r.compute(t)
		r.done[t] = v
	}
	return v
}

func (r wideRun) compute(t *term.Term) wide {
	switch t.Op {
	case term.Name:
		return widen(leaf(t)(r.Env), r.High[t.Slot])
	case term.Undefined:
		return widen(r.Undefined(), r.Undefined())
	case term.Literal, term.Absent, term.Lane, term.Poison:
		v := leaf(t)(r.Env)
		return widen(v, v.rightSigned(63))
	}
	a, last := r.value(t.Args[0]), t.Args[len(t.Args)-1]
	truth := func() wide { return widen(r.value(last).truth(), Value{}) }
	switch t.Op {
	case term.If:
		return r.choose(a, r.value(t.Args[1]), r.value(last))
	case term.And:
		return r.choose(a, truth(), widen(Value{}, Value{}))
	case term.Or:
		return r.choose(a, widen(Value{Bits: 1}, Value{}), truth())
	case term.Freeze:
		if a.poison {
			return wide{bits: new(big.Int).Xor(a.bits, every), undefined: every}
		}
		return a
	case term.Loosen:
		return wide{a.bits, union(a.undefined, r.value(last).bits, r.value(last).undefined), a.poison}
	}
	b := r.value(last)
	v := wide{t.Op.Wide(WideWord, a.bits, b.bits), none, a.poison || b.poison}
	if v.bits == nil {
		v.bits, v.undefined = none, every
	} else if union(a.undefined, b.undefined).Sign() != 0 {
		v.undefined = wideUndefined(t.Op, a, b)
	}
	return v
}

func (r wideRun) choose(condition, yes, no wide) wide {
	c := condition.truth()
	if c.Bits == 0 {
		yes, no = no, yes
	}
	if c.Undefined != 0 {
		yes.undefined = union(yes.undefined, no.undefined, new(big.Int).Xor(yes.bits, no.bits))
		yes.poison = yes.poison || no.poison && r.Pessimistic
	}
	yes.poison = yes.poison || c.Poison != 0
	return yes
}

// wideUndefined is undefinedBits for wide values.
func wideUndefined(op term.Op, a, b wide) *big.Int {
	either := union(a.undefined, b.undefined)
	switch op {
	case term.BitAnd:
		return either.And(either.And(either, union(a.bits, a.undefined)), union(b.bits, b.undefined))
	case term.BitOr, term.BitXor, term.BitNot:
		return either
	case term.ShiftLeft, term.ShiftRight, term.UnsignedShiftRight, term.SignExtend, term.ZeroExtend:
		if b.undefined.Sign() == 0 {
			return op.Wide(WideWord, a.undefined, b.bits)
		}
	}
	if op.Meaning().Result == term.Bool {
		return big.NewInt(1)
	}
	return every
}
