package formula

import "math"

var floatBinary = map[string]func(a, b float64) float64{
	"+":   func(a, b float64) float64 { return a + b },
	"-":   func(a, b float64) float64 { return a - b },
	"*":   func(a, b float64) float64 { return a * b },
	"/":   func(a, b float64) float64 { return a / b },
	"min": math.Min,
	"max": math.Max,
}

var floatCompare = map[string]func(a, b float64) bool{
	"==": func(a, b float64) bool { return a == b },
	"!=": func(a, b float64) bool { return a != b },
	"<":  func(a, b float64) bool { return a < b },
	">":  func(a, b float64) bool { return a > b },
	"<=": func(a, b float64) bool { return a <= b },
	">=": func(a, b float64) bool { return a >= b },
}

var floatUnary = map[string]func(float64) float64{
	"-":         func(a float64) float64 { return -a },
	"abs":       math.Abs,
	"floor":     math.Floor,
	"ceil":      math.Ceil,
	"trunc":     math.Trunc,
	"roundEven": math.RoundToEven,
	"sqrt":      math.Sqrt,
	"exp2":      math.Exp2,
}

func (v Value) float() float64 { return math.Float64frombits(v.Bits) }

// from gives the result of an operation of which nothing is known unless all of a is.
func from(result uint64, a Value) Value { return Value{result, spread(a.Undefined), spread(a.Poison)} }

func both(a, b Value) Value {
	return Value{Undefined: a.Undefined | b.Undefined, Poison: a.Poison | b.Poison}
}

func asFloat(t Term) Term {
	if !t.IsFloat {
		t = unary(func(a Value) Value { return from(math.Float64bits(float64(int64(a.Bits))), a) }, t)
		t.IsFloat = true
	}
	return t
}

func floating(t Term) Term {
	t.IsFloat = true
	return t
}

// saturate rounds towards zero and into the range of an int64. NaN gives 0.
func saturate(a Value) Value {
	switch f := a.float(); {
	case math.IsNaN(f):
		return from(0, a)
	case f >= 1<<63:
		return from(math.MaxInt64, a)
	default:
		return from(uint64(int64(max(f, -1<<63))), a)
	}
}

func fusedMultiplyAdd(a, b, c Term) Term {
	return floating(folded(func(e *Env) Value {
		x, y, z := a.Eval(e), b.Eval(e), c.Eval(e)
		return from(math.Float64bits(math.FMA(x.float(), y.float(), z.float())), both(both(x, y), z))
	}, a, b, c))
}

// fractionBits has the IEEE 754 binary formats, by width.
var fractionBits = map[int]int{16: 10, 32: 23, 64: 52}

// Decode gives the number that the low width bits stand for: 16, 32 or 64 of them.
func Decode(bits uint64, width int) float64 {
	switch width {
	case 64:
		return math.Float64frombits(bits)
	case 32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	exponent, fraction := int(bits>>10&31), float64(bits&1023)
	var f float64
	switch {
	case exponent == 31 && fraction != 0:
		f = math.NaN()
	case exponent == 31:
		f = math.Inf(1)
	case exponent == 0:
		f = math.Ldexp(fraction, -24)
	default:
		f = math.Ldexp(1024+fraction, exponent-25)
	}
	return math.Copysign(f, 0.5-float64(bits>>15&1))
}

// Encode rounds f to the nearest number of 16, 32 or 64 bits. A NaN is quiet,
// with an undefined sign and payload.
func Encode(f float64, width int) Value {
	switch {
	case math.IsNaN(f):
		payload := Mask(fractionBits[width] - 1)
		return Value{Bits: Mask(width-1) &^ payload, Undefined: payload | 1<<(width-1)}
	case width == 64:
		return Value{Bits: math.Float64bits(f)}
	case width == 32:
		return Value{Bits: uint64(math.Float32bits(float32(f)))}
	}
	const infinity, leastNormal = 31 << 10, 1.0 / (1 << 14)
	sign := bit(math.Signbit(f)) << 15
	f = min(math.Abs(f), 1<<16)
	_, exponent := math.Frexp(max(f, leastNormal))
	steps := uint64(math.RoundToEven(math.Ldexp(f, 11-exponent)))
	return Value{Bits: sign | min(uint64(exponent+13)<<10+steps, infinity)}
}

// Encoded gives the bits of a float term at a width, and any other term as it is.
// It fails if no format has that width.
func Encoded(t Term, width int) (Term, bool) {
	if _, ok := fractionBits[width]; !ok || !t.IsFloat {
		return t, !t.IsFloat
	}
	return unary(func(a Value) Value {
		v := Encode(a.float(), width)
		return Value{v.Bits, v.Undefined | spread(a.Undefined)&Mask(width), spread(a.Poison)}
	}, t), true
}

func decoded(t Term, width int) Term {
	sign, quietNaN := uint64(1)<<(width-1), Encode(math.NaN(), width).Bits
	return floating(unary(func(a Value) Value {
		a = a.And(sign | (sign - 1))
		if a.Bits&^a.Undefined&quietNaN == quietNaN {
			a.Undefined = 0 // it is a NaN whatever the other bits are
		}
		return from(math.Float64bits(Decode(a.Bits, width)), a)
	}, t))
}
