package formula

import (
	"fmt"

	"github.com/rewrite/rewrite/internal/term"
)

// Code is a term, with the function that computes it.
type Code struct {
	Term *term.Term
	Eval func(*Env) Value
}

// Compile reads a term that Check gave.
func Compile(t *term.Term) Code { return Code{t, compiler{}.compile(t)} }

// CompileAt is Compile for a term that was checked with a Scope.Word.
func CompileAt(t *term.Term, word int) Code {
	if word == WideWord {
		return Code{t, compileWide(t)}
	}
	return Compile(t)
}

type evaluator = func(*Env) Value

// compiler remembers the operations that it has read, as a tree may share one many times.
type compiler map[*term.Term]evaluator

func (c compiler) compile(t *term.Term) evaluator {
	if len(t.Args) == 0 {
		return leaf(t)
	} else if c[t] == nil {
		c[t] = c.operation(t)
	}
	return c[t]
}

func leaf(t *term.Term) evaluator {
	switch slot := t.Slot; t.Op {
	case term.Name:
		return func(e *Env) Value {
			lanes := e.Slots[slot]
			return lanes[e.Lane&(len(lanes)-1)]
		}
	case term.Lane:
		return func(e *Env) Value { return Value{Bits: uint64(e.Lane)} }
	case term.Undefined:
		return (*Env).Undefined
	case term.Poison:
		return constant(Value{Poison: all})
	}
	return constant(Value{Bits: uint64(t.Int)})
}

func constant(v Value) evaluator { return func(*Env) Value { return v } }

func (c compiler) all(terms []*term.Term) []evaluator {
	evals := make([]evaluator, len(terms))
	for k, t := range terms {
		evals[k] = c.compile(t)
	}
	return evals
}

func (c compiler) operation(t *term.Term) evaluator {
	if t.Op == term.Digest {
		return digest(uint64(t.Int), c.all(t.Args[0].Args))
	}
	args := c.all(t.Args)
	if t.Op.Meaning() != nil {
		return fromTable(t, args)
	}
	a, b, width := args[0], args[len(args)-1], int(t.Int)
	truth := func(e *Env) Value { return b(e).Truth() }
	switch t.Op {
	case term.If:
		return choose(a, args[1], b)
	case term.And:
		return choose(a, truth, constant(Value{}))
	case term.Or:
		return choose(a, constant(Value{Bits: 1}), truth)
	case term.InLane:
		return inLane(a, b)
	case term.Decode:
		return func(e *Env) Value { return decoded(a(e), width) }
	case term.Exact:
		return c.exactness(t.Args[0])
	case term.Encode:
		if width < 64 && roundsTwice(t.Args[0]) {
			a = c.offTies(t.Args[0])
		}
		return func(e *Env) Value { return encoded(a(e), width) }
	case term.Freeze:
		return func(e *Env) Value { return a(e).Frozen() }
	case term.Loosen:
		return func(e *Env) Value {
			v, mask := a(e), b(e)
			v.Undefined |= mask.Bits | mask.Undefined
			v.Bits ^= mask.Bits & e.Flips
			return v
		}
	}
	panic(fmt.Sprintf("a formula has no operation %d", t.Op))
}

// fromTable takes the bits of a result from the table. All are poison if a bit of an
// operand is, and all are undefined where the table has no result.
func fromTable(t *term.Term, args []evaluator) evaluator {
	op, m, first := t.Op, t.Op.Meaning(), args[0]
	if last := t.Args[len(args)-1]; len(args) == 2 && last.Op == term.Literal && m.Refusal == nil {
		b, eval := last.Int, m.Eval // most of what a formula does is to mask, shift or compare by a literal
		return func(e *Env) Value {
			a := first(e)
			bits := uint64(eval(term.Operands{Width: 64, A: int64(a.Bits), B: b}))
			if a.Undefined == 0 {
				return Value{bits, 0, spread(a.Poison)}
			}
			return Value{bits, undefinedBits(op, a, Value{Bits: uint64(b)}), spread(a.Poison)}
		}
	}
	return func(e *Env) Value {
		var b, c Value
		a := first(e)
		if len(args) > 1 {
			if b = args[1](e); len(args) > 2 {
				c = args[2](e)
			}
		}
		x := term.Operands{Width: 64, A: int64(a.Bits), B: int64(b.Bits), C: int64(c.Bits)}
		poison := spread(a.Poison | b.Poison | c.Poison)
		if m.Refusal != nil && m.Refusal(x) != "" {
			return Value{Undefined: all, Poison: poison}
		}
		v := Value{Bits: uint64(m.Eval(x)), Poison: poison}
		if a.Undefined|b.Undefined|c.Undefined != 0 {
			v.Undefined = undefinedBits(op, a, b)
		}
		return v
	}
}

// choose gives yes or no by a condition. Poison in the arm that is not chosen does no harm.
func choose(condition, yes, no evaluator) evaluator {
	return func(e *Env) Value {
		c := condition(e).Truth()
		chosen, other := yes, no
		if c.Bits == 0 {
			chosen, other = other, chosen
		}
		v := chosen(e)
		if c.Undefined != 0 {
			w := other(e)
			if v.Undefined |= w.Undefined | w.Poison | (v.Bits ^ w.Bits); e.Pessimistic {
				v.Poison |= w.Poison
			}
		}
		v.Poison |= c.Poison
		return v
	}
}

func inLane(value, lane evaluator) evaluator {
	return func(e *Env) Value {
		n, own := lane(e), e.Lane
		e.Lane = int(n.Bits % 64)
		v := value(e)
		e.Lane = own
		return Value{v.Bits, v.Undefined | spread(n.Undefined), v.Poison | spread(n.Poison)}
	}
}

func digest(seed uint64, inputs []evaluator) evaluator {
	return func(e *Env) Value {
		v := Value{Bits: Mix(seed, uint64(e.Part))}
		for _, input := range inputs {
			v = v.Absorb(input(e))
		}
		return v
	}
}
