package formula

import "math"

// FractionBits returns those of the IEEE 754 binary format of a width, or 0 if there is none.
func FractionBits(width int) int {
	switch width {
	case 16:
		return 10
	case 32:
		return 23
	case 64:
		return 52
	}
	return 0
}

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
		payload := Mask(FractionBits(width) - 1)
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

func encoded(a Value, width int) Value {
	v := Encode(math.Float64frombits(a.Bits), width)
	return Value{v.Bits, v.Undefined | spread(a.Undefined)&Mask(width), spread(a.Poison)}
}

func decoded(a Value, width int) Value {
	if a = a.And(Mask(width)); a.Undefined != 0 {
		if quietNaN := Encode(math.NaN(), width).Bits; a.Bits&^a.Undefined&quietNaN == quietNaN {
			a.Undefined = 0 // it is a NaN whatever the other bits are
		}
	}
	return Value{math.Float64bits(Decode(a.Bits, width)), spread(a.Undefined), spread(a.Poison)}
}
