// Package formula checks and evaluates the expressions that give opcodes their meaning.
//
// A formula is checked for one instruction, so whatever that instruction fixes
// is folded out of its term. Compile reads the term into a function on bits that
// may be undefined or poison. Undefined bits are over-approximated: a bit that
// comes out defined has that value whatever the undefined inputs were.
package formula

import (
	"math"
	"math/bits"
)

// Value is 64 bits of one lane. An undefined bit still has a value in Bits,
// which is one of those that it may take.
type Value struct{ Bits, Undefined, Poison uint64 }

const all = math.MaxUint64

// Known reports whether no bit of v is undefined or poison.
func (v Value) Known() bool { return v.Undefined|v.Poison == 0 }

// And keeps the bits of v that are in mask.
func (v Value) And(mask uint64) Value {
	return Value{v.Bits & mask, v.Undefined & mask, v.Poison & mask}
}

// Frozen makes the bits of v that are poison undefined.
func (v Value) Frozen() Value {
	return Value{Bits: v.Bits ^ v.Poison, Undefined: v.Undefined | v.Poison}
}

// Or sets the bits of v that are set, undefined or poison in w.
func (v Value) Or(w Value) Value {
	return Value{v.Bits | w.Bits, v.Undefined | w.Undefined, v.Poison | w.Poison}
}

// Merge gives v with the bits in mask taken from w.
func (v Value) Merge(w Value, mask uint64) Value {
	return Value{v.Bits&^mask | w.Bits&mask, v.Undefined&^mask | w.Undefined&mask, v.Poison&^mask | w.Poison&mask}
}

// Left shifts v towards its high bits.
func (v Value) Left(n uint) Value { return Value{v.Bits << n, v.Undefined << n, v.Poison << n} }

// Right shifts v towards its low bits, filling with zeros.
func (v Value) Right(n uint) Value { return Value{v.Bits >> n, v.Undefined >> n, v.Poison >> n} }

func (v Value) rightSigned(n uint) Value {
	return Value{uint64(int64(v.Bits) >> n), uint64(int64(v.Undefined) >> n), uint64(int64(v.Poison) >> n)}
}

// SignExtend copies bit width-1 of v into all above it.
func (v Value) SignExtend(width int) Value {
	spare := uint(64 - min(max(width, 1), 64))
	return v.Left(spare).rightSigned(spare)
}

// Truth gives 1 if v is not zero.
func (v Value) Truth() Value {
	t := Value{Bits: bit(v.Bits != 0), Poison: spread(v.Poison)}
	if v.Bits&^v.Undefined == 0 {
		t.Undefined = bit(v.Undefined != 0)
	}
	return t
}

// Mask has the low width bits set.
func Mask(width int) uint64 { return 1<<uint(max(width, 0)) - 1 }

// Mix scrambles two numbers into one.
func Mix(a, b uint64) uint64 {
	x := (bits.RotateLeft64(a, 27) + 0x9e3779b97f4a7c15) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>31 ^ b) * 0x94d049bb133111eb
	x = (x ^ x>>29) * 0xbf58476d1ce4e5b9
	return x ^ x>>32
}

// Hash scrambles a text into a number.
func Hash(text string) uint64 {
	var h uint64
	for k := range len(text) {
		h = Mix(h, uint64(text[k]))
	}
	return h
}

// Absorb gives a hash of v and w, which is unknown if any bit of theirs is.
func (v Value) Absorb(w Value) Value {
	return Value{Mix(v.Bits, w.Bits), spread(v.Undefined | w.Undefined), spread(v.Poison | w.Poison)}
}

// Env is what a formula reads.
type Env struct {
	// Slots hold the operands: one Value for all lanes, or one for each.
	Slots [][]Value
	// High has the upper half of each, where formulas compute on a WideWord.
	High []Value
	Lane int
	// Part numbers the 64 bits being computed of a wider result.
	Part int
	// Noise decides what undefined bits hold: 0 for zeros, 1 for ones, or a seed.
	Noise uint64
	// Flips has the bits that come out inverted where a formula loosens them.
	Flips uint64
	// Pessimistic makes a value poison if some choice of undefined bits would.
	Pessimistic bool
}

// Undefined returns a value of which nothing is known.
func (e *Env) Undefined() Value {
	if e.Noise < 2 {
		return Value{Bits: -e.Noise, Undefined: all}
	}
	e.Noise = Mix(e.Noise, 0) | 2
	return Value{Bits: bits.RotateLeft64(e.Noise, 17), Undefined: all}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

// spread sets every bit if any is set.
func spread(mask uint64) uint64 { return -bit(mask != 0) }

// upward sets every bit from the lowest set one up, as far as a carry can reach.
func upward(mask uint64) uint64 { return mask | -mask }
