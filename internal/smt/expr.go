// Package smt builds expressions on bit vectors, and asks a solver about them.
//
// A truth value is a vector of one bit, and a float is its IEEE 754 bits. A Builder
// simplifies as it builds, and gives equal expressions the same pointer. Above all it
// narrows operations to the bits that count, since formulas compute on whole words.
// The package knows nothing of machine code.
package smt

import (
	"encoding/binary"
	"math"
	"math/big"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
)

// Op is what an expression does.
type Op uint8

const (
	opConst Op = iota
	opVar
	opApply   // the unknown function Name
	opExtract // Width bits of a, from bit low
	opConcat  // the arguments, from the low end
	opSignExtend
	opIf
	opNot
	opAnd
	opOr
	opXor
	opEqual
	opBelow // unsigned
	opLess
	opAdd
	opSub
	opShiftLeft // the amount of a shift may have any width
	opShiftRight
	opShiftSigned
	opMul
	opUDiv
	opURem
	opSDiv
)

// The operations on floats. They round to the nearest, and their only NaN is the quiet one with no sign and no payload.
const (
	FloatAdd Op = iota + opSDiv + 1
	FloatMul
	FloatDiv
	FloatFMA
	FloatSqrt
	FloatFloor
	FloatCeil
	FloatTrunc
	FloatRoundEven
	FloatConvert    // to the format of the result's width
	FloatFromSigned // an integer of any width
	FloatToSigned   // towards zero; the result means nothing if it does not fit
)

// Expr is an expression. Nothing changes it.
type Expr struct {
	Width int
	// Name is that of a variable or an unknown function.
	Name string
	Args []*Expr
	// Hard says that it holds arithmetic on which solvers are slow.
	Hard bool

	op     Op
	isOnes bool
	weight uint8 // its nodes, counted as a tree, as far as that fits
	id     uint32
	low    int
	value  *big.Int
}

// Op returns what e does.
func (e *Expr) Op() Op { return e.op }

// Value returns the value of a constant, or nil.
func (e *Expr) Value() *big.Int { return e.value }

// IsVariable reports whether e is one.
func (e *Expr) IsVariable() bool { return e.op == opVar }

// IsPieced reports whether e is put together from many pieces, as a lane mask is.
func (e *Expr) IsPieced() bool { return len(e.pieces()) > 8 }

// IsZero reports whether e is the constant 0, which is also false.
func (e *Expr) IsZero() bool { return e.op == opConst && e.value.Sign() == 0 }

// IsOnes reports whether e is a constant with every bit set, as true is.
func (e *Expr) IsOnes() bool { return e.isOnes }

// isHard reports whether e's own operation is slow to solve.
func (e *Expr) isHard() bool {
	return e.op >= FloatAdd || e.op >= opMul && e.Width > easyWidth
}

// easyWidth is the most bits at which solvers multiply and divide quickly.
const easyWidth = 6

// Builder makes expressions. It is not safe for concurrent use, and its expressions do not mix with another's.
type Builder struct {
	True, False *Expr

	known map[string]*Expr
	parts map[part]*Expr
	ints  map[[2]int64]*Expr // by value and width
	key   []byte
}

// NewBuilder returns a Builder.
func NewBuilder() *Builder {
	b := &Builder{known: map[string]*Expr{}, parts: map[part]*Expr{}, ints: map[[2]int64]*Expr{}}
	b.False, b.True = b.Int(0, 1), b.Int(1, 1)
	return b
}

// Size is the number of expressions that it has made.
func (b *Builder) Size() int { return len(b.known) }

