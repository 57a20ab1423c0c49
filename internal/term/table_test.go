package term

import (
	"math/bits"
	"testing"
)

// Go's own 8-bit arithmetic says what each row must give at that width.
func TestTheTableAtEightBits(t *testing.T) {
	truth := func(b bool) int8 { return int8(bit(b)) }
	for op, want := range map[Op]func(a, b int8) int8{
		Not:                  func(a, _ int8) int8 { return truth(a == 0) },
		Negate:               func(a, _ int8) int8 { return -a },
		Add:                  func(a, b int8) int8 { return a + b },
		Subtract:             func(a, b int8) int8 { return a - b },
		Multiply:             func(a, b int8) int8 { return a * b },
		Remainder:            func(a, b int8) int8 { return a % b },
		Divide:               func(a, b int8) int8 { return a / b },
		UnsignedDivide:       func(a, b int8) int8 { return int8(uint8(a) / uint8(b)) },
		UnsignedRemainder:    func(a, b int8) int8 { return int8(uint8(a) % uint8(b)) },
		UnsignedMultiplyHigh: func(a, b int8) int8 { return int8(uint16(uint8(a)) * uint16(uint8(b)) >> 8) },
		Less:                 func(a, b int8) int8 { return truth(a < b) },
		UnsignedLess:         func(a, b int8) int8 { return truth(uint8(a) < uint8(b)) },
		UnsignedLessOrEqual:  func(a, b int8) int8 { return truth(uint8(a) <= uint8(b)) },
		ShiftLeft:            func(a, b int8) int8 { return a << uint8(b) },
		ShiftRight:           func(a, b int8) int8 { return a >> uint8(b) },
		UnsignedShiftRight:   func(a, b int8) int8 { return int8(uint8(a) >> uint8(b)) },
		PopCount:             func(a, _ int8) int8 { return int8(bits.OnesCount8(uint8(a))) },
		Log2:                 func(a, _ int8) int8 { return int8(bits.Len8(uint8(a)) - 1) },
		TrailingZeros:        func(a, _ int8) int8 { return int8(bits.TrailingZeros8(uint8(a))) },
		LeadingZeros:         func(a, _ int8) int8 { return int8(bits.LeadingZeros8(uint8(a))) },
		BitReverse:           func(a, _ int8) int8 { return int8(bits.Reverse8(uint8(a))) },
		ByteSwap:             func(a, _ int8) int8 { return a },
		Abs:                  func(a, _ int8) int8 { return max(a, -a) },
		FitsUnsigned:         func(a, b int8) int8 { return truth(uint8(a)>>max(b, 0) == 0) },
	} {
		m := op.Meaning()
		for n := range 1 << 16 {
			a, b := int8(n), int8(n>>8)
			x := Operands{Width: 8, A: int64(a), B: int64(b)}
			if m.Refusal != nil && m.Refusal(x) != "" {
				if b != 0 {
					t.Fatalf("%s refuses %d and %d", m.Name, a, b)
				}
			} else if got := int8(m.Eval(x)); got != want(a, b) {
				t.Fatalf("%s of %d and %d is %d, want %d", m.Name, a, b, got, want(a, b))
			}
		}
	}
}

func TestFindReachesEveryNamedRow(t *testing.T) {
	for op := Not; int(op) < len(table); op++ {
		m := op.Meaning()
		if m == nil {
			t.Fatalf("operation %d has no row", op)
		}
		if got := Find(m.Name, len(m.Params), m.Params[0].Type == Float); m.Name != "" && got != op {
			t.Errorf("%s leads to operation %d, want %d", m.Name, got, op)
		}
	}
}
