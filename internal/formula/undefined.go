package formula

import (
	"math/bits"

	"github.com/rewrite/rewrite/internal/term"
)

// undefinedBits returns the bits of a result that may change with the undefined bits
// of its operands, of which there are some. For an operation that it does not list, that is all.
func undefinedBits(op term.Op, a, b Value) uint64 {
	m, either := op.Meaning(), a.Undefined|b.Undefined
	apply := func(a, b uint64) uint64 { return uint64(m.Eval(term.Operands{Width: 64, A: int64(a), B: int64(b)})) }
	switch op {
	case term.Add, term.Subtract, term.Negate:
		return upward(either)
	case term.Multiply: // each factor's low zeros push the other's undefined bits upwards
		return upward(a.Undefined<<bits.TrailingZeros64(b.Bits|b.Undefined) | b.Undefined<<bits.TrailingZeros64(a.Bits|a.Undefined))
	case term.BitAnd:
		return either & (a.Bits | a.Undefined) & (b.Bits | b.Undefined)
	case term.BitOr:
		return either & (^a.Bits | a.Undefined) & (^b.Bits | b.Undefined)
	case term.BitXor, term.BitNot:
		return either
	case term.ShiftLeft, term.ShiftRight, term.UnsignedShiftRight, term.SignExtend, term.ZeroExtend, term.BitReverse, term.ByteSwap:
		return apply(a.Undefined, b.Bits) | spread(b.Undefined) // they move with the other bits
	case term.PopCount, term.TrailingZeros, term.LeadingZeros:
		return 127
	case term.Not, term.Equal, term.NotEqual:
		return bit((a.Bits^b.Bits)&^either == 0)
	case term.UnsignedLess, term.UnsignedLessOrEqual: // defined if the ends of the two ranges agree
		return apply(a.least(0), b.greatest(0)) ^ apply(a.greatest(0), b.least(0))
	case term.Less, term.LessOrEqual, term.Greater, term.GreaterOrEqual:
		const sign = 1 << 63
		return apply(a.least(sign), b.greatest(sign)) ^ apply(a.greatest(sign), b.least(sign))
	}
	if m.Result == term.Bool {
		return 1
	}
	return all
}

// least returns the least number that v may be, if the bits in sign count as negative.
func (v Value) least(sign uint64) uint64 { return v.Bits&^v.Undefined | v.Undefined&sign }

// greatest returns the greatest such number.
func (v Value) greatest(sign uint64) uint64 { return v.Bits&^v.Undefined | v.Undefined&^sign }
