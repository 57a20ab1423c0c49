package smt

import "github.com/rewrite/rewrite/internal/term"

// Add wraps, as all arithmetic does.
func (b *Builder) Add(x, y *Expr) *Expr { return b.arithmetic(opAdd, x, y) }

// Sub is x - y.
func (b *Builder) Sub(x, y *Expr) *Expr { return b.arithmetic(opSub, x, y) }

// Below is x < y as unsigned numbers.
func (b *Builder) Below(x, y *Expr) *Expr {
	switch n := max(x.active(), y.active(), 1); {
	case x == y || y.IsZero() || x.IsOnes():
		return b.False
	case x.op == opConst && y.op == opConst:
		return b.Bool(x.value.Cmp(y.value) < 0)
	case y.op == opConst && y.active() > x.active():
		return b.True
	case x.op == opConst && x.active() > y.active():
		return b.False
	case n < x.Width:
		return b.Below(b.Extract(x, 0, n), b.Extract(y, 0, n))
	case x.Width == 1:
		return b.And(b.Not(x), y)
	}
	return b.node(opBelow, 1, x, y)
}

// Less is x < y as signed numbers.
func (b *Builder) Less(x, y *Expr) *Expr {
	switch n := max(x.significant(), y.significant()); {
	case y.IsZero():
		return b.Sign(x)
	case max(x.active(), y.active()) < x.Width:
		return b.Below(x, y)
	case x == y || x.Width == 1:
		return b.Below(y, x)
	case x.op == opConst && y.op == opConst:
		return b.Const(term.Less.Wide(x.Width, x.value, y.value), 1)
	case n < x.Width:
		return b.Less(b.Extract(x, 0, n), b.Extract(y, 0, n))
	}
	return b.node(opLess, 1, x, y)
}

var rows = [...]term.Op{
	opAnd: term.BitAnd, opOr: term.BitOr, opXor: term.BitXor, opAdd: term.Add, opSub: term.Subtract, opMul: term.Multiply,
	opUDiv: term.UnsignedDivide, opURem: term.UnsignedRemainder, opSDiv: term.Divide,
}

// exponent returns n if e is the constant 2^n, and otherwise -1.
func (e *Expr) exponent() int {
	if e.op != opConst || e.IsZero() || int(e.value.TrailingZeroBits()) != e.value.BitLen()-1 {
		return -1
	}
	return e.value.BitLen() - 1
}

// arithmetic gives any value for a division by zero.
func (b *Builder) arithmetic(op Op, x, y *Expr) *Expr {
	if op == opAdd || op == opMul {
		x, y = ordered(x, y)
	}
	width, power := x.Width, y.exponent()
	at := func(n int) *Expr { return b.arithmetic(op, b.Extract(x, 0, n), b.Extract(y, 0, n)) }
	switch {
	case y.IsZero() && op == opMul:
		return y
	case y.IsZero() || x.IsZero() && op > opMul:
		return x
	case x.op == opConst && y.op == opConst:
		return b.Const(rows[op].Wide(width, x.value, y.value), width)
	case op == opSub && x == y:
		return b.Int(0, width)
	case op == opSub && y.op == opConst:
		return b.Add(x, b.Sub(b.Int(0, width), y))
	case op <= opSub && width == 1:
		return b.Xor(x, y)
	case op == opMul && width == 1:
		return b.And(x, y)
	case (op == opMul || op == opSDiv) && y.IsOnes():
		return b.Sub(b.Int(0, width), x)
	case op == opMul && power >= 0:
		return b.shiftBy(opShiftLeft, x, power)
	case op == opUDiv && power >= 0:
		return b.shiftBy(opShiftRight, x, power)
	case op == opURem && power >= 0:
		return b.And(x, b.Const(term.WideMask(power), width))
	case op == opSDiv && power >= 0 && power < width-1:
		bias := b.And(b.SignExtend(b.Sign(x), width), b.Const(term.WideMask(power), width))
		return b.shiftBy(opShiftSigned, b.Add(x, bias), power)
	}
	unsigned, signed := max(x.active(), y.active()), max(x.significant(), y.significant())+1
	switch op {
	case opAdd:
		unsigned++
	case opSub:
		unsigned = width
	case opMul:
		unsigned, signed = x.active()+y.active(), x.significant()+y.significant()
	case opUDiv, opURem:
		signed = width
	}
	switch {
	case unsigned < width && op == opSDiv:
		return b.arithmetic(opUDiv, x, y)
	case unsigned < width:
		return b.Resize(at(unsigned), width)
	case signed < width:
		return b.SignExtend(at(signed), width)
	case op == opURem && y.op != opConst:
		return b.remainder(opUDiv, x, y)
	}
	return b.node(op, width, x, y)
}

// remainder is stated by the quotient, since solvers are slow to find that the two belong together.
func (b *Builder) remainder(division Op, x, y *Expr) *Expr {
	return b.Sub(x, b.arithmetic(opMul, b.arithmetic(division, x, y), y))
}

func (b *Builder) shiftBy(op Op, x *Expr, n int) *Expr {
	switch kept := x.Width - n; {
	case n == 0:
		return x
	case op == opShiftSigned:
		return b.SignExtend(b.Extract(x, min(n, x.Width-1), max(kept, 1)), x.Width)
	case kept <= 0:
		return b.Int(0, x.Width)
	case op == opShiftLeft:
		return b.Concat(b.Int(0, n), b.Extract(x, 0, kept))
	default:
		return b.Resize(b.Extract(x, n, kept), x.Width)
	}
}

func (b *Builder) shift(op Op, x, n *Expr) *Expr {
	switch n = b.Trim(n); {
	case n.op == opConst && n.value.IsInt64():
		return b.shiftBy(op, x, int(min(n.value.Int64(), int64(x.Width))))
	case n.op == opConst:
		return b.shiftBy(op, x, x.Width)
	case x.IsZero() || op == opShiftSigned && x.significant() == 1:
		return x
	case op != opShiftLeft && x.active() < x.Width:
		return b.Resize(b.shift(opShiftRight, b.Trim(x), n), x.Width)
	case op == opShiftSigned && x.significant() < x.Width:
		return b.SignExtend(b.shift(op, b.TrimSigned(x), n), x.Width)
	case x.Width == 1:
		return b.And(x, b.Not(b.Any(n)))
	case x.op == op: // solvers are slow to see that two shifts add up
		width := max(n.Width, x.Args[1].Width) + 1
		return b.shift(op, x.Args[0], b.Add(b.Resize(x.Args[1], width), b.Resize(n, width)))
	}
	return b.node(op, x.Width, x, n)
}