func (b *Builder) intern(e Expr) *Expr {
	key := binary.LittleEndian.AppendUint32(append(b.key[:0], byte(e.op), byte(len(e.Args))), uint32(e.Width<<16|e.low))
	for _, arg := range e.Args {
		key = binary.LittleEndian.AppendUint32(key, arg.id)
	}
	if key = append(key, e.Name...); e.value != nil {
		for _, word := range e.value.Bits() {
			key = binary.LittleEndian.AppendUint64(key, uint64(word))
		}
	}
	b.key = key
	made := b.known[string(key)]
	if made == nil {
		made = new(e)
		made.isOnes = e.value != nil && e.value.BitLen() == e.Width && e.value.Cmp(term.WideMask(e.Width)) == 0
		made.id, made.Hard = uint32(len(b.known)), e.isHard() || slices.ContainsFunc(e.Args, func(arg *Expr) bool { return arg.Hard })
		weight := 1
		for _, arg := range e.Args {
			weight += int(arg.weight)
		}
		made.weight = uint8(min(weight, math.MaxUint8))
		b.known[string(key)] = made
	}
	return made
}

func (b *Builder) node(op Op, width int, args ...*Expr) *Expr {
	return b.intern(Expr{op: op, Width: width, Args: args})
}

// Const returns the low bits of n.
func (b *Builder) Const(n *big.Int, width int) *Expr {
	if n.Sign() < 0 || n.BitLen() > width {
		n = new(big.Int).And(n, term.WideMask(width))
	}
	return b.intern(Expr{op: opConst, Width: width, value: n})
}

// Int returns n at a width.
func (b *Builder) Int(n int64, width int) *Expr {
	e := b.ints[[2]int64{n, int64(width)}]
	if e == nil {
		e = b.Const(big.NewInt(n), width)
		b.ints[[2]int64{n, int64(width)}] = e
	}
	return e
}

// Bool returns a truth value.
func (b *Builder) Bool(holds bool) *Expr {
	if holds {
		return b.True
	}
	return b.False
}

// Var returns the variable of a name and a width.
func (b *Builder) Var(name string, width int) *Expr {
	return b.intern(Expr{op: opVar, Name: name, Width: width})
}

// Apply returns the result of a function of which only the name is known.
func (b *Builder) Apply(name string, width int, args ...*Expr) *Expr {
	return b.intern(Expr{op: opApply, Name: name, Width: width, Args: args})
}

// ordered puts the operands of a commutative operation in one order, with a constant last.
func ordered(x, y *Expr) (*Expr, *Expr) {
	if x.op == opConst || y.op != opConst && x.id > y.id {
		return y, x
	}
	return x, y
}

// Substitute returns e with some of its parts replaced, and simplified again. It adds what it learns to images.
func (b *Builder) Substitute(e *Expr, images map[*Expr]*Expr) *Expr {
	if image := images[e]; image != nil {
		return image
	}
	args := make([]*Expr, len(e.Args))
	for k, arg := range e.Args {
		args[k] = b.Substitute(arg, images)
	}
	if images[e] = e; !slices.Equal(args, e.Args) {
		images[e] = b.rebuild(e, args)
	}
	return images[e]
}

func (b *Builder) rebuild(e *Expr, args []*Expr) *Expr {
	x, y := args[0], args[len(args)-1]
	switch e.op {
	case opApply:
		return b.Apply(e.Name, e.Width, args...)
	case opExtract:
		return b.Extract(x, e.low, e.Width)
	case opConcat:
		return b.Concat(args...)
	case opSignExtend:
		return b.SignExtend(x, e.Width)
	case opIf:
		return b.If(x, args[1], y)
	case opNot:
		return b.Not(x)
	case opAnd, opOr, opXor:
		return b.bitwise(e.op, x, y)
	case opEqual:
		return b.Equal(x, y)
	case opBelow:
		return b.Below(x, y)
	case opLess:
		return b.Less(x, y)
	case opShiftLeft, opShiftRight, opShiftSigned:
		return b.shift(e.op, x, y)
	case opAdd, opSub, opMul, opUDiv, opURem, opSDiv:
		return b.arithmetic(e.op, x, y)
	}
	return b.Float(e.op, e.Width, args...)
}
