package formula

import "math"

// Term is a compiled formula. Truth values are the integers 0 and 1.
type Term struct {
	Eval     func(*Env) Value
	IsFloat  bool   // the bits are those of a float64
	Constant bool   // Eval ignores its argument
	Width    int    // of an operand, in bits; 0 for a computed value
	Text     string // of a string, or of an operand such as a predicate
	Absent   bool   // an operand that the instruction lacks, which reads as 0
}

// Int returns a constant.
func Int(n int64) Term { return constant(Value{Bits: uint64(n)}) }

// Bool returns 1 or 0.
func Bool(b bool) Term { return constant(Value{Bits: bit(b)}) }

// Float returns a floating-point constant.
func Float(f float64) Term {
	t := constant(Value{Bits: math.Float64bits(f)})
	t.IsFloat = true
	return t
}

// Text returns a string, whose value as a number is its hash.
func Text(s string) Term {
	t := constant(Value{Bits: Hash(s)})
	t.Text = s
	return t
}

// Slot returns the operand in a slot of the Env.
func Slot(slot, width int) Term {
	return Term{Width: width, Eval: func(e *Env) Value {
		lanes := e.Slots[slot]
		return lanes[e.Lane&(len(lanes)-1)]
	}}
}

// Digest returns a function of the terms' values about which nothing else is
// known. The list may grow until the term first runs.
func Digest(name string, terms *[]Term) Term {
	seed := Hash(name)
	return Term{Eval: func(e *Env) Value {
		v := Value{Bits: Mix(seed, uint64(e.Part))}
		for _, t := range *terms {
			v = v.Absorb(t.Eval(e))
		}
		return v
	}}
}

// IsTrue reports whether t is a constant other than 0.
func (t Term) IsTrue() bool { return t.Constant && t.Eval(nil).Bits != 0 }

func constant(v Value) Term { return Term{Constant: true, Eval: func(*Env) Value { return v }} }

// folded makes a term of eval, which reads only the given terms.
func folded(eval func(*Env) Value, from ...Term) Term {
	for _, t := range from {
		if !t.Constant {
			return Term{Eval: eval}
		}
	}
	return constant(eval(nil))
}

func unary(f func(Value) Value, a Term) Term {
	x := a.Eval
	return folded(func(e *Env) Value { return f(x(e)) }, a)
}

func binary(f func(a, b Value) Value, a, b Term) Term {
	x, y := a.Eval, b.Eval
	return folded(func(e *Env) Value { return f(x(e), y(e)) }, a, b)
}

// choose gives yes or no by a condition that is not constant. Poison in the arm
// that is not chosen does no harm.
func choose(condition, yes, no Term) Term {
	return Term{IsFloat: yes.IsFloat, Eval: func(e *Env) Value {
		c := condition.Eval(e).Truth()
		chosen, other := yes.Eval, no.Eval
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
	}}
}
