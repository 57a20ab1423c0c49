package shape

import (
	"cmp"
	"math"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets/mir"
)

func trees(exprs []*dsl.Expr) (all []*term.Term) {
	for _, e := range exprs {
		all = append(all, e.Tree)
	}
	return all
}

func (r *reading) evalAll(slots []value, terms []*term.Term) []value {
	values := make([]value, len(terms))
	for k, t := range terms {
		values[k] = r.eval(slots, t)
	}
	return values
}

// known evaluates what the reading cannot go on without.
func (r *reading) known(slots []value, e *dsl.Expr) value {
	v := r.eval(slots, e.Tree)
	if v.unknown != "" {
		giveUp("it needs %s, which has no term", v.unknown)
	}
	return v
}

func (r *reading) closed(e *dsl.Closed, args []value) value {
	slots := make([]value, max(e.Slots, len(args)))
	copy(slots, args)
	return r.eval(slots, e.Tree)
}

func (r *reading) eval(slots []value, t *term.Term) value {
	arg := func(k int) value { return r.eval(slots, t.Args[k]) }
	switch t.Op {
	case term.Widen, term.Remembered:
		return arg(0)
	case term.Name, term.Element:
		return slots[t.Slot]
	case term.Constant:
		k := t.Ref.(*dsl.Const)
		if k.Option && r.setsOptions() {
			return r.guess("the option " + k.Name)
		}
		return r.closed(k.Value, nil)
	case term.Not:
		return r.boolValue(r.Not(r.truth(arg(0))))
	case term.And, term.Or:
		a := r.truth(arg(0))
		if a == r.Bool(t.Op == term.Or) {
			return r.boolValue(a)
		} else if t.Op == term.And {
			return r.boolValue(r.And(a, r.truth(arg(1))))
		}
		return r.boolValue(r.Or(a, r.truth(arg(1))))
	case term.If:
		if r.branch(r.truth(arg(0))) {
			return arg(1)
		}
		return arg(2)
	case term.Default:
		if a := arg(0); !a.IsNil() || a.unknown != "" {
			return a
		}
		return arg(1)
	case term.OverElements:
		return r.overElements(slots, t)
	case term.CallDeclared:
		return r.call(t.Ref.(*dsl.Definition), r.evalAll(slots, t.Args))
	case term.InList:
		if bounds := t.Args[1].Bare(); bounds.Op == term.Range {
			return r.inRange(arg(0), r.eval(slots, bounds.Args[0]), r.eval(slots, bounds.Args[1]))
		}
	}
	return r.apply(t, r.evalAll(slots, t.Args))
}

// setsOptions decides whether options have their defaults in this reading, which a counterexample needs, or any values.
func (r *reading) setsOptions() bool {
	if r.anyOptions == nil {
		r.anyOptions = new(r.choose(2) == 1)
	}
	return *r.anyOptions
}

// call gives any value for a function that cannot be read, provided that it changes nothing.
func (r *reading) call(def *dsl.Definition, args []value) (result value) {
	if e := def.Expression(); e != nil {
		if r.calls++; r.calls > maxCalls {
			giveUp("%s is too much to follow", def.Name)
		}
		return r.closed(e, args)
	}
	if !mayEdit(def, map[*dsl.Definition]bool{}) {
		defer func() {
			cause := recover()
			if _, ok := cause.(unreadable); ok {
				result = r.guess(def.Name)
			} else if cause != nil {
				panic(cause)
			}
		}()
	}
	result, _ = r.cases(def, args)
	return result
}

func mayEdit(def *dsl.Definition, seen map[*dsl.Definition]bool) bool {
	if seen[def] {
		return false
	}
	seen[def] = true
	return slices.ContainsFunc(def.Parts, func(p *dsl.Part) bool {
		return slices.ContainsFunc(p.Cases(), func(c *dsl.Case) bool { return slices.ContainsFunc(c.Steps, isEdit) }) ||
			slices.ContainsFunc(p.Calls(), func(callee *dsl.Definition) bool { return mayEdit(callee, seen) })
	})
}

