package term

import "math/big"

// Wide applies a row that formulas have on integers at a width that Eval cannot hold.
// Operands and the result are unsigned, and b is ignored by a row that takes only a.
// The result is nil where the row has none.
func (op Op) Wide(width int, a, b *big.Int) *big.Int {
	z, count := new(big.Int), uint(wideCount(b, width))
	x, y := WideSigned(a, width), WideSigned(b, width)
	switch op {
	case Divide, Remainder, UnsignedDivide, UnsignedRemainder:
		if b.Sign() == 0 {
			return nil
		}
	case UnsignedLess:
		return big.NewInt(bit(a.Cmp(b) < 0))
	case UnsignedLessOrEqual:
		return big.NewInt(bit(a.Cmp(b) <= 0))
	case Not:
		return big.NewInt(bit(a.Sign() == 0))
	case Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual:
		return big.NewInt(op.Meaning().Eval(Operands{Width: 64, A: int64(x.Cmp(y))}))
	}
	switch op {
	case Negate:
		z.Neg(a)
	case Add:
		z.Add(a, b)
	case Subtract:
		z.Sub(a, b)
	case Multiply:
		z.Mul(a, b)
	case UnsignedMultiplyHigh:
		z.Rsh(z.Mul(a, b), uint(width))
	case Divide:
		z.Quo(x, y)
	case Remainder:
		z.Rem(x, y)
	case UnsignedDivide:
		z.Quo(a, b)
	case UnsignedRemainder:
		z.Rem(a, b)
	case Abs:
		z.Abs(x)
	case Min, Max:
		if z.Set(a); (y.Cmp(x) < 0) == (op == Min) {
			z.Set(b)
		}
	case BitNot:
		z.Not(a)
	case BitAnd:
		z.And(a, b)
	case BitOr:
		z.Or(a, b)
	case BitXor:
		z.Xor(a, b)
	case ShiftLeft:
		z.Lsh(a, count)
	case ShiftRight:
		z.Rsh(x, count)
	case UnsignedShiftRight:
		z.Rsh(a, count)
	case ZeroExtend:
		z.And(a, WideMask(int(count)))
	case SignExtend:
		z = WideSigned(z.And(a, WideMask(int(count))), int(count))
	case ClampWidth:
		z.SetInt64(max(wideCount(a, width), b.Int64()))
	case LeadingZeros:
		z.SetInt64(int64(width - a.BitLen()))
	case TrailingZeros:
		z.SetUint64(uint64(z.SetBit(a, width, 1).TrailingZeroBits()))
	case PopCount:
		for k := range width {
			z.Add(z, big.NewInt(int64(a.Bit(k))))
		}
	case BitReverse, ByteSwap:
		for k := range width {
			from := width - 1 - k
			if op == ByteSwap {
				from ^= 7
			}
			z.SetBit(z, k, a.Bit(from))
		}
	default:
		return nil
	}
	return z.And(z, WideMask(width))
}

// WideMask has the low width bits set.
func WideMask(width int) *big.Int {
	one := big.NewInt(1)
	return one.Sub(new(big.Int).Lsh(one, uint(width)), one)
}

// WideSigned returns an unsigned number of some width as a signed one.
func WideSigned(n *big.Int, width int) *big.Int {
	if width == 0 || n.Bit(width-1) == 0 {
		return n
	}
	return new(big.Int).Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(width)))
}

// wideCount returns an unsigned number, but at most the width.
func wideCount(n *big.Int, width int) int64 {
	if n.IsUint64() {
		return int64(min(n.Uint64(), uint64(width)))
	}
	return int64(width)
}
