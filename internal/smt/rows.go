package smt

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
)

// Row applies a row of package term's table on integers to operands of one width, which is a multiple of 8.
// A truth value comes out as one bit. A division by zero gives any value. The result is nil for a row that has no expression.
func (b *Builder) Row(op term.Op, args ...*Expr) *Expr {
	x, y := args[0], args[min(1, len(args)-1)]
	width := x.Width
	number := func(n int) *Expr { return b.Int(int64(n), width) }
	switch op {
	case term.Not:
		return b.Not(b.Any(x))
	case term.Negate:
		return b.Sub(number(0), x)
	case term.Add:
		return b.Add(x, y)
	case term.Subtract:
		return b.Sub(x, y)
	case term.Multiply:
		return b.arithmetic(opMul, x, y)
	case term.Divide:
		return b.arithmetic(opSDiv, x, y)
	case term.Remainder:
		n := max(x.significant(), y.significant())
		return b.SignExtend(b.Extract(b.remainder(opSDiv, x, y), 0, n), width)
	case term.UnsignedDivide:
		return b.arithmetic(opUDiv, x, y)
	case term.UnsignedRemainder:
		return b.arithmetic(opURem, x, y)
	case term.UnsignedMultiplyHigh:
		return b.Extract(b.arithmetic(opMul, b.Resize(x, 2*width), b.Resize(y, 2*width)), width, width)
	case term.Equal:
		return b.Equal(x, y)
	case term.NotEqual:
		return b.Not(b.Equal(x, y))
	case term.Less:
		return b.Less(x, y)
	case term.LessOrEqual:
		return b.Not(b.Less(y, x))
	case term.Greater:
		return b.Less(y, x)
	case term.GreaterOrEqual:
		return b.Not(b.Less(x, y))
	case term.UnsignedLess:
		return b.Below(x, y)
	case term.UnsignedLessOrEqual:
		return b.Not(b.Below(y, x))
	case term.Min:
		return b.If(b.Less(y, x), y, x)
	case term.Max:
		return b.If(b.Less(x, y), y, x)
	case term.Abs:
		return b.If(b.Sign(x), b.Sub(number(0), x), x)
	case term.ClampWidth:
		return b.Row(term.Max, b.If(b.Below(x, number(width)), b.Resize(b.Extract(x, 0, min(bits.Len(uint(width)), width)), width), number(width)), y)
	case term.BitNot:
		return b.Not(x)
	case term.BitAnd:
		return b.And(x, y)
	case term.BitOr:
		return b.Or(x, y)
	case term.BitXor:
		return b.Xor(x, y)
	case term.ShiftLeft:
		return b.shift(opShiftLeft, x, y)
	case term.ShiftRight:
		return b.shift(opShiftSigned, x, y)
	case term.UnsignedShiftRight:
		return b.shift(opShiftRight, x, y)
	case term.SignExtend:
		return b.signed(x, y)
	case term.ZeroExtend:
		return b.And(x, b.mask(y))
	case term.FitsSigned:
		return b.And(b.Less(number(0), y), b.Equal(b.signed(x, y), x))
	case term.FitsUnsigned:
		return b.Not(b.Any(b.And(x, b.Not(b.mask(y)))))
	case term.Field:
		return b.And(b.shift(opShiftSigned, x, y), b.mask(args[2]))
	case term.WithField:
		field := b.shift(opShiftLeft, b.mask(args[2]), y)
		return b.Or(b.And(x, b.Not(field)), b.And(b.shift(opShiftLeft, args[3], y), field))
	case term.PopCount:
		return b.Resize(b.count(b.split(b.Trim(x), 1)), width)
	case term.TrailingZeros:
		return b.firstSet(b.split(x, 1), width)
	case term.LeadingZeros:
		return b.firstSet(reversed(b.split(x, 1)), width)
	case term.Log2:
		return b.Sub(number(width-1), b.Row(term.LeadingZeros, x))
	case term.BitReverse:
		return b.Concat(reversed(b.split(x, 1))...)
	case term.ByteSwap:
		return b.Concat(reversed(b.split(x, 8))...)
	case term.Power:
		if x.exponent() == 1 {
			return b.shift(opShiftLeft, number(1), y)
		}
	}
	return nil
}

// count adds up truth values.
func (b *Builder) count(all []*Expr) *Expr {
	if len(all) == 1 {
		return all[0]
	}
	width := bits.Len(uint(len(all)))
	return b.Add(b.Resize(b.count(all[:len(all)/2]), width), b.Resize(b.count(all[len(all)/2:]), width))
}

// split cuts x into pieces of one width, the lowest first.
func (b *Builder) split(x *Expr, width int) (pieces []*Expr) {
	for low := 0; low < x.Width; low += width {
		pieces = append(pieces, b.Extract(x, low, width))
	}
	return pieces
}

// firstSet is the position of the first of some bits that is set, or their number.
func (b *Builder) firstSet(all []*Expr, width int) *Expr {
	narrow := bits.Len(uint(len(all)))
	position := b.Int(int64(len(all)), narrow)
	for k := len(all) - 1; k >= 0; k-- {
		position = b.If(all[k], b.Int(int64(k), narrow), position)
	}
	return b.Resize(position, width)
}

func reversed(pieces []*Expr) []*Expr {
	slices.Reverse(pieces)
	return pieces
}

// mask has the low n bits set, and none if n is negative.
func (b *Builder) mask(n *Expr) *Expr {
	return b.If(b.Sign(n), b.Int(0, n.Width), b.Not(b.shift(opShiftLeft, b.Int(-1, n.Width), n)))
}

// signed gives the low n bits of x as a signed number, or x if n is not between 1 and its width.
func (b *Builder) signed(x, n *Expr) *Expr {
	if bits := n.Value(); bits != nil && bits.Sign() > 0 && bits.Cmp(big.NewInt(int64(x.Width))) < 0 {
		return b.SignExtend(b.Extract(x, 0, int(bits.Int64())), x.Width)
	} else if bits != nil {
		return x
	}
	// Solvers do much better with a mask than with two shifts.
	kept := b.If(b.Less(b.Int(0, n.Width), n), b.mask(n), b.Int(-1, x.Width))
	sign := b.Any(b.And(x, b.Xor(kept, b.shiftBy(opShiftRight, kept, 1))))
	return b.Or(b.And(x, kept), b.And(b.SignExtend(sign, x.Width), b.Not(kept)))
}
