package term

import (
	"fmt"
	"math"
	"math/bits"
)

// Signed returns the low bits of n as a signed number, or n if width is not between 1 and 63.
func Signed(n, width int64) int64 {
	if width <= 0 || width >= 64 {
		return n
	}
	return n << (64 - width) >> (64 - width)
}

func mask(width int64) int64 { return 1<<uint64(max(0, width)) - 1 }

func bit(b bool) int64 {
	if b {
		return 1
	}
	return 0
}

// unsigned returns an operand zero-extended.
func (x Operands) unsigned(n int64) uint64 { return uint64(n & mask(x.Width)) }

// atTop returns an operand in the highest of 64 bits.
func (x Operands) atTop(n int64) uint64 { return uint64(n) << (64 - x.Width) }

func multiplyHigh(x Operands) int64 {
	high, _ := bits.Mul64(x.atTop(x.A), x.unsigned(x.B))
	return int64(high)
}

func power(x Operands) int64 {
	result := int64(1)
	for base, exponent := x.A, x.B; exponent > 0; base, exponent = base*base, exponent/2 {
		if exponent&1 != 0 {
			result *= base
		}
	}
	return result
}

func negativeExponent(x Operands) string {
	if x.B < 0 {
		return fmt.Sprintf("pow(%d, %d) is no integer", x.A, x.B)
	}
	return ""
}

func zeroModulus(x Operands) string {
	if x.B == 0 {
		return fmt.Sprintf("%d %% 0 divides by zero", x.A)
	}
	return ""
}

func zeroDivisor(x Operands) string {
	if x.B == 0 {
		return "division by zero"
	}
	return ""
}

func toFloat(n int64) float64 { return math.Float64frombits(uint64(n)) }

func fromFloat(f float64) int64 { return int64(math.Float64bits(f)) }

// saturate rounds towards zero and into the range of a signed integer. NaN gives 0.
func saturate(x Operands) int64 {
	switch f, limit := toFloat(x.A), math.Ldexp(1, int(x.Width-1)); {
	case math.IsNaN(f):
		return 0
	case f >= limit:
		return mask(x.Width - 1)
	default:
		return int64(max(f, -limit))
	}
}

func floatFunction(name string, f func(float64) float64) Meaning {
	return Meaning{Name: name, Params: floats[:1], Result: Float, Eval: func(x Operands) int64 { return fromFloat(f(toFloat(x.A))) }}
}

func floatOperator(name string, f func(a, b float64) float64) Meaning {
	return Meaning{Name: name, Params: floats[:2], Result: Float, Eval: func(x Operands) int64 { return fromFloat(f(toFloat(x.A), toFloat(x.B))) }}
}

func floatComparison(name string, f func(a, b float64) bool) Meaning {
	return Meaning{Name: name, Params: floats[:2], Result: Bool, Eval: func(x Operands) int64 { return bit(f(toFloat(x.A), toFloat(x.B))) }}
}
