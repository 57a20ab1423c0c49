package smt

import (
	"math/big"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
)

type part struct {
	of         *Expr
	low, width int
}

// Extract returns some bits of x, from bit low.
func (b *Builder) Extract(x *Expr, low, width int) *Expr {
	if width == x.Width {
		return x
	}
	key := part{x, low, width}
	e := b.parts[key]
	if e == nil {
		e = b.extract(x, low, width)
		b.parts[key] = e
	}
	return e
}

// Bit returns one bit of x.
func (b *Builder) Bit(x *Expr, at int) *Expr { return b.Extract(x, at, 1) }

// Sign returns the highest bit of x.
func (b *Builder) Sign(x *Expr) *Expr { return b.Extract(x, x.Width-1, 1) }

func (b *Builder) extract(x *Expr, low, width int) *Expr {
	of := func(k int) *Expr { return b.Extract(x.Args[k], low, width) }
	switch x.op {
	case opConst:
		return b.Const(new(big.Int).Rsh(x.value, uint(low)), width)
	case opExtract:
		return b.Extract(x.Args[0], x.low+low, width)
	case opConcat:
		var pieces []*Expr
		for _, piece := range x.Args {
			if from, to := max(low, 0), min(low+width, piece.Width); from < to {
				pieces = append(pieces, b.Extract(piece, from, to-from))
			}
			low -= piece.Width
		}
		return b.Concat(pieces...)
	case opSignExtend:
		from := min(low, x.Args[0].Width-1)
		return b.SignExtend(b.Extract(x.Args[0], from, min(width, x.Args[0].Width-from)), width)
	case opIf:
		return b.If(x.Args[0], of(1), of(2))
	case opNot:
		return b.Not(of(0))
	case opAnd, opOr, opXor:
		return b.bitwise(x.op, of(0), of(1))
	case opAdd, opSub, opMul:
		if low == 0 {
			return b.arithmetic(x.op, of(0), of(1))
		}
	case opShiftLeft:
		if low == 0 {
			return b.shift(x.op, of(0), x.Args[1])
		}
	}
	return b.intern(Expr{op: opExtract, Width: width, low: low, Args: []*Expr{x}})
}

// Concat joins some pieces, of which the first is the lowest.
func (b *Builder) Concat(pieces ...*Expr) *Expr {
	var joined []*Expr
	width := 0
	for _, piece := range pieces {
		width += piece.Width
		for _, next := range piece.pieces() {
			if last := len(joined) - 1; last < 0 {
				joined = append(joined, next)
			} else if both := b.join(joined[last], next); both != nil {
				joined[last] = both
			} else {
				joined = append(joined, next)
			}
		}
	}
	if len(joined) == 1 {
		return joined[0]
	}
	return b.node(opConcat, width, joined...)
}

func (e *Expr) pieces() []*Expr {
	if e.op == opConcat {
		return e.Args
	}
	return []*Expr{e}
}

// join returns two neighbouring pieces as one, or nil.
func (b *Builder) join(low, high *Expr) *Expr {
	switch width := low.Width + high.Width; {
	case low.op == opConst && high.op == opConst:
		n := new(big.Int).Lsh(high.value, uint(low.Width))
		return b.Const(n.Or(n, low.value), width)
	case high.op == opExtract && high.low >= low.Width && b.parts[part{high.Args[0], high.low - low.Width, low.Width}] == low:
		return b.Extract(high.Args[0], high.low-low.Width, width)
	case high.op == opSignExtend && high.Args[0].Width == 1 && b.Sign(low) == high.Args[0]:
		return b.SignExtend(low, width)
	}
	return nil
}

// Resize cuts x to a width, or extends it with zeros.
func (b *Builder) Resize(x *Expr, width int) *Expr {
	if width <= x.Width {
		return b.Extract(x, 0, width)
	}
	return b.Concat(x, b.Int(0, width-x.Width))
}

