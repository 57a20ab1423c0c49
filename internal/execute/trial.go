package execute

import (
	"iter"
	"math"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/targets/mir"
)

// style is a way to draw values.
type style uint64

const (
	random   style = iota
	tiny           // 0 to 2: equal values, false conditions and short loops
	small          // counts, shift amounts and lane numbers
	nearZero       // either sign
	edge           // next to a power of two, of either sign
	constant       // next to a constant of the function
	simple         // floats whose sums and products are exact
	special        // zeros, infinities and other floats at an edge
	counting       // the lane's number on top of a base
	byValue        // one of the above for each value
	byInput        // one of the above for each input
)

// trial decides everything that a run takes from outside.
type trial struct {
	seed   uint64
	noise  uint64 // see formula.Env
	active uint64

	sharedStyle, vectorStyle, memoryStyle style
	constants                             []uint64
	// given, if set, has what it has in place of what would be drawn.
	given *Given
	// exact, if set, has the value of each input.
	exact []uint64
	// poisoned has a bit for each input that is poison.
	poisoned uint64
	// tossesCoins gives unchanged comparisons random results, to reach code that
	// random inputs do not. Agreement then still counts, but a difference may be unreal.
	tossesCoins bool
}

// newTrial draws the trial of a number. The first ones are easy to read.
func newTrial(seed uint64, number int, s *program.Setting, constants []uint64) *trial {
	t := &trial{seed: formula.Mix(seed, uint64(number)), constants: constants, active: formula.Mask(s.Lanes)}
	draws := t.seed
	draw := func(n uint64) uint64 {
		draws = formula.Mix(draws, 1)
		return draws % n
	}
	drawStyle := func() style { return min(style(draw(uint64(byInput)+4)), byInput) }
	t.noise = []uint64{0, 1, t.seed | 2, t.seed | 2}[draw(4)]
	switch number {
	case 0:
		t.sharedStyle, t.vectorStyle, t.memoryStyle = small, counting, small
	case 1, 2:
	default:
		t.sharedStyle, t.vectorStyle, t.memoryStyle = drawStyle(), drawStyle(), drawStyle()
		if s.Generic && draw(2) == 0 {
			t.vectorStyle = t.sharedStyle
		}
	}
	some, lane := draw(math.MaxUint64), draw(uint64(s.Lanes))
	masks := []uint64{some, some & draw(math.MaxUint64), some | draw(math.MaxUint64), 1 << lane, 1<<lane - 1, t.active, t.active, t.active}
	if mask := masks[max(number-2, 0)%len(masks)] & t.active; number >= 2 && mask != 0 {
		t.active = mask
	}
	return t
}

// maxCorners bounds the combinations of corner values that are tried.
const maxCorners = 125

// systematic yields combinations of inputs of some widths: all there are, or
// else those of 0, 1, -1 and the least and greatest signed number.
func systematic(widths []int, everyValue bool) iter.Seq2[int, []uint64] {
	return func(yield func(int, []uint64) bool) {
		for n := 0; everyValue || n < maxCorners; n++ {
			inputs, rest := make([]uint64, len(widths)), uint64(n)
			for k, width := range widths {
				if width = min(width, 64); everyValue || width <= 2 {
					inputs[k], rest = rest&formula.Mask(width), rest>>width
				} else {
					corners := [...]uint64{0, 1, formula.Mask(width), 1 << (width - 1), formula.Mask(width - 1)}
					inputs[k], rest = corners[rest%uint64(len(corners))], rest/uint64(len(corners))
				}
			}
			if rest != 0 || !yield(n, inputs) {
				return
			}
		}
	}
}

// toss gives the result of a comparison. Each has its own odds.
func (t *trial) toss(coin uint64, visit, lane int) value {
	key := formula.Mix(t.seed, coin)
	if odds := []uint64{1, 4, 7}[key%3]; formula.Mix(key, uint64(visit<<6|lane))%8 < odds {
		return value{Bits: 1}
	}
	return value{}
}

