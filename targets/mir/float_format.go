package mir

import (
	"math"
	"slices"
)

// FloatFormat is a binary format for floats, by the name of its type in MIR.
type FloatFormat string

// The formats whose values a float64 holds.
const (
	Half   FloatFormat = "half"
	BFloat FloatFormat = "bfloat"
	Single FloatFormat = "float"
	Double FloatFormat = "double"
)

// FloatFormatNamed returns the format of a type, or "".
func FloatFormatNamed(name string) FloatFormat {
	if f := FloatFormat(name); slices.Contains([]FloatFormat{Half, BFloat, Single, Double}, f) {
		return f
	}
	return ""
}

// FloatFormatOfWidth returns the IEEE format of that many bits, or "".
func FloatFormatOfWidth(bits int) FloatFormat {
	return map[int]FloatFormat{16: Half, 32: Single, 64: Double}[bits]
}

// Bits returns the width of f, or 0 for "".
func (f FloatFormat) Bits() int {
	switch f {
	case Half, BFloat:
		return 16
	case Single:
		return 32
	case Double:
		return 64
	}
	return 0
}

// Encode returns the bits of the value nearest to x.
func (f FloatFormat) Encode(x float64) uint64 {
	if short, ok := f.short(); ok {
		return short.narrow(math.Float64bits(x))
	} else if f == Single {
		return uint64(math.Float32bits(float32(x)))
	}
	return math.Float64bits(x)
}

// Decode returns the value that the low bits stand for.
func (f FloatFormat) Decode(bits uint64) float64 {
	if short, ok := f.short(); ok {
		return math.Float64frombits(short.widen(uint64(uint16(bits))))
	} else if f == Single {
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// Round returns the format's value nearest to x.
func (f FloatFormat) Round(x float64) float64 { return f.Decode(f.Encode(x)) }

func (f FloatFormat) short() (shortFloat, bool) {
	for _, s := range shortFloats {
		if s.name == string(f) {
			return s, true
		}
	}
	return shortFloat{}, false
}
