package formula

import "math/bits"

type (
	unaryOp  func(a Value) Value
	binaryOp func(a, b Value) Value
)

// integerBinary has the operators and the functions of two integers.
var integerBinary = map[string]binaryOp{
	"+": func(a, b Value) Value { return carrying(a.Bits+b.Bits, a, b) },
	"-": func(a, b Value) Value { return carrying(a.Bits-b.Bits, a, b) },
	"*": multiply,

	"==":  equal,
	"!=":  func(a, b Value) Value { return not(equal(a, b)) },
	"<":   signedLess,
	">":   func(a, b Value) Value { return signedLess(b, a) },
	"<=":  func(a, b Value) Value { return not(signedLess(b, a)) },
	">=":  func(a, b Value) Value { return not(signedLess(a, b)) },
	"ult": less,
	"ule": func(a, b Value) Value { return not(less(b, a)) },

	"bitand": and,
	"bitor":  func(a, b Value) Value { return invert(and(invert(a), invert(b))) },
	"bitxor": func(a, b Value) Value {
		return Value{a.Bits ^ b.Bits, a.Undefined | b.Undefined, spread(a.Poison | b.Poison)}
	},
	"bitshl":  moving(func(a Value, n uint64) Value { return a.Left(uint(min(n, 64))) }),
	"bitushr": moving(func(a Value, n uint64) Value { return a.Right(uint(min(n, 64))) }),
	"bitshr":  moving(func(a Value, n uint64) Value { return a.rightSigned(uint(min(n, 64))) }),
	"sext":    moving(func(a Value, n uint64) Value { return a.SignExtend(int(min(n, 64))) }),
	"zext":    moving(func(a Value, n uint64) Value { return a.And(Mask(int(min(n, 64)))) }),

	"%":     dividing(func(a, b uint64) uint64 { return uint64(int64(a) % int64(b)) }),
	"div":   dividing(func(a, b uint64) uint64 { return uint64(int64(a) / int64(b)) }),
	"udiv":  dividing(func(a, b uint64) uint64 { return a / b }),
	"urem":  dividing(func(a, b uint64) uint64 { return a % b }),
	"umulh": strict(func(a, b uint64) uint64 { high, _ := bits.Mul64(a, b); return high }),
	"min":   strict(func(a, b uint64) uint64 { return uint64(min(int64(a), int64(b))) }),
	"max":   strict(func(a, b uint64) uint64 { return uint64(max(int64(a), int64(b))) }),

	"loosen": func(a, mask Value) Value {
		a.Undefined |= mask.Bits | mask.Undefined
		return a
	},
}

var integerUnary = map[string]unaryOp{
	"-":      func(a Value) Value { return carrying(-a.Bits, a, a) },
	"!":      not,
	"bitnot": invert,
	"abs": func(a Value) Value {
		return Value{uint64(max(int64(a.Bits), -int64(a.Bits))), spread(a.Undefined), spread(a.Poison)}
	},
	"popcount":   counting(bits.OnesCount64),
	"ctz":        counting(bits.TrailingZeros64),
	"clz":        counting(bits.LeadingZeros64),
	"bitreverse": permuting(bits.Reverse64),
	"byteswap":   permuting(bits.ReverseBytes64),
	"freeze":     func(a Value) Value { return Value{Bits: a.Bits ^ a.Poison, Undefined: a.Undefined | a.Poison} },
}

func carrying(result uint64, a, b Value) Value {
	return Value{result, upward(a.Undefined | b.Undefined), spread(a.Poison | b.Poison)}
}

// multiply knows that each factor's low zeros push the other's doubt upwards.
func multiply(a, b Value) Value {
	doubt := a.Undefined<<bits.TrailingZeros64(b.Bits|b.Undefined) | b.Undefined<<bits.TrailingZeros64(a.Bits|a.Undefined)
	return Value{a.Bits * b.Bits, upward(doubt), spread(a.Poison | b.Poison)}
}

func and(a, b Value) Value {
	mayBeSet := (a.Bits | a.Undefined) & (b.Bits | b.Undefined)
	return Value{a.Bits & b.Bits, mayBeSet & (a.Undefined | b.Undefined), spread(a.Poison | b.Poison)}
}

func invert(a Value) Value { return Value{^a.Bits, a.Undefined, spread(a.Poison)} }

func not(a Value) Value {
	t := a.Truth()
	t.Bits ^= 1
	return t
}

func equal(a, b Value) Value {
	return not(Value{a.Bits ^ b.Bits, a.Undefined | b.Undefined, a.Poison | b.Poison})
}

// less compares without sign. It is defined if the two ranges leave one answer.
func less(a, b Value) Value {
	may, must := a.Bits&^a.Undefined < b.Bits|b.Undefined, a.Bits|a.Undefined < b.Bits&^b.Undefined
	return Value{bit(a.Bits < b.Bits), bit(may != must), spread(a.Poison | b.Poison)}
}

func signedLess(a, b Value) Value {
	a.Bits ^= 1 << 63
	b.Bits ^= 1 << 63
	return less(a, b)
}

// moving is an operation that moves bits by an amount, doubt and all.
func moving(f func(a Value, n uint64) Value) binaryOp {
	return func(a, n Value) Value {
		v := f(a, n.Bits)
		v.Undefined |= spread(n.Undefined)
		v.Poison = spread(a.Poison | n.Poison)
		return v
	}
}

// strict is an operation of which nothing is known unless all its inputs are.
func strict(f func(a, b uint64) uint64) binaryOp {
	return func(a, b Value) Value {
		return Value{f(a.Bits, b.Bits), spread(a.Undefined | b.Undefined), spread(a.Poison | b.Poison)}
	}
}

func dividing(f func(a, b uint64) uint64) binaryOp {
	divide := strict(f)
	return func(a, b Value) Value {
		if b.Bits == 0 {
			return Value{Undefined: all, Poison: spread(a.Poison | b.Poison)}
		}
		return divide(a, b)
	}
}

func counting(f func(uint64) int) unaryOp {
	return func(a Value) Value { return Value{uint64(f(a.Bits)), spread(a.Undefined) & 127, spread(a.Poison)} }
}

func permuting(f func(uint64) uint64) unaryOp {
	return func(a Value) Value { return Value{f(a.Bits), f(a.Undefined), spread(a.Poison)} }
}
