package bitflow

import (
	"math/bits"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/term"
)

// forward gives what is known of a node's value from what is known of its arguments.
// An operation that it does not list can have any value of its type.
func (n *node) forward(a, b, c known) known {
	m := n.op.Meaning()
	if m != nil && m.Refusal != nil && !n.guarded && b.admits(0) {
		return known{}
	} else if m != nil && m.Refusal != nil && b.most() == 0 {
		return exactly(0) // it is not used, and any divisor that a loop adds admits this result
	}
	if x := (term.Operands{Width: 64, A: int64(a.ones), B: int64(b.ones), C: int64(c.ones)}); m != nil && a.isConstant() && b.isConstant() && c.isConstant() {
		if m.Refusal == nil || m.Refusal(x) == "" {
			return exactly(uint64(m.Eval(x)))
		}
	}
	switch n.op {
	case term.If:
		return choose(a, b, c)
	case term.And:
		return choose(a, b.isSet(), exactly(0))
	case term.Or:
		return choose(a, exactly(1), b.isSet())
	case term.Not:
		return a.isSet().negated()
	case term.InLane:
		return a
	case term.Loosen:
		return known{a.zeros & b.zeros, a.ones & b.zeros, a.same & b.zeros & (b.zeros << 1)}
	case term.Encode:
		return between(0, formula.Mask(int(n.number)))

	case term.BitNot:
		return a.not()
	case term.BitAnd:
		return a.and(b)
	case term.BitOr:
		return a.or(b)
	case term.BitXor:
		return a.xor(b)
	case term.ShiftLeft:
		return a.by(b, known.shiftLeft)
	case term.ShiftRight:
		return a.by(b, known.shiftRight)
	case term.UnsignedShiftRight:
		return a.by(b, known.unsignedShiftRight)
	case term.SignExtend:
		return a.by(b, known.signExtend)
	case term.ZeroExtend:
		return a.by(b, known.zeroExtend)
	case term.BitReverse:
		return known{zeros: bits.Reverse64(a.zeros), ones: bits.Reverse64(a.ones)}.completed()
	case term.ByteSwap:
		return known{zeros: bits.ReverseBytes64(a.zeros), ones: bits.ReverseBytes64(a.ones)}.completed()
	case term.PopCount:
		return between(uint64(bits.OnesCount64(a.least())), uint64(bits.OnesCount64(a.most())))
	case term.LeadingZeros:
		return between(uint64(bits.LeadingZeros64(a.most())), uint64(bits.LeadingZeros64(a.least())))
	case term.TrailingZeros:
		return between(uint64(bits.TrailingZeros64(a.most())), uint64(bits.TrailingZeros64(a.least())))
	case term.ClampWidth:
		return between(min(a.least(), 64), min(a.most(), 64)).either(b)

	case term.Add:
		return a.add(b, 0)
	case term.Subtract:
		return a.add(b.not(), 1)
	case term.Negate:
		return a.not().add(exactly(0), 1)
	case term.Abs:
		return choose(a.unsignedShiftRight(63), a.not().add(exactly(0), 1), a).both(between(0, 1<<(a.significant(64)-1)))
	case term.Multiply:
		return a.multiply(b)
	case term.UnsignedMultiplyHigh:
		most, _ := bits.Mul64(a.most(), b.most())
		return between(0, most)
	case term.UnsignedDivide:
		return between(0, a.most()/max(b.least(), 1))
	case term.UnsignedRemainder:
		return between(0, min(a.most(), b.most()-1))
	case term.Divide:
		if a.zeros&b.zeros&signBit != 0 {
			return between(0, a.most()/max(b.least(), 1))
		}
		return signed(a.significant(64) + 1) // for the least number divided by -1
	case term.Remainder:
		width := min(a.significant(64), b.significant(64))
		if a.zeros&signBit != 0 {
			return between(0, formula.Mask(width-1))
		}
		return signed(width)
	case term.Min, term.Max:
		return a.either(b)

	case term.Equal:
		return a.equals(b)
	case term.NotEqual:
		return a.equals(b).negated()
	case term.UnsignedLess:
		return a.below(b)
	case term.UnsignedLessOrEqual:
		return b.below(a).negated()
	case term.Less:
		return a.biased().below(b.biased())
	case term.Greater:
		return b.biased().below(a.biased())
	case term.LessOrEqual:
		return b.biased().below(a.biased()).negated()
	case term.GreaterOrEqual:
		return a.biased().below(b.biased()).negated()
	}
	if m != nil && m.Result == term.Bool {
		return between(0, 1)
	}
	return known{} // also for Freeze, as nothing that is known of a value holds where it is poison
}

func choose(condition, yes, no known) known {
	switch {
	case condition.ones != 0:
		return yes
	case condition.most() == 0:
		return no
	}
	return yes.either(no)
}

// backward gives the bits of a node's arguments that decide the bits d of its value, which are some.
// Wherever it counts on what is known of an argument, it demands those bits, so that they stay as they are.
// An operation that it does not list demands all.
func (n *node) backward(d uint64, a, b known) (ofA, ofB, ofC uint64) {
	over := func(each func(n int) uint64) (union uint64) {
		b.amounts(func(n int) { union |= each(n) })
		return union
	}
	switch n.op {
	case term.If:
		return all, d, d
	case term.Freeze, term.BitNot:
		return d, 0, 0
	case term.InLane, term.Loosen:
		return d, all, 0
	case term.Decode:
		return formula.Mask(int(n.number)), 0, 0
	case term.BitXor:
		return d, d, 0
	case term.BitOr:
		a, b = a.not(), b.not()
		fallthrough
	case term.BitAnd: // where both are zero, one must stay so
		if a.isConstant() {
			return d &^ (b.zeros &^ a.zeros), d &^ a.zeros, 0
		}
		return d &^ b.zeros, d &^ (a.zeros &^ b.zeros), 0
	case term.Add, term.Subtract, term.Negate, term.Multiply:
		return upTo(d), upTo(d), 0
	case term.ShiftLeft:
		return over(func(n int) uint64 { return d >> n }), all, 0
	case term.UnsignedShiftRight:
		return over(func(n int) uint64 { return d << n }), all, 0
	case term.ShiftRight:
		return over(func(n int) uint64 { return d<<n | signIf(d&^(all>>n) != 0, 64) }), all, 0
	case term.ZeroExtend:
		return over(func(n int) uint64 { return d & formula.Mask(n) }), all, 0
	case term.SignExtend:
		return over(func(n int) uint64 { return d&formula.Mask(n) | signIf(d>>n != 0, max(n, 1)) }), all, 0
	case term.BitReverse:
		return bits.Reverse64(d), 0, 0
	case term.ByteSwap:
		return bits.ReverseBytes64(d), 0, 0
	}
	return all, all, all
}

// countsOnKnown reports whether backward looks at what is known of an argument that is not constant.
func (n *node) countsOnKnown(aIsConstant, bIsConstant bool) bool {
	switch n.op {
	case term.BitAnd, term.BitOr:
		return !aIsConstant && !bIsConstant
	case term.ShiftLeft, term.UnsignedShiftRight, term.ShiftRight, term.ZeroExtend, term.SignExtend:
		return !bIsConstant
	}
	return false
}

func signIf(wanted bool, width int) uint64 {
	if wanted {
		return 1 << (width - 1)
	}
	return 0
}
