package dsl

import (
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

type evaluator = func(*Frame) Value

// operand is how a closure gets the value of an argument. It reads a name without a call.
type operand struct {
	slot int
	eval evaluator // nil for a name
}

func (o operand) get(f *Frame) Value {
	if o.eval == nil {
		return f.Slots[o.slot]
	}
	return o.eval(f)
}

func operandOf(t *term.Term) operand {
	if t = t.Bare(); t.Op == term.Name || t.Op == term.Element {
		return operand{slot: t.Slot}
	}
	return operand{eval: compile(t)}
}

func operands(terms []*term.Term) []operand {
	all := make([]operand, len(terms))
	for k, t := range terms {
		all[k] = operandOf(t)
	}
	return all
}

func constant(v Value) evaluator { return func(*Frame) Value { return v } }

// compile reads a tree into a closure. It changes nothing, so any part of a tree can be compiled at any time.
func compile(t *term.Term) evaluator {
	switch t = t.Bare(); t.Op {
	case term.Invalid:
		return constant(Value{})
	case term.Literal:
		return constant(valueOf(t))
	case term.Name, term.Element:
		slot := t.Slot
		return func(f *Frame) Value { return f.Slots[slot] }
	case term.Constant:
		k := t.Ref.(*Const)
		return func(f *Frame) Value { return f.Const(k) }
	case term.Not, term.And, term.Or, term.If, term.Default:
		return compileControl(t)
	case term.Same, term.Different:
		return compileEquality(t)
	case term.CallBuiltin:
		return compileBuiltin(t)
	case term.CallDeclared:
		return compileDeclared(t)
	case term.CallLibrary:
		return compileLibrary(t)
	case term.MakeList, term.Range, term.Index, term.Slice, term.InList:
		return compileListOperator(t)
	case term.OfLists:
		return compileOfLists(t)
	case term.OverElements:
		return compileOverElements(t)
	case term.Convert, term.OpcodeOf, term.NamedOperand, term.HasProperty, term.Related, term.InSet, term.InClass, term.Entry, term.Remembered:
		return compileQuestion(t)
	}
	return compileFromTable(t)
}

// compileControl reads the operators that take nil for false or for missing, and may skip an operand.
func compileControl(t *term.Term) evaluator {
	a := compile(t.Args[0])
	if t.Op == term.Not {
		return func(f *Frame) Value { return BoolValue(!a(f).True()) }
	}
	b := compile(t.Args[1])
	switch t.Op {
	case term.And:
		return func(f *Frame) Value { return BoolValue(a(f).True() && b(f).True()) }
	case term.Or:
		return func(f *Frame) Value { return BoolValue(a(f).True() || b(f).True()) }
	case term.Default:
		return func(f *Frame) Value {
			if v := a(f); !v.IsNil() {
				return v
			}
			return b(f)
		}
	}
	c := compile(t.Args[2])
	return func(f *Frame) Value {
		if a(f).True() {
			return b(f)
		}
		return c(f)
	}
}

func compileEquality(t *term.Term) evaluator {
	a, right, want := operandOf(t.Args[0]), t.Args[1].Bare(), t.Op == term.Same
	if kind, bits := typeOf(right), right.Int; isLiteral(right) && (kind == Nil || kind == Int) {
		return func(f *Frame) Value {
			v := a.get(f)
			return BoolValue((v.Kind == kind && v.Int == bits) == want)
		}
	}
	b := operandOf(right)
	return func(f *Frame) Value { return BoolValue(a.get(f).Equal(b.get(f)) == want) }
}

// compileFromTable reads an operation on numbers. Of nil it gives nil, but an integer is neither less nor greater than that.
func compileFromTable(t *term.Term) evaluator {
	m, args, ofNil := t.Op.Meaning(), operands(t.Args), Value{}
	if t.Op >= term.Less && t.Op <= term.GreaterOrEqual {
		ofNil = BoolValue(false)
	}
	if b, ok := t.Args[len(args)-1].Integer(); ok && len(args) == 2 {
		a := args[0]
		return func(f *Frame) Value {
			if v := a.get(f); !v.IsNil() {
				return calculate(m, v.Int, b, 0, 0)
			}
			return ofNil
		}
	}
	return func(f *Frame) Value {
		var x [4]int64
		missing := false
		for k := range args {
			v := args[k].get(f)
			x[k], missing = v.Int, missing || v.IsNil()
		}
		if missing {
			return ofNil
		}
		return calculate(m, x[0], x[1], x[2], x[3])
	}
}

func calculate(m *term.Meaning, a, b, c, d int64) Value {
	x := term.Operands{Width: 64, A: a, B: b, C: c, D: d}
	if m.Refusal != nil {
		if why := m.Refusal(x); why != "" {
			Faultf("%s", why)
		}
	}
	return Value{Kind: Type(m.Result), Int: m.Eval(x)}
}

// compileQuestion reads the operations that look something up about their first argument.
func compileQuestion(t *term.Term) evaluator {
	a := operandOf(t.Args[0])
	switch t.Op {
	case term.OpcodeOf:
		return func(f *Frame) Value { return Pointer(Opcode, f.OpcodeOf(a.get(f))) }
	case term.NamedOperand:
		name := mir.Sym(t.Int)
		return func(f *Frame) Value { return f.namedOperand(a.get(f), name) }
	case term.HasProperty:
		property := *t.Ref.(*targets.Property)
		return func(f *Frame) Value {
			op := Deref[targets.Opcode](a.get(f))
			return BoolValue(op != nil && op.Is(property))
		}
	case term.Related:
		return func(f *Frame) Value {
			if op := Deref[targets.Opcode](a.get(f)); op != nil {
				return Pointer(Opcode, op.Related(int(t.Int)))
			}
			return Value{}
		}
	case term.InSet:
		set := t.Ref.(*OpcodeSet)
		return func(f *Frame) Value {
			op := Deref[targets.Opcode](a.get(f))
			return BoolValue(op != nil && set.Has(op.Name))
		}
	case term.InClass:
		b := operandOf(t.Args[1])
		return func(f *Frame) Value {
			v, class := a.get(f), b.get(f).Class()
			return BoolValue(class != nil && f.InClass(v, class))
		}
	case term.Entry:
		table := t.Ref.(*Table)
		return func(f *Frame) Value { return table.lookup(f.Context, a.get(f)) }
	case term.Remembered:
		slot, search := t.Slot, t.Ref.(*Find)
		return func(f *Frame) Value {
			if f.Slots[slot].IsNil() || f.offering != search {
				f.Slots[slot] = a.get(f)
			}
			return f.Slots[slot]
		}
	}
	want := typeOf(t)
	if want.IsList() {
		return func(f *Frame) Value { return f.convertElems(a.get(f), want.Elem()) }
	}
	return func(f *Frame) Value { return f.convert(a.get(f), want) }
}

func (c *Context) convertElems(list Value, want Type) Value {
	elems := list.Elems()
	converted := make([]Value, 0, len(elems))
	for _, elem := range elems {
		if elem = c.convert(elem, want); !elem.IsNil() {
			converted = append(converted, elem)
		}
	}
	return ListValue(converted)
}

func (c *Context) convert(v Value, want Type) Value {
	switch {
	case v.Kind == want || want == Operand || want.IsList():
		return v
	case v.Kind == Inst && want == Opcode:
		return Pointer(Opcode, c.OpcodeOf(v))
	case v.Kind == Inst && want == Place:
		return PlaceValue(nil, v.Instr())
	}
	return Value{}
}

// compileBuiltin passes the arguments in the slots from the term's own on.
func compileBuiltin(t *term.Term) evaluator {
	fn, args, first := t.Ref.(*Function), operands(t.Args), t.Slot
	needed := make([]bool, len(args))
	for k := range args {
		needed[k] = !fn.TakesNil && !fn.param(k).Type.IsList()
	}
	body, volatile := fn.Body, fn.Depends == OnAnything
	if len(args) == 1 && !volatile {
		x, needed := args[0], needed[0]
		return func(f *Frame) Value {
			v := x.get(f)
			if v.IsNil() && needed {
				return Value{}
			}
			f.Slots[first] = v
			return body(f, f.Slots[first:first+1])
		}
	}
	return func(f *Frame) Value {
		values, missing := f.Slots[first:first+len(args)], false
		for k := range values {
			v := args[k].get(f)
			values[k], missing = v, missing || v.IsNil() && needed[k]
		}
		if missing {
			return Value{}
		} else if volatile {
			f.Host.WatchAll()
		}
		return body(f, values)
	}
}

func compileDeclared(t *term.Term) evaluator {
	def, args, first := t.Ref.(*Definition), operands(t.Args), t.Slot
	return func(f *Frame) Value {
		values := f.Slots[first : first+len(args)]
		for k := range values {
			values[k] = args[k].get(f)
		}
		if def.expression == nil {
			return f.Host.Call(def, values)
		}
		f.Spend(1)
		inner := f.Push(def.expression.Slots)
		inner.Fill(values)
		v := def.expression.Eval(inner)
		if f.Witness != nil {
			f.Witness.Called(inner, def, def.expression.Expr)
		}
		f.Pop()
		return v
	}
}