// SignExtend cuts x to a width, or extends it with its sign.
func (b *Builder) SignExtend(x *Expr, width int) *Expr {
	switch {
	case width <= x.Width || x.active() < x.Width:
		return b.Resize(x, width)
	case x.op == opConst:
		return b.Const(term.WideSigned(x.value, x.Width), width)
	case x.op == opSignExtend:
		x = x.Args[0]
	}
	return b.node(opSignExtend, width, x)
}

// active is the number of low bits above which e plainly has only zeros.
func (e *Expr) active() int {
	if top := e.pieces()[len(e.pieces())-1]; top.op == opConst {
		return e.Width - top.Width + top.value.BitLen()
	}
	return e.Width
}

// significant is the number of low bits of which e plainly is the sign extension.
func (e *Expr) significant() int {
	switch {
	case e.op == opSignExtend:
		return e.Args[0].Width
	case e.op == opConst && e.active() == e.Width:
		return new(big.Int).Xor(e.value, term.WideMask(e.Width)).BitLen() + 1
	}
	return min(e.active()+1, e.Width)
}

// Trim returns x without the zeros that it plainly has at the top.
func (b *Builder) Trim(x *Expr) *Expr { return b.Extract(x, 0, max(x.active(), 1)) }

// TrimSigned returns x without the copies of its sign that it plainly has.
func (b *Builder) TrimSigned(x *Expr) *Expr { return b.Extract(x, 0, x.significant()) }

// maxRuns is the most runs of equal bits at which a constant is cut.
const maxRuns = 6