// apply applies an operation that needs all its arguments.
func (r *reading) apply(t *term.Term, args []value) value {
	if k := slices.IndexFunc(args, func(v value) bool { return v.unknown != "" }); k >= 0 && t.Op != term.MakeList {
		return args[k]
	}
	switch t.Op {
	case term.Same, term.Different:
		return r.boolValue(r.Equal(r.equal(args[0], args[1]), r.Bool(t.Op == term.Same)))
	case term.MakeList, term.Index, term.Slice, term.InList, term.OfLists:
		return r.onLists(t, args)
	case term.Convert:
		return r.convert(args[0], dsl.Type(t.Type))
	case term.OpcodeOf:
		return r.convert(args[0], dsl.Opcode)
	case term.NamedOperand:
		if args[0].inst == nil {
			return value{}
		} else if args[0].inst.opcode == nil {
			return r.guess("a user's operand")
		}
		op, written := r.view(args[0])
		return r.operandValue(args[0].inst, written(op.OperandIndex(mir.Sym(t.Int))))
	case term.CallBuiltin:
		if v, ok := r.builtin(t.Ref.(*dsl.Function), args); ok {
			return v
		}
	case term.Entry:
		if args[0].expr != nil {
			args[0] = r.oneOf(args[0], t.Ref.(*dsl.Table).Keys())
		}
	}
	concrete, all := make([]dsl.Value, len(args)), true
	for k := range args {
		var ok bool
		concrete[k], ok = args[k].concrete()
		all = all && ok
	}
	if all {
		return plain(r.context.Apply(t, concrete...))
	} else if t.Op.Meaning() != nil {
		return r.calculate(t.Op, args)
	}
	return r.guess(cmp.Or(t.Text, "a range"))
}

// oneOf settles an integer as one of some keys, or else gives a number that is none of them.
func (r *reading) oneOf(v value, keys []dsl.Value) value {
	for _, key := range keys {
		if r.branch(r.equal(v, plain(key))) {
			return plain(key)
		}
	}
	other := dsl.IntValue(math.MinInt64)
	for slices.ContainsFunc(keys, other.Equal) {
		other.Int++
	}
	return plain(other)
}

func (r *reading) convert(v value, want dsl.Type) value {
	switch {
	case want.IsList():
		var list []value
		for _, element := range r.elements(v) {
			if element = r.convert(element, want.Elem()); element.unknown != "" {
				return element
			} else if !element.IsNil() {
				list = append(list, element)
			}
		}
		return listValue(list)
	case v.Kind == want || want == dsl.Operand || v.unknown != "" || v.Kind == dsl.Inst && want == dsl.Place:
		return v
	case v.Kind == dsl.Inst && want == dsl.Opcode && v.inst.opcode == nil:
		return r.guess("a user's opcode")
	case v.Kind == dsl.Inst && want == dsl.Opcode:
		op, _ := r.view(v)
		return plain(dsl.Pointer(dsl.Opcode, op))
	}
	return value{}
}

// calculate applies a row of the table. Of nil it gives nil, but an integer is neither less nor greater than that.
func (r *reading) calculate(op term.Op, args []value) value {
	m := op.Meaning()
	operands := make([]*smt.Expr, len(args))
	for k, arg := range args {
		if arg.IsNil() && op >= term.Less && op <= term.GreaterOrEqual {
			return r.boolValue(r.False)
		} else if arg.IsNil() {
			return value{}
		} else if operands[k] = r.integer(arg); m.Params[k].Type == term.Float {
			operands[k] = r.float(arg)
		}
	}
	var result *smt.Expr
	if op <= term.ClampWidth {
		result = r.Row(op, operands...)
	} else if result = r.floats().Rounding(op, 64, operands...); result == nil {
		result = r.floats().Exactly(op, operands...)
	}
	switch {
	case result == nil:
		return r.guess(m.Name)
	case m.Result == term.Bool:
		return r.boolValue(result)
	case m.Result == term.Float:
		return value{Value: dsl.Value{Kind: dsl.Float}, expr: result}
	}
	return r.intValue(result)
}
