package bitflow

import (
	"math"
	"math/bits"

	"github.com/rewrite/rewrite/internal/formula"
)

const (
	all     = math.MaxUint64
	signBit = 1 << 63
)

// known is what is sure of 64 bits. The zero known says nothing.
type known struct {
	zeros, ones uint64
	// same has the bits that equal the bit below them. Unlike a count of sign bits,
	// it stays true when a narrow register is read into 64 bits.
	same uint64
}

// never is true of a value that does not occur. A fixpoint starts from it.
var never = known{all, all, all}

func exactly(n uint64) known { return known{zeros: ^n, ones: n}.completed() }

// between describes the unsigned numbers from least to most.
func between(least, most uint64) known {
	shared := ^upTo(least ^ most)
	return known{zeros: ^least & shared, ones: least & shared}.completed()
}

// signed describes the numbers that a signed field of that width holds.
func signed(width int) known { return known{same: ^formula.Mask(max(width, 1))} }

// upTo sets every bit from the highest set one down.
func upTo(mask uint64) uint64 { return formula.Mask(bits.Len64(mask)) }

// completed adds what neighbouring bits with known values imply.
func (k known) completed() known {
	k.same |= k.zeros&(k.zeros<<1) | k.ones&(k.ones<<1)
	return k
}

func (k known) isConstant() bool { return k.zeros|k.ones == all }

func (k known) admits(n uint64) bool { return n&k.zeros == 0 && ^n&k.ones == 0 }

// either describes a value of which one of the two is true.
func (k known) either(other known) known {
	return known{k.zeros & other.zeros, k.ones & other.ones, k.same & other.same}
}

// both describes a value of which the two are true.
func (k known) both(other known) known {
	return known{k.zeros | other.zeros, k.ones | other.ones, k.same | other.same}.completed()
}

// signBits counts the copies of the sign in the low width bits.
func (k known) signBits(width int) int {
	return min(1+bits.LeadingZeros64(^(k.same<<(64-width))), width)
}

// significant is the width of the least signed field that holds the low width bits.
func (k known) significant(width int) int { return width - k.signBits(width) + 1 }

func (k known) least() uint64 { return k.ones }

func (k known) most() uint64 { return ^k.zeros }

func (k known) not() known { return known{k.ones, k.zeros, k.same} }

func (k known) and(other known) known {
	return known{k.zeros | other.zeros, k.ones & other.ones, k.same & other.same}.completed()
}

func (k known) or(other known) known { return k.not().and(other.not()).not() }

func (k known) xor(other known) known {
	return known{k.zeros&other.zeros | k.ones&other.ones, k.zeros&other.ones | k.ones&other.zeros, k.same & other.same}.completed()
}

func (k known) shiftLeft(n int) known {
	return known{k.zeros<<n | formula.Mask(n), k.ones << n, k.same &^ 1 << n}.completed()
}

func (k known) shiftRight(n int) known {
	n = min(n, 63)
	return known{uint64(int64(k.zeros) >> n), uint64(int64(k.ones) >> n), (k.same>>n | ^(all >> n)) &^ 1}
}

func (k known) unsignedShiftRight(n int) known { return k.shiftRight(n).zeroExtend(64 - n) }

func (k known) zeroExtend(width int) known {
	low := formula.Mask(width)
	return known{k.zeros | ^low, k.ones & low, k.same & low}.completed()
}

func (k known) signExtend(width int) known {
	spare := 64 - max(width, 1)
	return k.shiftLeft(spare).shiftRight(spare)
}

// add describes k + other + carry. A carry is known where the least and the greatest sum agree on it.
func (k known) add(other known, carry uint64) known {
	least, most := k.least()+other.least()+carry, k.most()+other.most()+carry
	carries := (least ^ k.least() ^ other.least()) ^ (most ^ k.most() ^ other.most())
	sure := (k.zeros | k.ones) & (other.zeros | other.ones) &^ carries
	runs := k.same & other.same // the carry settles one bit into a run
	return known{^least & sure, least & sure, runs & (runs << 1)}.completed()
}

func (k known) multiply(other known) known {
	sure := func(k known) int { return bits.TrailingZeros64(^(k.zeros | k.ones)) }
	zeros := func(k known) int { return bits.TrailingZeros64(k.most()) }
	low := formula.Mask(min(sure(k)+zeros(other), sure(other)+zeros(k)))
	product := known{zeros: ^(k.ones * other.ones) & low, ones: k.ones * other.ones & low}
	if high, most := bits.Mul64(k.most(), other.most()); high == 0 {
		product.zeros |= ^upTo(most)
	}
	// Up to the top of a run that they share, the factors are signed numbers.
	runs := k.same & other.same
	for tops := runs &^ (runs >> 1); tops != 0; tops &= tops - 1 {
		width := bits.TrailingZeros64(tops) + 1
		product.same |= formula.Mask(width) &^ formula.Mask(k.significant(width)+other.significant(width))
	}
	return product.completed()
}

// amounts calls visit with each value that a shift amount or a width can have. 64 stands for all from there on.
func (k known) amounts(visit func(n int)) {
	for n := k.least(); n <= min(k.most(), 63); n++ {
		if k.admits(n) {
			visit(int(n))
		}
	}
	if k.most() >= 64 {
		visit(64)
	}
}

// by describes the result of a shift or an extension.
func (k known) by(amount known, apply func(known, int) known) known {
	result := never
	amount.amounts(func(n int) { result = result.either(apply(k, n)) })
	return result
}

// biased gives the unsigned numbers that are in the order of k's signed ones.
func (k known) biased() known { return k.xor(exactly(signBit)) }

func truth(may, must bool) known {
	switch {
	case must:
		return exactly(1)
	case may:
		return between(0, 1)
	}
	return exactly(0)
}

func (k known) isSet() known { return truth(k.most() != 0, k.ones != 0) }

func (k known) equals(other known) known {
	may := k.zeros&other.ones|k.ones&other.zeros == 0
	return truth(may, may && k.isConstant() && other.isConstant())
}

func (k known) below(other known) known {
	return truth(k.least() < other.most(), k.most() < other.least())
}

func (k known) negated() known { return k.xor(exactly(1)) }
