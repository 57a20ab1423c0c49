package mir

import (
	"fmt"
	"math"
	"strconv"
)

// shortFloat is a 16-bit format, which llc spells as "0x", a letter and its bits.
type shortFloat struct {
	name, letter string
	fraction     int // its width in bits
}

var shortFloats = []shortFloat{{"half", "H", 10}, {"bfloat", "R", 7}}

const doubleFraction = 52

// exponents returns the biased exponent of infinity, and the bias.
func (s shortFloat) exponents() (top, bias int) {
	top = 1<<(15-s.fraction) - 1
	return top, top / 2
}

// widen returns the bits of the same value as a float64.
func (s shortFloat) widen(bits uint64) uint64 {
	top, bias := s.exponents()
	sign, exponent, fraction := bits>>15<<63, int(bits>>s.fraction)&top, bits&(1<<s.fraction-1)
	if exponent == top {
		return sign | 0x7ff<<doubleFraction | fraction<<(doubleFraction-s.fraction)
	}
	if exponent > 0 {
		fraction |= 1 << s.fraction
	}
	return sign | math.Float64bits(math.Ldexp(float64(fraction), max(exponent, 1)-bias-s.fraction))
}

// narrow returns the bits of the value nearest to a float64's.
func (s shortFloat) narrow(bits uint64) uint64 {
	top, bias := s.exponents()
	sign, infinity := bits>>63<<15, uint64(top)<<s.fraction
	value := math.Abs(math.Float64frombits(bits))
	switch {
	case math.IsNaN(value):
		return sign | infinity | max(bits&(1<<doubleFraction-1)>>(doubleFraction-s.fraction), 1)
	case math.IsInf(value, 0):
		return sign | infinity
	case value == 0:
		return sign
	}
	exponent := max(math.Ilogb(value), 1-bias)
	units := uint64(math.RoundToEven(math.Ldexp(value, s.fraction-exponent)))
	return sign | min(uint64(exponent+bias-1)<<s.fraction+units, infinity)
}

// appendFloat spells a value of a type as llc does: in decimal only if six
// places give it back.
func appendFloat(out []byte, typeName string, bits uint64) []byte {
	out = append(append(out, typeName...), ' ')
	for _, format := range shortFloats {
		if format.name == typeName {
			return fmt.Appendf(out, "0x%s%04X", format.letter, format.narrow(bits))
		}
	}
	value := math.Float64frombits(bits)
	if !math.IsNaN(value) && typeName == "float" {
		value = float64(float32(value))
		bits = math.Float64bits(value)
	}
	decimal := strconv.FormatFloat(value, 'e', 6, 64)
	if back, _ := strconv.ParseFloat(decimal, 64); back == value && !math.IsInf(value, 0) {
		return append(out, decimal...)
	}
	return fmt.Appendf(out, "0x%X", bits)
}
