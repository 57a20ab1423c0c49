package builtin

import (
	"math/bits"

	"github.com/rewrite/rewrite/dsl"
)

func integers() []*dsl.Function {
	k, width := param("k", dsl.Int), param("bits", dsl.Int)
	one := func(name, doc string, op func(k uint64) value) *dsl.Function {
		return function(name, []dsl.Param{k}, dsl.Int, pure, doc, func(_ *frame, a []value) value { return op(uint64(a[0].Int)) })
	}
	pair, sized := []dsl.Param{param("a", dsl.Int), param("b", dsl.Int)}, []dsl.Param{k, width}
	two := func(name string, params []dsl.Param, doc string, op func(a, b int64) int64) *dsl.Function {
		return function(name, params, dsl.Int, pure, doc, func(_ *frame, a []value) value { return integer(op(a[0].Int, a[1].Int)) })
	}
	test := func(name string, params []dsl.Param, doc string, op func(a, b int64) bool) *dsl.Function {
		return function(name, params, dsl.Bool, pure, doc, func(_ *frame, a []value) value { return dsl.BoolValue(op(a[0].Int, a[1].Int)) })
	}
	field := []dsl.Param{k, param("low", dsl.Int), width}
	return []*dsl.Function{
		one("popcount", "The number of set bits, of 64.", func(k uint64) value { return integer(bits.OnesCount64(k)) }),
		one("log2", "The position of the highest set bit; -1 for 0.", func(k uint64) value { return integer(bits.Len64(k) - 1) }),
		one("ctz", "The number of zeros below the lowest set bit; 64 for 0.", func(k uint64) value { return integer(bits.TrailingZeros64(k)) }),
		one("abs", "The magnitude.", func(k uint64) value { return integer(max(int64(k), -int64(k))) }),
		one("bitnot", "Every bit inverted.", func(k uint64) value { return integer(int64(^k)) }),
		two("bitand", pair, "Bitwise AND.", func(a, b int64) int64 { return a & b }),
		two("bitor", pair, "Bitwise OR.", func(a, b int64) int64 { return a | b }),
		two("bitxor", pair, "Bitwise XOR.", func(a, b int64) int64 { return a ^ b }),
		two("bitshl", sized, "Shifted left; 0 from 64 bits on.", func(a, n int64) int64 { return a << uint64(n) }),
		two("bitshr", sized, "Shifted right, keeping the sign.", func(a, n int64) int64 { return a >> uint64(n) }),
		two("bitushr", sized, "Shifted right, filling with zeros.", func(a, n int64) int64 { return int64(uint64(a) >> uint64(n)) }),
		two("pow", pair, "a to the power of b, wrapping.", power),
		two("div", pair, "The quotient, rounded towards zero. Dividing by 0 is an error.", func(a, b int64) int64 { return a / divisor(b) }),
		two("udiv", pair, "The quotient of unsigned numbers.", func(a, b int64) int64 { return int64(uint64(a) / uint64(divisor(b))) }),
		two("urem", pair, "The remainder of unsigned numbers.", func(a, b int64) int64 { return int64(uint64(a) % uint64(divisor(b))) }),
		test("ult", pair, "a < b as unsigned numbers.", func(a, b int64) bool { return uint64(a) < uint64(b) }),
		test("ule", pair, "a <= b as unsigned numbers.", func(a, b int64) bool { return uint64(a) <= uint64(b) }),
		two("sext", sized, "The low bits as a signed number.", func(k, n int64) int64 { return dsl.SignExtend(k, int(n)) }),
		two("zext", sized, "The low bits as an unsigned number.", func(k, n int64) int64 { return k & mask(n) }),
		test("fitsSigned", sized, "Whether a signed field of that width holds k.", func(k, n int64) bool { return n > 0 && dsl.SignExtend(k, int(n)) == k }),
		test("fitsUnsigned", sized, "Whether an unsigned field of that width holds k.", func(k, n int64) bool { return k&mask(n) == k }),
		function("field", field, dsl.Int, pure, "The unsigned field that starts at bit low.", func(_ *frame, a []value) value {
			return integer(a[0].Int >> uint64(a[1].Int) & mask(a[2].Int))
		}),
		function("withField", append(field, param("to", dsl.Int)), dsl.Int, pure, "k with that field replaced.", func(_ *frame, a []value) value {
			low := uint64(a[1].Int)
			return integer(a[0].Int&^(mask(a[2].Int)<<low) | a[3].Int&mask(a[2].Int)<<low)
		}),
	}
}

func mask(width int64) int64 { return 1<<uint64(max(0, width)) - 1 }

func divisor(n int64) int64 {
	if n == 0 {
		dsl.Faultf("division by zero")
	}
	return n
}

func power(base, exponent int64) int64 {
	if exponent < 0 {
		dsl.Faultf("pow(%d, %d) is no integer", base, exponent)
	}
	result := int64(1)
	for ; exponent > 0; exponent, base = exponent/2, base*base {
		if exponent&1 != 0 {
			result *= base
		}
	}
	return result
}