// input gives 64 bits of the input of a number.
func (t *trial) input(number int, r mir.Reg, p *program.Place, at, lane int) value {
	v := value{Poison: -(t.poisoned >> number & 1)}
	switch {
	case t.given != nil:
		return t.given.Register(r, at, lane)
	case t.exact != nil:
		v.Bits = t.exact[number] >> at
	case t.vectorStyle == counting && p.Kind == program.Vector && t.sharedStyle == small && p.Bits <= 32:
		v.Bits = uint64(number<<8 + lane)
	default:
		v.Bits = t.sample(uint64(number<<16|at), p, at, lane)
	}
	return v
}

// result gives 64 bits of operand k of the event that starts an epoch.
func (t *trial) result(epoch uint64, k int, p *program.Place, at, lane int) value {
	if t.given != nil && t.given.Result != nil {
		return t.given.Result(epoch, k, at, lane)
	}
	return value{Bits: t.sample(formula.Mix(epoch, uint64(k<<16|at)), p, at, lane)}
}

// sample draws 64 bits of a register.
func (t *trial) sample(key uint64, p *program.Place, at, lane int) uint64 {
	key = formula.Mix(t.seed, key)
	s, bits := t.sharedStyle, min(p.Bits-at, 64)
	if p.Kind == program.Vector {
		s = t.vectorStyle
	}
	if p.Kind != program.Vector || key>>8%16 == 0 && s != random {
		lane = 0
	}
	if p.Elements > 0 && p.ElementBits() < bits {
		bits = max(p.ElementBits(), 1)
	} else if bits == 64 && key>>16%4 == 0 {
		bits = 32
	}
	var v uint64
	for low := 0; low < min(p.Bits-at, 64); low += bits {
		v |= t.draw(s, formula.Mix(key, uint64(low)), lane, bits) & formula.Mask(bits) << low
	}
	return v
}

// word gives the seeded content of a word of memory.
func (t *trial) word(a address, epoch uint64) uint64 {
	key := formula.Mix(formula.Mix(t.seed^a.space, epoch), a.word)
	if t.memoryStyle == counting {
		return a.word / wordBytes % 256
	}
	return t.draw(t.memoryStyle, key, 0, 8*wordBytes) & formula.Mask(8*wordBytes)
}

var specialFloats = []float64{0, math.Inf(1), math.NaN(), 1, 0.5, 2, math.SmallestNonzeroFloat32, math.MaxFloat32, 1 << 24, 1.0 / 3}

func (t *trial) draw(s style, key uint64, lane, bits int) uint64 {
	r := formula.Mix(key, uint64(lane))
	if s == byInput {
		s = style(key % uint64(byInput))
	}
	if s == byValue {
		s = style(r >> 48 % uint64(counting))
	}
	sign, near := 1-r>>40&2, uint64([]int64{-1, 0, 0, 1}[r>>32%4])
	isFloat := bits == 16 || bits == 32 || bits == 64
	switch {
	case s == tiny:
		return r % 3
	case s == small:
		return r % (8 << (r >> 32 % 5))
	case s == nearZero:
		return r % 9 * sign
	case s == edge:
		powers := []uint64{r % uint64(bits), uint64(bits - 1), uint64(bits), r % 8 * 8 % uint64(bits)}
		return (1<<powers[r>>16%4] + near) * sign
	case s == constant && len(t.constants) > 0:
		return t.constants[r%uint64(len(t.constants))] + near
	case s == simple && isFloat:
		return formula.Encode(float64(int64(r%17*sign))/float64(1+r>>16%2), bits).Bits
	case s == special && isFloat:
		return formula.Encode(math.Copysign(specialFloats[r%uint64(len(specialFloats))], float64(int64(sign))), bits).Bits
	case s == counting:
		return key%4*64 + uint64(lane)
	}
	return r
}