// cuts lists where the pieces of x and y end, with the width last. With runs, a simple constant is cut where its bits change.
func cuts(x, y *Expr, runs bool) (ends []int) {
	for _, e := range []*Expr{x, y} {
		at := 0
		for _, piece := range e.pieces() {
			at += piece.Width
			ends = append(ends, at)
		}
		if runs && e.op == opConst {
			var changes []int
			for k := 1; k < e.Width && len(changes) < maxRuns; k++ {
				if e.value.Bit(k) != e.value.Bit(k-1) {
					changes = append(changes, k)
				}
			}
			if len(changes) < maxRuns {
				ends = append(ends, changes...)
			}
		}
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

// piecewise applies an operation to each pair of pieces.
func (b *Builder) piecewise(ends []int, x, y *Expr, op func(x, y *Expr) *Expr) (results []*Expr) {
	low := 0
	for _, end := range ends {
		results, low = append(results, op(b.Extract(x, low, end-low), b.Extract(y, low, end-low))), end
	}
	return results
}

// Not inverts every bit.
func (b *Builder) Not(x *Expr) *Expr {
	switch x.op {
	case opConst:
		if x.Width == 1 {
			return b.Bool(x.IsZero())
		}
		return b.Const(new(big.Int).Not(x.value), x.Width)
	case opNot:
		return x.Args[0]
	case opSignExtend:
		return b.SignExtend(b.Not(x.Args[0]), x.Width)
	case opConcat:
		return b.Concat(b.piecewise(cuts(x, x, false), x, x, func(x, _ *Expr) *Expr { return b.Not(x) })...)
	}
	return b.node(opNot, x.Width, x)
}

// And is the bitwise AND, and so the conjunction of truth values. Of none it is true.
func (b *Builder) And(all ...*Expr) *Expr { return b.reduce(opAnd, b.True, all) }

// Or is the bitwise OR. Of none it is false.
func (b *Builder) Or(all ...*Expr) *Expr { return b.reduce(opOr, b.False, all) }

// Xor is the bitwise exclusive OR.
func (b *Builder) Xor(x, y *Expr) *Expr { return b.bitwise(opXor, x, y) }

// Implies is true unless x is and y is not.
func (b *Builder) Implies(x, y *Expr) *Expr { return b.Or(b.Not(x), y) }

func (b *Builder) reduce(op Op, result *Expr, all []*Expr) *Expr {
	for k, e := range all {
		if k == 0 {
			result = e
		} else {
			result = b.bitwise(op, result, e)
		}
	}
	return result
}

func (b *Builder) bitwise(op Op, x, y *Expr) *Expr {
	x, y = ordered(x, y)
	opposite := x.op == opNot && x.Args[0] == y || y.op == opNot && y.Args[0] == x
	switch {
	case op == opAnd && (y.IsZero() || opposite), op == opXor && x == y:
		return b.Int(0, x.Width)
	case op == opOr && y.IsOnes(), opposite:
		return b.Int(-1, x.Width)
	case x == y, y.IsZero(), op == opAnd && y.IsOnes():
		return x
	case y.IsOnes():
		return b.Not(x)
	case x.op == opConst:
		return b.Const(rows[op].Wide(x.Width, x.value, y.value), x.Width)
	case x.Width == 1:
		return b.node(op, 1, x, y)
	}
	if ends := cuts(x, y, true); len(ends) > 1 {
		return b.Concat(b.piecewise(ends, x, y, func(x, y *Expr) *Expr { return b.bitwise(op, x, y) })...)
	} else if n := max(x.significant(), y.significant()); n < x.Width {
		return b.SignExtend(b.bitwise(op, b.Extract(x, 0, n), b.Extract(y, 0, n)), x.Width)
	}
	return b.node(op, x.Width, x, y)
}

// If is x where c holds, and otherwise y.
func (b *Builder) If(c, x, y *Expr) *Expr {
	switch {
	case c.IsZero():
		return y
	case c.op == opConst || x == y:
		return x
	case c.op == opNot:
		return b.If(c.Args[0], y, x)
	case x.op == opIf && x.Args[0] == c:
		return b.If(c, x.Args[1], y)
	case y.op == opIf && y.Args[0] == c:
		return b.If(c, x, y.Args[2])
	case x.Width == 1 && (x.IsZero() || y.IsOnes()):
		return b.either(b.Not(c), y, x)
	case x.Width == 1 && (x.op == opConst || y.op == opConst):
		return b.either(c, x, y)
	}
	if n := max(x.active(), y.active(), 1); n < x.Width {
		return b.Resize(b.If(c, b.Extract(x, 0, n), b.Extract(y, 0, n)), x.Width)
	} else if n := max(x.significant(), y.significant()); n < x.Width {
		return b.SignExtend(b.If(c, b.Extract(x, 0, n), b.Extract(y, 0, n)), x.Width)
	}
	return b.node(opIf, x.Width, c, x, y)
}

// either is If for truth values of which x is true or y is false.
func (b *Builder) either(c, x, y *Expr) *Expr {
	if y.IsZero() {
		return b.And(c, x)
	}
	return b.Or(c, y)
}

// Equal is true if x and y have the same bits.
func (b *Builder) Equal(x, y *Expr) *Expr {
	x, y = ordered(x, y)
	switch {
	case x == y || x.op == opConst:
		return b.Bool(x == y)
	case x.Width == 1:
		return b.Not(b.Xor(x, y))
	case x.op == opIf && y.op == opConst && (x.Args[1].op == opConst || x.Args[2].op == opConst):
		return b.If(x.Args[0], b.Equal(x.Args[1], y), b.Equal(x.Args[2], y))
	}
	if n := max(x.significant(), y.significant()); n < x.Width && (x.op == opSignExtend || y.op == opSignExtend) {
		return b.Equal(b.Extract(x, 0, n), b.Extract(y, 0, n))
	} else if ends := cuts(x, y, false); len(ends) > 1 {
		return b.And(b.piecewise(ends, x, y, b.Equal)...)
	}
	return b.node(opEqual, 1, x, y)
}

// Any is true if a bit of x is set.
func (b *Builder) Any(x *Expr) *Expr { return b.Not(b.Equal(x, b.Int(0, x.Width))) }

// DifferWithin is true if x and y differ in a bit of a mask.
func (b *Builder) DifferWithin(mask, x, y *Expr) *Expr {
	if mask.significant() == 1 { // whole words let a solver use algebra
		return b.And(b.Sign(mask), b.Not(b.Equal(x, y)))
	}
	return b.Not(b.Equal(b.And(x, mask), b.And(y, mask)))
}
