package symbolic

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/term"
)

// Floats builds what needs no rounding from a float's bits, which solvers do faster than from their own floats.
type Floats struct{ *smt.Builder }

// Convert rounds a float to the format of a width.
func (f Floats) Convert(x *smt.Expr, width int) *smt.Expr {
	if x.Width == width {
		return x
	} else if x.Value() != nil {
		return f.Float(smt.FloatConvert, width, x)
	} else if narrow := f.within(x, width); narrow != nil && x.Width > width {
		return narrow
	}
	// An operation on values of a narrower format gives in that format what rounding its double would, and is much faster to solve.
	if op := x.Op(); x.Width == 64 && (op == smt.FloatAdd || op == smt.FloatMul || op == smt.FloatDiv || op == smt.FloatSqrt) {
		args := make([]*smt.Expr, len(x.Args))
		for k, arg := range x.Args {
			args[k] = f.within(arg, width)
		}
		if !slices.Contains(args, nil) {
			return f.Float(op, width, args...)
		}
	}
	return f.Float(smt.FloatConvert, width, x)
}

// within gives x in the format of a width if that plainly holds it, and otherwise nil.
func (f Floats) within(x *smt.Expr, width int) *smt.Expr {
	if n := x.Value(); n != nil {
		if narrow := f.Convert(x, width); f.Convert(narrow, x.Width) == x {
			return narrow
		}
	} else if x.Op() == smt.FloatConvert && x.Args[0].Width < x.Width && x.Args[0].Width <= width {
		return f.Convert(x.Args[0], width)
	}
	return nil
}

// Narrowest gives x in the narrowest format that holds it.
func (f Floats) Narrowest(x float64) *smt.Expr {
	double := f.FloatOf(x, 64)
	return cmp.Or(f.within(double, 16), f.within(double, 32), double)
}

func (f Floats) magnitude(x *smt.Expr) *smt.Expr { return f.Extract(x, 0, x.Width-1) }

// has reports whether x is 0 or infinity, of either sign.
func (f Floats) has(x *smt.Expr, magnitude float64) *smt.Expr {
	if x.Op() == smt.FloatConvert && x.Args[0].Width < x.Width {
		x = x.Args[0]
	}
	return f.Equal(f.magnitude(x), f.magnitude(f.FloatOf(magnitude, x.Width)))
}

// IsNaN reports whether x is one. For the result of an operation, its operands tell.
func (f Floats) IsNaN(x *smt.Expr) *smt.Expr {
	m, infinity := f.magnitude(x), math.Inf(1)
	if len(m.Args) == 1 && m.Args[0].Width == x.Width && f.magnitude(m.Args[0]) == m && len(m.Args[0].Args) > 0 {
		result := m.Args[0]
		a, b := result.Args[0], result.Args[len(result.Args)-1]
		switch result.Op() {
		case smt.FloatConvert:
			return f.IsNaN(a)
		case smt.FloatAdd:
			return f.Or(f.IsNaN(a), f.IsNaN(b), f.And(f.has(a, infinity), f.has(b, infinity), f.Xor(f.signOf(a), f.signOf(b))))
		case smt.FloatMul:
			return f.Or(f.IsNaN(a), f.IsNaN(b), f.And(f.has(a, infinity), f.has(b, 0)), f.And(f.has(a, 0), f.has(b, infinity)))
		case smt.FloatDiv:
			return f.Or(f.IsNaN(a), f.IsNaN(b), f.And(f.has(a, infinity), f.has(b, infinity)), f.And(f.has(a, 0), f.has(b, 0)))
		}
	}
	return f.Below(f.magnitude(f.FloatOf(infinity, x.Width)), m)
}

// signOf gives that of a number.
func (f Floats) signOf(x *smt.Expr) *smt.Expr {
	if x.Op() == smt.FloatConvert {
		x = x.Args[0]
	}
	return f.Sign(x)
}

// Stored gives x in the format of a width, where the sign of a NaN means nothing. The sign
// of a product or quotient is taken apart from its magnitude, so that the solver need not find that out.
func (f Floats) Stored(x *smt.Expr, width int) *smt.Expr {
	if x = f.Convert(x, width); x.Op() != smt.FloatMul && x.Op() != smt.FloatDiv {
		return x
	}
	a, b := x.Args[0], x.Args[1]
	unsigned := f.Float(x.Op(), width, f.Exactly(term.FloatAbs, a), f.Exactly(term.FloatAbs, b))
	return f.Concat(f.magnitude(unsigned), f.Xor(f.Sign(a), f.Sign(b)))
}

// precedes orders numbers, with -0.0 before 0.0.
func (f Floats) precedes(x, y *smt.Expr) *smt.Expr {
	return f.If(f.Sign(x), f.Or(f.Not(f.Sign(y)), f.Below(f.magnitude(y), f.magnitude(x))), f.And(f.Not(f.Sign(y)), f.Below(f.magnitude(x), f.magnitude(y))))
}

