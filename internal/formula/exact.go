package formula

import (
	"math"
	"math/big"

	"github.com/rewrite/rewrite/internal/term"
)

// lost gives the sign of what an operation lost when its result was rounded to a double.
// It is 0 for an operation that rounds nothing, and for one with no finite result.
func lost(op term.Op, args []Value, result float64) int {
	if math.IsInf(result, 0) || math.IsNaN(result) {
		return 0
	}
	rounded := new(big.Rat).SetFloat64(result)
	if op == term.IntToFloat {
		return new(big.Rat).SetInt64(int64(args[0].Bits)).Cmp(rounded)
	}
	var x [3]*big.Rat
	for k, arg := range args {
		if x[k] = new(big.Rat).SetFloat64(math.Float64frombits(arg.Bits)); x[k] == nil {
			return 0
		}
	}
	switch op {
	case term.FloatAdd:
		return x[0].Add(x[0], x[1]).Cmp(rounded)
	case term.FloatSubtract:
		return x[0].Sub(x[0], x[1]).Cmp(rounded)
	case term.FloatMultiply:
		return x[0].Mul(x[0], x[1]).Cmp(rounded)
	case term.FloatDivide:
		return x[0].Quo(x[0], x[1]).Cmp(rounded)
	case term.FusedMultiplyAdd:
		return x[0].Add(x[0].Mul(x[0], x[1]), x[2]).Cmp(rounded)
	case term.Sqrt:
		return x[0].Cmp(rounded.Mul(rounded, rounded))
	}
	return 0
}

// roundsTwice reports whether rounding a term to a double, and that to a narrower format, can differ from rounding once.
// For the other operations on values of the narrower format it cannot.
func roundsTwice(t *term.Term) bool {
	return t.Op == term.FusedMultiplyAdd || t.Op == term.IntToFloat || t.Op == term.If && (roundsTwice(t.Args[1]) || roundsTwice(t.Args[2]))
}

// belowHalf are bits of a double that are 0 wherever it lies halfway between two narrower floats.
const belowHalf = 1<<28 - 1

// lossOf gives what lost says of a term.
func (c compiler) lossOf(t *term.Term) func(e *Env, result Value) int {
	if t.Op.Meaning() == nil {
		return func(*Env, Value) int { return 0 }
	}
	args := c.all(t.Args)
	return func(e *Env, result Value) int {
		values := make([]Value, len(args))
		for k, arg := range args {
			values[k] = arg(e)
		}
		return lost(t.Op, values, math.Float64frombits(result.Bits))
	}
}

// offTies moves a double that seems to lie halfway between two narrower floats to the side of the exact result.
func (c compiler) offTies(t *term.Term) evaluator {
	eval, loss := c.compile(t), c.lossOf(t)
	return func(e *Env) Value {
		v := eval(e)
		if v.Bits&belowHalf == 0 && v.Bits<<1 != 0 {
			v.Bits += uint64(int64(loss(e, v)) * (1 | int64(v.Bits)>>63))
		}
		return v
	}
}

// exactness gives whether the operation at the top of a term lost nothing.
func (c compiler) exactness(t *term.Term) evaluator {
	eval, loss := c.compile(t), c.lossOf(t)
	return func(e *Env) Value {
		v := eval(e)
		return Value{bit(loss(e, v) == 0), bit(v.Undefined != 0), v.Poison}
	}
}
