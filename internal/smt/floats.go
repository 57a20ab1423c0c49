package smt

import (
	"math"
	"math/big"
	"slices"

	"github.com/rewrite/rewrite/internal/formula"
)

// FloatOf returns x, rounded to the format of a width.
func (b *Builder) FloatOf(x float64, width int) *Expr {
	return b.Const(new(big.Int).SetUint64(formula.Encode(x, width).Bits), width)
}

func (e *Expr) float() float64 { return formula.Decode(e.value.Uint64(), e.Width) }

// Float applies an operation on floats, whose result has a width.
func (b *Builder) Float(op Op, width int, args ...*Expr) *Expr {
	if op == FloatAdd || op == FloatMul || op == FloatFMA {
		args[0], args[1] = ordered(args[0], args[1])
	}
	last := args[len(args)-1]
	if !slices.ContainsFunc(args, func(arg *Expr) bool { return arg.op != opConst }) {
		switch op {
		case FloatAdd:
			return b.FloatOf(args[0].float()+last.float(), width)
		case FloatMul:
			return b.FloatOf(args[0].float()*last.float(), width)
		case FloatDiv:
			return b.FloatOf(args[0].float()/last.float(), width)
		case FloatConvert:
			return b.FloatOf(last.float(), width)
		}
	}
	if op == FloatFMA && args[1].op == opConst && (args[1].float() == 0 || math.Abs(args[1].float()) == 1) {
		return b.Float(FloatAdd, width, b.exactProduct(args[0], args[1]), last)
	}
	if op == FloatDiv && last.op == opConst {
		// Both round the same exact number, if the divisor is a power of two whose reciprocal the format holds.
		reciprocal := b.FloatOf(1/last.float(), width)
		if fraction, _ := math.Frexp(last.float()); math.Abs(fraction) == 0.5 && reciprocal.float()*last.float() == 1 {
			return b.Float(FloatMul, width, args[0], reciprocal)
		}
	}
	return b.node(op, width, args...)
}

// exactProduct multiplies x by a constant that is 0 or 1, of either sign. A NaN comes out as any NaN.
func (b *Builder) exactProduct(x, factor *Expr) *Expr {
	magnitude := b.Extract(x, 0, x.Width-1)
	if factor.float() == 0 {
		isFinite := b.Below(b.Resize(magnitude, x.Width), b.FloatOf(math.Inf(1), x.Width))
		magnitude = b.SignExtend(b.Not(isFinite), x.Width-1)
	}
	return b.Concat(magnitude, b.Xor(b.Sign(x), b.Sign(factor)))
}