// Exactly applies a row of the table that rounds nothing to floats of any formats. It gives nil for another row.
func (f Floats) Exactly(op term.Op, args ...*smt.Expr) *smt.Expr {
	x, y := args[0], args[len(args)-1]
	width := max(x.Width, y.Width)
	x, y = f.Convert(x, width), f.Convert(y, width)
	ordered := f.Not(f.Or(f.IsNaN(x), f.IsNaN(y)))
	zeros := f.Not(f.Or(f.Any(f.magnitude(x)), f.Any(f.magnitude(y))))
	switch op {
	case term.FloatNegate:
		return f.Concat(f.magnitude(x), f.Not(f.Sign(x)))
	case term.FloatAbs:
		return f.Resize(f.magnitude(x), width)
	case term.FloatEqual:
		return f.And(ordered, f.Or(zeros, f.Equal(x, y)))
	case term.FloatNotEqual:
		return f.Not(f.Exactly(term.FloatEqual, x, y))
	case term.FloatLess:
		return f.And(ordered, f.Not(zeros), f.precedes(x, y))
	case term.FloatLessOrEqual:
		return f.And(ordered, f.Not(f.Exactly(term.FloatLess, y, x)))
	case term.FloatGreater:
		return f.Exactly(term.FloatLess, y, x)
	case term.FloatGreaterOrEqual:
		return f.Exactly(term.FloatLessOrEqual, y, x)
	case term.FloatMin, term.FloatMax: // as in the table, the extreme infinity wins even over a NaN
		extreme, first := f.FloatOf(math.Inf(-1), width), f.precedes(x, y)
		if op == term.FloatMax {
			extreme, first = f.FloatOf(math.Inf(1), width), f.precedes(y, x)
		}
		return f.If(ordered, f.If(first, x, y), f.If(f.Or(f.Equal(x, extreme), f.Equal(y, extreme)), extreme, f.FloatOf(math.NaN(), width)))
	case term.Floor, term.Ceil, term.Trunc, term.RoundEven:
		return f.Float(smt.FloatFloor+smt.Op(op-term.Floor), width, x)
	case term.FloatToInt:
		return f.saturated(x)
	}
	return nil
}

func (f Floats) saturated(x *smt.Expr) *smt.Expr {
	fits := f.Below(f.magnitude(x), f.magnitude(f.FloatOf(1<<63, x.Width)))
	limit := f.If(f.Sign(x), f.Int(math.MinInt64, 64), f.Int(math.MaxInt64, 64))
	return f.If(fits, f.Float(smt.FloatToSigned, 64, x), f.If(f.IsNaN(x), f.Int(0, 64), limit))
}

var roundingRows = map[term.Op]smt.Op{
	term.FloatAdd: smt.FloatAdd, term.FloatSubtract: smt.FloatAdd, term.FloatMultiply: smt.FloatMul, term.FloatDivide: smt.FloatDiv,
	term.Sqrt: smt.FloatSqrt, term.FusedMultiplyAdd: smt.FloatFMA, term.IntToFloat: smt.FloatFromSigned,
}

// Rounding applies a row of the table that rounds, in the format of a width which holds its operands. It gives nil for another row.
func (f Floats) Rounding(op term.Op, width int, args ...*smt.Expr) *smt.Expr {
	if _, ok := roundingRows[op]; !ok {
		return nil
	} else if op == term.IntToFloat {
		return f.Float(smt.FloatFromSigned, width, f.SignExtend(args[0], max(f.TrimSigned(args[0]).Width, 2)))
	}
	converted := make([]*smt.Expr, len(args))
	for k, arg := range args {
		if op == term.FloatSubtract && k == 1 {
			arg = f.Exactly(term.FloatNegate, arg)
		}
		converted[k] = f.Convert(arg, width)
	}
	return f.Float(roundingRows[op], width, converted...)
}

func (f *formulas) convert(x *smt.Expr, width int) *smt.Expr {
	return Floats{f.Builder}.Convert(x, width)
}

func (f *formulas) floatLiteral(bits int64) *smt.Expr {
	return Floats{f.Builder}.Narrowest(math.Float64frombits(uint64(bits)))
}

func (f *formulas) onFloats(t *term.Term, args []number) number {
	floats, x := Floats{f.Builder}, bitsOf(args)
	if t.Op == term.Decode {
		return f.from(f.Extract(x[0], 0, int(t.Int)), args...)
	} else if t.Op == term.IntToFloat && x[0].Value() != nil {
		return f.from(f.floatLiteral(t.Op.Meaning().Eval(term.Operands{A: int64(x[0].Value().Uint64())})), args...)
	} else if result := floats.Rounding(t.Op, 64, x...); result != nil {
		return f.from(result, args...)
	} else if result := floats.Exactly(t.Op, x...); result != nil {
		return f.from(result, args...)
	}
	return f.unknownFunction(fmt.Sprint("row ", t.Op), 64, args)
}

// rounded gives a float term in the format of a width. An operation that would be rounded twice is done in that format.
func (f *formulas) rounded(t *term.Term, width, lane int) number {
	if t.Op == term.If {
		arm := func(k int) func() number { return func() number { return f.rounded(t.Args[k], width, lane) } }
		return f.choice(f.test(t.Args[0], lane), arm(1), arm(2))
	} else if t.Op == term.IntToFloat || t.Op == term.FusedMultiplyAdd {
		args := f.values(t.Args, lane)
		if t.Op == term.IntToFloat || !slices.ContainsFunc(args, func(n number) bool { return n.bits.Width > width }) {
			return f.from(Floats{f.Builder}.Rounding(t.Op, width, bitsOf(args)...), args...)
		}
		return f.unknownFunction("fma", width, args)
	}
	n := f.value(t, lane)
	n.bits = Floats{f.Builder}.Stored(n.bits, width)
	return n
}

// anyNaN replaces a NaN by a quiet one with any sign and payload.
func (f *formulas) anyNaN(x *smt.Expr) *smt.Expr {
	floats := Floats{f.Builder}
	if isNaN := floats.IsNaN(x); !isNaN.IsZero() {
		return f.If(isNaN, f.Or(f.Extract(f.choose(nil), 0, x.Width), floats.FloatOf(math.NaN(), x.Width)), x)
	}
	return x
}
